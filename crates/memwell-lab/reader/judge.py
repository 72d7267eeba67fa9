"""Judges the profiles that a binary makes of the lives in ../data/lives.

python crates/memwell-lab/reader/judge.py target/release/memwell [FLAGS]
"""

from __future__ import annotations

import json
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

LIVES = Path(__file__).resolve().parent.parent / "data/lives"
# The reader was developed with the others.
UNSEEN = ["ferry", "gantry", "lotus", "millet", "oolong", "quince", "taro", "thimble"]


def profile_of(name: str, memwell: list[str]) -> str:
    questions = (LIVES / f"{name}.questions.jsonl").read_text(encoding="utf-8")
    now = json.loads(questions.splitlines()[0])["now"]
    steps = [["import", str(LIVES / f"{name}.jsonl")], ["dream"], ["context", "--now", now]]
    with tempfile.TemporaryDirectory() as folder:
        command = [*memwell, "--db", f"{folder}/store.db", "--json"]
        replies = [subprocess.check_output([*command, *step]) for step in steps]
    return str(json.loads(replies[-1])["text"])


def shows(profile: str, strings: list[str]) -> bool:
    def plain(text: str) -> str:
        return "".join(text.casefold().split())

    return any(plain(string) in plain(profile) for string in strings)


def main() -> None:
    counts: Counter[str] = Counter()
    for life in UNSEEN:
        truth = json.loads((LIVES / f"{life}.truth.json").read_text(encoding="utf-8"))
        profile = profile_of(life, sys.argv[1:])
        for circumstance in truth["holds"]:
            is_shown = shows(profile, circumstance["any"])
            counts["circumstances"] += 1
            counts["shown as they are now"] += is_shown
            counts["shown only as they were"] += not is_shown and shows(
                profile, circumstance["old"]
            )
        counts["strings that aren't the person's"] += len(truth["never"])
        counts["of those, shown"] += sum(shows(profile, [string]) for string in truth["never"])
    for name, count in counts.items():
        print(f"{count:4} {name}")


if __name__ == "__main__":
    main()
