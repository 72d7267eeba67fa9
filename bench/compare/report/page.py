"""The marked section of the page."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from ..process import Failed
from . import tables
from .results import Results
from .targets import targets_table
from .wins import wins_list

START = "<!-- bench/run writes from here -->"
END = "<!-- to here -->"

PREFACE = """\
We made this benchmark, and we make Memwell. Its shipped weights were fitted on the
[development parts](#recall) of LoCoMo, BEAM and LongMemEval, which we measure on, and on
[further sets](#context). No peer was fitted to anything. So our headline figures are held out: each
history is scored with weights fitted without it.
Brackets hold 95% confidence intervals; see the [method](#method)."""

WINS = """\
Against `normal` unless said, and however small the lead. Memwell's recall@10 is held out where the
peers had the whole set, and with the shipped weights for a part of one."""


def section(results: Results, plots: Mapping[str, str]) -> str:
    """`plots` has the image that goes under a heading."""
    chapters: dict[str, Iterable[str]] = {
        "Targets": [targets_table(results)],
        "Where a peer wins": [WINS, wins_list(results)],
        "Evidence found": tables.quality(results),
        "Evidence in contexts, on further sets": tables.contexts(results),
        "Time and memory": tables.speed(results),
        "Encoding": tables.encoder(results),
        "Large spaces": tables.scale(results),
        "Versions and hardware": tables.provenance(results),
    }
    blocks = [PREFACE]
    for heading, chapter in chapters.items():
        if body := [block for block in (*chapter, plots.get(heading)) if block]:
            blocks += [f"### {heading}", *body]
    return "\n\n".join(blocks)


def rewrite(page: Path, results: Results, plots: Mapping[str, str]) -> None:
    if not results.parts:
        raise Failed("there are no results in the work folder to write the page from")
    before, _, rest = page.read_text(encoding="utf-8").partition(START)
    _, end, after = rest.partition(END)
    if not end:
        raise Failed(f"{page} needs the lines {START} and {END}")
    text = f"{before}{START}\n\n{section(results, plots)}\n\n{END}{after}"
    page.write_text(text, encoding="utf-8")
