"""A PostgreSQL with a private certificate authority. Its `pg_stat_ssl` says what is encrypted."""

import glob
import os
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import pytest
from conftest import Memwell, Server

PASSWORD = "it's @ secret"
ENCRYPTED = "SELECT DISTINCT ssl FROM pg_stat_ssl JOIN pg_stat_activity USING (pid) WHERE {}"


class Postgres:
    """A throwaway server. PostgreSQL refuses to run as root."""

    def __init__(self, programs, folder):
        self.programs, self.folder = programs, folder
        self.owner = "nobody" if os.geteuid() == 0 else None
        if self.owner:
            shutil.chown(folder, self.owner)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.run(f"{programs}/initdb", "-D", "data", "-U", "admin", "-E", "UTF8", "--no-sync")
        self.run("openssl", "genrsa", "-out", "server.key", "2048")
        self.make_certificates()
        self.start("modern")
        password = PASSWORD.replace("'", "''")
        self.ask(f"CREATE ROLE mei SUPERUSER LOGIN PASSWORD '{password}'")

    def run(self, *command):
        return subprocess.check_output(command, cwd=self.folder, user=self.owner, text=True)

    def make_certificates(self):
        """`manual` and `self-signed` are made as PostgreSQL's manual says, with the name in CN."""
        for name in ("authority", "stranger"):
            key = ("-newkey", "rsa:2048", "-nodes", "-keyout", f"{name}.key")
            self.run("openssl", "req", "-x509", *key, "-subj", "/CN=Acme CA", "-out", f"{name}.crt")
        request = ("openssl", "req", "-new", "-key", "server.key", "-subj", "/CN=localhost")
        self.run(*request, "-x509", "-out", "self-signed.crt")
        self.run(*request, "-out", "server.csr")
        (self.folder / "names").write_text("subjectAltName=DNS:localhost")
        signing = ("openssl", "x509", "-req", "-in", "server.csr", "-set_serial", "1")
        signing += ("-CA", "authority.crt", "-CAkey", "authority.key")
        self.run(*signing, "-extfile", "names", "-out", "modern.crt")
        self.run(*signing, "-out", "manual.crt")
        # It ends in the second in which it is made. Newer versions refuse a negative number.
        self.run(*signing, "-days", "0", "-out", "expired.crt")

    def start(self, certificate, *settings, rule="host"):
        """Restarts it with this certificate, or without TLS."""
        (self.folder / "data/pg_hba.conf").write_text(
            f"local all all trust\n{rule} all all 127.0.0.1/32 scram-sha-256\n"
        )
        settings += (f"port={self.port}", "listen_addresses=127.0.0.1", "fsync=off")
        settings += (f"unix_socket_directories={self.folder}",)
        if certificate:
            settings += ("ssl=on", f"ssl_cert_file=../{certificate}.crt")
            settings += ("ssl_key_file=../server.key",)
        options = " ".join(f"-c {setting}" for setting in settings)
        self.run(
            f"{self.programs}/pg_ctl", "restart", "-s", "-D", "data", "-l", "log", "-o", options
        )

    def stop(self):
        self.run(f"{self.programs}/pg_ctl", "stop", "-s", "-D", "data", "-m", "immediate")

    def ask(self, sql):
        place = f"host={self.folder} port={self.port} user=admin dbname=postgres"
        return self.run(f"{self.programs}/psql", "-XAt", place, "-c", sql).strip()

    def url(self, query="", host="localhost"):
        return f"postgres://mei@{host}:{self.port}/postgres?{query}"

    def root(self, name):
        return str(self.folder / f"{name}.crt")


@pytest.fixture(scope="module")
def postgres():
    found = sorted(glob.glob("/usr/lib/postgresql/*/bin/initdb")) or [shutil.which("initdb")]
    if not found[-1]:
        assert "CI" not in os.environ, "no PostgreSQL: run the tests with scripts/test"
        pytest.skip("no PostgreSQL")
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        server = Postgres(os.path.dirname(found[-1]), Path(folder))
        yield server
        server.stop()


@pytest.fixture
def connect(postgres, tmp_path):
    """Returns `encrypted`, `plain`, or Memwell's error."""

    def attempt(location, **variables):
        memwell = Memwell(tmp_path)
        memwell.env |= {"MEMWELL_DB": location, "PGPASSWORD": PASSWORD} | variables
        command = [memwell.binary, "spaces"]
        done = subprocess.run(command, env=memwell.env, capture_output=True, text=True)
        if done.returncode:
            assert "secret" not in done.stderr
            return done.stderr
        since = postgres.ask("SELECT now()")
        server = Server(memwell, "server", {})
        answer = postgres.ask(ENCRYPTED.format(f"usename = 'mei' AND backend_start > '{since}'"))
        assert server.stop() == 0
        return {"t": "encrypted", "f": "plain"}[answer]

    return attempt


@pytest.mark.parametrize("version", ["TLSv1.2", "TLSv1.3"])
@pytest.mark.parametrize("certificate", ["modern", "manual", "self-signed"])
def test_prefer_encrypts_and_the_stricter_modes_verify(postgres, connect, certificate, version):
    postgres.start(certificate, f"ssl_max_protocol_version={version}")
    root = postgres.root("self-signed" if certificate == "self-signed" else "authority")
    assert connect(postgres.url()) == "encrypted"
    assert connect(postgres.url(f"sslmode=verify-full&sslrootcert={root}")) == "encrypted"
    by_address = postgres.url(f"sslrootcert={root}", host="127.0.0.1")
    assert connect(by_address, PGSSLMODE="verify-ca") == "encrypted"
    assert "is not for the host 127.0.0.1" in connect(by_address, PGSSLMODE="verify-full")
    # The stranger has the authority's name, but not its key.
    for query in ("", f"&sslrootcert={postgres.root('stranger')}"):
        error = connect(postgres.url(f"sslmode=require{query}"))
        assert "certificate (CN=localhost" in error and "sslrootcert" in error
        assert "running" not in error


def test_settings_come_from_the_url_or_else_the_environment(postgres, connect, tmp_path):
    postgres.start("modern")
    root, stranger = postgres.root("authority"), postgres.root("stranger")
    strict = postgres.url("sslmode=require")
    assert connect(strict, PGSSLROOTCERT=root) == "encrypted"
    assert connect(f"{strict}&sslrootcert={root}", PGSSLROOTCERT=stranger) == "encrypted"
    assert connect(postgres.url(), PGSSLROOTCERT=stranger) == "encrypted"
    assert connect(postgres.url("sslmode=disable"), PGSSLMODE="require") == "plain"
    assert connect(strict, SSL_CERT_FILE=root) == "encrypted"
    assert "system's authorities" in connect(postgres.url("sslrootcert=system"))
    assert "can't read the sslrootcert /missing" in connect(strict, PGSSLROOTCERT="/missing")
    assert '"always" is no sslmode' in connect(postgres.url("sslmode=always"))

    assert "PGPASSWORD" in connect(postgres.url(), PGPASSWORD="")
    assert "password authentication failed" in connect(postgres.url(), PGPASSWORD="wrong")
    with_password = postgres.url().replace("mei@", "mei:it's%20%40%20secret@")
    assert connect(with_password, PGPASSWORD="wrong") == "encrypted"

    keywords = f"port={postgres.port} user=mei dbname=postgres"
    assert connect(f"hostaddr=127.0.0.1 {keywords}") == "encrypted"
    assert connect(f"host={postgres.folder} {keywords}", PGSSLMODE="require") == "plain"
    (tmp_path / ".postgresql").mkdir()
    shutil.copy(root, tmp_path / ".postgresql/root.crt")
    assert connect(f"host=localhost {keywords} sslmode='verify-full'") == "encrypted"


def test_an_expired_certificate_is_refused(postgres, connect):
    postgres.start("expired")
    time.sleep(1)
    url = postgres.url(f"sslmode=require&sslrootcert={postgres.root('authority')}")
    assert "has expired" in connect(url)


@pytest.mark.parametrize(("certificate", "rule"), [(None, "host"), ("modern", "hostnossl")])
def test_only_prefer_settles_for_plain_text(postgres, connect, certificate, rule):
    postgres.start(certificate, rule=rule)
    assert connect(postgres.url()) == "plain"
    error = connect(postgres.url(f"sslmode=require&sslrootcert={postgres.root('authority')}"))
    assert "can't connect" in error and "running" not in error
