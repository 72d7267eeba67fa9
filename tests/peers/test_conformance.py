"""MCP over HTTP, before the protocol's conformance suite and the official Python client."""

import json
import os
import subprocess

import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

NODE_TOOLS = os.environ.get("MEMWELL_TEST_NODE")
SUITE = NODE_TOOLS and f"{NODE_TOOLS}/node_modules/.bin/conformance"

# Each with its checks that need a fixture tool, or prompts, which the server doesn't offer.
SCENARIOS = {
    "server-initialize": set(),
    "server-stateless": {
        "sep-2575-server-rejects-undeclared-capability",
        "sep-2575-missing-capability-http-400",
        "sep-2575-http-server-no-independent-requests-on-stream",
        "sep-2575-server-no-log-without-loglevel",
    },
    "ping": set(),
    "tools-list": set(),
    "resources-list": set(),
    "sep-2164-resource-not-found": set(),
    "caching": {"sep-2549-prompts-list-caching-hints"},
    "http-header-validation": set(),
    "dns-rebinding-protection": set(),
}


@pytest.mark.skipif(not SUITE, reason="scripts/test installs the suite")
@pytest.mark.parametrize("scenario", SCENARIOS)
def test_a_generic_scenario_passes(server, scenario, tmp_path):
    server.api().ok("PUT", "/v1/spaces/default/pages/block/human", {"text": "Mei"})
    results = tmp_path / "results"
    done = subprocess.run(
        [SUITE, "server", "--url", f"{server.url}/mcp", "--scenario", scenario, "-o", results],
        env={"PATH": os.environ["PATH"], "HOME": str(tmp_path)},
        capture_output=True,
        text=True,
        timeout=120,
    )
    checks = [c for file in results.glob("*/checks.json") for c in json.loads(file.read_text())]
    assert any(check["status"] == "SUCCESS" for check in checks), done.stdout + done.stderr
    failed = {check["id"] for check in checks if check["status"] == "FAILURE"}
    assert failed == SCENARIOS[scenario], done.stdout


@pytest.mark.anyio
@pytest.mark.parametrize(("mode", "revision"), [("auto", "2026-07-28"), ("legacy", "2025-11-25")])
async def test_the_python_client_calls_tools_with_a_key(memwell, server, mode, revision):
    headers = {"Authorization": f"Bearer {memwell.key('potter', 'write', '--for', 'studio')}"}
    async with httpx2.AsyncClient(headers=headers, trust_env=False, timeout=60) as http:
        transport = streamable_http_client(f"{server.url}/mcp?space=studio", http_client=http)
        async with Client(transport, mode=mode, read_timeout_seconds=60) as client:
            assert client.protocol_version == revision
            stored = await client.call_tool("remember", {"text": "The kiln is fired on Thursdays."})
            assert not stored.is_error, stored.content
            recalled = await client.call_tool("recall", {"query": "kiln"})
    assert recalled.structured_content["hits"][0]["text"] == "The kiln is fired on Thursdays."
    memory = memwell.run("--space", "studio", "get", stored.structured_content["id"])
    assert memory["trust"] == "agent"
    assert "potter" in memory["writer"]
