"""Memory for a chat loop, in the message forms of OpenAI's and Anthropic's APIs."""

import uuid
import warnings
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from ._errors import GuardWarning, InvalidError
from .types import Imported

if TYPE_CHECKING:
    from ._client import Memwell


class Chat:
    """One conversation. Call `prepare` before each request to the model, and `record` after it."""

    def __init__(self, client: "Memwell", session: str | None, budget: int) -> None:
        self.session: str = session or f"chat-{uuid.uuid4().hex[:12]}"
        self._client, self._budget = client, budget
        # How many messages the session has, if that is known.
        self._length = None if session else 0
        self._new: list[Any] = []
        self._own_calls: list[str] = []
        self._ref = uuid.uuid4().hex
        self._query, self._context = "", ""

    def prepare(self, messages: str | Sequence[Any]) -> list[Any]:
        """A copy, in which the user's last message starts with what Memwell knows of it."""
        prepared: list[Any] = (
            [{"role": "user", "content": messages}] if isinstance(messages, str) else [*messages]
        )
        if not all(_field(m, "role") or _is_an_item(m) for m in prepared):
            raise InvalidError(
                "a message has no role", "give them as OpenAI's or Anthropic's API takes them"
            )
        # An answer at the very end is one that the caller has begun, for the model to go on with.
        start = end = len(prepared) - any(map(_is_the_models, prepared[-1:]))
        while start and not _is_the_models(prepared[start - 1]):
            start -= 1
        self._new = [m for m in prepared[start:end] if _field(m, "role") not in _INSTRUCTING]
        self._own_calls = [id for message in prepared for id in _calls_of_memory(message)]
        last = max((at for at, message in enumerate(prepared) if _said(message)), default=None)
        if last is None:
            return prepared
        # Through a run of tool calls the prompt stays the same, so that its cache hits.
        if last >= start or _said(prepared[last]) != self._query:
            has_all = self._length is not None and len(prepared) > self._length
            self._context = self._client.context(
                _said(prepared[last]),
                budget=self._budget,
                # What is in the prompt already isn't recalled.
                session=self.session if has_all else None,
                layers=["blocks", "recall"],
            )["text"]
            self._query = _said(prepared[last])
        if self._context:
            prepared[last] = _with_context(prepared[last], self._context)
        return prepared

    def record(self, reply: Any) -> Imported:
        """Stores what was new in the last `prepare`, and the model's response, message or text."""
        if isinstance(reply, str):
            answers = [{"role": "assistant", "content": reply}]
        elif choices := _field(reply, "choices"):
            answers = [_field(choices[0], "message")]
        else:
            answers = _field(reply, "output") or [reply]
        turns = [*self._new, *answers]
        counts = self._client.remember_messages(
            self.session,
            turns,
            ref=self._ref,
            source="chat",
            except_tools=[_MEMORY_TOOL],
            except_calls=self._own_calls,
        )
        self._new, self._ref = [], uuid.uuid4().hex
        if self._length is not None:
            self._length += len(turns)
        if counts["quarantined"] or counts["blocked"]:
            text = "the guard has kept a turn out of memory; `memwell log` tells why"
            warnings.warn(text, GuardWarning, stacklevel=2)
        return counts


_INSTRUCTING = ("system", "developer")
# Anthropic's. What it reads and writes is stored already, and is to be erased in one place.
_MEMORY_TOOL = "memory"


def _field(value: Any, name: str) -> Any:
    return value.get(name) if isinstance(value, Mapping) else getattr(value, name, None)


def _is_an_item(message: Any) -> bool:
    """Of OpenAI's Responses API, such as a call or its output."""
    return str(_field(message, "type")).endswith(("_call", "_output", "reasoning", "_reference"))


def _is_the_models(message: Any) -> bool:
    is_output = str(_field(message, "type")).endswith("_output")
    return _field(message, "role") == "assistant" or (_is_an_item(message) and not is_output)


def _calls_of_memory(message: Any) -> list[str]:
    content = _field(message, "content")
    parts = content if isinstance(content, list) else []
    return [_field(part, "id") for part in parts if _field(part, "name") == _MEMORY_TOOL]


def _said(message: Any) -> str:
    """The user's own words, if it has any."""
    content = _field(message, "content") if _field(message, "role") == "user" else None
    if isinstance(content, str):
        return content.strip()
    return "\n".join(filter(None, (_field(part, "text") for part in content or []))).strip()


def _with_context(message: Any, context: str) -> dict[str, Any]:
    content = _field(message, "content")
    if isinstance(content, str):
        return {**dict(message), "content": f"{context}\n\n{content}"}
    # Anthropic's API wants any tool results first.
    first = next(at for at, part in enumerate(content) if _field(part, "text"))
    own = {"type": _field(content[first], "type"), "text": context}
    return {**dict(message), "content": [*content[:first], own, *content[first:]]}
