"""Recall under weights that were fitted without the history, in the form of `quality`."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..data import History
from ..names import RECALL
from ..options import ROOT, Options
from ..process import Command, run
from ..systems import MEMWELL_ENV


def measure(options: Options, sets: Mapping[str, list[History]]) -> dict[str, Any]:
    command: Command = [
        *(options.lab, "ranker", "--leave-out", "histories"),
        *("--db", options.sets_store / "memwell.db"),
        *("--locomo", options.locomo, "--beam", options.beam),
        *("--longmemeval", options.longmemeval, "--out", options.work / "weights.json"),
    ]
    if options.fit_sets:
        command = [*command, "--stores", options.fit_stores, "--sets", *options.fit_sets]
    fitted, _ = run(command, MEMWELL_ENV, Path(os.devnull), cwd=ROOT)
    scores: dict[str, Any] = {name: {} for name in sets}
    for row in fitted["held_out"]:
        if row["set"] in sets:
            scores[row["set"]][row["variant"]] = [
                [{RECALL: share} for share in history] for history in row["by_conversation"]
            ]
    return scores
