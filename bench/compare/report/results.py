"""What the parts have saved. Whatever wasn't measured reads as empty."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..names import MEM0, NORMAL, PARTS, PEERS, RECALL

Scores = list[list[float]]


@dataclass(frozen=True)
class Results:
    parts: Mapping[str, Any]

    def get(self, part: str, *keys: str) -> Any:
        found = self.parts.get(part, {}).get("measured", {})
        for key in keys:
            found = found.get(key, {})
        return found or []

    def has_vnni(self, part: str) -> bool:
        return "vnni" in self.parts.get(part, {}).get("about", {}).get("Hardware", "")

    def _rows(self, name: str, system: str) -> Any:
        return self.get("peer-quality" if system in PEERS else "quality", name, system)

    def scores(self, name: str, system: str, metric: str, category: str | None = None) -> Scores:
        """Of each question, by history. Memwell's are under the shipped weights."""
        return [
            [row[metric] for row in rows if metric in row and category in (None, row["category"])]
            for rows in self._rows(name, system)
        ]

    def held_out(self, name: str, variant: str) -> Scores:
        return [[row[RECALL] for row in rows] for rows in self.get("held-out", name, variant)]

    def categories(self, name: str) -> list[str]:
        return sorted({row["category"] for rows in self._rows(name, NORMAL) for row in rows})

    def histories(self, name: str, system: str) -> int:
        return len(self._rows(name, system))

    def shared(self, name: str) -> int:
        """How many of a set's first histories Memwell and the peers both had."""
        return min(self.histories(name, NORMAL), self.histories(name, MEM0))

    def speed(self, system: str, measure: str) -> list[float]:
        return list(self.get("speed", system, measure))

    def encoder(self, encoder: str, call: str, measure: str = "time") -> list[float]:
        return list(self.get("encoder", call, encoder, measure))

    def cosines(self, encoder: str) -> list[float]:
        return self.encoder(encoder, "query", "cosine") + self.encoder(encoder, "batch", "cosine")

    def sizes(self) -> list[int]:
        return sorted(map(int, self.get("scale", NORMAL)))

    def scale(self, system: str, size: int, measure: str = "recall") -> list[float]:
        return list(self.get("scale", system, str(size), measure))


def save(work: Path, part: str, about: Mapping[str, str], measured: object) -> None:
    (work / "results").mkdir(exist_ok=True)
    (work / f"results/{part}.json").write_text(json.dumps({"about": about, "measured": measured}))


def load(work: Path) -> Results:
    files = {part: work / f"results/{part}.json" for part in PARTS}
    return Results({p: json.loads(file.read_text()) for p, file in files.items() if file.exists()})
