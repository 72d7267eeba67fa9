"""Every operation under generated input, valid and not. MEMWELL_TEST_EXAMPLES sets how much."""

import json
import os
import zlib
from urllib.parse import quote

import hypothesis
import requests
import schemathesis
from hypothesis import HealthCheck, Phase, strategies
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_headers_conformance,
    response_schema_conformance,
    status_code_conformance,
)

EXAMPLES = int(os.environ.get("MEMWELL_TEST_EXAMPLES", "15"))
SEED = int(os.environ.get("MEMWELL_TEST_SEED", "1"))
CHECKS = [
    not_a_server_error,
    status_code_conformance,
    content_type_conformance,
    response_headers_conformance,
    response_schema_conformance,
]
CONSUMING = ("/forget", "/rollback", "/drop", "/release", "/undo", "/end", "/files", "/archive")
TIMES = {"at", "from", "since", "until", "as_of", "known_at", "now"}
OPTIONAL_AND_EXACT = {
    "cursor",
    "if_version",
    "where",
    "lifetime",
    "template",
    "zone",
    "replaces",
    "match",
}


@schemathesis.serializer("application/x-ndjson")
def lines(_, value):
    """A generated string is never a message, so one that holds it follows."""
    return f"{value}\n{json.dumps({'text': str(value)})}".encode(errors="surrogatepass")


def steer(case, seeded, choice):
    """Points a case at what exists, since random names never get past 404."""
    path, kind = case.operation.path, ("block", "file", "skill")[choice % 3]
    real = {**seeded, "kind": kind, "name": seeded[kind], "id": seeded["note"]}
    real["ids"] = [seeded["held" if "/held" in path else "note"]]
    for part, name in [("/facts", "fact"), ("/why", "fact"), ("/promote", "scratch")]:
        if part in path:
            real["id"] = seeded[name]
    if "/proposals" in path:
        real |= {"kind": "block", "name": seeded["proposal"]}
    if path.startswith("/v1/keys"):
        real["id"] = seeded["key"]
    case.path_parameters = {name: quote(real[name], safe="") for name in case.path_parameters}
    command = case.body.get("command") if isinstance(case.body, dict) else None
    for name in {"path", "old_path"} & set(command if isinstance(command, dict) else []):
        command[name] = seeded["file"]
    if choice % 2:
        return
    if path == "/v1/keys" and isinstance(case.body, dict):
        case.body |= {"name": "new", "spaces": [seeded["space"]]}
    # The schema can't say which strings are times, or which versions exist.
    case.headers = {}
    for fields in (case.query, case.body):
        for name in list(fields) if isinstance(fields, dict) else []:
            if name in OPTIONAL_AND_EXACT:
                del fields[name]
            elif name in TIMES:
                fields[name] = ("0001-01-01", "2026-03-01", "9999-12-30T21:00:00Z")[choice % 3]
            elif name == "namespace" and path.endswith("/item"):
                fields[name] = [seeded["shelf"]]
            elif name in ("entity", "alias", "ids", "session", "source"):
                fields[name] = real[name]


def tame(case):
    if "timeout" in (case.query or {}):
        case.query["timeout"] = 0
    # A model that isn't there is rightly 503.
    if case.operation.path.endswith("/reindex") and isinstance(case.body, dict):
        case.body["model"] = "none"


def test_no_operation_fails_or_strays_from_its_schema(memwell, server, tmp_path, monkeypatch):
    # Both libraries keep files in the working folder.
    monkeypatch.chdir(tmp_path)
    api = server.api(memwell.key("fuzzer", "admin", "--all-spaces", "--rate", "1000000"))
    schema = schemathesis.openapi.from_dict(api.ok("GET", "/openapi.json"))
    operations = [found.ok() for found in schema.get_all_operations()]
    spare = api.ok("POST", "/v1/keys", {"name": "spare", "access": "read", "spaces": ["spare"]})
    session = requests.Session()
    session.trust_env = False
    answered, failures = set(), {}

    def fuzz(operation, seeded, mode, examples):
        @hypothesis.seed(SEED + zlib.crc32(operation.label.encode()))
        @hypothesis.settings(
            max_examples=examples,
            deadline=None,
            database=None,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        )
        @hypothesis.given(operation.as_strategy(generation_mode=mode), strategies.integers(0, 7))
        def run(case, choice):
            if choice < 6:
                steer(case, seeded, choice)
            tame(case)
            headers = {"Authorization": api.headers["Authorization"]}
            reply = case.call(base_url=server.url, session=session, headers=headers)
            assert reply.status_code not in (401, 429)
            if reply.status_code == 200:
                answered.add(operation.label)
            try:
                case.validate_response(reply, checks=CHECKS)
            except schemathesis.core.failures.FailureGroup as group:
                sent = f"{reply.request.url} {reply.request.body!r:.1000}"
                for failure in group.exceptions:
                    failures.setdefault((operation.label, failure.title), f"{failure}\n{sent}")

        try:
            run()
        except hypothesis.errors.Unsatisfiable:
            # An operation that takes nothing has no invalid input.
            assert mode == GenerationMode.NEGATIVE

    seeded = None
    for number, operation in enumerate(operations):
        if seeded is None:
            seeded = api.seed(f"space-{number}", "real") | {"key": spare["id"]}
        fuzz(operation, seeded, GenerationMode.POSITIVE, EXAMPLES)
        fuzz(operation, seeded, GenerationMode.NEGATIVE, EXAMPLES // 3)
        # The next operation may need what this one has used up.
        if operation.method.upper() == "DELETE" or operation.path.endswith(CONSUMING):
            seeded = None

    assert not failures, "\n\n".join(f"{label}: {text}" for (label, _), text in failures.items())
    never = {operation.label for operation in operations} - answered
    print(f"{len(answered)} of {len(operations)} answered 200; not {sorted(never)}")
    assert len(never) <= len(operations) * 0.15
