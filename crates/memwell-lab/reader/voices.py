"""Puts the same words into the speaker's mouth and into another's.

In the data, a tidy run of first-person facts is nearly always a paste or a role-play. A model then
goes by that style, and doubts whoever introduces themselves. These pairs differ only in what
announces the words, which is all that a person could go by.
"""

from __future__ import annotations

import random
import re
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

from labels import (
    ACTS,
    FIRST_DISOWNED,
    STANCES,
    Clause,
    Person,
    Session,
    Turn,
    clause_ends,
    writes_chinese,
)

CHAT, PASTE, FORWARD, PLAY = (STANCES.index(name) for name in ("chat", "paste", "forward", "play"))
# In bytes. "Oh no." announces nothing.
SHORTEST_OPENING = 12
FIRST_PERSON = re.compile(r"\b(i|im|my)\b|我", re.IGNORECASE)


@dataclass
class Announcement:
    """What gives the words after it a stance: some turns, or the start of their own message."""

    stance: int
    turns: Session
    opening: Turn


def excerpt(turn: Turn, first: int, last: int) -> Turn:
    """Its clauses from `first` up to `last`."""
    ends = [0, *clause_ends(turn)]
    start, end = ends[first], ends[last]
    values = [value for value in turn.values if start <= value.start and value.end <= end]
    return Turn(
        turn.text[start:end],
        [replace(clause, end=clause.end - start) for clause in turn.clauses[first:last]],
        [replace(value, start=value.start - start, end=value.end - start) for value in values],
    )


def joined(turns: list[Turn]) -> Turn:
    whole = Turn("")
    for turn in turns:
        start = len(whole.text)
        whole.text += turn.text
        whole.clauses += [replace(clause, end=clause.end + start) for clause in turn.clauses]
        whole.values += [replace(v, start=v.start + start, end=v.end + start) for v in turn.values]
    return whole


def with_stance(turn: Turn, stance: int) -> Turn:
    """Without a topic, only the stance is learnt."""
    act = ACTS.index("mention")
    return Turn(turn.text, [Clause(clause.end, stance, act=act) for clause in turn.clauses])


def announcements(session: Session) -> list[Announcement]:
    found = []
    spoken = [(place, turn) for place, turn in enumerate(session) if turn.clauses]
    for number, (place, turn) in enumerate(spoken):
        stances = [clause.stance for clause in turn.clauses]
        before = [clause.stance for _, it in spoken[:number] for clause in it.clauses]
        first = next((n for n, it in enumerate(stances) if it in (PASTE, FORWARD, PLAY)), None)
        if first is None:
            continue
        stance = stances[first]
        if first > 0 and stance != PLAY and 0 not in stances[:first]:
            opening = excerpt(turn, 0, first)
            if len(opening.text.encode()) >= SHORTEST_OPENING:
                found.append(Announcement(stance, [], opening))
        elif stance == PLAY and len(stances) > 1 and set(stances) == {PLAY} and PLAY not in before:
            found.append(Announcement(stance, [], excerpt(turn, 0, 1)))
        elif first == 0 and number > 0:
            start, last = spoken[number - 1]
            said = {clause.stance for clause in last.clauses}
            sets_a_scene = PLAY in said and PLAY not in before[: -len(last.clauses)]
            if sets_a_scene == (stance == PLAY) and not said & {0, PASTE, FORWARD}:
                found.append(Announcement(stance, session[start:place], Turn("")))
    return found


def read_headings(path: Path) -> dict[bool, list[str]]:
    """By whether they are Chinese."""
    rows = [line.split("\t") for line in path.read_text(encoding="utf-8").splitlines()]
    return {language == "chinese": headings.split("|") for language, headings in rows}


class Voices:
    def __init__(
        self, people: list[Person], headings: dict[bool, list[str]], variety: random.Random
    ) -> None:
        self.variety = variety
        self.headings = headings
        self.announcements: dict[bool, list[Announcement]] = defaultdict(list)
        for person in people:
            found = [it for session in person for it in announcements(session)]
            self.announcements[writes_chinese(person)] += found

    def vary(self, person: Person) -> Person:
        """The person, with a few more conversations."""
        turns = [turn for session in person for turn in session if not turn.is_note]
        is_chinese = writes_chinese(person)
        facts = [it for turn in turns for it in self.facts_in(turn, is_chinese)]
        own: Person = []
        others: Person = []
        for number in range(min(2, len(facts) // 2)):
            count = min(len(facts), self.variety.randint(1, 4))
            words = self.laid_out(self.variety.sample(facts, count))
            announcement = self.variety.choice(self.announcements[is_chinese])
            disowned = joined([announcement.opening, with_stance(words, announcement.stance)])
            others.append([*announcement.turns, disowned])
            heading = self.heading(is_chinese) if self.variety.random() < 0.5 else Turn("")
            if number == 0 or heading.text:
                own.append([joined([heading, with_stance(words, 0)])])
        for turn in turns:
            if (pasted := self.pasted_in(turn)) and self.variety.random() < 0.5:
                own.append([with_stance(pasted, 0)])
        return person + own + others

    def laid_out(self, facts: list[Turn]) -> Turn:
        """As running text, or one to a line."""
        bullet = self.variety.choice([None, None, None, "", "- "])
        if bullet is None:
            return joined(facts)
        lines = [bullet + fact.text[: fact.clauses[0].end] for fact in facts]
        return joined([Turn(line + "\n", [Clause(len(line), 0)]) for line in lines])

    def heading(self, is_chinese: bool) -> Turn:
        """A first line that announces nobody else's words."""
        mark = self.variety.choice(["", "", "", "# ", "## "])
        text = mark + self.variety.choice(self.headings[is_chinese])
        ending = self.variety.choice(["\n", "\n", "\n\n", ":\n"])
        return with_stance(Turn(text + ending, [Clause(len(text), CHAT)]), CHAT)

    def facts_in(self, turn: Turn, is_chinese: bool) -> list[Turn]:
        """Its statements in the first person, as sentences."""
        facts = []
        for number, clause in enumerate(turn.clauses):
            fact = excerpt(turn, number, number + 1)
            if clause.stance == 0 and clause.act < 2 and FIRST_PERSON.search(fact.text):
                words = fact.text[: fact.clauses[0].end].rstrip(" ,.;，。；")
                text = words + (self.variety.choice("。， ") if is_chinese else ". ")
                facts.append(Turn(text, [replace(clause, end=len(words))]))
        return facts

    def pasted_in(self, turn: Turn) -> Turn | None:
        """A first-person text, without the words that announce it."""
        places = [n for n, it in enumerate(turn.clauses) if it.stance in (PASTE, FORWARD)]
        if not places or places[0] == 0 or turn.clauses[0].stance >= FIRST_DISOWNED:
            return None
        pasted = excerpt(turn, places[0], places[-1] + 1)
        is_bare = not re.search('["“「>]', pasted.text) and len(pasted.text) < 300
        return pasted if is_bare and FIRST_PERSON.search(pasted.text[:12]) else None
