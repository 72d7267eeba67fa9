"""The figures that Memwell aims at."""

from collections.abc import Iterator
from dataclasses import dataclass

from ..intervals import Estimate, average, gap, middle, percent, ratio
from ..names import (
    BEAM,
    FAST,
    IN_CONTEXT,
    LANCEDB,
    LOCOMO,
    LONGMEMEVAL,
    MEM0,
    MEMWELL,
    NORMAL,
    ONNX,
    SESSIONS,
    SQLITE,
)
from .markdown import figure, table
from .results import Results

SMALL, LARGE, HUGE = 1000, 100_000, 1_000_000


@dataclass(frozen=True)
class Target:
    what: str
    measured: Estimate | None
    side: str
    bound: float
    decimals: int | None = None

    def _holds(self, value: float) -> bool:
        return value >= self.bound if self.side == "≥" else value <= self.bound

    def verdict(self) -> str:
        if not self.measured:
            return "Not measured"
        verdict = "Yes" if self._holds(self.measured.value) else "**No**"
        is_clear = self._holds(self.measured.low) == self._holds(self.measured.high)
        return verdict if is_clear else f"{verdict}, within the interval"


def targets(results: Results) -> Iterator[Target]:
    held_out, speed, scale = results.held_out, results.speed, results.scale
    for name, bound in ((LOCOMO, 87), (BEAM, 72), (LONGMEMEVAL, 94)):
        yield Target(
            f"recall@10 on {name}, held out", percent(held_out(name, NORMAL)), "≥", bound, 1
        )
    for name, metric in ((LONGMEMEVAL, SESSIONS), (LOCOMO, IN_CONTEXT)):
        found = percent(results.scores(name, NORMAL, metric))
        yield Target(f"{metric} on {name}, shipped weights", found, "≥", 93, 1)
    lost = gap(held_out(LOCOMO, NORMAL), held_out(LOCOMO, FAST))
    yield Target("Points that `fast` loses on LoCoMo, held out", lost, "≤", 2, 1)

    for what, effort, measure, bound in (
        ("warm recall", NORMAL, "recall", 20 if results.has_vnni("speed") else 12),
        ("warm recall, with Memwell at `fast`", FAST, "recall", 50),
        ("import", NORMAL, "import", 3),
        ("start to first answer", NORMAL, "start", 20),
        ("resident memory when recalling", NORMAL, "memory", 3),
    ):
        times = ratio(speed(MEM0, measure), speed(effort, measure))
        yield Target(f"Mem0 ÷ Memwell: {what}", times, "≥", bound)

    for call in ("query", "batch"):
        times = ratio(results.encoder(ONNX, call), results.encoder(MEMWELL, call))
        yield Target(f"Quantised onnxruntime ÷ Memwell: time for a {call}", times, "≥", 1)
    yield Target(
        "The encoder's mean cosine to f32", average(results.cosines(MEMWELL)), "≥", 0.995, 4
    )

    for peer, factor in ((LANCEDB, 2.5), (SQLITE, 1)):
        times = ratio(scale(peer, LARGE), scale(NORMAL, LARGE))
        yield Target(f"{peer} ÷ Memwell: recall at {LARGE:,}", times, "≥", factor)
    for size, bound in ((LARGE, 2), (HUGE, 6)):
        times = ratio(scale(NORMAL, size), scale(NORMAL, SMALL))
        yield Target(f"Recall at {size:,} ÷ at {SMALL:,}", times, "≤", bound)
    times = ratio(scale(NORMAL, LARGE, "start"), scale(NORMAL, LARGE))
    yield Target(f"First answer ÷ warm recall, at {LARGE:,}", times, "≤", 50)
    yield Target(f"Resident MB at {HUGE:,}", middle(scale(NORMAL, HUGE, "memory")), "≤", 600)
    found = percent([[share] for share in scale(NORMAL, HUGE, "exact")])
    yield Target(f"Of an exact scan's first ten hits, % found at {HUGE:,}", found, "≥", 95, 1)


def targets_table(results: Results) -> str:
    rows = (
        [t.what, figure(t.measured, t.decimals), f"{t.side} {t.bound:,}", t.verdict()]
        for t in targets(results)
    )
    return table(["At `normal`, unless said", "Measured", "Target", "Met"], rows)
