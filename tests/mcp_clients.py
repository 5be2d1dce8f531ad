"""Two ways to call our MCP servers: the official client, and bare JSON-RPC."""

import asyncio
import json

import httpx
import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

ACCEPT = "application/json, text/event-stream"


def with_client(url, token, use, mode="auto"):
    async def session():
        headers = {"Authorization": f"Bearer {token}"}
        async with (
            httpx2.AsyncClient(headers=headers, trust_env=False, timeout=60) as http,
            Client(streamable_http_client(url, http_client=http), mode=mode) as client,
        ):
            return await use(client)

    return asyncio.run(session())


def rpc(url, token, method="tools/list", headers=None, **params):
    return httpx.post(
        url,
        json={"jsonrpc": "2.0", "id": 1, "method": method, "params": params},
        headers={"Authorization": f"Bearer {token}", "Accept": ACCEPT, **(headers or {})},
        trust_env=False,
        verify=False,  # plain HTTP on loopback; this skips loading the certificates
        timeout=60,
    )


def call(url, token, tool, **arguments):
    """The result's JSON, or the text of its error."""
    result = rpc(url, token, "tools/call", name=tool, arguments=arguments).json()["result"]
    text = result["content"][0]["text"]
    return text if result.get("isError") else json.loads(text)
