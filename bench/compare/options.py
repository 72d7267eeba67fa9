"""The command line."""

import argparse
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from .names import PARTS

ROOT = Path(__file__).resolve().parents[2]
TARGET = ROOT / os.environ.get("CARGO_TARGET_DIR", "target")


@dataclass(frozen=True)
class Options:
    locomo: Path
    beam: Path
    longmemeval: Path
    sets: Sequence[Path]
    fit_sets: Sequence[Path]
    fit_stores: Path
    memwell: Path
    encode: Path
    lab: Path
    build: bool
    work: Path
    docs: Path
    only: Sequence[str]
    reuse: bool
    histories: int | None
    peer_histories: int | None
    set_messages: int | None
    speed_histories: int
    questions: int
    sizes: Sequence[int]
    peer_size: int
    pool: int

    @property
    def sets_store(self) -> Path:
        """Memwell's, with a space for each history."""
        return self.work / "stores/sets"


def _path(text: str) -> Path:
    # Some commands run from the checkout's root.
    return Path(text).absolute()


def _existing(text: str) -> Path:
    if not Path(text).exists():
        raise argparse.ArgumentTypeError(f"{text} doesn't exist")
    return _path(text)


def _count(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"{text} is not a whole number above 0")
    return int(text)


def parse(arguments: Sequence[str]) -> Options:
    parser = argparse.ArgumentParser(
        prog="bench/run", description="Measure Memwell beside its peers, and rewrite the page."
    )
    add = parser.add_argument
    add("--locomo", type=_existing, required=True, metavar="FILE")
    add("--beam", type=_existing, required=True, metavar="DIR")
    add("--longmemeval", type=_existing, required=True, metavar="FILE")
    for flag, what in (
        ("--sets", "further sets, for the evidence in contexts"),
        ("--fit-sets", "the further sets that the ranker is fitted on, not gzipped"),
    ):
        add(flag, type=_existing, nargs="+", default=[], metavar="FILE", help=what)
    add("--memwell", type=_existing, metavar="BINARY", help="default: build the release")
    add("--encode", type=_existing, metavar="BINARY", help="default: the release's example")
    add("--lab", type=_existing, metavar="BINARY", help="default: the release's memwell-lab")
    for flag, folder, what in (
        ("--work", TARGET / "bench", "for the peers, stores and results (target/bench)"),
        ("--fit-stores", TARGET / "bench", "where the stores of --fit-sets are (target/bench)"),
        ("--docs", ROOT / "docs", "where benchmarks.md is, and the plots go (docs)"),
    ):
        add(flag, type=_path, default=folder, metavar="DIR", help=what)
    parts = f"of {', '.join(PARTS)}; with none, only write the page"
    add("--only", nargs="*", choices=PARTS, default=PARTS, metavar="PART", help=parts)
    add("--reuse", action="store_true", help="keep the stores that earlier runs filled")
    for flag, default, what in (
        ("--histories", None, "of each set, for quality"),
        ("--peer-histories", None, "of LongMemEval, for the peers"),
        ("--set-messages", None, "of each further set, in whole histories"),
        ("--speed-histories", 5, "of LoCoMo, for speed"),
        ("--questions", 100, "timed on each store"),
        ("--peer-size", 100_000, "the largest of --sizes that peers get"),
        ("--pool", 20_000, "sentences, whose pairs fill the spaces"),
    ):
        add(flag, type=_count, default=default, metavar="N", help=f"{what} ({default or 'all'})")
    sizes = [1000, 100_000, 1_000_000]
    add("--sizes", type=_count, nargs="+", default=sizes, metavar="N", help=f"of a space {sizes}")

    given = vars(parser.parse_args(arguments))
    given["build"] = given["memwell"] is None
    given["memwell"] = given["memwell"] or TARGET / "release/memwell"
    given["encode"] = given["encode"] or TARGET / "release/examples/encode"
    given["lab"] = given["lab"] or TARGET / "release/memwell-lab"
    if "encoder" in given["only"] and not given["build"] and not given["encode"].exists():
        parser.error("the encoder part needs --encode, or a build: leave out --memwell")
    return Options(**given)
