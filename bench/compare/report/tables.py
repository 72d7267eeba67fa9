"""The measurements, as blocks of Markdown. A block without results is empty."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain
from statistics import fmean

from ..intervals import average, middle, percent
from ..names import (
    EFFORTS,
    ENCODERS,
    IN_CONTEXT,
    NORMAL,
    PEERS,
    RECALL,
    SESSIONS,
    SETS,
    SYSTEMS,
    title,
)
from .markdown import CALLS, MEASURES, figure, number, table
from .results import Results, Scores


def _columns(results: Results) -> Iterator[tuple[str, str, int]]:
    """A heading, a set and a number of its histories. Each system has a column that it filled."""
    for name in SETS:
        counts = {results.histories(name, system): system for system in SYSTEMS}
        for count in sorted(filter(None, counts), reverse=True):
            questions = sum(map(len, results.scores(name, counts[count], RECALL)))
            label = name if count == max(counts) else f"{name}, first {count} histories"
            yield f"{label} ({questions})", name, count


def _first(scores: Scores, count: int) -> str:
    return figure(percent(scores[:count]), 1) if len(scores) >= count else ""


def quality(results: Results) -> Iterator[str]:
    rows = [
        [title(variant) if variant in EFFORTS else f"Memwell, {variant}"]
        + [figure(percent(results.held_out(name, variant)), 1) for name in SETS]
        for variant in (*EFFORTS, "keyword only")
    ]
    yield table([f"{RECALL}, held out", *SETS], rows)
    columns = list(_columns(results))
    if columns:
        yield "Below, Memwell has the shipped weights. A heading gives its number of questions."
    for name in SETS:
        if 0 < (shared := results.shared(name)) < results.histories(name, NORMAL):
            yield (
                f"To save time, the peers had only {name}'s first {shared} histories. "
                "Compare them with Memwell in that column alone."
            )
    for metric in (RECALL, SESSIONS, IN_CONTEXT):
        rows = [
            [title(system)] + [_first(results.scores(s, system, metric), n) for _, s, n in columns]
            for system in SYSTEMS
        ]
        yield table([metric, *(heading for heading, _, _ in columns)], rows)


def contexts(results: Results) -> Iterator[str]:
    def shares(name: str, system: str) -> Scores:
        return [[row[IN_CONTEXT] for row in rows] for rows in results.get("contexts", name, system)]

    rows = (
        [
            name,
            str(sum(map(len, shares(name, NORMAL)))),
            *(number(100 * fmean(chain(*shares(name, it))), 1) for it in (NORMAL, *PEERS)),
        ]
        for name in results.get("contexts")
    )
    if results.get("contexts"):
        yield "Each set's first histories. Memwell was [fitted on most](#context) of them."
    yield table([IN_CONTEXT, "Questions", title(NORMAL), *PEERS], rows)


def speed(results: Results) -> Iterator[str]:
    if times := results.speed(NORMAL, "recall"):
        histories, starts = (len(results.speed(NORMAL, m)) for m in ("import", "start"))
        yield f"Medians of {len(times)} recalls, {starts} starts and {histories} LoCoMo histories."
    rows = (
        [title(system), *(figure(middle(results.speed(system, m))) for m in MEASURES)]
        for system in SYSTEMS
    )
    yield table(["", *MEASURES.values()], rows)


def encoder(results: Results) -> Iterator[str]:
    if "encoder" not in results.parts:
        return
    rows = (
        [
            name,
            *(figure(middle(results.encoder(name, call))) for call in CALLS),
            figure(average(results.cosines(name)), 4),
            number(min(results.cosines(name)), 4),
        ]
        for name in ENCODERS
    )
    yield table(["8-bit weights", *CALLS.values(), "Mean cosine to f32", "Lowest"], rows)
    best = [f"for a {call} ({results.get('encoder', call, 'setting')})" for call in CALLS]
    yield f"onnxruntime has its fastest setting {' and '.join(best)}."


def scale(results: Results) -> Iterator[str]:
    if not (sizes := results.sizes()):
        return
    yield (
        f"The spaces are synthetic: each message is another pair out of "
        f"{results.get('scale', 'pool'):,} real sentences, and its vector the sum of theirs. "
        "So no text or vector repeats."
    )
    for measure, heading in MEASURES.items():
        rows = (
            [title(system), *(figure(middle(results.scale(system, n, measure))) for n in sizes)]
            for system in (NORMAL, *PEERS)
        )
        yield table([heading, *(f"{size:,}" for size in sizes)], rows)


def provenance(results: Results) -> Iterator[str]:
    """Parts may have been run apart, so a fact in which they differ names them."""
    facts: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for part, saved in results.parts.items():
        for name, value in saved["about"].items():
            facts[name][value].append(part)
    yield "\n".join(
        f"- {name}: {value}" if len(values) == 1 else f"- {name} ({', '.join(parts)}): {value}"
        for name, values in facts.items()
        for value, parts in values.items()
    )
