"""Large, deep and wide requests get an answer or a refusal from a server with 1 GB of addresses.

The server answers 503 once a request has taken its time limit, so a stall fails these tests too.
`MEMWELL_TEST_HOSTILE_CASES` sets how many requests each route and tool gets.
"""

import base64
import json
import os
import random
import re
import sqlite3
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import cache
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import quote, urlencode, urlsplit

import pytest
from conftest import Server
from test_server import eventually

CASES = int(os.environ.get("MEMWELL_TEST_HOSTILE_CASES", "4"))
SPACE = "/v1/spaces/pottery"
MCP_HEADERS = {
    "Accept": "application/json, text/event-stream",
    "Content-Type": "application/json",
    "MCP-Protocol-Version": "2025-11-25",
}
MB = 1 << 20
# Stands for the hostile value while the rest of a request is encoded.
HOLE = "<hole>"

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux limits addresses")


def repeated(item, count):
    return f"[{','.join([item] * count)}]"


def numbered(pattern, count):
    return ",".join(pattern.replace("#", str(number)) for number in range(count))


def text(unit, size):
    return json.dumps(unit * (size // len(unit.encode())), ensure_ascii=False)


# Each makes JSON. Sizes lie on both sides of the limits, since what is just within costs most.
TEXTS = [
    lambda: text("x", 30 * MB),
    lambda: text("kiln ", 8 * MB),
    lambda: text("\ufdfa", 6 * MB),
    lambda: text("a/b.", 2 * MB),
    lambda: text("kiln ", 60_000),
    lambda: text("<", 60_000),
    lambda: text("\n\x01", 60_000),
    lambda: text("[", 60_000),
    lambda: json.dumps(repeated('{"":0}', 1_000_000)),
    lambda: '"half \\ud83d"',
]
NUMBERS = [lambda n=n: str(n) for n in (0, -1, 65535, 2**31 - 1, 2**32 - 1, 2**63 - 1, 2**64 - 1)]
LISTS = [
    lambda: repeated("0", 15_000_000),
    lambda: repeated('{"":0}', 4_000_000),
    lambda: repeated('{"":0}', 80_000),
    lambda: "[" * 100_000 + "]" * 100_000,
    lambda: "[" * 60 + "]" * 60,
]
OBJECTS = [
    lambda: "{" + numbered('"k#":"v"', 100_000) + "}",
    lambda: "{" + numbered('"k#":{}', 3000) + "}",
    lambda: '{"a":' + repeated('{"":0}', 80_000) + "}",
    lambda: '{"a":' * 100_000 + "0" + "}" * 100_000,
    lambda: '{"a":' * 58 + "0" + "}" * 58,
    lambda: "{" + text("a.", 8 * MB) + ":" + repeated("0", 100_000) + "}",
]
EQUAL = '{"eq":[["metadata","n"],1]}'
SEARCH = '{"contains_ignoring_case":[["text"],"glaze"]}'
PREDICATES = [
    lambda: '{"any":' + repeated(EQUAL, 150_000) + "}",
    lambda: '{"any":' + repeated(EQUAL, 1999) + "}",
    lambda: '{"any":' + repeated(SEARCH, 200) + "}",
    lambda: '{"eq":[["text"],' + repeated("0", 4_000_000) + "]}",
    lambda: '{"contains":[["text"],' + text("x", 8 * MB) + "]}",
    lambda: '{"not":' * 60 + EQUAL + "}" * 60,
]


@cache
def made(make):
    return make()


class Generator:
    """Makes requests that are right but for one value, so that they get past the first checks."""

    def __init__(self, seed, schemas, known):
        self.random = random.Random(seed)
        self.schemas = schemas
        self.known = known

    def resolved(self, schema):
        """Without references, and with one of its alternatives."""
        if not isinstance(schema, dict):
            return {}
        if "$ref" in schema:
            name = schema["$ref"].rpartition("/")[2]
            return self.resolved(self.schemas[name]) | {"title": name}
        choices = [*schema.get("oneOf", ()), *schema.get("anyOf", ())]
        choices = [choice for choice in choices if choice.get("type") != "null"]
        parts = [*schema.get("allOf", ()), *self.random.sample(choices, min(len(choices), 1))]
        merged = {k: v for k, v in schema.items() if k not in ("oneOf", "anyOf", "allOf")}
        for part in map(self.resolved, parts):
            fields = merged.get("properties", {}) | part.get("properties", {})
            required = merged.get("required", []) + part.get("required", [])
            merged |= part | {"properties": fields, "required": required}
        kind = merged.get("type", "object")
        return merged | {"type": kind if isinstance(kind, str) else kind[0]}

    def plain(self, name, schema):
        schema = self.resolved(schema)
        if "const" in schema or "enum" in schema:
            return schema.get("const") or self.random.choice(schema["enum"])
        for key in (name, schema.get("title")):
            if schema.get("type") == "string" and key in self.known:
                return self.known[key]
        match schema.get("type"):
            case "object":
                fields = schema.get("properties", {})
                return {key: self.plain(key, fields.get(key)) for key in schema.get("required", ())}
            case "array":
                return [self.plain(name, schema.get("items"))]
            case "integer" | "number":
                return 1
            case "boolean":
                return True
        return "kiln"

    def hostile(self, name, schema):
        """A value with a hole in it, and the JSON that goes there."""
        schema = self.resolved(schema)
        kind, fields = schema.get("type"), schema.get("properties")
        if schema.get("title") == "Predicate":
            return HOLE, made(self.random.choice(PREDICATES))
        if fields:
            key = self.random.choice(sorted(fields))
            value, filling = self.hostile(key, fields[key])
            return self.plain(name, schema) | {key: value}, filling
        if kind == "array" and self.random.random() < 0.7:
            if self.random.random() < 0.5:
                item, filling = self.hostile(name, schema.get("items"))
                return [item], filling
            item = json.dumps(self.plain(name, schema.get("items")))
            return HOLE, repeated(item, self.random.choice([300, 300_000]))
        makers = {"string": TEXTS, "integer": NUMBERS, "number": NUMBERS, "object": OBJECTS}
        return HOLE, made(self.random.choice(makers.get(kind, LISTS)))


def schema_of(part):
    """Of a parameter or a body."""
    return part.get("schema") or next(iter(part["content"].values()))["schema"]


def filled(value, filling):
    return json.dumps(value).replace(json.dumps(HOLE), filling).encode()


def in_url(value, filling):
    """As much of the filling as a URL can hold."""
    filling = filling.strip('"')[:6000]
    if isinstance(value, list):
        return [in_url(item, filling) for item in value]
    return filling if value == HOLE else value if isinstance(value, str) else json.dumps(value)


@pytest.fixture
def limited(memwell):
    server = Server(memwell, "limited", {}, address_limit=1 << 30)
    yield server
    assert server.stop() == 0, server.log.read_text()[-2000:]


@pytest.fixture
def owner(memwell, limited):
    return limited.api(memwell.key("owner", "admin", "--all-spaces"))


@pytest.fixture
def known(owner):
    """Values that exist, by the name of a field or of its type."""
    names = owner.seed("pottery", "glaze")
    return names | {
        "MemoryId": names["note"],
        "id": names["note"],
        "memory_id": names["note"],
        "user_id": "pottery",
        "name": names["skill"],
        "label": names["block"],
        "path": names["file"],
        "old_path": names["file"],
        "key": names["item"],
        "namespace": names["shelf"],
        "subject": names["entity"],
        "TimeInput": "2026-03-01",
        "Zone": "UTC",
    }


@contextmanager
def another_key_served(memwell, server):
    neighbour = server.api(memwell.key("neighbour", "write", "--for", "garden"))
    neighbour.ok("POST", "/v1/spaces/garden/memories", {"text": "The roses are out."})
    done = threading.Event()

    def keep_asking():
        while not done.wait(0.2):
            hits = neighbour.ok("POST", "/v1/spaces/garden/recall", {"query": "roses"})["hits"]
            assert hits[0]["text"] == "The roses are out."

    with ThreadPoolExecutor(1) as pool:
        asking = pool.submit(keep_asking)
        try:
            yield
        finally:
            done.set()
    asking.result()


def send(api, method, path, body=None, **options):
    reply = api.request(method, path, data=body, **options)
    what = (method, path[:200], body and body[:300], reply.text[:300])
    assert reply.status_code < 500 and reply.status_code != 429, what
    assert reply.ok or len(reply.content) < 100_000, what
    return reply


def test_every_route_answers_or_refuses(memwell, limited, owner, known):
    openapi = owner.ok("GET", "/openapi.json")
    routes = [(m, path, it) for path, all in openapi["paths"].items() for m, it in all.items()]
    assert len(routes) > 70
    answered = set()
    with another_key_served(memwell, limited):
        for method, path, operation in routes:
            generator = Generator(f"{method} {path}", openapi["components"]["schemas"], known)
            parameters = [it for it in operation.get("parameters", ()) if it["in"] != "header"]
            schema = {
                "properties": {it["name"]: schema_of(it) for it in parameters},
                "required": [it["name"] for it in parameters if it.get("required")],
            }
            content = operation.get("requestBody")
            for _ in range(CASES):
                body, filling = None, ""
                if content:
                    given = generator.plain("", schema)
                    body = filled(*generator.hostile("", schema_of(content)))
                elif parameters:
                    given, filling = generator.hostile("", schema)
                else:
                    given, body = {}, made(generator.random.choice(OBJECTS)).encode()
                given = {key: in_url(value, filling) for key, value in given.items()}
                url = re.sub(r"{(\w+)}", lambda m, it=given: quote(it.pop(m[1]), safe=""), path)
                if send(owner, method, f"{url}?{urlencode(given, doseq=True)}", body).ok:
                    answered.add((method, path))
    assert len(answered) > 15, "hardly any request gets past the first checks"


def test_every_route_of_mem0s_answers_or_refuses(memwell, limited, owner, known):
    source = Path(__file__).parents[2] / "crates/memwell-server/src/mem0/mod.rs"
    routes = re.findall(r'Method::(GET|POST|PUT|DELETE), "(\S+)"', source.read_text())
    assert len(routes) >= 24
    string, number, anything = {"type": "string"}, {"type": "integer"}, {"type": "object"}

    def record(*required, **fields):
        return {"properties": fields, "required": list(required)}

    def list_of(items):
        return {"type": "array", "items": items}

    test = record("user_id", user_id=string, metadata=anything, memory_ids=list_of(string))
    filters = record("user_id", OR=list_of(test), keywords=string, **test["properties"])
    reading = {"user_id": string, "filters": filters, "fields": list_of(string), "top_k": number}
    change = {"memory_id": string, "text": string, "metadata": anything}
    message = record("role", "content", role={"const": "user"}, content=string, name=string)
    labels = {
        "user_id": string,
        "run_id": string,
        "metadata": anything,
        "categories": list_of(string),
    }
    schemas = {
        "POST (.*add|memories)": record("user_id", "messages", messages=list_of(message), **labels),
        "POST .*search": record("user_id", "query", query=string, **reading),
        ".* v1/batch": record(memories=list_of(record("memory_id", "text", **change))),
        "PUT .*": record("text", text=string, metadata=anything),
        "POST v1/feedback": record("memory_id", memory_id=string, feedback_reason=string),
        ".*": record("user_id", page=number, **reading),
    }
    with another_key_served(memwell, limited):
        for method, path in routes:
            generator = Generator(f"{method} {path}", {}, known)
            schema = next(v for k, v in schemas.items() if re.fullmatch(k, f"{method} {path}"))
            url = path.format(id=known["id"], type="agent", name="kiln")
            for _ in range(CASES):
                send(owner, method, f"/mem0/{url}/", filled(*generator.hostile("", schema)))


def test_every_tool_answers_or_refuses(memwell, limited, owner, known):
    tools = owner.mcp({"space": "pottery"}, "tools/list").json()["result"]["tools"]
    assert len(tools) >= 9
    with another_key_served(memwell, limited):
        for tool in tools:
            generator = Generator(tool["name"], {}, known)
            for _ in range(2 * CASES):
                arguments, filling = generator.hostile("", tool["inputSchema"])
                params = {"name": tool["name"], "arguments": arguments}
                call = {"jsonrpc": "2.0", "method": "tools/call", "params": params, "id": 7}
                body = filled(call, filling)
                reply = send(owner, "POST", "/mcp?space=pottery", body, headers=MCP_HEADERS).json()
                assert reply["id"] == 7
                assert reply.get("error", {}).get("code") != -32603, body[:300]


def test_products_of_two_sizes_are_refused(memwell, limited, owner):
    def refusal(method, path, body):
        reply = send(owner, method, path, json.dumps(body).encode())
        assert reply.status_code in (400, 422), (path, reply.text[:300])
        return reply.json()["detail"]

    many = [{"role": "user", "content": "Hot."}] * 20_000
    heavy = {"a": [{"": 0}] * 4000}
    results = [{"type": "tool_result", "tool_use_id": "1", "content": "Hot."}] * 20_000
    loop = "{{ memories }}{% set n = namespace(v='x') %}{% for i in range(50000) %}STEP{% endfor %}"
    front = "---\nname: echo\ndescription: Repeats.\nparameters: v\n---\n"
    with another_key_served(memwell, limited):
        owner.ok("PUT", f"{SPACE}/pages/skill/echo", {"text": front + "{{v}}" * 150_000})
        fetch = {"arguments": {"v": "x" * 20_000}}
        assert "limit" in refusal("POST", f"{SPACE}/skills/echo/fetch", fetch)
        for step in ("{% set n.v = [[[n.v]]] %}", "{% set n.v = n.v ~ n.v %}"):
            context = {"budget": 100, "template": loop.replace("STEP", step)}
            assert "limit" in refusal("POST", f"{SPACE}/context", context)
        for predicate in (PREDICATES[0], PREDICATES[3], PREDICATES[4]):
            recall = filled({"query": "kiln", "match": HOLE}, made(predicate))
            assert "limit" in send(owner, "POST", f"{SPACE}/recall", recall).json()["detail"]

        conversation = f"{SPACE}/sessions/s/messages"
        assert "bytes" in refusal("POST", conversation, {"messages": many, "source": "x" * MB})
        message = {"role": "user", "content": results, "metadata": heavy}
        assert "results" in refusal("POST", conversation, {"messages": [message]})
        add = {"user_id": "pottery", "messages": many[:1000], "metadata": heavy}
        assert "limit" in refusal("POST", "/mem0/v3/memories/add/", add)
        for key, cause in (("k" * 100_000, "100000 bytes"), ("k." * 500, "dots")):
            filters = {"user_id": "pottery", "metadata": {key: {"in": [0] * 15_000}}}
            assert cause in refusal("POST", "/mem0/v3/memories/", {"filters": filters})

        one = owner.ok("POST", "/mem0/v3/memories/add/", add | {"messages": "Hot."})["event_id"]
        edits = [{"memory_id": one, "metadata": {"n": number}} for number in range(1000)]
        assert "twice" in refusal("PUT", "/mem0/v1/batch/", {"memories": edits})
        sections = [{"text": "Hot."}] * 20_000
        document = {
            "location": "kiln.md",
            "format": "text",
            "sections": sections,
            "metadata": heavy,
        }
        assert "limit" in refusal("POST", f"{SPACE}/documents", document)
        item = {"namespace": ["shelf"], "key": "1", "value": {"k" * 100: [0] * 400_000}}
        assert "limit" in refusal("PUT", f"{SPACE}/item", item)
        # Folding makes eighteen characters of each of these.
        growing = "\ufdfa" * 4 * MB
        assert "limit" in refusal("POST", "/v1/guard/test", {"text": growing})
        assert "limit" in refusal("POST", f"{SPACE}/sessions/s/compact", {"summary": growing})
        assert "limit" in refusal("POST", f"{SPACE}/facts", {"subject": "Mei", "text": growing})
        block = {"action": "set", "label": "notes", "text": "Hot.", "description": growing}
        result = owner.mcp({"space": "pottery"}, "tools/call", name="block", arguments=block).json()
        assert "over the limit" in result["result"]["content"][0]["text"]

        state = {"session": "s", "state": "", "versions": {"history": "1"}}
        part = {
            "name": "history",
            "version": "1",
            "data": base64.b64encode(bytes(12 * MB)).decode(),
        }
        for number in range(100):
            parts = [] if number else [part]
            owner.ok("POST", f"{SPACE}/checkpoints", state | {"id": str(number), "parts": parts})
        page = owner.ok("POST", f"{SPACE}/checkpoints/search", {"limit": 100})
        assert len(page["checkpoints"]) == 2 and page["next"]


def test_the_largest_bodies_at_once_are_served_or_shed(memwell, limited, owner):
    bodies = [
        filled({"query": HOLE}, made(TEXTS[0])),
        filled({"query": "kiln", "match": {"eq": [["text"], HOLE]}}, made(LISTS[2])),
    ]

    def status(body):
        api = limited.api()
        api.headers = owner.headers
        return api.post(f"{SPACE}/recall", data=body).status_code

    with another_key_served(memwell, limited), ThreadPoolExecutor(24) as pool:
        assert set(pool.map(status, bodies * 12)) <= {200, 422, 429}
    assert [status(body) for body in bodies] == [200, 422]


def test_half_an_emoji_becomes_the_replacement_character(server):
    api = server.api()
    call = {"name": "remember", "arguments": {"text": "Tool \ud83d"}}
    assert not api.mcp({"space": "pottery"}, "tools/call", **call).json()["result"]["isError"]
    api.ok("POST", f"{SPACE}/memories", {"text": "Route \ud83d"})
    api.ok("POST", "/mem0/v3/memories/add/", {"user_id": "pottery", "messages": "Mem0 \ud83d"})
    assert api.post(f"{SPACE}/import", data=json.dumps({"text": "Line \ud83d"})).ok
    assert texts(api) == {f"{word} \ufffd" for word in ("Tool", "Route", "Mem0", "Line")}


@contextmanager
def writes_held_up(memwell):
    with closing(sqlite3.connect(memwell.env["MEMWELL_DB"], timeout=60)) as database:
        database.execute("BEGIN IMMEDIATE")
        yield


def texts(api):
    return {memory["text"] for memory in api.ok("GET", f"{SPACE}/memories")["memories"]}


def test_one_key_leaves_room_for_others_and_its_work_ends_when_it_leaves(memwell, serve):
    server = serve(server={"concurrency": 2, "queue": 6})
    greedy = server.api(memwell.key("greedy", "write", "--for", "pottery"))
    neighbour = server.api(memwell.key("neighbour", "read", "--for", "garden"))
    greedy.ok("POST", f"{SPACE}/memories", {"text": "Before"})

    def start():
        connection = HTTPConnection(urlsplit(server.url).netloc, timeout=60)
        connection.request("POST", f"{SPACE}/memories", '{"text": "Abandoned"}', greedy.headers)
        return closing(connection)

    def open_requests():
        return int(re.search(r"requests_open (\d+)", greedy.get("/metrics").text)[1])

    with writes_held_up(memwell):
        with start(), start(), start(), start(), start(), start():
            eventually(lambda: open_requests() == 6)
            assert neighbour.ok("GET", "/v1/spaces/garden/memories")["memories"] == []
            assert greedy.get(f"{SPACE}/stats").status_code == 429
        eventually(lambda: open_requests() == 0)
    greedy.ok("POST", f"{SPACE}/memories", {"text": "After"})
    assert texts(greedy) == {"Before", "After"}


def test_work_ends_at_its_time_limit(memwell, serve):
    memwell.run("--space", "pottery", "remember", "Before")
    api = serve(server={"timeout_seconds": 1}).api()
    with writes_held_up(memwell):
        assert api.post(f"{SPACE}/memories", json={"text": "Late"}).json()["code"] == "timeout"
    eventually(lambda: api.post(f"{SPACE}/memories", json={"text": "After", "ref": "1"}).ok)
    assert texts(api) == {"Before", "After"}
