"""The same client for asyncio. Each call runs the blocking one on a thread."""

import asyncio
import functools
import os
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

from ._chat import Chat
from ._client import Memwell

_P = ParamSpec("_P")
_T = TypeVar("_T")


@functools.cache
def _threads(_process: int) -> ThreadPoolExecutor:
    """Not the loop's own few, which waiting for a server would use up. A fork needs new ones."""
    return ThreadPoolExecutor(64, thread_name_prefix="memwell")


async def off_the_loop(call: Callable[_P, _T], /, *args: _P.args, **kwargs: _P.kwargs) -> _T:
    work = functools.partial(call, *args, **kwargs)
    return await asyncio.get_running_loop().run_in_executor(_threads(os.getpid()), work)


def _awaitable(
    method: Callable[Concatenate[Any, _P], _T],
) -> Callable[Concatenate[Any, _P], Coroutine[Any, Any, _T]]:
    @functools.wraps(method)
    async def call(self: Any, /, *args: _P.args, **kwargs: _P.kwargs) -> _T:
        return await off_the_loop(method, self.blocking, *args, **kwargs)

    return call


def _wrapping(
    init: Callable[Concatenate[Any, _P], None],
) -> Callable[Concatenate[Any, _P], None]:
    @functools.wraps(init)
    def wrap(self: Any, /, *args: _P.args, **kwargs: _P.kwargs) -> None:
        self.blocking = Memwell.__new__(Memwell)
        init(self.blocking, *args, **kwargs)

    return wrap


class AsyncChat:
    """As `Chat`, with methods to await."""

    def __init__(self, blocking: Chat) -> None:
        self.blocking, self.session = blocking, blocking.session

    prepare = _awaitable(Chat.prepare)
    record = _awaitable(Chat.record)


class AsyncMemwell:
    """As `Memwell`, with methods to await. A call that is cancelled may still take effect."""

    blocking: Memwell
    """The same connection, for code that isn't async."""

    __init__ = _wrapping(Memwell.__init__)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    @property
    def space_name(self) -> str:
        return self.blocking.space_name

    def space(self, name: str) -> Self:
        """Another space, through the same connection."""
        other = type(self).__new__(type(self))
        other.blocking = self.blocking.space(name)
        return other

    def chat(self, session: str | None = None, *, budget: int = 1000) -> AsyncChat:
        """Memory for a conversation with an OpenAI or Anthropic model."""
        return AsyncChat(self.blocking.chat(session, budget=budget))

    close = _awaitable(Memwell.close)
    request = _awaitable(Memwell.request)
    remember = _awaitable(Memwell.remember)
    remember_all = _awaitable(Memwell.remember_all)
    remember_messages = _awaitable(Memwell.remember_messages)
    recall = _awaitable(Memwell.recall)
    context = _awaitable(Memwell.context)
    get = _awaitable(Memwell.get)
    memories = _awaitable(Memwell.memories)
    edit = _awaitable(Memwell.edit)
    forget = _awaitable(Memwell.forget)
    add_fact = _awaitable(Memwell.add_fact)
    facts = _awaitable(Memwell.facts)
    block = _awaitable(Memwell.block)
    set_block = _awaitable(Memwell.set_block)
    append_block = _awaitable(Memwell.append_block)
    stats = _awaitable(Memwell.stats)


def blocking(client: Memwell | AsyncMemwell) -> Memwell:
    return client if isinstance(client, Memwell) else client.blocking
