"""Finds what no single history of each space could explain.

A call takes effect at one moment between its start and its end. One whose outcome is unknown may
do so at any time after its start, or never.
"""

import bisect
import itertools
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from history import OK, Call


@dataclass(frozen=True)
class Violation:
    name: str
    detail: str
    evidence: tuple[Call, ...]

    def __str__(self):
        return "\n    ".join([f"{self.name}: {self.detail}", *map(str, self.evidence)])


def violation(name, detail, *evidence):
    return Violation(name, detail, evidence)


def check(history):
    """Every violation in a history that ends with final reads."""
    found = list(check_replies(history))
    for calls in grouped(history, lambda call: call.space):
        found += check_memories(calls)
        for page in grouped((call for call in calls if call.page), lambda call: call.page):
            found += check_page(page)
        found += check_feed(calls)
    return found


def grouped(calls, key):
    groups = defaultdict(list)
    for call in calls:
        groups[key(call)].append(call)
    return groups.values()


def check_replies(history):
    for call in history:
        if not call.answered and (call.final or call.status not in (None, 503)):
            yield violation("unexpected reply", f"to {call.op}", call)


def regressions(marks):
    """The pairs of calls where one started after the other's end, yet stands before it.

    A mark is a call, the place in an order that it has reached, and the place that it came from:
    the same for a read, and the one before for a write.
    """
    marks = sorted(marks, key=lambda mark: mark[0].end)
    ends = [call.end for call, _, _ in marks]
    furthest = list(itertools.accumulate(marks, lambda a, b: b if b[1] > a[1] else a))
    for call, _, came_from in marks:
        if ended := bisect.bisect_left(ends, call.start):
            earlier, reached, _ = furthest[ended - 1]
            if came_from < reached:
                yield earlier, call


@dataclass
class Life:
    """The calls that bear on one memory, which is unwritten, then there, then perhaps forgotten."""

    writes: list = field(default_factory=list)
    forgets: list = field(default_factory=list)
    stored: list = field(default_factory=list)
    blocked: list = field(default_factory=list)
    present: list = field(default_factory=list)
    absent: list = field(default_factory=list)
    ids: dict = field(default_factory=dict)

    def saw(self, call, id):
        self.present.append(call)
        self.ids.setdefault(id, call)


def results(call):
    return zip(call.markers, call.reply.get("results", [call.reply]), strict=True)


def shown(call):
    if call.outcome != OK:
        return []
    return [call.reply] if call.op == "get" else call.reply.get("hits", call.reply.get("memories"))


def check_memories(calls):
    lives = defaultdict(Life)
    for call in calls:
        if call.op in ("remember", "batch"):
            for marker in call.markers:
                lives[marker].writes.append(call)
            for marker, result in results(call) if call.outcome == OK else ():
                life = lives[marker]
                if result["status"] == "blocked":
                    life.blocked.append(call)
                    life.absent.append(call)
                    continue
                life.saw(call, result["id"])
                if result["status"] == "stored":
                    life.stored.append(call)
                elif result["status"] != "duplicate":
                    yield violation("unexpected reply", f"for {marker}", call)
        elif call.op == "forget":
            life = lives[call.markers[0]]
            life.forgets.append(call)
            if call.answered:
                (life.present if call.outcome == OK else life.absent).append(call)

    for call in calls:
        if call.op in ("get", "recall", "list") and call.answered:
            counts = Counter(memory["text"] for memory in shown(call))
            for memory in shown(call):
                lives[memory["text"]].saw(call, memory["id"])
            for marker in repeated(counts):
                yield violation("duplicated memory", f"{marker} is twice in a reply", call)
            for marker in set(call.markers or lives) - set(counts):
                lives[marker].absent.append(call)

    for marker, life in lives.items():
        yield from check_life(marker, life)

    for call in calls:
        if call.op == "batch":
            kept = [lives[marker] for marker in call.markers if not lives[marker].forgets]
            if len({any(read.final for read in life.present) for life in kept}) > 1:
                yield violation("torn batch", "only some of it is there", call)


def repeated(counts):
    return [item for item, count in counts.items() if count > 1]


def check_life(marker, life):
    if len(life.ids) > 1:
        yield violation("duplicated memory", f"{marker} has several ids", *life.ids.values())
    if len(life.stored) > 1:
        yield violation("duplicated memory", f"{marker} was stored again", *life.stored)

    def may_be_forgotten(call):
        return any(forget.may_have_acted_by(call.end) for forget in life.forgets)

    for call in life.blocked:
        if not may_be_forgotten(call):
            yield violation("unexpected reply", f"{marker} is blocked, but not forgotten", call)
    if not life.present:
        return
    first = min(life.present, key=lambda call: call.end)
    if not any(write.may_have_acted_by(first.end) for write in life.writes):
        yield violation("phantom memory", f"nothing has stored {marker}", first, *life.writes)

    gone = [call for call in life.forgets if call.outcome == OK] + life.blocked
    for call in life.absent:
        if call.start <= first.end:
            continue
        if may_be_forgotten(call):
            # Once a read has seen an interrupted forget take effect, it stands.
            gone.append(call)
        elif any(later.start > call.end for later in life.present):
            yield violation("stale memory", f"{marker} was missed", first, call)
        else:
            yield violation("lost memory", f"{marker} is gone", first, call)

    proof = min(gone, key=lambda call: call.end, default=None)
    for call in life.present:
        if proof and call.start > proof.end:
            yield violation("resurrected memory", f"{marker} is back", proof, call)


def check_page(calls):
    writes = {call.markers[0]: call for call in calls if call.op != "read"}
    replies = [call for call in calls if call.outcome == OK]
    last = max(replies, key=lambda call: call.start)
    order = last.lines

    for marker in repeated(Counter(order)):
        yield violation("duplicated line", f"{marker} is there twice", last)
    for marker, call in writes.items():
        if call.outcome == OK and marker not in order:
            yield violation("lost line", f"{marker} is gone", call, last)

    for call in replies:
        lines, version = call.lines, call.reply["version"]
        if lines != order[:version] or len(lines) != version:
            yield violation("forked page", f"version {version} didn't lead to the last", call, last)
        if call.op != "read" and lines[-1:] != list(call.markers):
            yield violation("lost line", "a write's reply doesn't end with it", call)
        if call.op == "swap" and version != call.base + 1:
            yield violation("overwritten page", f"version {call.base} led to {version}", call)
        for marker in lines:
            if marker not in writes or not writes[marker].may_have_acted_by(call.end):
                yield violation("phantom line", f"nothing has written {marker}", call)

    for call in calls:
        if call.status == 412:
            rivals = [writes[marker] for marker in order[call.base :][:1] if marker in writes]
            if not any(rival.may_have_acted_by(call.end) for rival in rivals):
                yield violation("false conflict", f"version {call.base} was the latest", call)

    marks = [(c, c.reply["version"], c.reply["version"] - (c.op != "read")) for c in replies]
    for earlier, call in regressions(marks):
        yield violation("stale page", "it is behind a call that had ended", earlier, call)


def check_feed(calls):
    reads = [call for call in calls if call.op == "feed" and call.outcome == OK]
    if not reads:
        return
    told = {}
    for call in reads:
        numbers = [change["number"] for change in call.reply["changes"]]
        if numbers != list(range(call.base + 1, call.reply["next"] + 1)):
            yield violation("feed gap", f"the numbers after {call.base} aren't in a row", call)
        for change in call.reply["changes"]:
            # Forgetting takes ids out of earlier changes.
            lasting = change if change["action"] == "forgotten" else change | {"ids": None}
            other, earlier = told.setdefault(change["number"], (lasting, call))
            if other != lasting:
                yield violation("forked feed", f"{other} is also {lasting}", earlier, call)

    last = max(reads, key=lambda call: call.start)
    places = defaultdict(list)
    for change in last.reply["changes"]:
        for subject in [change["page"]["name"]] if "page" in change else change["ids"]:
            places[change["action"], subject].append(change["number"])

    ids = {
        marker: result["id"]
        for call in calls
        if call.op in ("remember", "batch") and call.outcome == OK
        for marker, result in results(call)
        if result["id"]
    }
    marks = [(call, call.reply["next"], call.reply["next"]) for call in reads]
    for call in calls:
        for numbers in changes_of(call, places, ids) if call.outcome == OK else ():
            if len(numbers) == 1:
                marks.append((call, numbers[0], numbers[0] - 1))
            else:
                yield violation("feed mismatch", f"a write has the changes {numbers}", call)
    for earlier, call in regressions(marks):
        yield violation("stale feed", "it is behind a call that had ended", earlier, call)


def changes_of(call, places, ids):
    """For each thing that an acknowledged call has changed, the numbers that the feed gives it."""
    if call.op in ("remember", "batch"):
        for _, result in results(call):
            if result["status"] == "stored" and not places["forgotten", result["id"]]:
                yield places["stored", result["id"]]
    elif call.op == "forget":
        yield places["forgotten", ids[call.markers[0]]]
    elif call.page and call.op != "read":
        version = call.reply["version"]
        yield places["paged", call.page][version - 1 : version]
