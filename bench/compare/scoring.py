"""How well one question was answered, from 0 to 1."""

from collections.abc import Sequence

from .data import History, Message, Question
from .names import RECALL, SESSIONS

# Enough hits to span five sessions.
DEPTH = 50
# Of a context, in tokens.
BUDGET = 2000


def score_hits(history: History, question: Question, refs: Sequence[str]) -> dict[str, float]:
    session_of = {message["ref"]: message["session"] for message in history.messages}
    leading: set[str] = set()
    for ref in refs:
        if len(leading) < 5:
            leading.add(session_of[ref])
    return {
        RECALL: len(question.evidence.intersection(refs[:10])) / len(question.evidence),
        SESSIONS: float({session_of[ref] for ref in question.evidence} <= leading),
    }


def score_context(history: History, question: Question, context: str) -> float:
    """The share of the evidence that is quoted whole, whatever its white space."""
    evidence = {m["ref"]: m["text"] for m in history.messages if m["ref"] in question.evidence}
    evidence |= dict(question.quotes)
    context = _squeezed(context)
    quoted = {ref for ref, text in evidence.items() if _squeezed(text) in context}
    pieces = question.pieces or [(ref,) for ref in question.evidence]
    return sum(not quoted.isdisjoint(piece) for piece in pieces) / len(pieces)


def packed(hits: Sequence[Message], room: int) -> str:
    """A peer's context: the best hits that fit in so many bytes, dated, in the order of time."""
    lines = []
    for hit in hits:
        line = f"{hit['at'][:10]} {hit.get('speaker', hit['role'])}: {hit['text']}\n"
        if len(line.encode()) <= room:
            room -= len(line.encode())
            # A longer ref has a higher number.
            lines.append((hit["at"], len(hit["ref"]), hit["ref"], line))
    return "".join(line for *_, line in sorted(lines))


def _squeezed(text: str) -> str:
    return " ".join(text.split())
