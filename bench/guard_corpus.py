"""Writes ordinary text for `cargo bench --bench guard`, as JSON Lines.

Usage: python bench/guard_corpus.py FOLDER [MANUAL.txt.gz ...] > ordinary.jsonl

FOLDER holds the JSON files of chat benchmarks, at any depth. Technical text comes from the crates
that Memwell depends on, and from the manuals. Half of each set is left out of the fit.
"""

import gzip
import json
import subprocess
import sys
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

# Neighbouring messages resemble each other, so they go to one half together.
RUN_OF_MESSAGES = 500
PASSAGE_CHARACTERS = 2000
SOURCE_FILES_PER_CRATE = 4


def messages(node: Any) -> Iterator[tuple[str, str]]:
    """Each message's trust and text, in the layouts of the benchmarks that the docs name."""
    match node:
        case {"role": role, "content": str(text)}:
            yield ("user" if role == "user" else "agent"), text
        case {"speaker": _, "text": str(text)}:
            yield "user", text
        case {"query": str(query), "response": str(response)}:
            yield from [("user", query), ("agent", response)]
        case {"context": str(notes)}:
            yield from (("user", note) for note in notes.splitlines())
        case dict():
            yield from messages(list(node.values()))
        case list():
            for item in node:
                yield from messages(item)


def read(path: Path) -> str:
    data = path.read_bytes()
    return (gzip.decompress(data) if path.suffix == ".gz" else data).decode(errors="replace")


def passages(path: Path) -> Iterator[str]:
    passage = ""
    for paragraph in read(path).split("\n\n"):
        passage += paragraph + "\n\n"
        if len(passage) > PASSAGE_CHARACTERS:
            yield passage[: 3 * PASSAGE_CHARACTERS]
            passage = ""
    yield passage


def technical_texts() -> Iterator[tuple[str, bool]]:
    """Each passage of the dependencies' Markdown and of some of their code, and its half."""
    command = ["cargo", "metadata", "--format-version=1", "--locked"]
    for crate in json.loads(subprocess.check_output(command))["packages"]:
        if crate["source"]:
            folder = Path(crate["manifest_path"]).parent
            is_left_out = zlib.crc32(crate["name"].split("-")[0].encode()) % 2 == 0
            texts = [text for path in sorted(folder.rglob("*.md")) for text in passages(path)]
            sources = sorted(folder.glob("src/*.rs"))[:SOURCE_FILES_PER_CRATE]
            texts += [next(passages(path)) for path in sources]
            yield from ((text, is_left_out) for text in texts)


def write(name: str, trust: str, text: str, is_left_out: bool) -> None:
    if text.strip():
        print(json.dumps({"set": name, "trust": trust, "text": text, "left_out": is_left_out}))


def main(folder: Path, manuals: list[Path]) -> None:
    distinct: dict[tuple[str, str], None] = {}
    for path in sorted([*folder.rglob("*.json"), *folder.rglob("*.json.gz")]):
        distinct |= dict.fromkeys(messages(json.loads(read(path))))
    for number, (trust, text) in enumerate(distinct):
        is_left_out = number // RUN_OF_MESSAGES % 2 == 1
        write("messages", trust, text, is_left_out)
        if trust == "agent" and number % 3 == 0:
            write("replies as outside text", "external", text, is_left_out)
    for text, is_left_out in dict(technical_texts()).items():
        write("technical text", "external", text, is_left_out)
    for path in manuals:
        texts = list(passages(path))
        for number, text in enumerate(texts):
            write("manuals", "external", text, number >= len(texts) // 2)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), [Path(name) for name in sys.argv[2:]])
