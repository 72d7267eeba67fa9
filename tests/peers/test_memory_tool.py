"""The file commands beside those of Anthropic's SDK, which works on a real folder."""

import random

import pytest
from anthropic.lib.tools import ToolError
from anthropic.tools.memory import BetaLocalFilesystemMemoryTool

pytestmark = pytest.mark.anyio

PATHS = ["/memories/a.md", "/memories/b.md", "/memories/筆記/c.md", "/memories/../d.md"]
TEXTS = ["", "one", "one\ntwo\n", "two\n\n三\nfour\nfive\nsix\nseven", "one one\r\nend"]


def commands(seed, count):
    pick = random.Random(seed).choice
    for _ in range(count):
        path = pick(PATHS)
        yield pick(
            [
                {"command": "view", "path": path},
                {"command": "view", "path": path, "view_range": pick([[2, 3], [0, -1], [9, 12]])},
                {"command": "create", "path": path, "file_text": pick(TEXTS)},
                {"command": "create", "path": path, "file_text": pick(TEXTS)},
                {
                    "command": "str_replace",
                    "path": path,
                    "old_str": pick(["one", "two", "six"]),
                    "new_str": pick(TEXTS),
                },
                {
                    "command": "insert",
                    "path": path,
                    "insert_line": pick([0, 1, 2, 9]),
                    "insert_text": pick(TEXTS),
                },
                {"command": "delete", "path": path},
                {"command": "rename", "old_path": path, "new_path": pick(PATHS)},
            ]
        )


async def test_each_reply_is_the_sdks_and_each_refusal_too(memwell):
    reference, succeeded = BetaLocalFilesystemMemoryTool(str(memwell.folder / "sdk")), set()
    async with memwell.client() as client:
        for command in commands(seed=4, count=600):
            try:
                expected = reference.call(command)
                succeeded.add(command["command"])
            except ToolError:
                expected = None
            result = await client.call_tool("file", command)
            assert (None if result.is_error else result.content[0].text) == expected, command
    assert len(succeeded) == 6
