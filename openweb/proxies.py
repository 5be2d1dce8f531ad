"""Reaching a site through the operator's proxy without giving up the address guard.

A proxy looks a name up for itself, and may get another answer than the guard did. Over https that
is harmless, since a server gets no request until it has proved its name. Plain http has no such
proof, so it goes through a tunnel to the numeric address that the guard has passed.
"""

import base64
from typing import Any

import httpcore
import httpx

from openweb.tls import tls


def transport(proxy: str = "", *, is_tunnel: bool = False) -> httpx.AsyncHTTPTransport:
    """Unlike a client, it keeps no cookies and does not log the address."""
    try:
        if proxy and is_tunnel:
            return _Tunnel(httpx.Proxy(proxy))
        return httpx.AsyncHTTPTransport(verify=tls(), proxy=proxy or None)
    except (httpx.InvalidURL, ValueError, ImportError):
        raise httpx.ProxyError("The proxy's address is not valid.") from None


class _Tunnel(httpx.AsyncHTTPTransport):
    """httpx itself tunnels only https."""

    def __init__(self, proxy: httpx.Proxy) -> None:
        self._pool = httpcore.AsyncConnectionPool(tls(), network_backend=_Connector(proxy))


class _Connector(httpcore.AsyncNetworkBackend):
    def __init__(self, proxy: httpx.Proxy) -> None:
        self._proxy = proxy

    async def connect_tcp(
        self, host: str, port: int, timeout: float | None = None, *_: Any, **options: Any
    ) -> httpcore.AsyncNetworkStream:
        target = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
        extensions = {"target": target.encode(), "timeout": {"connect": timeout}}
        request = httpx.Request(
            "CONNECT", self._proxy.url, headers={"Host": target}, extensions=extensions
        )
        if self._proxy.auth:
            request.headers["Proxy-Authorization"] = basic(*self._proxy.auth)
        answer = await transport().handle_async_request(request)
        if not answer.is_success:
            await answer.aclose()
            raise httpx.ProxyError("The proxy opened no tunnel.")
        return answer.extensions["network_stream"]


def basic(user: str, password: str) -> str:
    return f"Basic {base64.b64encode(f'{user}:{password}'.encode()).decode()}"
