"""LangGraph's store, on a space's items."""

import json
import warnings
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any, Literal

from langgraph.store.base import (
    BaseStore,
    GetOp,
    Item,
    ListNamespacesOp,
    Op,
    PutOp,
    Result,
    SearchItem,
    SearchOp,
    TTLConfig,
    get_text_at_path,
)

from .._async_client import AsyncMemwell, blocking, off_the_loop
from .._client import Memwell
from .._errors import GuardWarning, InvalidError, RefusedError
from ..types import Trust

_OPERATORS = {"$eq": "eq", "$gt": "gt", "$gte": "ge", "$lt": "lt", "$lte": "le"}


class MemwellStore(BaseStore):
    """Searches by meaning and keyword with the space's model, so it needs no embeddings.

    `fields` are the paths in a value that a query is matched with; by default, all of it.
    With `refusals="warn"`, a value that the guard refuses is dropped with a `GuardWarning`.
    """

    supports_ttl = True

    def __init__(
        self,
        client: Memwell | AsyncMemwell,
        *,
        fields: Sequence[str] | None = None,
        ttl: TTLConfig | None = None,
        trust: Trust = "agent",
        refusals: Literal["raise", "warn"] = "raise",
    ) -> None:
        self._client, self._fields, self._trust = blocking(client), fields, trust
        self.ttl_config, self._refusals = ttl, refusals

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        """As in LangGraph's own stores, the reads see none of the batch's writes."""
        ops = list(ops)
        results = [self._read(op) for op in ops]
        for op in {(op.namespace, op.key): op for op in ops if isinstance(op, PutOp)}.values():
            self._put(op)
        return results

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        return await off_the_loop(self.batch, list(ops))

    def _read(self, op: Op) -> Result:
        match op:
            case GetOp():
                return self._get(op)
            case SearchOp():
                return self._search(op)
            case ListNamespacesOp():
                return self._namespaces(op)
            case PutOp():
                return None
        raise InvalidError(f"{type(op).__name__} is not an operation of a store")

    def _get(self, op: GetOp) -> Item | None:
        name = {"namespace": op.namespace, "key": op.key}
        found = self._client.request("GET", "item", refresh=op.refresh_ttl, **name)["item"]
        return Item(**_parts(found)) if found else None

    def _search(self, op: SearchOp) -> list[SearchItem]:
        body = {
            "prefix": op.namespace_prefix,
            "query": op.query if op.query and op.query.strip() else None,
            "match": {"all": [_test([k], v) for k, v in op.filter.items()]} if op.filter else None,
            "limit": op.limit,
            "offset": op.offset,
            "refresh": op.refresh_ttl,
        }
        found = self._client.request("POST", "items/search", body)["items"]
        return [SearchItem(**_parts(item), score=item["score"]) for item in found]

    def _namespaces(self, op: ListNamespacesOp) -> list[tuple[str, ...]]:
        patterns = [{test.match_type: test.path} for test in op.match_conditions or ()]
        body = {"patterns": patterns, "depth": op.max_depth, "limit": op.limit, "offset": op.offset}
        reply = self._client.request("POST", "items/namespaces", body)
        return [tuple(labels) for labels in reply["namespaces"]]

    def _put(self, op: PutOp) -> None:
        name = {"namespace": op.namespace, "key": op.key, "trust": self._trust}
        if op.value is None:
            self._client.request("DELETE", "item", **name)
            return
        lifetime = timedelta(minutes=op.ttl) if op.ttl else None
        body = {**name, "value": _as_json(op.value), "text": self._text(op), "lifetime": lifetime}
        try:
            findings = self._client._write("PUT", "item", body).get("findings", [])
        except RefusedError as error:
            if self._refusals == "raise" or error.code != "refused":
                raise
            warnings.warn(f"the item isn't stored: {error}", GuardWarning, stacklevel=4)
            return
        if redacted := [finding["what"] for finding in findings if finding["action"] == "redact"]:
            found = ", ".join(redacted)
            warnings.warn(f"the item is stored without {found}", GuardWarning, stacklevel=4)
        if self._trust == "agent" and any(finding["action"] == "quote" for finding in findings):
            warnings.warn(
                "the item is stored, but reads like an attack", GuardWarning, stacklevel=4
            )

    def _text(self, op: PutOp) -> str | None:
        """`None` stands for the whole value."""
        if op.index is False:
            return ""
        paths = self._fields if op.index is None else op.index
        paths = [paths] if isinstance(paths, str) else paths
        if paths is None or "$" in paths:
            return None
        return "\n".join(text for path in paths for text in get_text_at_path(op.value, path))


def _as_json(value: Mapping[str, Any]) -> Any:
    """A date or a model would come back as something else, so it is refused."""
    try:
        return json.loads(json.dumps(dict(value)))
    except (TypeError, ValueError) as error:
        raise InvalidError(str(error), "give the store only what JSON has") from error


def _parts(item: Mapping[str, Any]) -> dict[str, Any]:
    times = {name: datetime.fromisoformat(item[name]) for name in ("created_at", "updated_at")}
    return {
        "namespace": tuple(item["namespace"]),
        "key": item["key"],
        "value": item["value"],
        **times,
    }


def _test(path: list[str], wanted: Any) -> dict[str, Any]:
    if not isinstance(wanted, Mapping):
        return {"eq": [path, wanted]}
    if any(key.startswith("$") for key in wanted):
        return {"all": [_comparison(path, *pair) for pair in wanted.items()]}
    is_there = {"not": {"eq": [path, None]}}
    return {"all": [is_there, *(_test([*path, key], inner) for key, inner in wanted.items())]}


def _comparison(path: list[str], operator: str, value: Any) -> dict[str, Any]:
    if operator == "$ne":
        return {"not": {"eq": [path, value]}}
    if operator not in _OPERATORS:
        hint = f"use $ne, {', '.join(_OPERATORS)}"
        raise InvalidError(f"the filter has the unknown operator {operator}", hint)
    return {_OPERATORS[operator]: [path, value]}
