"""Parses the labelled chat in ../data/reader. As a script, it checks the files that it is given."""

from __future__ import annotations

import re
import sys
from dataclasses import dataclass, field, replace
from pathlib import Path

# The model's outputs come in these orders. A test compares them with the engine's.
STANCES = ["own", "ask", "chat", "paste", "forward", "play", "joke", "suppose"]
TOPICS = [
    "identity",
    "home",
    "work",
    "partner",
    "family",
    "pet",
    "health",
    "medicine",
    "allergy",
    "diet",
    "taste",
    "plan",
    "purchase",
    "instruction",
    "rule",
]
ACTS = ["state", "change", "end", "past", "mention"]
PEOPLE = ["speaker", "partner", "child", "relative", "pet", "other"]
RELATIONS = [
    "name",
    "comes_from",
    "lives_in",
    "works_at",
    "works_as",
    "studies_at",
    "studies",
    "spouse",
    "partner",
    "child",
    "sibling",
    "parent",
    "pet",
    "allergic_to",
    "diet",
    "likes",
    "dislikes",
]

FIRST_DISOWNED = STANCES.index("paste")
CLOSING_MARKS = " \n,.;:!?，。；：！？、"
MARK = re.compile(r"<<([a-z][^<>]*)>>|\[\[(-?)([a-z_]+) (.*?)\]\]")


@dataclass
class Value:
    start: int
    end: int
    relation: int
    has_ended: bool


@dataclass
class Clause:
    """It runs from the end of the clause before it. Only an `own` one has topics and the rest."""

    end: int
    stance: int
    topics: list[int] = field(default_factory=list)
    act: int = 0
    about: int = 0
    thread: str = ""


@dataclass
class Turn:
    """An assistant's turn has no clauses."""

    text: str
    clauses: list[Clause] = field(default_factory=list)
    values: list[Value] = field(default_factory=list)
    is_note: bool = False


Session = list[Turn]
Person = list[Session]


def clause_ends(turn: Turn) -> list[int]:
    """Writers put a label before the comma or after it. The comma stays with its clause."""
    rests = [turn.text[clause.end :].lstrip(CLOSING_MARKS) for clause in turn.clauses]
    return [len(turn.text) - len(rest) for rest in rests]


def parse_label(label: str, end: int) -> Clause:
    words = label.split()
    if len(words) == 1:
        return Clause(end, STANCES.index(words[0], 1))
    topics, act, *about, thread = words
    if not thread.startswith("#") or len(about) > 1:
        raise ValueError(f"<<{label}>> is not TOPIC ACT WHO #thread")
    return Clause(
        end,
        stance=0,
        topics=[TOPICS.index(topic) for topic in topics.split("+")],
        act=ACTS.index(act),
        about=PEOPLE.index(about[0]) if about else 0,
        thread=thread,
    )


def parse_turn(marked: str) -> Turn:
    turn = Turn("")
    position = 0
    for mark in MARK.finditer(marked):
        turn.text += marked[position : mark.start()]
        position = mark.end()
        label, minus, relation, words = mark.groups()
        if label is None:
            start = len(turn.text)
            turn.text += words
            turn.values.append(Value(start, len(turn.text), RELATIONS.index(relation), bool(minus)))
        else:
            turn.clauses.append(parse_label(label, len(turn.text)))
    if marked[position:].strip() or not turn.clauses:
        raise ValueError("the last clause has no label")
    return turn


def read_people(path: Path) -> list[Person]:
    people: list[Person] = []
    for number, line in enumerate(path.read_text(encoding="utf-8").split("\n"), start=1):
        kind, _, rest = line.partition(" ")
        text = rest.replace("\\n", "\n")
        try:
            if kind == "#":
                people.append([[]])
            elif kind == "--":
                people[-1].append([])
            elif kind == "A":
                people[-1][-1].append(Turn(text))
            elif kind in ("U", "N"):
                people[-1][-1].append(replace(parse_turn(text), is_note=kind == "N"))
            elif line:
                raise ValueError("a line starts with #, --, U, N or A")
        except ValueError as error:
            raise SystemExit(f"{path}:{number}: {error}") from error
    return people


def writes_chinese(person: Person) -> bool:
    text = "".join(turn.text for session in person for turn in session)
    return sum("\u4e00" <= character <= "\u9fff" for character in text) > len(text) / 20


def read_values(path: Path) -> dict[int, list[str]]:
    """Commonplace values, by relation."""
    rows = [line.split("\t") for line in path.read_text(encoding="utf-8").splitlines() if line]
    return {RELATIONS.index(relation): values for relation, *values in rows}


def with_value(turn: Turn, value: Value, words: str) -> Turn:
    def moved(position: int) -> int:
        return position + (len(words) - (value.end - value.start) if position >= value.end else 0)

    return replace(
        turn,
        text=turn.text[: value.start] + words + turn.text[value.end :],
        clauses=[replace(clause, end=moved(clause.end)) for clause in turn.clauses],
        values=[replace(it, start=moved(it.start), end=moved(it.end)) for it in turn.values],
    )


if __name__ == "__main__":
    for name in sys.argv[1:]:
        people = read_people(Path(name))
        turns = [turn for person in people for session in person for turn in session]
        labelled = sum(bool(turn.clauses) for turn in turns)
        clauses = sum(len(turn.clauses) for turn in turns)
        print(f"{name}: {len(people)} people, {labelled} labelled messages, {clauses} clauses")
