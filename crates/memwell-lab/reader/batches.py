"""Turns people's labelled chat into tensors, and varies it for training."""

from __future__ import annotations

import random
import re
from bisect import bisect_right
from dataclasses import dataclass, field, replace

import torch
from labels import (
    ACTS,
    FIRST_DISOWNED,
    TOPICS,
    Clause,
    Person,
    Turn,
    clause_ends,
    with_value,
    writes_chinese,
)
from opencc import OpenCC
from tokenizers import Tokenizer
from torch import Tensor
from voices import excerpt

# These are memwell-encoder's too.
WINDOW_TOKENS = 320
ASSISTANT_TOKENS = 24
EARLIER_TURNS = 3
# A note is read as the answer to this, since "Mei lives in Oslo" may then be about the user.
NOTE_PROMPT = "What have you noted?"
# The message so far, the assistant's turn before it, the user's last turn, and the user's earlier.
CONTEXT_PARTS = 4

ROW_TOKENS = 128
IGNORED = -100
NAMES_THE_USER = re.compile("user|使用者|用[户戶]", re.IGNORECASE)
STATEMENT_ACTS = [ACTS.index(act) for act in ("state", "change", "end")]
simplified = OpenCC("t2s").convert
traditional = OpenCC("s2tw").convert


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


@dataclass
class Seen:
    """Windows of the batch so far, by number, which a later turn may take for its context."""

    replies: list[int] = field(default_factory=list)
    plain_turns: list[int] = field(default_factory=list)
    note_prompt: list[int] = field(default_factory=list)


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
        english_values: dict[int, list[str]] | None = None,
        chinese_values: dict[int, list[str]] | None = None,
        hidden_tokens: float = 0.0,
    ) -> None:
        self.english_values = english_values or {}
        self.chinese_values = chinese_values or {}
        self.hidden_tokens = hidden_tokens
        self.tokenizer = tokenizer
        self.variety = variety
        self.unknown = tokenizer.token_to_id("<unk>") or tokenizer.token_to_id("[UNK]")

    def sometimes(self, share: float) -> bool:
        return self.variety is not None and self.variety.random() < share

    def batch(self, people: list[Person]) -> Batch:
        windows: list[Window] = []
        seen = Seen()
        for number, person in enumerate(people):
            for session in self.restyle(self.swap_values(person)):
                self.add_session(session, number, windows, seen)
        return Batch(windows)

    def add_session(
        self, session: list[Turn], person: int, windows: list[Window], seen: Seen
    ) -> None:
        first_of_session = len(windows)
        reply: list[int] = []
        earlier: list[int] = []
        for turn in session:
            if not turn.clauses:
                reply = [len(windows)]
                seen.replies += reply
                windows.append(self.answered(turn.text))
                continue
            is_plain = all(clause.stance < FIRST_DISOWNED for clause in turn.clauses)
            if turn.is_note:
                context = self.context_of_note(turn, windows, seen)
            else:
                context = self.context_of_message(is_plain, reply, earlier, seen)
            first = len(windows)
            for part in self.parts(turn):
                window = self.window(part)
                window.context = [list(range(first, len(windows))), *context]
                # Notes have no session.
                session_number = first if turn.is_note else first_of_session
                windows.append(replace(window, person=person, session=session_number, turn=first))
            earlier.append(first)
            if is_plain:
                seen.plain_turns.append(first)
            reply = []

    def answered(self, text: str) -> Window:
        ids = self.tokenizer.encode(text.replace("\n", "|")).ids
        ids = [ids[0], *ids[1:-1][-ASSISTANT_TOKENS:], ids[-1]]
        blank = len(ids) * [IGNORED]
        return Window(ids, [], [], blank, blank, len(ids) * [False])

    def context_of_note(self, turn: Turn, windows: list[Window], seen: Seen) -> list[list[int]]:
        # People store such sentences too.
        if NAMES_THE_USER.search(turn.text) and self.sometimes(0.4):
            return []
        if not seen.note_prompt:
            seen.note_prompt = [len(windows)]
            windows.append(self.answered(NOTE_PROMPT))
        return [seen.note_prompt]

    def context_of_message(
        self, is_plain: bool, reply: list[int], earlier: list[int], seen: Seen
    ) -> list[list[int]]:
        # A statement means the same alone, and after any ordinary talk. A role-play doesn't.
        if is_plain and self.sometimes(0.1):
            return []
        if self.variety and is_plain and seen.plain_turns and self.sometimes(0.3):
            earlier = self.variety.choices(seen.plain_turns, k=self.variety.randint(1, 4))
        # In real chat the assistant answers every turn, and in ours only some.
        if self.variety and earlier and seen.replies and not reply and self.sometimes(0.5):
            reply = [self.variety.choice(seen.replies)]
        return [reply, earlier[-1:], earlier[-1 - EARLIER_TURNS : -1]]

    def swap_values(self, person: Person) -> Person:
        """Otherwise a famous city, where our people only travel, passes for nobody's home."""
        if self.variety is None or not self.sometimes(0.5):
            return person
        values = self.chinese_values if writes_chinese(person) else self.english_values
        choose = self.variety.choice
        swaps: dict[str, str] = {}

        def swapped(turn: Turn) -> Turn:
            for number in range(len(turn.values)):
                value = turn.values[number]
                if value.relation in values:
                    old = turn.text[value.start : value.end].lower()
                    new = swaps.setdefault(old, choose(values[value.relation]))
                    is_traditional = simplified(turn.text) != turn.text
                    turn = with_value(turn, value, traditional(new) if is_traditional else new)
            return turn

        return [[swapped(turn) for turn in session] for session in person]

    def restyle(self, person: Person) -> Person:
        """The same person in the other Chinese script, or in lower case."""
        if self.variety is None or not self.sometimes(0.4):
            return person
        convert = self.variety.choice([str.lower, simplified, traditional])

        def restyled(turn: Turn) -> Turn:
            text = convert(turn.text)
            return replace(turn, text=text) if len(text) == len(turn.text) else turn

        return [[restyled(turn) for turn in session] for session in person]

    def parts(self, turn: Turn) -> list[Turn]:
        """A long message is read in several windows, so some short ones are cut for practice."""
        if self.variety is None or len(turn.clauses) < 4 or not self.sometimes(0.15):
            return [turn]
        count = self.variety.randrange(2, len(turn.clauses))
        return [excerpt(turn, 0, count), excerpt(turn, count, len(turn.clauses))]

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
            window.relation.append(tag if clause.topics else IGNORED)
            window.has_ended.append(value is not None and value.has_ended)
        window.ids.append(encoded.ids[-1])
        window.clause_of.append(-1)
        window.relation.append(IGNORED)
        window.has_ended.append(False)
        return window
