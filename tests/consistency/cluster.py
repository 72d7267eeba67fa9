"""Two server processes on one database, and the means to break them."""

import http.client
import json
import os
import random
import secrets
import select
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

SERVERS = (0, 1)
# Only a hang takes this many seconds.
PATIENCE = 120


class NotSent(Exception):
    """No connection was made, so the call did nothing."""


class Cluster:
    def __init__(self, folder, database):
        self.binary = os.environ["MEMWELL_TEST_BINARY"]
        self.folder = folder
        self.env = {
            "HOME": str(folder),
            "HF_HUB_OFFLINE": "1",
            "MEMWELL_DB": str(database),
            "MEMWELL_MODEL": "none",
        }
        self.processes = {}
        self.ports = {}

    def __enter__(self):
        try:
            self.start(*SERVERS)
        except BaseException:
            self.kill(*self.processes)
            raise
        return self

    def __exit__(self, *_):
        self.kill(*self.processes)

    def start(self, *servers):
        command = [self.binary, "--json", "serve", "--quiet", "--listen", "127.0.0.1:0"]
        for server in servers:
            with self.log(server).open("a") as log:
                self.processes[server] = subprocess.Popen(
                    command, env=self.env, cwd=self.folder, stdout=subprocess.PIPE, stderr=log
                )
        for server in servers:
            output = self.processes[server].stdout
            line = select.select([output], [], [], PATIENCE)[0] and output.readline()
            assert line, f"server {server} didn't start: {self.log(server).read_text()[-2000:]}"
            self.ports[server] = urlsplit(json.loads(line)["url"]).port

    def kill(self, *servers):
        for server in servers:
            # First, since another program may be given the port.
            self.ports.pop(server, None)
            self.processes[server].kill()
        for server in servers:
            self.processes.pop(server).communicate()

    def log(self, server):
        return self.folder / f"server-{server}.log"

    def send(self, server, method, path, body=None, version=None):
        """The reply's status and JSON. Each call connects anew, to tell unsent from cut off."""
        port = self.ports.get(server)
        if port is None:
            raise NotSent
        headers = {"Content-Type": "application/json"}
        if version is not None:
            headers["If-Match"] = f'"{version}"'
        connection = http.client.HTTPConnection("127.0.0.1", port, timeout=PATIENCE / 2)
        try:
            try:
                connection.connect()
            except OSError as error:
                raise NotSent from error
            connection.request(method, path, body and json.dumps(body).encode(), headers)
            response = connection.getresponse()
            return response.status, json.loads(response.read())
        finally:
            connection.close()

    def check(self):
        done = subprocess.run(
            [self.binary, "--json", "check"],
            env=self.env,
            cwd=self.folder,
            capture_output=True,
            text=True,
            timeout=PATIENCE,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return json.loads(done.stdout)


def postgres_programs():
    found = Path("/usr/lib/postgresql").glob("*/bin/initdb")
    newest = max(found, key=lambda path: float(path.parts[-3]), default=shutil.which("initdb"))
    return newest and Path(newest).parent


class Postgres:
    def __init__(self, programs, folder):
        self.programs = programs
        self.folder = folder
        self.url = None
        # PostgreSQL refuses to run as root.
        self.user = "nobody" if os.geteuid() == 0 else None

    def run(self, program, *args):
        return subprocess.run(
            [self.programs / program, "-D", self.folder / "data", *args],
            user=self.user,
            cwd=self.folder,
            capture_output=True,
            text=True,
            timeout=PATIENCE,
        )

    def control(self, *args):
        return self.run("pg_ctl", "-w", "-l", self.folder / "log", *args).returncode == 0

    def start(self):
        password, file = secrets.token_hex(16), self.folder / "password"
        file.write_text(password)
        if self.user:
            shutil.chown(self.folder, self.user)
            shutil.chown(file, self.user)
        options = ["-U", "memwell", "-A", "scram-sha-256", "-E", "UTF8", "--locale", "C"]
        done = self.run("initdb", *options, "--pwfile", file, "--no-sync")
        assert done.returncode == 0, done.stderr
        # Below the ports that the system hands out, so that a restart finds its own still free.
        for port in random.SystemRandom().sample(range(20000, 30000), 5):
            # The kernel outlives the crash, so fsync adds nothing. synchronous_commit stays on.
            options = f"-p {port} -k {self.folder} -c listen_addresses=127.0.0.1 -c fsync=off"
            if self.control("start", "-o", options):
                self.url = f"postgres://memwell:{password}@127.0.0.1:{port}/postgres"
                return
        raise AssertionError((self.folder / "log").read_text())

    def crash_and_restart(self):
        assert self.control("restart", "-m", "immediate"), (self.folder / "log").read_text()[-2000:]


@contextmanager
def throwaway_postgres(programs):
    # Not under pytest's folder, which another user can't enter.
    with tempfile.TemporaryDirectory(prefix="memwell-postgres.", dir="/tmp") as folder:
        postgres = Postgres(programs, Path(folder))
        try:
            postgres.start()
            yield postgres
        finally:
            postgres.control("stop", "-m", "immediate")
