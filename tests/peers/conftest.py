"""The binary against other projects' own clients. `scripts/test` installs them and runs this."""

import json
import os
import subprocess

import pytest
from mcp import Client, StdioServerParameters

os.environ["OTEL_SDK_DISABLED"] = "true"


class Memwell:
    """The binary in an environment of its own: offline, and by keyword unless `env` is changed."""

    def __init__(self, folder):
        self.binary = os.environ["MEMWELL_TEST_BINARY"]
        self.folder = folder
        self.env = {
            "HOME": str(folder),
            "HF_HUB_OFFLINE": "1",
            "MEMWELL_DB": str(folder / "store.db"),
            "MEMWELL_MODEL": "none",
        }

    def run(self, *args):
        done = subprocess.run(
            [self.binary, "--json", *args], env=self.env, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def client(self, *args, mode="auto", cwd=None):
        server = StdioServerParameters(
            command=self.binary, args=["mcp", *args], env=self.env, cwd=cwd or self.folder
        )
        return Client(server, mode=mode, read_timeout_seconds=60)


@pytest.fixture
def memwell(tmp_path):
    memwell = Memwell(tmp_path)
    yield memwell
    assert memwell.run("check") == {"ok": True, "problems": []}


@pytest.fixture
def anyio_backend():
    return "asyncio"
