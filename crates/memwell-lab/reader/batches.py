"""Turns people's labelled chat into tensors, and varies it for training."""

from __future__ import annotations

import random
from bisect import bisect_right
from dataclasses import dataclass, field, replace

import torch
from labels import ACTS, TOPICS, Clause, Person, Turn, with_value
from opencc import OpenCC
from tokenizers import Tokenizer
from torch import Tensor

# These are memwell-encoder's too.
WINDOW_TOKENS = 320
ASSISTANT_TOKENS = 24
EARLIER_TURNS = 3
# The message so far, the assistant's turn before it, the user's last turn, and the user's earlier.
CONTEXT_PARTS = 4

ROW_TOKENS = 128
IGNORED = -100
STATEMENT_ACTS = [ACTS.index(act) for act in ("state", "change", "end")]
CLOSING_MARKS = " \n,.;:!?，。；：！？、"
SCRIPTS = [OpenCC("t2s"), OpenCC("s2tw")]


@dataclass
class Window:
    """A message or a part of one, which the encoder reads by itself."""

    ids: list[int]
    context: list[list[int]] = field(default_factory=list)
    clauses: list[Clause] = field(default_factory=list)
    # For each token. The markers have no clause.
    clause_of: list[int] = field(default_factory=list)
    relation: list[int] = field(default_factory=list)
    has_ended: list[bool] = field(default_factory=list)
    # Of the batch.
    person: int = 0
    session: int = 0
    turn: int = 0


@dataclass
class Row:
    """Neighbouring windows, for one call of attention."""

    tokens: int
    mask: Tensor


class Batch:
    def __init__(self, windows: list[Window]) -> None:
        self.ids = torch.tensor([id for window in windows for id in window.ids])
        self.positions = torch.cat([torch.arange(len(window.ids)) for window in windows])
        self.rows = attention_rows([len(window.ids) for window in windows])
        window_of = (self.positions == 0).cumsum(0) - 1
        self.window_tokens = (torch.arange(len(windows))[:, None] == window_of).float()
        self.context = torch.full((len(windows), CONTEXT_PARTS, EARLIER_TURNS), len(windows))
        for number, window in enumerate(windows):
            for part, turns in enumerate(window.context):
                self.context[number, part, : len(turns)] = torch.tensor(turns)
        self.label_tokens(windows)
        self.label_clauses(windows)

    def label_tokens(self, windows: list[Window]) -> None:
        numbers = []
        clauses = 0
        for window in windows:
            numbers += [-1 if own < 0 else clauses + own for own in window.clause_of]
            clauses += len(window.clauses)
        clause_of = torch.tensor(numbers)
        self.clause_tokens = (torch.arange(clauses)[:, None] == clause_of).float()
        self.may_start_clause = (clause_of >= 0) & (self.positions > 1)
        self.starts_clause = (clause_of != clause_of.roll(1)).float()
        self.relation = torch.tensor([tag for window in windows for tag in window.relation])
        self.has_ended = torch.tensor([float(x) for window in windows for x in window.has_ended])

    def label_clauses(self, windows: list[Window]) -> None:
        placed = [(n, clause) for n, window in enumerate(windows) for clause in window.clauses]
        clauses = [clause for _, clause in placed]
        self.clause_window = torch.tensor([number for number, _ in placed])
        self.stance = torch.tensor([clause.stance for clause in clauses])
        self.act = torch.tensor([clause.act for clause in clauses])
        self.about = torch.tensor([clause.about for clause in clauses])
        self.topics = torch.zeros(len(clauses), len(TOPICS))
        for number, clause in enumerate(clauses):
            self.topics[number, clause.topics] = 1 / max(1, len(clause.topics))
        self.statements = torch.tensor([is_statement(clause) for clause in clauses])

        kept = [(windows[number], clause) for number, clause in placed if is_statement(clause)]
        names = [(window.person, clause.thread) for window, clause in kept]
        self.thread = torch.tensor([names.index(name) for name in names])
        self.statement_turn = torch.tensor([window.turn for window, _ in kept])
        self.statement_session = torch.tensor([window.session for window, _ in kept])
        person = torch.tensor([window.person for window, _ in kept])
        self.precedes = (person[:, None] == person).tril(-1)


def is_statement(clause: Clause) -> bool:
    return clause.stance == 0 and clause.act in STATEMENT_ACTS


def attention_rows(lengths: list[int]) -> list[Row]:
    groups: list[list[int]] = [[]]
    for length in lengths:
        if groups[-1] and sum(groups[-1]) + length > ROW_TOKENS:
            groups.append([])
        groups[-1].append(length)
    blocks = [[torch.ones(length, length) for length in group] for group in groups]
    masks = [torch.block_diag(*group).log() for group in blocks]
    return [Row(len(mask), mask) for mask in masks]


class Batcher:
    """With `variety`, each batch is varied in ways that leave its labels true."""

    def __init__(
        self,
        tokenizer: Tokenizer,
        variety: random.Random | None = None,
        values: dict[int, list[str]] | None = None,
        hidden_tokens: float = 0.0,
    ) -> None:
        self.values = values or {}
        self.hidden_tokens = hidden_tokens
        self.tokenizer = tokenizer
        self.variety = variety
        self.unknown = tokenizer.token_to_id("<unk>") or tokenizer.token_to_id("[UNK]")

    def sometimes(self, share: float) -> bool:
        return self.variety is not None and self.variety.random() < share

    def batch(self, people: list[Person]) -> Batch:
        windows: list[Window] = []
        replies: list[int] = []
        for number, person in enumerate(people):
            for session in self.restyle(self.swap_values(person)):
                self.add_session(session, number, windows, replies)
        return Batch(windows)

    def add_session(
        self, session: list[Turn], person: int, windows: list[Window], replies: list[int]
    ) -> None:
        first_of_session = len(windows)
        reply: list[int] = []
        earlier: list[int] = []
        for turn in session:
            if not turn.clauses:
                ids = self.tokenizer.encode(turn.text.replace("\n", "|")).ids
                ids = [ids[0], *ids[1:-1][-ASSISTANT_TOKENS:], ids[-1]]
                reply = [len(windows)]
                replies += reply
                blank = len(ids) * [IGNORED]
                windows.append(Window(ids, [], [], blank, blank, len(ids) * [False]))
                continue
            # In real chat the assistant answers every turn, and in ours only some.
            if self.variety and earlier and replies and not reply and self.sometimes(0.5):
                reply = [self.variety.choice(replies)]
            context = [reply, earlier[-1:], earlier[-1 - EARLIER_TURNS : -1]]
            # A statement must be understood alone too, but a role-play can't be.
            if all(clause.stance < 3 for clause in turn.clauses) and self.sometimes(0.1):
                context = []
            first = len(windows)
            for part in self.parts(turn):
                window = self.window(part)
                window.context = [list(range(first, len(windows))), *context]
                windows.append(replace(window, person=person, session=first_of_session, turn=first))
            earlier.append(first)
            reply = []

    def swap_values(self, person: Person) -> Person:
        """Otherwise a famous city, where our people only travel, passes for nobody's home."""
        if self.variety is None or not self.values or not self.sometimes(0.6):
            return person
        choose = self.variety.choice
        swaps: dict[str, str] = {}

        def swapped(turn: Turn) -> Turn:
            for number in range(len(turn.values)):
                value = turn.values[number]
                if value.relation in self.values:
                    old = turn.text[value.start : value.end].lower()
                    new = swaps.setdefault(old, choose(self.values[value.relation]))
                    turn = with_value(turn, value, new)
            return turn

        return [[swapped(turn) for turn in session] for session in person]

    def restyle(self, person: Person) -> Person:
        """The same person in the other Chinese script, or in lower case."""
        if self.variety is None or not self.sometimes(0.4):
            return person
        convert = self.variety.choice([str.lower, *(script.convert for script in SCRIPTS)])

        def restyled(turn: Turn) -> Turn:
            text = convert(turn.text)
            return replace(turn, text=text) if len(text) == len(turn.text) else turn

        return [[restyled(turn) for turn in session] for session in person]

    def parts(self, turn: Turn) -> list[Turn]:
        """A long message is read in several windows, so some short ones are cut for practice."""
        if self.variety is None or len(turn.clauses) < 4 or not self.sometimes(0.15):
            return [turn]
        count = self.variety.randrange(2, len(turn.clauses))
        cut = clause_ends(turn)[count - 1]
        values = [value for value in turn.values if value.end <= cut]
        rest = Turn(
            turn.text[cut:],
            [replace(clause, end=clause.end - cut) for clause in turn.clauses[count:]],
            [replace(v, start=v.start - cut, end=v.end - cut) for v in turn.values[len(values) :]],
        )
        return [Turn(turn.text[:cut], turn.clauses[:count], values), rest]

    def window(self, turn: Turn) -> Window:
        # The tokenizers drop line breaks, which often tell a paste from what is said about it.
        text = turn.text.replace("\n", "|")
        if self.sometimes(0.15):
            text = text.rstrip(".。!！")
        encoded = self.tokenizer.encode(text)
        ends = clause_ends(turn)
        window = Window([encoded.ids[0]], [], [], [-1], [IGNORED], [False])
        tokens = list(zip(encoded.ids, encoded.offsets, strict=True))[1:-1]
        for id, (start, end) in tokens[: WINDOW_TOKENS - 2]:
            clause = turn.clauses[min(bisect_right(ends, start), len(ends) - 1)]
            if not window.clauses or window.clauses[-1] is not clause:
                window.clauses.append(clause)
            value = next((v for v in turn.values if v.start < end and start < v.end), None)
            tag = 0 if value is None else 1 + value.relation
            window.ids.append(self.unknown if self.sometimes(self.hidden_tokens) else id)
            window.clause_of.append(len(window.clauses) - 1)
            # Pastes have values too, which nobody has marked.
            window.relation.append(tag if clause.stance == 0 else IGNORED)
            window.has_ended.append(value is not None and value.has_ended)
        window.ids.append(encoded.ids[-1])
        window.clause_of.append(-1)
        window.relation.append(IGNORED)
        window.has_ended.append(False)
        return window


def clause_ends(turn: Turn) -> list[int]:
    """Writers put a label before the comma or after it. The comma stays with its clause."""
    rests = [turn.text[clause.end :].lstrip(CLOSING_MARKS) for clause in turn.clauses]
    return [len(turn.text) - len(rest) for rest in rests]
