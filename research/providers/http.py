"""JSON over HTTP, with each failure sorted by whether a run may have been bought."""

import json
import logging
import threading
import time
from typing import Any
from urllib.parse import quote

import httpx

from openweb.retry_after import retry_after_of
from openweb.tls import tls
from research.providers.contract import (
    TOO_LARGE,
    Json,
    MaybeStarted,
    NotStarted,
    Refused,
    Unavailable,
)
from research.providers.description import Connection

logger = logging.getLogger(__name__)

CALL_SECONDS = 30
CONNECT_SECONDS = 10
GRACE_SECONDS = 5
MAX_REPLY_BYTES = 64_000_000
NEVER_SENT = (
    httpx.ConnectError,
    httpx.ConnectTimeout,
    httpx.PoolTimeout,
    httpx.ProxyError,
    httpx.UnsupportedProtocol,
)
REFUSALS = {
    400: "refused",
    401: "bad_key",
    402: "billing",
    403: "forbidden",
    404: "not_found",
    413: "refused",
}
# Vendors report these under several statuses, so their words decide.
TELLTALES = {
    "api_key_invalid": "bad_key",
    "api key not valid": "bad_key",
    "failed_precondition": "billing",
    "insufficient_quota": "billing",
    "credit balance": "billing",
    "credit_balance_exhausted": "billing",
    "api usage limits": "billing",
    "spend_limit_reached": "billing",
    "spend_limit_exceeded": "billing",
    "usage_limit_exceeded": "billing",
    "model_not_found": "not_found",
}


class ReplyTooLarge(httpx.ReadError):
    pass


class Api:
    def __init__(
        self, connection: Connection, headers: dict[str, str], busy: tuple[int, ...] = (429,)
    ) -> None:
        """`busy` are the statuses with which this vendor turns a request away unstarted."""
        self.busy = busy
        self.create_seconds = connection.create_seconds
        self.options: dict[str, Any] = {
            "base_url": connection.base_url,
            "headers": headers,
            "proxy": connection.proxy or None,
            "verify": tls(),
            "trust_env": False,  # the system's proxy look-up crashes forked workers on macOS
        }
        self._by_thread = threading.local()

    @property
    def _free(self) -> httpx.Client:
        """One for each thread, because a pool looks at all of its connections for each request."""
        if not hasattr(self._by_thread, "client"):
            self._by_thread.client = httpx.Client(**self.options)
        return self._by_thread.client

    def buy(self, path: str, body: Json, seconds: float | None = None) -> Json:
        """POST once, whatever happens.

        It has a client of its own, since a pooled connection can be closed under it: by the
        server, or by another thread that tidies the pool. Either would lose a paid run.
        """
        try:
            with httpx.Client(**self.options) as client:
                response, data = _send(client, "POST", path, body, seconds or self.create_seconds)
        except NEVER_SENT:
            raise NotStarted("unreachable") from None
        except ReplyTooLarge:
            raise MaybeStarted(TOO_LARGE) from None
        except httpx.HTTPError as error:
            logger.warning("a paid request got no answer: %s", type(error).__name__)
            raise MaybeStarted("no_answer") from None
        if response.is_success:
            if isinstance(data, dict):
                return data
            raise MaybeStarted("unreadable")
        status, detail = response.status_code, error_words(data)
        told = json.dumps(data).lower()
        code = next((code for words, code in TELLTALES.items() if words in told), None)
        if status in self.busy and code != "billing":
            raise NotStarted("rate_limited", detail, retry_after_of(response.headers))
        if status in self.busy or status in REFUSALS:
            code = code or REFUSALS[status]
            raise Refused(code, "" if code == "bad_key" else detail)  # that one can quote the key
        raise MaybeStarted(f"http_{status}", detail)

    def call(self, method: str, path: str) -> Json:
        try:
            response, data = _send(self._free, method, path, None, CALL_SECONDS)
        except ReplyTooLarge:
            raise Unavailable(TOO_LARGE) from None
        except httpx.HTTPError:
            raise Unavailable("unreachable") from None
        if not response.is_success:
            wait = retry_after_of(response.headers)
            raise Unavailable(f"http_{response.status_code}", error_words(data), wait)
        if isinstance(data, dict):
            return data
        if method == "GET":
            raise Unavailable("unreadable")
        return {}


def segment(upstream_id: str) -> str:
    return quote(upstream_id, safe="")


def load_json(text: bytes | str) -> Any:
    """None unless it is JSON. Lone surrogates, which nothing can store or show, become "?"."""
    try:
        whole = json.dumps(json.loads(text), ensure_ascii=False)
        return json.loads(whole.encode(errors="replace"), parse_constant=lambda _: None)
    except (ValueError, RecursionError):
        return None


def error_words(error: Any) -> str:
    """The messages in an error, an `{"error": …}` or a list of either."""
    if isinstance(error, list):
        return " ".join(dict.fromkeys(filter(None, map(error_words, error))))[:1000]
    if isinstance(error, dict):
        return error_words(error.get("error") or error.get("message") or error.get("code"))
    return error[:1000] if isinstance(error, str) else ""


def _send(
    client: httpx.Client, method: str, path: str, body: Json | None, seconds: float
) -> tuple[httpx.Response, Any]:
    deadline, is_late = time.monotonic() + seconds, False
    timeout = httpx.Timeout(seconds, connect=min(seconds, CONNECT_SECONDS))
    received = bytearray()
    with client.stream(method, path, json=body, timeout=timeout) as response:
        for chunk in response.iter_bytes():
            received += chunk
            if not is_late and time.monotonic() > deadline:
                # We may be the slow one, as after a freeze, and the rest may be here already.
                deadline, is_late = time.monotonic() + min(seconds, GRACE_SECONDS), True
            if len(received) > MAX_REPLY_BYTES:
                raise ReplyTooLarge("The reply is too large.")
            if time.monotonic() > deadline:
                raise httpx.ReadError("The reply is too slow.")
    return response, load_json(bytes(received))
