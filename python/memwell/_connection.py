"""Requests, and what their failures mean."""

import json
import os
import random
import threading
import time
import weakref
from collections.abc import Callable, Mapping
from datetime import date, timedelta
from typing import Any

import httpx

from ._errors import InvalidError, MemwellError, UnavailableError, error_for
from ._server import PrivateServer

# A request that is shed has done nothing, so it is safe to send again.
_PAUSES = (0.1, 0.4, 1.0, 2.0)
_HEADERS = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}


class Connection:
    """To a running server, or to a private one that it starts, and starts again if that dies."""

    def __init__(
        self, server: str | Callable[[], PrivateServer], key: str | None, timeout: float
    ) -> None:
        self.is_private = not isinstance(server, str)
        self.space = "default"
        self._server, self._key, self._timeout = server, key, timeout
        self._lock = threading.Lock()
        self._private: list[PrivateServer] = []
        self._clients: dict[int, httpx.Client] = {}
        self.close = weakref.finalize(self, _close, self._private, self._clients)
        self._client()

    def _client(self) -> httpx.Client:
        with self._lock:
            if not self.close.alive:
                raise InvalidError("the client is closed", "make a new one")
            if self._private and self._private[0].has_ended():
                _close(self._private, self._clients)
            # A forked process mustn't share its parent's sockets.
            if os.getpid() not in self._clients:
                self._clients[os.getpid()] = self._connect()
            return self._clients[os.getpid()]

    def _connect(self) -> httpx.Client:
        if isinstance(self._server, str):
            url, key = self._server, self._key
        else:
            if not self._private:
                self._private.append(self._server())
            (own,) = self._private
            url, key, self.space = own.url, own.token, own.space
        if key and not (key.isascii() and key.strip().isprintable()):
            raise InvalidError("the key has characters that no key has", "copy it again")
        try:
            address = httpx.URL(url)
        except httpx.InvalidURL:
            address = httpx.URL()
        if address.scheme not in ("http", "https"):
            raise InvalidError("the URL is malformed", "write it as http://127.0.0.1:7470")
        return httpx.Client(
            base_url=url,
            headers=_HEADERS | ({"Authorization": f"Bearer {key.strip()}"} if key else {}),
            timeout=self._timeout,
            # No proxy is to see what is meant for this machine.
            trust_env=address.host not in ("127.0.0.1", "localhost", "::1"),
        )

    def send(
        self, method: str, path: str, body: Mapping[str, Any] | None, query: Mapping[str, Any]
    ) -> Any:
        content = None if body is None else _encoded(_given(body))
        params = json.loads(_encoded(_given(query)))
        for pause in (*_PAUSES, None):
            client = self._client()
            try:
                reply = client.request(method, path, content=content, params=params)
            except httpx.TransportError as error:
                raise _unreachable(client.base_url, error) from error
            if reply.status_code != 429 or pause is None:
                break
            time.sleep(pause * random.uniform(0.5, 1.5))
        return _read(reply)


def _close(servers: list[PrivateServer], clients: dict[int, httpx.Client]) -> None:
    if client := clients.pop(os.getpid(), None):
        client.close()
    while servers:
        servers.pop().stop()


def _given(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}


def _encoded(fields: Mapping[str, Any]) -> bytes:
    def plain(value: object) -> object:
        if isinstance(value, date):
            return value.isoformat()
        if isinstance(value, timedelta):
            return f"{value // timedelta(milliseconds=1)}ms"
        if isinstance(value, Mapping):
            return dict(value)
        if dump := getattr(value, "model_dump", None):
            return dump(mode="json", exclude_none=True)
        raise TypeError(f"a {type(value).__name__} can't be written as JSON")

    try:
        return json.dumps(fields, default=plain, allow_nan=False, ensure_ascii=False).encode()
    except (TypeError, ValueError, RecursionError) as error:
        hint = "give only strings, finite numbers, booleans, None, lists and dicts"
        raise InvalidError(str(error), hint) from error


def _unreachable(url: httpx.URL, error: httpx.TransportError) -> MemwellError:
    if isinstance(error, httpx.ReadTimeout):
        hint = "raise `timeout`; a write with a `ref` or a version is safe to repeat"
        return UnavailableError("Memwell gave no answer in time", hint, "timeout")
    detail = f"can't reach Memwell at {url.netloc.decode()}: {error}"
    return UnavailableError(
        detail, "start it with `memwell serve`, or check the URL", "unreachable"
    )


def _read(reply: httpx.Response) -> Any:
    try:
        answer = reply.json()
        if reply.is_success:
            return answer
        problem = (answer["detail"], answer.get("hint"), answer["code"])
    except (ValueError, KeyError, TypeError) as error:
        detail = f"the reply, with the status {reply.status_code}, is not Memwell's"
        raise UnavailableError(detail, "check the URL and any proxy", "unreachable") from error
    raise error_for(reply.status_code)(*problem)
