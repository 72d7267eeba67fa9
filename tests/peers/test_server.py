"""The server's own conduct: its guards, limits, HTTP semantics, shutdown and logs."""

import json
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

SPACE = "/v1/spaces/studio"


def problem(reply):
    assert reply.headers["Content-Type"] == "application/problem+json", reply.text
    assert reply.json()["status"] == reply.status_code
    return reply.status_code, reply.json()["code"]


def texts(api):
    return sorted(memory["text"] for memory in api.ok("GET", f"{SPACE}/memories")["memories"])


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def half_sent(server, text):
    """An admitted write, and the rest of its body."""
    body = json.dumps({"text": text}).encode()
    connection = HTTPConnection(urlsplit(server.url).netloc, timeout=60)
    connection.putrequest("POST", f"{SPACE}/memories")
    connection.putheader("Content-Length", len(body))
    connection.putheader("Expect", "100-continue")
    connection.endheaders(body[:5])
    # The server says this once it reads the body.
    assert connection.sock.recv(12, socket.MSG_PEEK) == b"HTTP/1.1 100"
    return connection, body[5:]


def test_without_keys_only_this_machines_own_pages_may_call(memwell, server):
    api, port = server.api(), urlsplit(server.url).port
    own = [{"Host": f"localhost:{port}"}, {"Host": f"[::1]:{port}"}, {"Origin": server.url}]
    hosts = ["site.example", f"localhost.site.example:{port}", "127.0.0.1.site.example", ""]
    origins = ["http://site.example", "null", "http://127.0.0.1:1", f"{server.url}.site.example"]
    foreign = [{"Host": host} for host in hosts] + [{"Origin": origin} for origin in origins]
    foreign.append({"Host": f"site.example:{port}", "Origin": f"http://site.example:{port}"})
    for headers in own:
        assert api.get("/v1/spaces", headers=headers).status_code == 200, headers
    for headers in foreign:
        for path in (f"{SPACE}/memories", "/mcp"):
            reply = api.post(path, json={"text": "Planted"}, headers=headers)
            assert problem(reply) == (403, "refused"), headers
            assert "Access-Control-Allow-Origin" not in reply.headers
    assert texts(api) == []

    keyed = server.api(memwell.key("proxy", "read", "--all-spaces"))
    assert keyed.get("/v1/spaces", headers={"Host": "site.example"}).status_code == 200
    assert problem(api.get("/v1/spaces")) == (401, "unauthenticated")


def test_it_refuses_every_address_without_keys(memwell):
    command = [memwell.binary, "--json", "serve", "--listen", "0.0.0.0:0"]
    done = subprocess.run(command, env=memwell.env, capture_output=True, text=True, timeout=30)
    assert done.returncode != 0
    assert '"url"' not in done.stdout
    assert "no keys" in done.stdout + done.stderr


def test_size_and_depth_are_limited(serve):
    api = serve(limits={"request_bytes": 4096, "json_depth": 8, "text_bytes": 1000}).api()
    path, large = f"{SPACE}/memories", json.dumps({"text": "clay " * 1000}).encode()
    for where in (path, "/mcp"):
        assert problem(api.post(where, data=large)) == (413, "too_large")
        assert problem(api.post(where, data=iter([large[:3000], large[3000:]]))) == (
            413,
            "too_large",
        )
    assert problem(api.post(path, json={"text": "clay " * 300})) == (422, "invalid")
    for depth in (9, 1900):
        deep = '{"text": "Deep", "metadata": {"a": ' + "[" * depth + "]" * depth + "}}"
        assert problem(api.post(path, data=deep)) == (422, "invalid")
    for unreadable in (b"{", b'{"text": "\xff"}'):
        assert problem(api.post(path, data=unreadable)) == (400, "invalid")
    assert problem(api.post(path, json={"text": "a", "txet": 1})) == (422, "invalid")
    api.ok("POST", path, {"text": "Within", "metadata": {"a": [[1]]}})
    assert texts(api) == ["Within"]


def test_each_key_has_its_own_rate(memwell, serve):
    server = serve(server={"requests_per_second": 1})
    usual = server.api(memwell.key("usual", "read", "--all-spaces"))
    quick = server.api(memwell.key("quick", "read", "--all-spaces", "--rate", "100000"))
    assert usual.get("/v1/spaces").status_code == 200
    refused = next(r for r in (usual.get("/v1/spaces") for _ in range(100)) if not r.ok)
    assert problem(refused) == (429, "rate_limited")
    assert int(refused.headers["Retry-After"]) >= 1
    assert all(quick.get("/v1/spaces").ok for _ in range(20))
    eventually(lambda: usual.get("/v1/spaces").ok)


def test_a_slow_body_times_out(serve):
    server = serve(server={"timeout_seconds": 1})
    connection, _ = half_sent(server, "Never finished")
    with closing(connection):
        reply = connection.getresponse()
        assert (reply.status, json.load(reply)["code"]) == (408, "timeout")


def test_what_is_over_the_queue_is_shed(serve):
    server = serve(server={"concurrency": 1, "queue": 1})
    api, waiting = server.api(), [half_sent(server, text) for text in ("First", "Second")]
    shed = api.post(f"{SPACE}/memories", json={"text": "Third"})
    assert problem(shed) == (429, "overloaded")
    assert "Retry-After" in shed.headers
    assert api.get("/healthz").status_code == 200
    for connection, rest in waiting:
        with closing(connection):
            connection.send(rest)
            assert connection.getresponse().status == 200
    assert texts(api) == ["First", "Second"]


def test_a_page_is_written_and_read_on_conditions(server):
    api, path = server.api(), f"{SPACE}/pages/block/human"

    def put(text, header, tag):
        return api.put(path, json={"text": text}, headers={header: tag})

    first = put("Mei", "If-None-Match", "*").headers["ETag"]
    assert problem(put("Lin", "If-None-Match", "*")) == (412, "conflict")
    unchanged = api.get(path, headers={"If-None-Match": first})
    assert (unchanged.status_code, unchanged.content, unchanged.headers["ETag"]) == (
        304,
        b"",
        first,
    )
    second = put("Mei, a potter", "If-Match", first).headers["ETag"]
    assert second != first
    assert problem(put("Lin", "If-Match", first)) == (412, "conflict")
    assert problem(put("Lin", "If-Match", "nonsense")) == (422, "invalid")
    assert problem(api.put(path, json={"text": "Lin", "if_version": 1})) == (409, "conflict")
    assert problem(api.delete(path, headers={"If-Match": first})) == (412, "conflict")
    assert api.get(path, headers={"If-None-Match": first}).json()["value"] == "Mei, a potter"
    assert api.delete(path, headers={"If-Match": second}).status_code == 200


def test_a_page_made_anew_is_not_taken_for_the_erased_one(server):
    api, path = server.api(), f"{SPACE}/pages/block/human"
    tag = api.put(path, json={"text": "Mei"}).headers["ETag"]
    api.ok("DELETE", f"{path}/history")
    api.ok("PUT", path, {"text": "Lin"})
    assert api.get(path, headers={"If-None-Match": tag}).status_code == 200
    assert api.put(path, json={"text": "Mei"}, headers={"If-Match": tag}).status_code == 412


def test_an_error_has_its_data_and_a_next_step_for_each_front_end(server):
    api = server.api()
    stored = api.ok("POST", f"{SPACE}/memories", {"text": "The kiln is cold."})["id"]
    path = f"{SPACE}/memories/{stored}"
    stale = api.patch(path, json={"text": "The kiln is hot.", "if_version": 4}).json()
    assert stale["data"] == {"type": "stale_version", "id": stored, "current": 1}
    assert stale["hint"] == f"read it again, then edit that (GET /memories/{stored})"

    api.ok("DELETE", path)
    assert api.get(path).json()["data"] == {"type": "not_found", "what": "memory"}
    reply = api.mcp({"space": "studio"}, "tools/call", name="get", arguments={"id": stored})
    assert reply.json()["result"]["content"][0]["text"].endswith("`recall` and `list` give ids")


def test_one_of_several_edits_of_a_version_wins(server):
    api = server.api()
    path = f"{SPACE}/memories/{api.ok('POST', f'{SPACE}/memories', {'text': 'Draft'})['id']}"
    headers = {"If-Match": api.get(path).headers["ETag"]}

    def edit(number):
        return server.api().patch(path, json={"text": f"Edit {number}"}, headers=headers)

    with ThreadPoolExecutor(4) as pool:
        statuses = [reply.status_code for reply in pool.map(edit, range(4))]
    assert sorted(statuses) == [200, 412, 412, 412]
    assert texts(api) == [f"Edit {statuses.index(200)}"]


@pytest.mark.parametrize(
    ("path", "items", "name"),
    [("memories", "memories", "id"), ("sessions", "sessions", "session")]
    + [("facts", "facts", "id"), ("pages/block", "pages", "label")],
)
def test_cursors_give_each_item_once_while_more_are_written(server, path, items, name):
    api = server.api()

    def write(number):
        api.ok("POST", f"{SPACE}/memories", {"text": f"Pot {number}", "session": f"s{number}"})
        api.ok("POST", f"{SPACE}/facts", {"subject": f"Pot {number}", "text": f"{number} is blue"})
        api.ok("PUT", f"{SPACE}/pages/block/b{number}", {"text": "Blue"})

    for number in range(7):
        write(number)
    whole = [item[name] for item in api.ok("GET", f"{SPACE}/{path}")[items]]
    page = api.ok("GET", f"{SPACE}/{path}", limit=3)
    assert len(page[items]) == 3
    seen = page[items]
    while page.get("next"):
        write(100 + len(seen))
        page = api.ok("GET", f"{SPACE}/{path}", limit=3, cursor=page["next"])
        seen += page[items]
    assert [item[name] for item in seen if item[name] in whole] == whole
    assert problem(api.get(f"{SPACE}/{path}", params={"cursor": "nonsense"})) == (422, "invalid")


def test_a_batch_is_stored_whole_or_not_at_all(serve):
    api, good = serve(limits={"text_bytes": 100}).api(), [{"text": "One"}, {"text": "Two"}]
    for bad in ({"text": ""}, {"text": "clay " * 100}, {"text": "Three", "at": "never"}):
        assert problem(api.post(f"{SPACE}/batch", json={"memories": [*good, bad]}))[0] == 422
        assert texts(api) == []
    results = api.ok("POST", f"{SPACE}/batch", {"memories": good})["results"]
    assert [result["status"] for result in results] == ["stored", "stored"]
    assert texts(api) == ["One", "Two"]


def test_an_import_streams_past_the_limit_on_a_request(serve):
    api = serve(limits={"request_bytes": 4096}).api()
    lines = [
        json.dumps({"text": f"陶器 number {n}", "ref": str(n)}, ensure_ascii=False)
        for n in range(300)
    ]
    lines.insert(100, "not JSON")
    body = "\n".join(lines).encode()

    def send():
        # The chunks end inside lines and characters.
        chunks = (body[at : at + 101] for at in range(0, len(body), 101))
        return api.post(f"{SPACE}/import", params={"source": "log"}, data=chunks).json()

    first, again = send(), send()
    assert (first["stored"], first["skipped"]) == (300, 1)
    assert [fault["line"] for fault in first["problems"]] == [101]
    assert (again["stored"], again["duplicate"]) == (0, 300)


def test_a_long_poll_is_woken_through_another_server(serve):
    # Without workers, the write is the only change.
    here, there = (serve(server={"workers": 0}).api() for _ in range(2))
    there.ok("POST", f"{SPACE}/memories", {"text": "Before"})
    after = here.ok("GET", f"{SPACE}/changes")["next"]
    with ThreadPoolExecutor(1) as pool:
        poll = pool.submit(here.ok, "GET", f"{SPACE}/changes", after=after, timeout=25)
        time.sleep(0.5)
        assert not poll.done()
        written = there.ok("POST", f"{SPACE}/memories", {"text": "After"})
        feed = poll.result()
    assert feed["changes"][0]["ids"] == [written["id"]]
    assert feed["next"] > after


def test_sigterm_lets_an_open_request_finish(memwell, server):
    connection, rest = half_sent(server, "Last words")
    with closing(connection):
        server.process.terminate()
        eventually(lambda: "stopping" in server.log.read_text())
        assert server.process.poll() is None
        connection.send(rest)
        reply = connection.getresponse()
        assert reply.status == 200
        id = json.load(reply)["id"]
    assert server.process.wait(60) == 0
    assert memwell.run("--space", "studio", "get", id)["text"] == "Last words"


def test_health_and_metrics_need_no_key_and_name_no_space(memwell, server):
    api = server.api(memwell.key("potter", "write", "--all-spaces"))
    api.ok("POST", f"{SPACE}/memories", {"text": "Clay"})
    api.get("/studio")
    assert server.api().ok("GET", "/healthz")["status"] == "ok"
    metrics = server.api().get("/metrics").text
    route = 'route="POST /v1/spaces/{space}/memories"'
    assert f'memwell_http_requests_total{{{route},status="200"}} 1\n' in metrics
    assert f"memwell_http_request_duration_seconds_count{{{route}}} 1\n" in metrics
    assert "memwell_database_up 1\n" in metrics
    assert metrics.endswith("# EOF\n")
    assert "studio" not in metrics


def test_logs_hold_no_text_query_or_secret(memwell, server):
    word, secret = "zebrafinch", memwell.key("potter", "admin", "--all-spaces")
    api = server.api(secret)
    api.seed("studio", word, word)
    api.ok("POST", f"{SPACE}/recall", {"query": word})
    api.ok("GET", f"{SPACE}/graph", entity=f"{word.title()}son")
    api.mcp({"space": "studio"}, "tools/call", name="recall", arguments={"query": word})
    api.mcp({"space": "studio"}, "tools/call", name=word)
    created = api.ok("POST", "/v1/keys", {"name": "new", "access": "read", "spaces": ["studio"]})
    failures = [
        api.post(f"{SPACE}/memories", json={"text": word, "kind": word}),
        api.post(f"{SPACE}/memories", data=word),
        api.post("/mcp", data=word),
        api.get(f"{SPACE}/memories/{word}"),
        api.get(f"/{word}", params={"key": secret}),
        api.request(word, "/healthz"),
        server.api(word).get("/v1/spaces"),
    ]
    assert not any(reply.ok for reply in failures)
    metrics = api.get("/metrics").text
    server.stop()
    log = server.log.read_text()
    assert {200, 401, 404, 422} <= {json.loads(line).get("status") for line in log.splitlines()}
    for private in (word, secret[-16:], created["secret"][-16:]):
        assert private.lower() not in (log + metrics).lower()


def test_a_condition_is_honoured_or_refused_and_never_passed_over(server):
    api, stale = server.api(), {"If-Match": '"9"'}
    path = f"{SPACE}/memories/{api.ok('POST', f'{SPACE}/memories', {'text': 'Draft'})['id']}"
    assert problem(api.delete(path, headers=stale)) == (422, "invalid")
    assert api.get(path).status_code == 200
    command = {"command": "create", "path": "/memories/a.md", "file_text": "Glaze"}
    reply = api.post(f"{SPACE}/files", json={"command": command}, headers=stale)
    assert problem(reply) == (412, "conflict")


def test_deleting_a_page_of_a_list_skips_nothing(server):
    api, path = server.api(), f"{SPACE}/pages/block"
    for label in "abcdef":
        api.ok("PUT", f"{path}/{label}", {"text": label})
    cursor = api.get(path, params={"limit": 3}).json()["next"]
    for label in "abc":
        api.ok("DELETE", f"{path}/{label}")
    rest = api.get(path, params={"cursor": cursor}).json()["pages"]
    assert [page["label"] for page in rest] == ["d", "e", "f"]


def test_an_export_is_not_taken_for_message_lines(server):
    api = server.api()
    api.ok("POST", f"{SPACE}/memories", {"text": "Draft"})
    reply = api.post("/v1/spaces/copy/import", data=api.get(f"{SPACE}/export").content)
    assert problem(reply) == (422, "invalid")


def test_a_revocation_ends_an_import_that_is_streaming(memwell, server):
    secret = memwell.key("ann", "write", "--all-spaces")

    def lines():
        yield b'{"text": "Before"}\n'
        memwell.run("key", "revoke", secret.split("_")[1])
        yield b'{"text": "After"}\n'

    reply = server.api(secret).post(f"{SPACE}/import", data=lines())
    assert problem(reply) == (401, "unauthenticated")
    assert "After" not in str(memwell.run("--space", SPACE.rpartition("/")[2], "list"))
