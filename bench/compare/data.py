"""Readers of the three benchmarks. No system sees their labels or their own ids."""

import gzip
import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, NotRequired, TypedDict


class Message(TypedDict):
    ref: str
    session: str
    at: str
    role: str
    text: str
    speaker: NotRequired[str]


@dataclass(frozen=True)
class Question:
    text: str
    category: str
    evidence: frozenset[str]
    now: str | None = None
    # Where several messages hold the same piece of evidence, each piece's refs.
    pieces: tuple[tuple[str, ...], ...] = ()
    # Where only a part of a message is evidence, its ref and that part.
    quotes: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True)
class History:
    messages: list[Message]
    questions: list[Question]


# The fifth category has no answers.
LOCOMO_CATEGORIES = dict(enumerate(["multi-hop", "temporal", "open-domain", "single-hop"], 1))


def stamp(time: datetime) -> str:
    return f"{time:%Y-%m-%dT%H:%M:%SZ}"


def write_lines(path: Path, messages: Iterable[Message]) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w") as file:
        file.writelines(json.dumps(message) + "\n" for message in messages)
    return path


def distinct_questions(histories: Iterable[History]) -> list[Question]:
    return list({q.text: q for history in histories for q in history.questions}.values())


def _load(path: Path) -> Any:
    with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
        return json.load(file)


def _message(place: int, session: int, at: datetime, role: str, text: str) -> Message:
    return Message(ref=f"m{place}", session=f"s{session}", at=stamp(at), role=role, text=text)


def _answerable(questions: Iterable[Question]) -> list[Question]:
    return [question for question in questions if question.evidence]


def read_locomo(path: Path) -> list[History]:
    return [_locomo_history(sample["conversation"], sample["qa"]) for sample in _load(path)]


def _locomo_history(talk: dict[str, Any], labels: list[dict[str, Any]]) -> History:
    turns: dict[tuple[int, ...], Message] = {}
    numbers = [key.removeprefix("session_") for key in talk]
    for session in sorted(map(int, filter(str.isdecimal, numbers))):
        at = datetime.strptime(talk[f"session_{session}_date_time"], "%I:%M %p on %d %B, %Y")
        for turn in talk[f"session_{session}"]:
            message = _message(len(turns), session, at, "user", turn["text"])
            message["speaker"] = turn["speaker"]
            if caption := turn.get("blip_caption"):
                message["text"] += f" [photo: {caption}]"
            turns[next(_turn_ids([turn["dia_id"]]))] = message
    questions = (
        Question(
            label["question"],
            LOCOMO_CATEGORIES[label["category"]],
            frozenset(turns[id]["ref"] for id in _turn_ids(label["evidence"]) if id in turns),
        )
        for label in labels
        if label["category"] in LOCOMO_CATEGORIES
    )
    return History(list(turns.values()), _answerable(questions))


def _turn_ids(citations: list[str]) -> Iterator[tuple[int, ...]]:
    """Some citations hold several ids, a stray colon or a leading zero."""
    for citation in citations:
        for id in re.finditer(r"D:?(\d+):(\d+)", citation):
            yield tuple(map(int, id.groups()))


def read_beam(path: Path) -> list[History]:
    chats = {int(folder.name): folder for folder in path.iterdir() if folder.name.isdecimal()}
    return [_beam_history(chats[number]) for number in sorted(chats)]


def _beam_history(folder: Path) -> History:
    # Where a chat has a cut copy, that one counts. The spelling is BEAM's.
    file = next(folder.glob("chat_trunecated.json"), folder / "chat.json")
    messages: list[Message] = []
    refs: dict[int, str] = {}
    at = datetime(2024, 1, 1)
    for batch in _load(file):
        for said in _leaves(batch["turns"], (list,)):
            if anchor := said.get("time_anchor"):
                at = datetime.strptime(anchor, "%B-%d-%Y")
            # An arrow starts a note of the program that wrote the chat.
            text = re.sub(r"\s*->->.*", "", said["content"]).strip()
            if text:
                messages.append(
                    _message(len(messages), batch["batch_number"], at, said["role"], text)
                )
                refs[said["id"]] = messages[-1]["ref"]
    questions = []
    for ability, labels in _load(folder / "probing_questions/probing_questions.json").items():
        for label in labels:
            cited = _leaves(label.get("source_chat_ids"), (list, dict))
            evidence = frozenset(refs[id] for id in cited if id in refs)
            questions.append(Question(label["question"], ability, evidence))
    return History(messages, _answerable(questions))


def _leaves(tree: Any, branches: tuple[type, ...]) -> Iterator[Any]:
    if type(tree) not in branches:
        yield tree
        return
    for branch in tree.values() if isinstance(tree, dict) else tree:
        yield from _leaves(branch, branches)


def read_longmemeval(path: Path) -> list[History]:
    items = (item for item in _load(path) if not item["question_id"].endswith("_abs"))
    return [history for history in map(_longmemeval_history, items) if history.questions]


def _longmemeval_history(item: dict[str, Any]) -> History:
    def time(text: str) -> datetime:
        return datetime.strptime(text, "%Y/%m/%d (%a) %H:%M")

    messages: list[Message] = []
    evidence = []
    for session, at in enumerate(map(time, item["haystack_dates"])):
        for turn in item["haystack_sessions"][session]:
            if not turn["content"].strip():
                continue
            messages.append(_message(len(messages), session, at, turn["role"], turn["content"]))
            if turn.get("has_answer"):
                evidence.append(messages[-1]["ref"])
    now = stamp(time(item["question_date"]))
    question = Question(item["question"], item["question_type"], frozenset(evidence), now)
    return History(messages, _answerable([question]))


def read_set(path: Path) -> list[History]:
    """In the form that the lab's evidence/fit.py reads."""
    content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    histories = map(json.loads, content.splitlines())
    return [History(it["messages"], list(map(_set_question, it["questions"]))) for it in histories]


def _set_question(label: dict[str, Any]) -> Question:
    pieces = tuple((it,) if isinstance(it, str) else tuple(it) for it in label["evidence"])
    refs = frozenset(ref for piece in pieces for ref in piece)
    quotes = tuple(label.get("quotes", {}).items())
    category = label.get("category", "")
    return Question(label["text"], category, refs, label.get("now"), pieces, quotes)
