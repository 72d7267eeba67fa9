"""LangGraph's checkpointer. A thread is a session, and a channel's value a part of a checkpoint."""

import base64
import json
import secrets
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import (
    WRITES_IDX_MAP,
    BaseCheckpointSaver,
    ChannelVersions,
    Checkpoint,
    CheckpointMetadata,
    CheckpointTuple,
    get_checkpoint_id,
    get_checkpoint_metadata,
)
from langgraph.checkpoint.serde.base import SerializerProtocol

from .._async_client import AsyncMemwell, blocking, off_the_loop
from .._client import Memwell
from .._errors import InvalidError

_PAGE = 20
_STRATEGIES = {"keep_latest": "older_in", "delete": "sessions", "delete_all": "sessions"}


class MemwellSaver(BaseCheckpointSaver[str]):
    """A channel's value is stored once for each version, however many checkpoints have it."""

    def __init__(
        self, client: Memwell | AsyncMemwell, *, serde: SerializerProtocol | None = None
    ) -> None:
        super().__init__(serde=serde)
        self._client = blocking(client)

    def _pack(self, value: Any) -> str:
        kind, data = self.serde.dumps_typed(value)
        return base64.b64encode(kind.encode() + b"\n" + data).decode()

    def _unpack(self, packed: str) -> Any:
        kind, _, data = base64.b64decode(packed).partition(b"\n")
        return self.serde.loads_typed((kind.decode(), data))

    def get_next_version(self, current: str | None, channel: None) -> str:
        """Two forks of a thread mustn't give different values the same version."""
        number = int(str(current or 0).split(".")[0]) + 1
        return f"{number:012}.{secrets.token_hex(6)}"

    def put(
        self,
        config: RunnableConfig,
        checkpoint: Checkpoint,
        metadata: CheckpointMetadata,
        new_versions: ChannelVersions,
    ) -> RunnableConfig:
        metadata = get_checkpoint_metadata(config, metadata)
        values, versions = checkpoint["channel_values"], checkpoint["channel_versions"]
        # Such a channel is rebuilt from the writes of earlier checkpoints.
        deltas = metadata.get("counters_since_delta_snapshot") or {}
        body = {
            **_thread(config),
            "id": checkpoint["id"],
            "parent": get_checkpoint_id(config),
            "run": str(run) if (run := metadata.get("run_id")) else None,
            "state": self._pack([{**checkpoint, "channel_values": {}}, metadata]),
            "metadata": _searchable(metadata),
            "versions": {name: str(version) for name, version in versions.items()},
            "parts": [
                {"name": name, "version": str(version), "data": self._pack(values[name])}
                for name, version in new_versions.items()
                if name in values
            ],
            "inherits": [name for name in deltas if name in versions and name not in values],
        }
        self._client.request("POST", "checkpoints", body)
        return _config(body, checkpoint["id"])

    def put_writes(
        self,
        config: RunnableConfig,
        writes: Sequence[tuple[str, Any]],
        task_id: str,
        task_path: str = "",
    ) -> None:
        task = {"task": task_id, "path": task_path}
        packed = [
            {**task, "index": WRITES_IDX_MAP.get(name, at), "name": name, "data": self._pack(value)}
            for at, (name, value) in enumerate(writes)
        ]
        body = {**_thread(config), "checkpoint": get_checkpoint_id(config), "writes": packed}
        self._client.request("POST", "checkpoints/writes", body)

    def get_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        return next(self._find({**_thread(config), "id": get_checkpoint_id(config)}, 1), None)

    def list(
        self,
        config: RunnableConfig | None,
        *,
        filter: dict[str, Any] | None = None,
        before: RunnableConfig | None = None,
        limit: int | None = None,
    ) -> Iterator[CheckpointTuple]:
        given = config.get("configurable", {}) if config else {}
        tests = [{"eq": [[key], value]} for key, value in _searchable(filter or {}).items()]
        request = {
            "session": str(given["thread_id"]) if "thread_id" in given else None,
            "namespace": given.get("checkpoint_ns"),
            "id": given.get("checkpoint_id"),
            "before": get_checkpoint_id(before) if before else None,
            "match": {"all": tests} if tests else None,
        }
        return self._find(request, limit)

    def _find(self, request: Mapping[str, Any], limit: int | None) -> Iterator[CheckpointTuple]:
        cursor = None
        while limit is None or limit > 0:
            body = {**request, "limit": min(limit or _PAGE, _PAGE), "cursor": cursor}
            page = self._client.request("POST", "checkpoints/search", body)
            yield from map(self._tuple, page["checkpoints"])
            limit = limit and limit - len(page["checkpoints"])
            if not (cursor := page["next"]):
                return

    def _tuple(self, found: Mapping[str, Any]) -> CheckpointTuple:
        checkpoint, metadata = self._unpack(found["state"])
        checkpoint["channel_values"] = {p["name"]: self._unpack(p["data"]) for p in found["parts"]}
        return CheckpointTuple(
            config=_config(found, found["id"]),
            checkpoint=checkpoint,
            metadata=metadata,
            parent_config=_config(found, found["parent"]) if found["parent"] else None,
            pending_writes=[
                (w["task"], w["name"], self._unpack(w["data"])) for w in found["writes"]
            ],
        )

    def _erase(self, scope: str, ids: Sequence[str]) -> None:
        if isinstance(ids, str):
            raise InvalidError("the ids are one string", "give them as a list")
        self._client.request("POST", "checkpoints/forget", {"scope": {scope: [*map(str, ids)]}})

    def delete_thread(self, thread_id: str) -> None:
        self._erase("sessions", [thread_id])

    def delete_for_runs(self, run_ids: Sequence[str]) -> None:
        """A `ConflictError` if a checkpoint that stays is rebuilt from one of theirs."""
        self._erase("runs", run_ids)

    def prune(self, thread_ids: Sequence[str], *, strategy: str = "keep_latest") -> None:
        """`keep_latest` also keeps the checkpoints that a `DeltaChannel` is rebuilt from."""
        if strategy not in _STRATEGIES:
            raise InvalidError(f"there is no strategy {strategy!r}", "use keep_latest or delete")
        self._erase(_STRATEGIES[strategy], thread_ids)

    def copy_thread(self, source_thread_id: str, target_thread_id: str) -> None:
        body = {"from": str(source_thread_id), "to": str(target_thread_id)}
        self._client.request("POST", "checkpoints/copy", body)

    async def aget_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        return await off_the_loop(self.get_tuple, config)

    async def alist(
        self,
        config: RunnableConfig | None,
        *,
        filter: dict[str, Any] | None = None,
        before: RunnableConfig | None = None,
        limit: int | None = None,
    ) -> AsyncIterator[CheckpointTuple]:
        found = self.list(config, filter=filter, before=before, limit=limit)
        while checkpoint := await off_the_loop(lambda: next(found, None)):
            yield checkpoint

    async def aput(
        self,
        config: RunnableConfig,
        checkpoint: Checkpoint,
        metadata: CheckpointMetadata,
        new_versions: ChannelVersions,
    ) -> RunnableConfig:
        return await off_the_loop(self.put, config, checkpoint, metadata, new_versions)

    async def aput_writes(
        self,
        config: RunnableConfig,
        writes: Sequence[tuple[str, Any]],
        task_id: str,
        task_path: str = "",
    ) -> None:
        await off_the_loop(self.put_writes, config, writes, task_id, task_path)

    async def adelete_thread(self, thread_id: str) -> None:
        await off_the_loop(self.delete_thread, thread_id)

    async def adelete_for_runs(self, run_ids: Sequence[str]) -> None:
        await off_the_loop(self.delete_for_runs, run_ids)

    async def aprune(self, thread_ids: Sequence[str], *, strategy: str = "keep_latest") -> None:
        await off_the_loop(self.prune, thread_ids, strategy=strategy)

    async def acopy_thread(self, source_thread_id: str, target_thread_id: str) -> None:
        await off_the_loop(self.copy_thread, source_thread_id, target_thread_id)


def _thread(config: RunnableConfig) -> dict[str, Any]:
    given = config["configurable"]
    return {"session": str(given["thread_id"]), "namespace": given.get("checkpoint_ns") or ""}


def _config(thread: Mapping[str, Any], id: str) -> RunnableConfig:
    names = {"thread_id": thread["session"], "checkpoint_ns": thread["namespace"]}
    return {"configurable": {**names, "checkpoint_id": id}}


def _searchable(metadata: Mapping[str, Any]) -> Any:
    """As the server can compare it. The state has the original."""
    text = json.dumps(metadata, default=str, skipkeys=True, ensure_ascii=False)
    text = text.encode(errors="replace").decode().replace("\\u0000", "\\ufffd")
    return json.loads(text, parse_constant=str)
