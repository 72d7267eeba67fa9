"""Clients that share a few spaces, and record each call.

A memory's text is one unique marker. A page only grows, by one marker a version, so its text
spells out the order of its writes.
"""

import http.client
import itertools
import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

from cluster import PATIENCE, SERVERS, NotSent
from history import FAILED, OK, READS, UNKNOWN, WRITES, Call

CLIENTS = 8
SPACES = ("red", "green", "blue")
PAGES = {
    "board": "/pages/block/board",
    "/memories/a.md": "/pages/file/" + quote("/memories/a.md", safe=""),
}
MIX = {
    "remember": 4,
    "retry": 3,
    "batch": 2,
    "forget": 2,
    "get": 3,
    "recall": 5,
    "list": 1,
    "append": 2,
    "swap": 2,
    "read": 1,
    "feed": 2,
}


class Workload:
    """Runs the clients for the length of a `with` block, then reads everything back."""

    def __init__(self, send, seed, layer=None):
        self.send = send
        self.layer = layer or send
        self.seed = seed
        self.origin = time.monotonic()
        self.history = []
        # Shared, so that the clients race for each other's latest writes.
        self.sent = {space: [] for space in SPACES}
        self.stored = {space: [] for space in SPACES}
        self.stopping = False

    def __enter__(self):
        founder = Client(self, "f", self.send)
        for space, page in itertools.product(SPACES, PAGES):
            founder.create(space, page)
        self.threads = ThreadPoolExecutor(CLIENTS)
        clients = [Client(self, number, self.layer) for number in range(CLIENTS)]
        self.running = [self.threads.submit(client.run) for client in clients]
        return self

    def __exit__(self, error, *_):
        self.stopping = True
        self.threads.shutdown()
        for client in self.running:
            client.result()
        if not error:
            for server, space in itertools.product(SERVERS, SPACES):
                Client(self, "z", self.send, server).read_everything(space)

    def now(self):
        return time.monotonic() - self.origin

    def advance(self, least, servers=SERVERS):
        """Waits until each server has acknowledged so many new calls of every operation."""
        since, seen = self.now(), len(self.history)
        wanted = Counter(dict.fromkeys(itertools.product(servers, WRITES + READS), least))
        while wanted:
            time.sleep(0.02)
            calls = self.history[seen:]
            seen += len(calls)
            wanted -= Counter(
                (c.server, c.op) for c in calls if c.outcome == OK and c.start > since
            )
            for client in self.running:
                if client.done():
                    client.result()
            assert self.now() < since + PATIENCE, f"{wanted} are missing after {self.history[-1]}"

    def interrupted_writes(self, since=0):
        return sum(c.outcome == UNKNOWN and c.op in WRITES and c.end > since for c in self.history)


class Client:
    def __init__(self, workload, name, send, final_server=None):
        self.workload = workload
        self.send = send
        self.final_server = final_server
        self.random = random.Random(f"{workload.seed}/{name}")
        self.markers = (f"w{name}x{number}x" for number in itertools.count())
        self.cursors = dict.fromkeys(SPACES, 0)

    def run(self):
        while not self.workload.stopping:
            [step] = self.random.choices(list(MIX), list(MIX.values()))
            getattr(self, step)(self.random.choice(SPACES))

    def record(self, op, space, exchange, **about):
        final = self.final_server is not None
        server = self.final_server if final else self.random.choice(SERVERS)

        def send(method, path, body=None, version=None):
            return self.send(server, method, f"/v1/spaces/{space}{path}", body, version)

        start, status = self.workload.now(), None
        try:
            status, reply = exchange(send)
            outcome = OK if status == 200 else FAILED if 400 <= status < 500 else UNKNOWN
        except NotSent:
            outcome, reply = FAILED, "not sent"
        except (OSError, http.client.HTTPException) as error:
            outcome, reply = UNKNOWN, repr(error)
        end = self.workload.now()
        call = Call(op, space, server, start, end, outcome, status, reply, final=final, **about)
        self.workload.history.append(call)
        if not call.answered:
            # Leaves the processor to whatever is starting up.
            time.sleep(0.01)
        return call

    def call(self, op, space, *request, **about):
        return self.record(op, space, lambda send: send(*request), **about)

    def pick(self, items):
        """Mostly one of the latest, where a stale index would show."""
        return self.random.choice(items[-4:] if self.random.random() < 0.7 else items)

    def store(self, space, markers):
        lines = [{"text": marker, "ref": marker} for marker in markers]
        if len(lines) == 1:
            call = self.call("remember", space, "POST", "/memories", lines[0], markers=markers)
        else:
            call = self.call("batch", space, "POST", "/batch", {"memories": lines}, markers=markers)
        if call.outcome == OK:
            results = zip(markers, call.reply.get("results", [call.reply]), strict=True)
            self.workload.stored[space] += [(m, r["id"]) for m, r in results if r["id"]]
        return call

    def remember(self, space, count=1):
        markers = tuple(itertools.islice(self.markers, count))
        self.workload.sent[space].append(markers)
        # Some stay unknown, or a retry would hide a batch that was half stored.
        if self.store(space, markers).outcome == UNKNOWN and self.random.random() < 0.5:
            self.store(space, markers)

    def batch(self, space):
        self.remember(space, 3)

    def retry(self, space):
        if sent := self.workload.sent[space]:
            self.store(space, self.pick(sent))

    def by_id(self, op, method, space):
        if stored := self.workload.stored[space]:
            marker, id = self.pick(stored)
            self.call(op, space, method, f"/memories/{id}", markers=(marker,))

    def get(self, space):
        self.by_id("get", "GET", space)

    def forget(self, space):
        self.by_id("forget", "DELETE", space)

    def recall(self, space, marker=None):
        if sent := self.workload.sent[space]:
            marker = marker or self.random.choice(self.pick(sent))
            body = {"query": marker, "k": 5, "kind": ["message"]}
            self.call("recall", space, "POST", "/recall", body, markers=(marker,))

    def list(self, space):
        def every_page(send):
            found, cursor = [], ""
            while True:
                status, reply = send("GET", f"/memories?kind=message&limit=100{cursor}")
                if status != 200:
                    return status, reply
                found += [{"id": m["id"], "text": m["text"]} for m in reply["memories"]]
                if not reply["next"]:
                    return status, {"memories": found}
                cursor = f"&cursor={quote(reply['next'])}"

        self.record("list", space, every_page)

    def create(self, space, page):
        marker = next(self.markers)
        body = {"edit": {"set": marker}} | ({"limit": 100_000} if page == "board" else {})
        call = self.call("create", space, "PATCH", PAGES[page], body, page=page, markers=(marker,))
        assert call.outcome == OK, call

    def read(self, space, page=None):
        page = page or self.random.choice(tuple(PAGES))
        return self.call("read", space, "GET", PAGES[page], page=page)

    def append(self, space):
        page, marker = self.random.choice(tuple(PAGES)), next(self.markers)
        body = {"edit": {"append": marker}}
        self.call("append", space, "PATCH", PAGES[page], body, page=page, markers=(marker,))

    def swap(self, space):
        read, marker = self.read(space), next(self.markers)
        if read.outcome != OK:
            return
        # Makes conflicts common, however the threads are scheduled.
        if self.random.random() < 0.3:
            self.append(space)
        page, version = read.page, read.reply["version"]
        body = {"text": "\n".join([*read.lines, marker])}
        request = ("PUT", PAGES[page], body, version)
        self.call("swap", space, *request, page=page, markers=(marker,), base=version)

    def feed(self, space):
        # The overlap has both servers tell of the same changes.
        after = max(0, self.cursors[space] - 5)

        def to_the_end(send):
            changes, cursor = [], after
            while True:
                status, reply = send("GET", f"/changes?after={cursor}&limit=1000")
                if status != 200:
                    return status, reply
                changes, cursor = changes + reply["changes"], reply["next"]
                if len(reply["changes"]) < 1000:
                    return status, {"changes": changes, "next": cursor}

        call = self.record("feed", space, to_the_end, base=after)
        if call.outcome == OK:
            self.cursors[space] = call.reply["next"]

    def read_everything(self, space):
        self.list(space)
        self.feed(space)
        for page in PAGES:
            self.read(space, page)
        for marker in itertools.chain(*self.workload.sent[space]):
            self.recall(space, marker)
