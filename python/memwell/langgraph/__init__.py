"""LangGraph's checkpointer and store."""

from ._saver import MemwellSaver
from ._store import MemwellStore

__all__ = ["MemwellSaver", "MemwellStore"]
