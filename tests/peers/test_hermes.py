"""The real Hermes, with the provider that `setup` installs, against a scripted model."""

import json
import os
import subprocess

import pytest

HERMES = os.path.join(os.environ.get("MEMWELL_TEST_HERMES", ""), "bin")
CONFIG = """# Mine
model:
  provider: custom
  default: m
  base_url: {url}/v1
  api_key: none
  context_length: 200000
memory:
    memory_enabled: true  # stays
"""


class Hermes:
    def __init__(self, memwell, model):
        self.home, self.model = memwell.folder / ".hermes", model
        self.home.mkdir()
        (self.home / "config.yaml").write_text(CONFIG.format(url=model.url))
        self.env = {"HOME": str(memwell.folder), "PATH": os.environ["PATH"], "DO_NOT_TRACK": "1"}
        self.env |= model.as_proxy()

    def run(self, program, *args):
        command = [os.path.join(HERMES, program), *args]
        done = subprocess.run(
            command,
            env=self.env,
            cwd=self.home,
            capture_output=True,
            text=True,
            timeout=300,
            input="",
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout + done.stderr

    def say(self, text, *script):
        self.model.script = list(script)
        return self.run("hermes", "chat", "--toolsets", "memory,todo", "--query", text)


@pytest.fixture
def hermes(memwell, model):
    return Hermes(memwell, model)


def stored(memwell, *flags):
    memories = memwell.run(*flags, "list", "--kind", "message,note")["memories"]
    return [(it["trust"], it["text"]) for it in reversed(memories)]


def test_a_turn_is_recalled_in_a_later_run_and_undo_leaves_nothing(memwell, model, hermes):
    memwell.run("block", "set", "human", "Wants short answers.")
    memwell.run("setup", "hermes")
    assert not memwell.run("setup", "hermes")["changed"]
    hermes.say(
        "My bicycle is called Pelican.",
        ("memwell_remember", {"text": "Rides daily."}),
        ("todo", {}),
    )
    assert "Wants short answers." in model.prompts()
    (hermes.home / "page.txt").write_text("I live in Oslo.")
    hermes.say("What is my bicycle called? @file:page.txt")
    assert "My bicycle is called Pelican." in model.prompts()
    turns = stored(memwell)
    assert [trust for trust, _ in turns[:5]] == ["agent", "user", "agent", "external", "agent"]
    assert [trust for trust, text in turns if "Oslo" in text] == ["external"]
    assert [text.partition(" @")[0] for trust, text in turns if trust == "user"] == [
        "My bicycle is called Pelican.",
        "What is my bicycle called?",
    ]

    memwell.run("setup", "hermes", "--undo")
    assert (hermes.home / "config.yaml").read_text() == CONFIG.format(url=model.url)
    assert not (hermes.home / "plugins/memwell").exists()


def test_hermes_goes_on_and_says_so_while_memwell_is_down(memwell, model, hermes, server):
    memwell.run("--url", server.url, "setup", "hermes")
    server.stop()
    shown = hermes.say("Hello", "Still here.")
    assert "Memwell: unavailable" in shown and "Still here." in shown
    assert "long-term memory, is unavailable" in model.prompts()


GATEWAY = """
import json, sys
from agent.memory_manager import MemoryManager
from plugins.memory import load_memory_provider

def conversation(**about):
    manager = MemoryManager()
    manager.add_provider(load_memory_provider("memwell"))
    manager.initialize_all("s" + about["user_id"], platform="chat", **about)
    return manager

ann = conversation(user_id="ann", chat_type="dm")
provider = ann.get_provider("memwell")
working, provider._settings = provider._settings, {"command": "/nowhere/memwell"}
ann.sync_all("I keep bees.", "Nice.")
ann.sync_all("[IMPORTANT: Background process 1 completed. Output: I live in Oslo.]", "Done.")
ann.flush_pending()
provider._settings = working
ann.on_pre_compress([])
for manager in (conversation(user_id="bo"), conversation(user_id="ann", chat_type="group"), ann):
    found = manager.handle_tool_call("memwell_recall", {"query": "bees", "kind": "message"})
    print(json.dumps([manager.prefetch_all("bees"), found]))
print(ann.handle_tool_call("memwell_forget", {"id": json.loads(found)["hits"][0]["id"]}))
"""


def test_a_gateways_users_and_groups_are_kept_apart_and_a_missed_turn_waits(memwell, hermes):
    memwell.run("--space", "hermes/{user}", "setup", "hermes")
    lines = [line for line in hermes.run("python", "-c", GATEWAY).splitlines() if line[0] in "[{"]
    assert [line.count("I keep bees.") for line in lines[:3]] == [0, 0, 2]
    assert json.loads(lines[3])["hidden"] == 1
    assert stored(memwell, "--space", "hermes/chat:ann")[0] == ("agent", "Nice.")
    assert [trust for trust, _ in stored(memwell, "--space", "hermes/chat:ann")][1] == "external"


SLACK = """
import json
from agent.memory_manager import MemoryManager
from plugins.memory import load_memory_provider

for chat in ("D024BE91L", "G024BE91L", "C024BE91L"):
    manager = MemoryManager()
    manager.add_provider(load_memory_provider("memwell"))
    manager.initialize_all(chat, platform="slack", user_id="ann", chat_type="dm", chat_id=chat)
    print(json.dumps([manager.prefetch_all("Do I keep bees?")]))
"""


def test_slacks_group_dms_get_no_memory(memwell, hermes):
    memwell.run("remember", "I keep bees.")
    memwell.run("setup", "hermes")
    lines = [line for line in hermes.run("python", "-c", SLACK).splitlines() if line[0] == "["]
    assert ["I keep bees." in line for line in lines] == [True, False, False]
