"""A server of this process's own."""

import importlib.metadata
import json
import logging
import os
import shutil
import subprocess
import sys
import threading
import weakref
from collections import deque
from collections.abc import Mapping, Sequence
from typing import IO

from ._errors import UnavailableError

_log = logging.getLogger("memwell")
_SECONDS_TO_STOP = 30


def find_binary() -> str:
    """The one from this package's wheel goes before any on the PATH, which may be older."""
    if given := os.environ.get("MEMWELL_BINARY"):
        return given
    try:
        files = importlib.metadata.files("memwell") or []
    except importlib.metadata.PackageNotFoundError:
        files = []
    own = (str(file.locate()) for file in files if file.name in ("memwell", "memwell.exe"))
    if found := next(own, None) or shutil.which("memwell"):
        return found
    hint = "install the package from its wheel, or set MEMWELL_BINARY"
    raise UnavailableError("the memwell binary is missing", hint, "unreachable")


class PrivateServer:
    """It demands a token that it tells only to us, and ends when its input does, as it will with
    this process."""

    def __init__(self, command: Sequence[str], variables: Mapping[str, str]) -> None:
        inherited = {k: v for k, v in os.environ.items() if k not in ("MEMWELL_URL", "MEMWELL_KEY")}
        flags = 0
        if sys.platform == "win32":
            flags = subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW
        try:
            self._process = subprocess.Popen(
                [*command, "--json", "serve", "--private", "--quiet"],
                env={**inherited, **variables},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                # Ctrl-C is for the program, which may go on after it.
                start_new_session=True,
                creationflags=flags,
            )
        except OSError as error:
            detail = f"can't start {command[0]}: {error.strerror}"
            raise UnavailableError(detail, "install Memwell again", "unreachable") from error
        self._parent = os.getpid()
        _running.add(self)
        self._last_lines: deque[str] = deque(maxlen=5)
        assert self._process.stdout and self._process.stderr
        self._relay = threading.Thread(target=self._log, args=[self._process.stderr], daemon=True)
        self._relay.start()
        with self._process.stdout as output:
            line = output.readline()
        if not line:
            self.stop()
            detail = " ".join(self._last_lines).removeprefix("error: ") or "it ended at once"
            detail, _, hint = detail.partition(" hint: ")
            raise UnavailableError(f"Memwell didn't start: {detail}", hint or None, "unreachable")
        ready = json.loads(line)
        self.url: str = ready["url"]
        self.token: str = ready["token"]
        self.space: str = ready["space"]

    def _log(self, stream: IO[bytes]) -> None:
        with stream:
            for raw in stream:
                line = raw.decode(errors="replace").strip()
                self._last_lines.append(line)
                is_trouble = '"level":"WARN"' in line or '"level":"ERROR"' in line
                _log.log(logging.WARNING if is_trouble else logging.INFO, "%s", line)

    def has_ended(self) -> bool:
        """A forked process can't tell, and goes on using its parent's."""
        return os.getpid() == self._parent and self._process.poll() is not None

    def stop(self) -> None:
        assert self._process.stdin
        self._process.stdin.close()
        if os.getpid() != self._parent:
            return
        try:
            self._process.wait(_SECONDS_TO_STOP)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()
        self._relay.join(_SECONDS_TO_STOP)


_running: weakref.WeakSet[PrivateServer] = weakref.WeakSet()


def _let_go_in_a_fork() -> None:
    """Or its copies of the pipes would keep the servers running after their parent."""
    for server in list(_running):
        server.stop()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_let_go_in_a_fork)
