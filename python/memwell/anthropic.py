"""Anthropic's memory tool, on a space's files."""

import contextlib
from typing import Any

from anthropic.lib.tools import ToolError
from anthropic.tools.memory import BetaAbstractMemoryTool, BetaAsyncAbstractMemoryTool
from anthropic.types.beta import BetaCacheControlEphemeralParam, BetaMemoryTool20250818Command

from ._async_client import AsyncMemwell, blocking, off_the_loop
from ._client import Memwell, segment
from ._errors import MemwellError, NotFoundError, UnavailableError

__all__ = ["AsyncMemwellMemoryTool", "MemwellMemoryTool"]


class MemwellMemoryTool(BetaAbstractMemoryTool):
    """Its files are versioned, go through the guard with an agent's trust, and are recalled."""

    def __init__(
        self,
        client: Memwell | AsyncMemwell,
        *,
        cache_control: BetaCacheControlEphemeralParam | None = None,
    ) -> None:
        super().__init__(cache_control=cache_control)
        self._client = blocking(client)

    def _run(self, command: BetaMemoryTool20250818Command) -> str:
        body: dict[str, Any] = {"command": command.to_dict(warnings=False), "trust": "agent"}
        try:
            return str(self._client.request("POST", "files", body)["text"])
        except UnavailableError:
            raise
        except MemwellError as error:
            raise ToolError(str(error)) from error

    def view(self, command: BetaMemoryTool20250818Command) -> str:
        return self._run(command)

    create = str_replace = insert = delete = rename = view

    def clear_all_memory(self) -> str:
        """Erases every file with its history, which takes an admin's key."""
        # A space that has never been written to has none.
        with contextlib.suppress(NotFoundError):
            self._client.request("DELETE", f"pages/file/{segment('/memories')}/history")
        return "All memory cleared"


class AsyncMemwellMemoryTool(BetaAsyncAbstractMemoryTool):
    """The same, for `AsyncAnthropic`."""

    def __init__(
        self,
        client: Memwell | AsyncMemwell,
        *,
        cache_control: BetaCacheControlEphemeralParam | None = None,
    ) -> None:
        super().__init__(cache_control=cache_control)
        self._tool = MemwellMemoryTool(client)

    async def view(self, command: BetaMemoryTool20250818Command) -> str:
        return await off_the_loop(self._tool._run, command)

    create = str_replace = insert = delete = rename = view

    async def clear_all_memory(self) -> str:
        return await off_the_loop(self._tool.clear_all_memory)
