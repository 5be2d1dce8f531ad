"""Reads the caller's notes the way a provider would: over MCP, with the headers it was handed."""

import ipaddress
import json
import re
import ssl

import httpx

from simulator.runs import McpCall, McpServer, Note
from simulator.wire import Json, require

PROTOCOL = "2025-06-18"
FILLER = (
    "about and are can compare does for from has have how into our should that the this was "
    "what when where which who why with"
)


def attach(name: str, url: str, headers: Json, allowed: frozenset[str] | None) -> McpServer:
    require(_is_loopback(url), "The simulator calls MCP servers on the loopback interface only.")
    valid = all(
        re.fullmatch(r"[\w-]+", key, re.ASCII)
        and isinstance(value, str)
        and re.fullmatch(r"[ -~]*", value)
        for key, value in headers.items()
    )
    require(valid, "MCP headers must map names to plain strings.")
    return McpServer(name, url, headers, allowed)


def explore(server: McpServer, topic: str) -> list[McpCall]:
    """Try each search that is offered and allowed. A failed handshake is reported as a call."""
    hello = {
        "protocolVersion": PROTOCOL,
        "capabilities": {},
        "clientInfo": {"name": "nightbrief-simulator", "version": "1"},
    }
    with _connect(server) as client:
        status, result, problem = _ask(client, server, "initialize", hello)
        if result is None:
            return [McpCall("initialize", {}, status, True, problem)]
        _ask(client, server, "notifications/initialized", {})
        status, result, problem = _ask(client, server, "tools/list", {})
        if result is None:
            return [McpCall("tools/list", {}, status, True, problem)]
        offered = {tool.get("name") for tool in result.get("tools", [])}
        searches: dict[str, Json] = {
            "search_notes": {"query": main_words(topic)},
            "search_journal": {},
            "search_kontext": {"scope": "all"},
        }
        return [
            _call(client, server, tool, arguments)
            for tool, arguments in searches.items()
            if tool in offered and (server.allowed is None or tool in server.allowed)
        ]


def call(server: McpServer, tool: str, arguments: Json) -> McpCall:
    with _connect(server) as client:
        return _call(client, server, tool, arguments)


def main_words(topic: str) -> str:
    words = [word for word in re.findall(r"\w{3,}", topic.lower()) if word not in FILLER.split()]
    return " ".join(list(dict.fromkeys(words))[:8]) or topic


def notes_in(texts: list[str]) -> list[Note]:
    """The passages in those texts that are search results, one for each title."""
    notes: dict[str, Note] = {}
    for text in texts:
        results = _object(text).get("results")
        for result in results if isinstance(results, list) else []:
            if isinstance(result, dict):
                title = " ".join(str(result.get("title") or "Untitled").split())
                notes.setdefault(title, Note(title, str(result.get("passage") or "")))
    return list(notes.values())


def _is_loopback(url: str) -> bool:
    try:
        parsed = httpx.URL(url)
        local = parsed.host == "localhost" or ipaddress.ip_address(parsed.host).is_loopback
    except (httpx.InvalidURL, ValueError):
        return False
    return local and parsed.scheme in ("http", "https")


def _connect(server: McpServer) -> httpx.Client:
    headers = {"Accept": "application/json, text/event-stream", "MCP-Protocol-Version": PROTOCOL}
    # No public authority certifies a loopback address, so the slow load of their list is skipped.
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    return httpx.Client(headers=headers | server.headers, timeout=20, trust_env=False, verify=tls)


def _call(client: httpx.Client, server: McpServer, tool: str, arguments: Json) -> McpCall:
    params = {"name": tool, "arguments": arguments}
    status, result, problem = _ask(client, server, "tools/call", params)
    if result is None:
        return McpCall(tool, arguments, status, True, problem)
    text = "".join(block.get("text", "") for block in result.get("content", []))
    return McpCall(tool, arguments, status, bool(result.get("isError")), text)


def _ask(
    client: httpx.Client, server: McpServer, method: str, params: Json
) -> tuple[int, Json | None, str]:
    """The HTTP status, the JSON-RPC result, and what was said in place of a result."""
    message: Json = {"jsonrpc": "2.0", "method": method, "params": params}
    if not method.startswith("notifications/"):
        message["id"] = 1
    try:
        response = client.post(server.url, json=message)
    except httpx.HTTPError as error:
        return 0, None, type(error).__name__
    text = response.text
    if response.headers.get("content-type", "").startswith("text/event-stream"):
        text = "".join(re.findall(r"^data:(.*)$", text, re.MULTILINE)[-1:])
    result = _object(text).get("result")
    if response.is_success and isinstance(result, dict):
        return response.status_code, result, ""
    return response.status_code, None, text


def _object(text: str) -> Json:
    if not text.lstrip().startswith("{"):
        return {}
    try:
        return json.loads(text)
    except ValueError:
        return {}
