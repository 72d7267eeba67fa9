"""The evidence in contexts on further sets, as {set: {system: a list for each history}}.

It also writes every context to `contexts.jsonl` in the work folder, for a model to answer from.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from ..data import History, Message, Question, read_set, write_lines
from ..names import IN_CONTEXT, NORMAL, PEERS
from ..options import Options
from ..peers.embedding import Embedder, wording
from ..provenance import cores
from ..scoring import BUDGET, packed, score_context
from ..stores import fill
from ..systems import Memwell, Peer, System

# More than fit.
HITS = 150
# About what dated lines of English have. The peers have no counter of tokens.
BYTES_TO_A_TOKEN = 4


def _first(histories: Sequence[History], messages: int | None) -> Iterator[History]:
    """Whole histories, until they have so many messages."""
    taken = 0
    for history in histories:
        if messages is None or taken < messages:
            taken += len(history.messages)
            yield history


def _replies(options: Options, name: str, histories: Sequence[History], system: str) -> Any:
    running: System = (
        Memwell(options.memwell, ["context", "--budget", str(BUDGET)])
        if system == NORMAL
        else Peer(system, options.work, HITS, cached=True)
    )
    replies = []
    with running:
        for number, history in enumerate(histories):
            store = options.work / "stores/contexts" / system / f"{name}-{number}"
            lines = write_lines(store.with_suffix(".jsonl"), history.messages)
            fill(running, store, lines, options.reuse)
            replies.append([running.ask(question)[0] for question in history.questions])
    return replies


def _contexts(messages: Mapping[str, Message], replies: Mapping[str, Any]) -> dict[str, str]:
    hits = {peer: [messages[hit["ref"]] for hit in replies[peer]["hits"]] for peer in PEERS}
    room = BUDGET * BYTES_TO_A_TOKEN
    return {NORMAL: replies[NORMAL]["text"]} | {peer: packed(hits[peer], room) for peer in PEERS}


def _measure_set(options: Options, file: Path) -> Iterator[tuple[int, Question, Any, Any]]:
    """For each question, its history's number, and each system's context and score."""
    name, systems = file.name.partition(".")[0], (*PEERS, NORMAL)
    histories = list(_first(read_set(file), options.set_messages))
    texts = [wording(message) for history in histories for message in history.messages]
    Embedder(options.work, cached=True).messages(texts)
    with ThreadPoolExecutor(cores()) as pool:
        jobs = {it: pool.submit(_replies, options, name, histories, it) for it in systems}
    for number, history in enumerate(histories):
        messages = {message["ref"]: message for message in history.messages}
        for place, question in enumerate(history.questions):
            contexts = _contexts(messages, {it: jobs[it].result()[number][place] for it in systems})
            scores = {it: score_context(history, question, text) for it, text in contexts.items()}
            yield number, question, contexts, scores


def measure(options: Options, _: Mapping[str, list[History]]) -> dict[str, Any]:
    measured: dict[str, dict[str, list[list[dict[str, float]]]]] = {}
    with (options.work / "contexts.jsonl").open("w") as saved:
        for file in options.sets:
            name = file.name.partition(".")[0]
            for number, question, contexts, scores in _measure_set(options, file):
                line = {"set": name, "history": number, "question": question.text}
                print(json.dumps(line | {"now": question.now, "contexts": contexts}), file=saved)
                for system, score in scores.items():
                    histories = measured.setdefault(name, {}).setdefault(system, [])
                    histories += [[] for _ in range(len(histories), number + 1)]
                    histories[number].append({IN_CONTEXT: score})
    return measured
