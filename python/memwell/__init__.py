"""Long-term memory for AI agents."""

from ._async_client import AsyncChat, AsyncMemwell
from ._chat import Chat
from ._client import Memwell
from ._errors import (
    ConflictError,
    GuardWarning,
    InvalidError,
    MemwellError,
    NotFoundError,
    RefusedError,
    UnavailableError,
)

__all__ = [
    "AsyncChat",
    "AsyncMemwell",
    "Chat",
    "ConflictError",
    "GuardWarning",
    "InvalidError",
    "Memwell",
    "MemwellError",
    "NotFoundError",
    "RefusedError",
    "UnavailableError",
]
