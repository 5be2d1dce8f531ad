"""The ASGI applications: the whole site, and the context server alone."""

import json
import logging
import os
import warnings
from collections.abc import Awaitable, Callable
from typing import Any

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
os.environ.setdefault("NIGHTBRIEF_PROCESS", "web")

import django
from asgiref.sync import sync_to_async
from django.conf import settings
from django.contrib.auth import SESSION_KEY
from django.db import connection
from django.http import HttpRequest, parse_cookie
from django.utils import translation
from django.utils.module_loading import import_string
from django.utils.translation import gettext as _

from plumbing import disk, outages
from plumbing.uploads import RequestHandler

Scope = Any
Channel = Callable[..., Awaitable[Any]]

logger = logging.getLogger(__name__)

django.setup(set_prefix=False)
django_application = RequestHandler()
# WhiteNoise's files are small, so reading one whole does no harm.
warnings.filterwarnings("ignore", "StreamingHttpResponse must consume synchronous iterators")

# Imported at the first call, because the MCP SDK costs 40 MB and most of a second.
CONTEXT_PATH = "/mcp/context"
MCP_SERVERS = {
    CONTEXT_PATH: "mcp_tokens.server.application",
    "/mcp/research": "assistants.server.application",
}
OAUTH_PATHS = ("/authorize", "/token", "/register", "/revoke")
# Django reads a whole body before it looks at the request, so sizes are checked here.
MB = 1024 * 1024
BODY_LIMITS = {
    "/notes/import/": 201 * MB,
    "/notes/": 32 * MB,
    "/tables/files/": 201 * MB,
    "/missions/": 64 * MB,
    "/check/": 11 * MB,
    "": MB,
}


async def application(scope: Scope, receive: Channel, send: Channel) -> None:
    if scope["type"] != "http":
        return
    with translation.override(_language_asked_for(scope)):
        await _serve(scope, receive, send)


def _language_asked_for(scope: Scope) -> str:
    """For MCP, and for what is refused here. Django's own middleware decides for its routes."""
    request, asked = HttpRequest(), dict(scope["headers"]).get(b"accept-language", b"")
    request.META["HTTP_ACCEPT_LANGUAGE"] = asked.decode("latin-1")
    return translation.get_language_from_request(request)


async def _serve(scope: Scope, receive: Channel, send: Channel) -> None:
    try:
        await _route(scope, receive, send)
    except Exception as error:  # of MCP, OAuth or an upload, since Django answers for its own
        if not (cause := outages.cause(error)):
            raise
        logger.exception("a request could not be served")
        message = f"{_(cause)} " + _(
            "Send the request again in a moment. Nothing was started or charged."
        )
        await _refuse(scope, send, outages.STATUS, outages.CODE, message, outages.HEADERS)


async def _route(scope: Scope, receive: Channel, send: Channel) -> None:
    if server := MCP_SERVERS.get(scope["path"].rstrip("/")):
        await import_string(server)(scope, receive, send)
        return
    if scope["path"] in OAUTH_PATHS or scope["path"].startswith("/.well-known/oauth-"):
        await import_string("assistants.oauth.application")(scope, receive, send)
        return
    limit = next(size for prefix, size in BODY_LIMITS.items() if scope["path"].startswith(prefix))
    headers, received = dict(scope["headers"]), 0
    length = int(headers.get(b"content-length", 0))
    may_be_large = length > MB or b"transfer-encoding" in headers
    if limit > MB and may_be_large and not await _is_signed_in(headers.get(b"cookie", b"")):
        await _refuse(scope, send, 403, "forbidden", _("Sign in before you upload anything."))
        return

    async def too_large() -> None:
        await _refuse(
            scope,
            send,
            413,
            "too_large",
            _("This request may have up to %(limit)s MB.") % {"limit": limit // MB},
        )

    async def counted() -> Any:
        nonlocal received
        message = await receive()
        received += len(message.get("body", b""))
        if received > limit:
            await too_large()
            return {"type": "http.disconnect"}
        return message

    if length > limit:
        await too_large()
        return
    try:
        await django_application(scope, counted, send)
    except OSError as error:  # Django answers for all that happens once the body is read
        if not disk.caused(error):
            raise
        logger.exception("an upload could not be received")
        await _refuse(scope, send, disk.STATUS, disk.CODE, _(disk.FULL))


async def context_application(scope: Scope, receive: Channel, send: Channel) -> None:
    if scope["type"] == "http" and scope["path"].rstrip("/") != CONTEXT_PATH:
        await _refuse(scope, send, 404, "not_found", _("There is no such route."))
    else:
        await application(scope, receive, send)


@sync_to_async(thread_sensitive=False)
def _is_signed_in(cookies: bytes) -> bool:
    """A stranger must not be able to fill the disk with uploads."""
    key = parse_cookie(cookies.decode("latin-1")).get(settings.SESSION_COOKIE_NAME)
    try:
        return SESSION_KEY in import_string(f"{settings.SESSION_ENGINE}.SessionStore")(key)
    finally:
        connection.close()


async def _refuse(
    scope: Scope,
    send: Channel,
    status: int,
    code: str,
    message: str,
    more_headers: dict[str, str] | None = None,
) -> None:
    headers = [(b"content-type", b"application/json")]
    body = json.dumps({"error": {"code": code, "message": message}}).encode()
    if b"text/html" in dict(scope["headers"]).get(b"accept", b""):
        headers, body = [(b"content-type", b"text/plain; charset=utf-8")], message.encode()
    headers += [(k.lower().encode(), v.encode()) for k, v in (more_headers or {}).items()]
    await send({"type": "http.response.start", "status": status, "headers": headers})
    await send({"type": "http.response.body", "body": body})
