"""The real OpenClaw, with the plug-in that `setup` installs, against a scripted model."""

import itertools
import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from scripted import OVERFLOW

TOOLS = os.environ.get("MEMWELL_TEST_NODE")
PLUGIN = Path(__file__).parent.parent.parent / "integrations/openclaw"
pytestmark = pytest.mark.skipif(not TOOLS, reason="no Node that suits OpenClaw")

CONFIG = """{
  // Mine
  update: { checkOnStart: false },
  telemetry: { enabled: false },
  logging: { file: 'LOG' },
  plugins: { allow: ['memory-core'], slots: { memory: 'memory-core' } },
  tools: { profile: 'coding' },
  agents: { defaults: {
    model: { primary: 'scripted/m' }, skipBootstrap: true, compaction: { keepRecentTokens: 1 },
  } },
  models: { providers: { scripted: {
    baseUrl: 'URL/v1', apiKey: 'none', api: 'openai-completions',
    models: [{ id: 'm', name: 'm', contextWindow: 200000, maxTokens: 1000 }],
  } } },
}
"""


def is_ours(step):
    return isinstance(step, tuple) and step[0].startswith("memory_")


class OpenClaw:
    def __init__(self, memwell, model):
        self.home, self.model = memwell.folder / ".openclaw", model
        self.home.mkdir()
        self.config = CONFIG.replace("URL", model.url).replace("LOG", str(self.home / "log"))
        (self.home / "openclaw.json").write_text(self.config)
        self.env = {"HOME": str(memwell.folder), "PATH": os.environ["PATH"], **model.as_proxy()}
        self.env |= {"DO_NOT_TRACK": "1", "OPENCLAW_NO_AUTO_UPDATE": "1"}
        self.env |= {"NODE_COMPILE_CACHE": f"{TOOLS}/compile-cache"}

    def run(self, *args):
        command = ["node", f"{TOOLS}/node_modules/openclaw/openclaw.mjs", *args]
        done = subprocess.run(
            command, env=self.env, capture_output=True, text=True, timeout=300, input=""
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout + done.stderr

    def say(self, session, text, *script):
        # The host keeps a plug-in's tools behind one of its own.
        self.model.script = [
            ("tool_call", {"id": step[0], "args": step[1]}) if is_ours(step) else step
            for step in script
        ]
        return self.run("agent", "--local", "--session-id", session, "--message", text)

    def tool_results(self):
        messages = self.model.requests[-1]["messages"]
        return [message["content"] for message in messages if message["role"] == "tool"]


@pytest.fixture
def openclaw(memwell, model):
    return OpenClaw(memwell, model)


def test_a_turn_is_recalled_in_another_session_and_the_tools_work(memwell, model, openclaw):
    memwell.run("block", "set", "human", "Wants short answers.")
    note = memwell.run("remember", "The shed's code is zebra.", "--kind", "note")["id"]
    memwell.run("setup", "openclaw")
    openclaw.say(
        "one",
        "My bicycle is called Pelican.",
        ("memory_add", {"text": "Rides daily."}),
        ("memory_add", {"text": "The chain is half done.", "scope": "session"}),
        ("memory_search", {"query": "chain"}),
        ("memory_list", {"scope": "session", "kind": "note"}),
        ("memory_get", {"id": note}),
        ("memory_forget", {"id": note}),
        ("read", {"path": "missing.txt"}),
    )
    _, _, found, listed, got, forgotten, _ = openclaw.tool_results()
    assert "half done" in found and "half done" in listed and "Rides" not in listed
    assert "zebra" in got and "hidden from recall" in forgotten
    assert "Wants short answers." in model.prompts()

    openclaw.say("two", "What is my bicycle called?", ("memory_search", {"query": "chain rides"}))
    (found,) = openclaw.tool_results()
    assert "Rides daily." in found and "half done" not in found
    assert "My bicycle is called Pelican." in json.dumps(model.requests[0])
    openclaw.say("two", "Thanks.")
    turns = memwell.run("list", "--kind", "message")["memories"][::-1]
    assert [(it["trust"], it["text"]) for it in turns if it["role"] == "user"] == [
        ("user", "My bicycle is called Pelican."),
        ("user", "What is my bicycle called?"),
        ("user", "Thanks."),
    ]
    assert [it["text"] for it in turns].count("Noted.") == 3
    assert [it["trust"] for it in turns if it["role"] == "tool"] == ["external"]

    memwell.run("setup", "openclaw", "--undo")
    assert (openclaw.home / "openclaw.json").read_text() == openclaw.config
    assert not (openclaw.home / "extensions/memwell").exists()


def test_openclaw_goes_on_while_memwell_is_down_and_a_compaction_stores_what_was_missed(
    memwell, model, openclaw, server
):
    memwell.run("--url", server.url, "setup", "openclaw")
    server.stop()
    shown = openclaw.say("one", "I keep bees.", "Still here.")
    assert "memwell: unavailable" in shown and "Still here." in shown
    assert "long-term memory, is unavailable" in model.prompts()

    memwell.run("setup", "openclaw")
    openclaw.say("one", "And wasps.", OVERFLOW)
    assert "<summary>" in json.dumps(model.requests[-1])
    turns = memwell.run("list", "--kind", "message")["memories"][::-1]
    assert [it["text"] for it in turns if it["trust"] == "user"] == ["I keep bees.", "And wasps."]


# The gateway's flows, with the messages in the forms that the host has been seen to give them.
HOOKS = """
const { default: plugin } = await import(process.argv[1]);
const hooks = {};
const api = {
  pluginConfig: JSON.parse(process.argv[2]), logger: console,
  on: (name, hook) => { hooks[name] = hook; },
  registerMemoryCapability() {}, registerTool() {}, registerService() {},
};
plugin.register(api);
for (const [hook, event, place] of JSON.parse(process.argv[3])) {
  console.log(JSON.stringify((await hooks[hook](event, place)) ?? {}));
}
"""


def test_resets_forks_retries_and_private_or_relayed_turns(memwell):
    folder = shutil.copytree(PLUGIN, memwell.folder / "plugin")
    (folder / "node_modules").symlink_to(f"{TOOLS}/node_modules")
    times = itertools.count(1_790_000_000_000)

    def turn(*texts):
        said = [{"role": "user", "content": text, "timestamp": next(times)} for text in texts]
        return [*said, {"role": "assistant", "content": "Noted.", "timestamp": next(times)}]

    def step(hook, messages, session="main", key="agent:main:main", **more):
        event = {"messages": messages, "prompt": "Where is the spare key?"}
        return [hook, event, {"sessionId": session, "sessionKey": key, **more}]

    def run(*steps):
        given = map(json.dumps, [{"command": memwell.binary}, steps])
        command = ["node", "--input-type=module", "-e", HOOKS, folder / "index.ts", *given]
        printed = subprocess.check_output(command, env=memwell.env | {"PATH": os.environ["PATH"]})
        return [json.loads(line).get("prependContext") for line in printed.splitlines()]

    def prompts():
        turns = memwell.run("list", "--kind", "message")["memories"][::-1]
        return [(it["trust"], it["text"]) for it in turns if it["role"] == "user"]

    key, saved = turn("The spare key is in the pot."), turn("First", "Second")
    sent = [
        {"role": "user", "content": "First\nSecond", "timestamp": saved[1]["timestamp"]},
        saved[2],
    ]
    _, before_a_reset, after_it, *_ = run(
        step("agent_end", key),
        step("before_prompt_build", key),
        step("before_prompt_build", []),
        step("agent_end", sent),
        step("agent_end", saved),
        step("agent_end", turn("Private"), "a", "agent:main:dashboard:incognito-1"),
        step("agent_end", turn("A task"), "b", "agent:main:subagent:1"),
        step("agent_end", turn("In a group"), "c", "agent:main:chat:group:1"),
        step("before_prompt_build", [], "d", inputProvenance={"kind": "inter_session"}),
        step("agent_end", turn("A task has ended"), "d"),
    )
    assert "in the pot" not in before_a_reset and "in the pot" in after_it
    rest = [("user", "First\nSecond"), ("external", "A task has ended")]
    assert prompts() == [("user", "The spare key is in the pot."), *rest]
    memwell.run("forget", "--entity", "spare key", "--yes")
    run(step("agent_end", key + saved, "fork"))
    assert prompts() == rest


# The host's own router, session store and hook context, as its gateway uses them for a message.
MIXED = """
import { resolveAgentRoute } from "openclaw/plugin-sdk/routing";
import * as store from "openclaw/plugin-sdk/session-store-runtime";
import plugin from "./index.ts";

const [pluginConfig, config] = process.argv.slice(2).map((it) => JSON.parse(it));
const [hooks, tools, messages] = [{}, [], []];
plugin.register({
  pluginConfig, config, logger: console, runtime: { agent: { session: store } },
  on: (name, hook) => { hooks[name] = hook; },
  registerTool: (make) => tools.push(make), registerMemoryCapability() {}, registerService() {},
});
async function arrive(kind, chatId, senderId) {
  const { sessionKey, agentId } = resolveAgentRoute({
    cfg: config, channel: "slack", peer: { kind, id: chatId },
  });
  const From = kind === "direct" ? `slack:${senderId}` : `slack:channel:${chatId}`;
  const ctx = { Provider: "slack", ChatType: kind, From, To: `channel:${chatId}` };
  const storePath = store.resolveStorePath(undefined, { agentId });
  await store.recordSessionMetaFromInbound({ storePath, sessionKey, ctx });
  return { agentId, sessionKey, sessionId: "main", channel: "slack", chatId, senderId };
}
async function answer(place, prompt) {
  const given = await hooks.before_prompt_build({ messages: [...messages], prompt }, place);
  const { agentId, sessionKey, chatId } = place;
  const tool = tools[0]({ agentId, sessionKey, messageChannel: "slack", nativeChannelId: chatId });
  for (const [role, content] of [["user", prompt], ["assistant", "Noted."]]) {
    messages.push({ role, content, timestamp: 1790000000000 + messages.length });
  }
  await hooks.agent_end({ messages }, place);
  await hooks.before_compaction({ messages }, place);
  console.log(JSON.stringify([sessionKey, JSON.stringify(given).includes("pot"), tool !== null]));
}
await answer(await arrive("channel", "C1", "U2"), "Where is the spare key? I live in Oslo.");
const overtaken = await arrive("channel", "C1", "U2");
const direct = await arrive("direct", "D1", "U1");
await answer(overtaken, "Where is the spare key, please?");
await answer(direct, "Where is my spare key?");
process.exit(0);
"""
ROOM = {"channel": "slack", "peer": {"kind": "channel", "id": "C1"}}


@pytest.mark.parametrize(
    "config",
    [
        {"session": {"groupScope": "main"}},
        {"bindings": [{"agentId": "main", "match": ROOM, "session": {"groupScope": "main"}}]},
    ],
)
def test_a_group_in_the_main_session_gets_no_memory_and_leaves_none(memwell, config):
    folder = shutil.copytree(PLUGIN, memwell.folder / "plugin")
    (folder / "node_modules").symlink_to(f"{TOOLS}/node_modules")
    (folder / "mixed.mjs").write_text(MIXED)
    memwell.run("remember", "The spare key is in the pot.", "--kind", "note")
    given = map(json.dumps, [{"command": memwell.binary}, config])
    env = memwell.env | {"PATH": os.environ["PATH"], "DO_NOT_TRACK": "1"}
    printed = subprocess.check_output(["node", folder / "mixed.mjs", *given], env=env, text=True)
    turns = [json.loads(line) for line in printed.splitlines() if line.startswith('["')]
    assert turns == [["agent:main:main", is_private, is_private] for is_private in (0, 0, 1)]
    stored = memwell.run("list", "--kind", "message")["memories"]
    assert [it["text"] for it in stored if it["role"] == "user"] == ["Where is my spare key?"]
