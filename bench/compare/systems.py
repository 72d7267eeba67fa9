"""Memwell and its peers behind one interface, each in a process of its own."""

import os
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self

from .data import Question
from .names import NORMAL
from .process import Command, Failed, Process, run

# The user's own settings would change what is measured.
MEMWELL_ENV = {name: value for name, value in os.environ.items() if not name.startswith("MEMWELL_")}
MEMWELL_ENV["MEMWELL_CONFIG"] = os.devnull

PEER_ENV = os.environ | {
    "HF_HUB_OFFLINE": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    # It would warn twice a query about the choice of columns.
    "LANCEDB_LOG": "error",
    "MEM0_TELEMETRY": "False",
    "ORT_DISABLE_TELEMETRY": "1",
}


class System(ABC):
    """Its process starts when it is first needed, and again after `stop`."""

    _process: Process | None = None

    @abstractmethod
    def use(self, store: Path) -> None:
        """Turns to the store in this folder, which may be empty."""

    @abstractmethod
    def add(self, lines: Path) -> float:
        """Stores and embeds a file of messages. Returns the peak resident megabytes."""

    @abstractmethod
    def _start(self) -> Process: ...

    def ask(self, question: Question) -> tuple[Any, float]:
        """The reply, and the milliseconds that it took."""
        now = {"now": question.now} if question.now else {}
        return self._running().call({"query": question.text, **now})

    def peak_megabytes(self) -> float:
        return self._running().peak_megabytes()

    def stop(self) -> None:
        if self._process:
            self._process.close()
            self._process = None

    def _running(self) -> Process:
        self._process = self._process or self._start()
        return self._process

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()


class Memwell(System):
    """`asking` is the command that answers questions."""

    # Called with the store's file, when its messages are there and not yet embedded.
    seed: Callable[[Path], None] | None = None

    def __init__(self, binary: Path, asking: Command, policy: str = "heuristic") -> None:
        self._binary, self._asking, self._policy = binary, asking, policy

    @classmethod
    def recalling(
        cls, binary: Path, k: int, effort: str = NORMAL, policy: str = "heuristic"
    ) -> Self:
        asking = ["recall", "--kind", "message", "-k", str(k), "--effort", effort]
        return cls(binary, asking, policy)

    def use(self, store: Path, space: str = "default") -> None:
        self.stop()
        self.file = store / "memwell.db"
        self._command: Command = [self._binary, "--json", "--db", self.file, "--space", space]

    def add(self, lines: Path) -> float:
        command = [*self._command, "--policy", self._policy]
        waiting = ["--no-wait"] if self.seed else []
        counts, peak = run([*command, "import", *waiting, "-"], MEMWELL_ENV, lines)
        # What the guard holds back counts as a miss, but a dropped line would shrink the store.
        if counts["duplicate"] or counts["skipped"]:
            raise Failed(f"Memwell didn't store all of {lines}: {counts}")
        if self.seed:
            self.seed(self.file)
            run([*command, "work"], MEMWELL_ENV, Path(os.devnull))
        return peak

    def _start(self) -> Process:
        return Process([*self._command, *self._asking, "--batch"], MEMWELL_ENV)


class Peer(System):
    """With `cached`, the vectors of messages come from disk. Those of queries never do."""

    def __init__(self, name: str, work: Path, k: int, cached: bool) -> None:
        self._arguments: Command = [name, work, str(k), "cached" if cached else "fresh"]

    def use(self, store: Path) -> None:
        self._running().call({"open": str(store)})

    def add(self, lines: Path) -> float:
        self._running().call({"add": str(lines)})
        return self.peak_megabytes()

    def _start(self) -> Process:
        return Process([sys.executable, "-m", "compare.peers", *self._arguments], PEER_ENV)
