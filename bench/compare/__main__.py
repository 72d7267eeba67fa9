"""Runs the parts that were asked for, saves each, and writes the page from all that is saved."""

import os
import subprocess
import sys
import time

from . import data, models, provenance
from .names import BEAM, LOCOMO, LONGMEMEVAL, PARTS
from .options import ROOT, Options, parse
from .parts import contexts, encoder, held_out, quality, scale, speed
from .process import Failed
from .report import page, plots, results
from .stores import emptied

BUILD = "cargo build --release --workspace --bins --example encode"
MEASURES = {
    "quality": quality.measure,
    "peer-quality": quality.measure_peers,
    "held-out": held_out.measure,
    "contexts": contexts.measure,
    "speed": speed.measure,
    "encoder": encoder.measure,
    "scale": scale.measure,
}


def measure(options: Options) -> None:
    if options.build:
        subprocess.run(BUILD.split(), cwd=ROOT, check=True)
    models.fetch(options.work)
    models.prepare_efforts(options.memwell, options.work)
    needs_sets = "quality" in options.only or "held-out" in options.only
    if needs_sets and not (options.reuse and options.sets_store.exists()):
        emptied(options.sets_store)
    sets = {
        LOCOMO: data.read_locomo(options.locomo),
        BEAM: data.read_beam(options.beam),
        LONGMEMEVAL: data.read_longmemeval(options.longmemeval),
    }
    for part in (part for part in PARTS if part in options.only):
        print(f"Measuring {part}", file=sys.stderr)
        # An earlier part's writes would otherwise reach the disk during this one.
        os.sync()
        start, about = time.monotonic(), provenance.describe(options.memwell)
        results.save(options.work, part, about, MEASURES[part](options, sets))
        print(f"Measured {part} in {time.monotonic() - start:.0f} s", file=sys.stderr)


def main() -> None:
    options = parse(sys.argv[1:])
    try:
        if options.only:
            measure(options)
        saved = results.load(options.work)
        page.rewrite(options.docs / "benchmarks.md", saved, plots.draw(saved, options.docs))
    except Failed as failure:
        sys.exit(f"error: {failure}")


main()
