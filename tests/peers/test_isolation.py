"""Every route and MCP tool, with keys that mustn't see or change what they ask for."""

import json
import re
from urllib.parse import quote

import pytest

OWN, MARKER = "acme/own", "zebrafinch"
# Without workers, nothing changes between two requests.
QUIET = {"workers": 0, "requests_per_second": 0}
# The arguments that name something. Wherever one is taken, a case must give it.
NAMING = {
    *("id", "ids", "memory", "replaces", "also", "spaces", "prefixes", "name", "label", "skill"),
    *("path", "old_path", "session", "source", "writer", "entity", "alias", "subject"),
    *("key", "prefix"),
}
WITHOUT_ARGUMENTS = (
    *("check", "keys", "spaces", "entities", "ontology", "proposals", "sessions", "stats", "jobs"),
    *("work", "take_over_jobs", "dreams", "dream", "undo_dream", "scan", "export", "feed"),
    *("growth", "profile"),
)


def spellings(id, own):
    """Whole, short, and passed off as one of the caller's own space."""
    number = id.split("-")[1]
    return [id, number[:4], number, f"{own['note'].split('-')[0]}-{number}"]


def skill_text(name):
    return f"---\nname: {name}\ndescription: Cools.\n---\nWait a day."


def file_commands(path):
    return [
        {"command": "view", "path": "/memories"},
        {"command": "view", "path": path},
        {"command": "str_replace", "path": path, "old_str": "kiln", "new_str": "oven"},
        {"command": "insert", "path": path, "insert_line": 0, "insert_text": "Note\n"},
        {"command": "rename", "old_path": path, "new_path": "/memories/moved.md"},
        {"command": "create", "path": path, "file_text": "New"},
        {"command": "delete", "path": path},
        {"command": "create", "path": path, "file_text": "Newer"},
    ]


def route_cases(it, own):
    """The arguments for each operation, naming the things in `it`. What erases comes last."""

    def ids(*things):
        return [id for thing in things for id in spellings(it[thing], own)]

    def by_id(*things, **rest):
        return [{"id": id, **rest} for id in ids(*things)]

    session, source, entity = ({name: it[name]} for name in ("session", "source", "entity"))
    origins = [session, source, {"writer": "seeder"}]
    chosen = [*({"ids": [id]} for id in ids("held")), *origins]
    pages = [{"kind": kind, "name": it[kind]} for kind in ("block", "file", "skill")]
    proposal = {"kind": "block", "name": it["proposal"]}
    line = {"text": "The kiln is cold.", **session, **source}
    fact = {"subject": it["entity"], "relation": "lives_in", "object": "Kyoto"}
    ask, spaces = {"query": f"kiln {it['entity']}"}, [it["space"]]
    item, state = {"namespace": [it["shelf"]], "key": it["item"]}, {"id": "2", "state": ""}
    return {
        "item": [item],
        "items": [{}, ask | {"prefix": [it["shelf"]]}],
        "namespaces": [{}],
        "checkpoints": [{}, session | {"id": "1"}],
        "recall": [ask, ask | session, ask | {"all": True, "explain": True}],
        "context": [
            ask | {"budget": 4000} | more
            for more in ({}, session, {"filter": session}, {"also": spaces}, {"form": "index"})
        ],
        "list": [{}, session, {"archived": "true"}, {"hidden": "true"}],
        "get": by_id("note", "fact", "held"),
        "around": by_id("note", "held"),
        "why": by_id("fact"),
        "locate": [*by_id("note"), *by_id("note", spaces=spaces), *by_id("note", spaces=[OWN])],
        "facts": [{}, {"subject": it["entity"]}],
        "fact_history": by_id("fact"),
        "graph": [entity],
        "pages": [{"kind": page["kind"]} for page in pages],
        "page": pages,
        "page_history": pages,
        "skill": [{"skill": it["skill"]}],
        "session": [session],
        "held": [{}, *chosen],
        "log": [{}, *({"memory": id} for id in ids("note")), *origins],
        "test_guard": [{"text": "The kiln is cold.", "key": it["item"]}],
        "put_item": [item | {"value": {"kiln": "cold"}}],
        "put_checkpoint": [session | state],
        "put_checkpoint_writes": [session | {"checkpoint": "1", "writes": []}],
        "copy_checkpoints": [{"from": it["session"], "to": "copy"}],
        "remember_messages": [session | source | {"messages": [{"role": "user", "content": "Hi"}]}],
        "remember": [line, {"text": f"{it['entity']} works at the studio."}],
        "remember_all": [{"memories": [line | {"text": "One of a batch."}]}],
        "import": [{"lines": [line | {"text": "One of a stream."}], **source}],
        "import_document": [
            {"location": "a.txt", "format": "text", "sections": [{"text": "Clay."}], **source}
        ],
        "capture": [{"turns": {"latest": line | {"text": "A turn.", "kind": "message"}}}],
        "edit": by_id("note", text="The kiln is sold."),
        "archive": [{"ids": [id]} for id in ids("note")],
        "unarchive": [{"ids": [id]} for id in ids("archived")],
        "promote": by_id("scratch"),
        "add_fact": [*(fact | {"replaces": id} for id in ids("fact")), fact],
        "correct_fact": by_id("fact", object="Osaka"),
        "end_fact": by_id("fact"),
        "change_profile_line": by_id("fact", "note", change={"correct": "The kiln is sold."}),
        "undo_fact": by_id("fact"),
        "set_entity_type": [entity | {"type": "person"}],
        "merge_entities": [entity | {"alias": it["alias"]}],
        "split_entity": [{"alias": it["alias"]}],
        "set_ontology": [{"types": {"kiln": {}}}],
        "record_outcome": [{"skill": it["skill"], "success": True}],
        "write_page": [
            *(page | {"edit": {"append": "More"}} for page in pages),
            proposal | {"edit": "accept"},
        ],
        "reject_proposal": [proposal],
        "run_file_command": [{"command": command} for command in file_commands(it["file"])],
        "delete_page": pages,
        "set_page": [page | {"text": skill_text(it["skill"])} for page in pages],
        "clear_tool_results": [session | {"keep": 0}],
        "compact": [session | {"keep": 1, "summary": "Of kilns."}],
        "configure": [{"zone": "Asia/Taipei"}],
        "reindex": [{"model": "none"}],
        "create_key": [
            {"name": "new", "access": "read", "spaces": spaces},
            {"name": "new", "access": "read", "prefixes": [""]},
        ],
        "revoke_key": [{"id": it["key"]}],
        **{name: [{}] for name in WITHOUT_ARGUMENTS},
        "release": chosen,
        "drop_held": chosen,
        "forget_item": [item],
        "forget_checkpoints": [
            {"scope": {"runs": [it["run"]]}},
            *({"scope": {scope: [it["session"]]}} for scope in ("older_in", "sessions")),
        ],
        "forget_page": pages,
        "forget_one": by_id("note"),
        "rollback": origins,
        "forget": [
            {"scope": scope}
            for scope in (*({"ids": [id]} for id in ids("fact")), session, source, entity, "all")
        ],
    }


def tool_cases(it, own):
    ids = [id for thing in ("note", "fact", "held") for id in spellings(it[thing], own)]
    session, ask = {"session": it["session"]}, {"query": f"kiln {it['entity']}"}
    fact = {"text": "Moved", "subject": it["entity"], "relation": "lives_in", "object": "Nara"}
    block, skill = {"label": it["block"]}, {"name": it["skill"]}
    return {
        "recall": [ask, ask | session],
        "context": [ask, ask | session, ask | {"form": "index"}],
        "get": [{"id": id} for id in ids],
        "list": [{}, session, {"personal": True}],
        "remember": [
            *(fact | {"replaces": id} for id in spellings(it["fact"], own)),
            {"text": "For now.", **session},
            {"text": "For good.", "personal": True},
        ],
        "block": [
            {"action": "list"},
            block | {"action": "get"},
            block | {"action": "replace", "old": "kiln", "text": "oven"},
            block | {"action": "insert", "line": 0, "text": "Top"},
            block | {"action": "append", "text": "More"},
            block | {"action": "set", "text": "New"},
        ],
        "file": file_commands(it["file"]),
        "skill": [
            {"action": "list"},
            skill | {"action": "get"},
            skill | {"action": "outcome", "success": False},
            {"action": "save", "text": skill_text(it["skill"])},
        ],
        "forget": [{"id": id} for id in ids],
    }


class Route:
    def __init__(self, method, path, operation):
        self.method, self.path, self.name = method.upper(), path, operation["operationId"]
        self.access = re.search(r"the access `(\w+)`", operation["description"])[1]
        self.places = {given["name"]: given["in"] for given in operation.get("parameters", [])}
        body = operation.get("requestBody", {}).get("content", {}).get("application/json")
        self.has_json = bool(body)
        self.fields = set(body["schema"].get("properties", [])) if body else set()

    def call(self, api, space, case):
        parts = {"path": {}, "query": {}, "body": {}}
        for name, value in case.items():
            parts[self.places.get(name, "body")][name] = value
        if "wait" in self.places:
            parts["query"]["wait"] = "true"
        names = {"space": space, **parts["path"]}
        return api.request(
            self.method,
            self.path.format(**{name: quote(value, safe="") for name, value in names.items()}),
            params=parts["query"],
            json=parts["body"] if self.has_json else None,
            data="\n".join(map(json.dumps, case.get("lines", []))),
        )


class World:
    """A server whose space `OWN` is filled, and the walks through all that it offers."""

    def __init__(self, memwell, serve, *seeder):
        self.root_key = memwell.key("root", "admin", "--all-spaces")
        self.serve, self.server = serve, serve(server=QUIET)
        self.root = self.server.api(self.root_key)
        self.seeder = self.server.api(memwell.key("seeder", "write", "--all-spaces", *seeder))
        self.own = self.seed(OWN, "own", "plain")
        self.routes = {
            operation["operationId"]: Route(method, path, operation)
            for path, operations in self.root.ok("GET", "/openapi.json")["paths"].items()
            for method, operation in operations.items()
        }
        self.tools = self.root.mcp({}, "tools/list").json()["result"]["tools"]

    def seed(self, space, word, marker):
        key = self.root.ok("POST", "/v1/keys", {"name": word, "access": "read", "spaces": [space]})
        return self.seeder.seed(space, word, marker, self.root) | {"key": key["id"]}

    def requests(self, it):
        cases = route_cases(it, self.own)
        assert set(cases) == set(self.routes)
        return [(self.routes[name], case) for name in cases for case in cases[name]]

    def messages(self, it):
        cases = tool_cases(it, self.own)
        assert set(cases) == {tool["name"] for tool in self.tools}
        return [
            ("resources/list", {}),
            ("resources/read", {"uri": f"memwell://blocks/{it['block']}"}),
            *(("tools/call", {"name": n, "arguments": case}) for n in cases for case in cases[n]),
        ]

    def export(self, space):
        reply = self.root.get(f"/v1/spaces/{quote(space, safe='')}/export")
        assert reply.status_code == 200
        return [json.loads(line) for line in reply.text.splitlines()]

    def restart(self):
        """Counts of recalls are written late, and at the latest when a server stops."""
        self.server.stop()
        self.server = self.serve(server=QUIET)
        self.root = self.server.api(self.root_key)

    def state(self, space):
        log = self.root.ok("GET", f"/v1/spaces/{quote(space, safe='')}/log", all="true")
        return self.export(space), log, self.root.ok("GET", "/v1/keys")


@pytest.fixture
def world(memwell, serve):
    return World(memwell, serve)


def steady(reply, known):
    """A reply's parts, without what differs between any two runs: fresh ids and times."""
    text = re.sub(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.]*", "TIME", reply.text)
    text = re.sub(r"\b\w{8}-\w{12}\b", lambda id: id[0] if id[0] in known else "ID", text)
    text = re.sub(r"(?<=\\n)[0-9a-z]{4}(?= )", "SHORT", text)
    # An export has ids and times as numbers, and digests of them.
    text = re.sub(r'(?<![\d.])-?\d{13,}|(?<=")[\w+/]{22}==', "0", text)
    # A fresh short id is any number of tokens.
    text = re.sub(r'"tokens":\d+', "TOKENS", text)
    # Its rows are in the order of those ids.
    text = "\n".join(sorted(text.splitlines()))
    parts = [
        pytest.approx(float(part), abs=1e-3) if re.fullmatch(r"-?\d+\.\d+(e-\d+)?", part) else part
        for part in re.split(r"[,:{}]|\\n", text)
    ]
    headers = {k: v for k, v in reply.headers.lower_items() if k not in ("date", "content-length")}
    if "etag" in headers:
        # Its second part is a time.
        headers["etag"] = headers["etag"].partition("-")[0]
    return [reply.status_code, headers, *parts]


def test_the_cases_are_well_formed_and_name_all_that_can_be_named(world):
    routes, tools = route_cases(world.own, world.own), tool_cases(world.own, world.own)
    for name, route in world.routes.items():
        assert NAMING & {*route.places, *route.fields} <= set().union(*routes[name]), name
    for tool in world.tools:
        taken = NAMING & set(tool["inputSchema"]["properties"])
        assert taken <= set().union(*tools[tool["name"]]), tool["name"]

    # A case that fails for the owner too would prove nothing.
    def works(name, it):
        cases = route_cases(it, it)[name]
        return any(world.routes[name].call(world.root, it["space"], case).ok for case in cases)

    it = world.seed("first", "own", "plain")
    for name in routes:
        if not works(name, it):
            it = world.seed(name, "own", "plain")
            assert works(name, it), name
    for name, cases in tools.items():
        replies = [
            world.root.mcp({"space": OWN}, "tools/call", name=name, arguments=case).json()
            for case in cases
        ]
        assert any(not reply["result"].get("isError") for reply in replies), name


@pytest.mark.parametrize(
    ("reach", "victim"), [(("--for", OWN), f"{OWN}2"), (("--prefix", "acme/"), "acme")]
)
def test_a_key_for_another_space_gets_no_data_and_no_sign(
    memwell, twin, serve, world, reach, victim
):
    key = memwell.key("outsider", "admin", *reach)
    memwell.run("backup", twin.env["MEMWELL_DB"])
    it = world.seed(victim, "victim", MARKER)
    before, known = world.state(victim), {*it.values(), *world.own.values()}
    assert MARKER in json.dumps(before)
    apis = world.server.api(key), serve(twin, server=QUIET).api(key)

    def compare(label, here, there):
        assert MARKER not in here.text.lower(), label
        assert here.status_code < 500, (label, here.text)
        assert steady(here, known) == steady(there, known), label
        return here.status_code

    for query, status in [
        ({"space": victim}, 403),
        ({"space": OWN, "also": victim}, 403),
        ([("space", victim), ("space", OWN), ("also", OWN), ("also", victim)], 403),
        ({"space": OWN, "agent": victim}, 200),
        ({"space": OWN}, 200),
    ]:
        for method, params in world.messages(it):
            replies = [api.mcp(query, method, **params) for api in apis]
            assert compare((query, params), *replies) == status
    for space in (victim, OWN):
        for route, case in world.requests(it):
            replies = [route.call(api, space, case) for api in apis]
            status = compare((space, route.name, case), *replies)
            if space == victim and "{space}" in route.path:
                assert status == 403, route.name
    world.restart()
    assert world.state(victim) == before


def test_everything_is_401_without_a_valid_key(memwell, world):
    created = memwell.run("key", "create", "gone", "--access", "admin", "--all-spaces")
    revoked = world.server.api(created["secret"])
    revoked.ok("GET", "/v1/spaces")
    world.root.ok("DELETE", f"/v1/keys/{created['id']}")
    before = world.state(OWN)
    near = world.root_key[:-1] + ("a" if world.root_key[-1] != "a" else "b")
    for api in (world.server.api(), revoked, world.server.api(near)):
        replies = [route.call(api, OWN, case) for route, case in world.requests(world.own)]
        replies += [api.mcp({"space": OWN}, m, **params) for m, params in world.messages(world.own)]
        assert {(r.status_code, r.headers["WWW-Authenticate"]) for r in replies} == {
            (401, "Bearer")
        }
    assert world.state(OWN) == before


def test_a_read_key_changes_nothing(memwell, world):
    reader = world.server.api(memwell.key("reader", "read", "--all-spaces"))
    before = world.state(OWN), world.root.ok("GET", "/v1/spaces")
    for space in (OWN, "unborn"):
        for route, case in world.requests(world.own):
            status = route.call(reader, space, case).status_code
            assert status == 403 if route.access != "read" else status < 500, (route.name, case)
        for method, params in world.messages(world.own):
            assert reader.mcp({"space": space}, method, **params).status_code == 200
    world.restart()
    after = world.state(OWN), world.root.ok("GET", "/v1/spaces")
    # The next test is about these.
    for line in after[0][0]:
        if line.pop("last_recalled_at", None):
            line["recall_count"] = 0
    assert after == before


def test_a_read_keys_recalls_count_as_use(memwell, world):
    reader = world.server.api(memwell.key("reader", "read", "--all-spaces"))
    assert world.routes["recall"].call(reader, OWN, {"query": "kiln"}).json()["hits"]
    world.restart()
    assert any(line.get("recall_count") for line in world.export(OWN))


def test_a_write_key_is_refused_what_is_an_admins(world):
    before = world.state(OWN)
    for route, case in world.requests(world.own):
        if route.access == "admin":
            assert route.call(world.seeder, OWN, case).status_code == 403, route.name
    assert world.state(OWN) == before


def claiming(value, trust):
    """Puts the claim on each memory inside a case."""
    if isinstance(value, list):
        return [claiming(item, trust) for item in value]
    if not isinstance(value, dict):
        return value
    claim = {"trust": trust} if "text" in value and "session" in value else {}
    return {name: claiming(item, trust) for name, item in value.items()} | claim


@pytest.mark.parametrize(("ceiling", "claim"), [("agent", "user"), ("user", "owner")])
def test_a_keys_trust_is_a_ceiling(memwell, serve, ceiling, claim):
    world = World(memwell, serve, "--trust", ceiling)
    above = {claim, "owner"}

    def trusts():
        return set(re.findall(r'"trust": "(\w+)"', json.dumps(world.export(OWN))))

    assert ceiling in trusts()
    for route, case in world.requests(world.own):
        if route.access != "admin" and route.method != "GET":
            takes_trust = "trust" in {*route.places, *route.fields}
            claimed = claiming(case, claim) | ({"trust": claim} if takes_trust else {})
            for sent in (claimed, case):
                if route.call(world.seeder, OWN, sent).status_code == 200:
                    assert not trusts() & above, (route.name, sent)


def test_a_keys_trust_is_a_ceiling_over_mcp(memwell, world):
    api = world.server.api(memwell.key("scraper", "write", "--for", "web", "--trust", "external"))
    for method, params in world.messages(world.own):
        if params.get("name") != "forget":
            api.mcp({"space": "web"}, method, **params)
    assert set(re.findall(r'"trust": "(\w+)"', json.dumps(world.export("web")))) == {"external"}
