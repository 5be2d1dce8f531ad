"""A stateless MCP endpoint behind a bearer token, as an ASGI application.

Django's middleware does not run here, so hosts are checked and connections tidied below.
"""

from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, Generic, ParamSpec, TypeVar
from urllib.parse import urlsplit

import mcp_types
from asgiref.sync import sync_to_async
from django.conf import settings
from django.db import close_old_connections, connection
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings
from mcp.shared.exceptions import MCPError
from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import Receive, Scope, Send

from accounts import tokens
from plumbing import outages

P = ParamSpec("P")
T = TypeVar("T")
Who = TypeVar("Who")

MAX_BODY_BYTES = 256_000
_threads = ThreadPoolExecutor(4, thread_name_prefix="mcp")


async def with_database(function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    def run() -> T:
        try:
            return function(*args, **kwargs)
        finally:
            # This hands a connection back to the pool. SQLite has none, and opens slowly.
            if connection.vendor != "sqlite":
                close_old_connections()

    return await sync_to_async(run, thread_sensitive=False, executor=_threads)()


def text_result(text: str, *, is_error: bool = False) -> mcp_types.CallToolResult:
    return mcp_types.CallToolResult(content=[mcp_types.TextContent(text=text)], is_error=is_error)


@dataclass(frozen=True)
class Endpoint(Generic[Who]):
    name: str
    instructions: str
    authenticate: Callable[[str], Who | None]
    list_tools: Callable[[Who], Awaitable[Sequence[mcp_types.Tool]]]
    call_tool: Callable[[Who, str, dict[str, Any]], Awaitable[mcp_types.CallToolResult]]
    challenge: Callable[[], str] = lambda: "Bearer"
    other_origins: Sequence[str] = ()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        secret = tokens.bearer(Headers(scope=scope).get("authorization", ""))
        caller = await with_database(self.authenticate, secret) if secret else None
        if caller is None:
            deny = JSONResponse(
                {"error": "invalid_token"}, 401, {"WWW-Authenticate": self.challenge()}
            )
            return await deny(scope, receive, send)
        # A server for each request: it knows one caller, and needs no start-up or shutdown.
        manager = StreamableHTTPSessionManager(
            self.server_for(caller),
            stateless=True,
            json_response=True,
            max_request_body_size=MAX_BODY_BYTES,
            security_settings=_allowed_addresses(self.other_origins),
        )
        async with manager.run():
            await manager.handle_request(scope, receive, send)
        return None

    def server_for(self, caller: Who) -> Server[Any]:
        async def list_tools(context: Any, params: Any) -> mcp_types.ListToolsResult:
            try:
                return mcp_types.ListToolsResult(tools=list(await self.list_tools(caller)))
            except Exception as error:
                if cause := outages.cause(error):
                    raise MCPError(mcp_types.INTERNAL_ERROR, f"{cause} Try again later.") from error
                raise

        async def call_tool(context: Any, params: Any) -> mcp_types.CallToolResult:
            return await self.call_tool(caller, params.name, params.arguments or {})

        return Server(
            self.name,
            version="1",
            instructions=self.instructions,
            on_list_tools=list_tools,
            on_call_tool=call_tool,
        )


def _allowed_addresses(other_origins: Sequence[str]) -> TransportSecuritySettings:
    public = [url for url in (settings.PUBLIC_URL, settings.MCP_PUBLIC_URL) if url]
    hosts = [*settings.ALLOWED_HOSTS, *(urlsplit(url).hostname for url in public)]
    return TransportSecuritySettings(
        allowed_hosts=[f"{host}{port}" for host in hosts for port in ("", ":*")],
        allowed_origins=[*public, *other_origins],
    )
