"""JSON over HTTP with a model server: bounded in time and size, and dropped on demand."""

import json
import threading
import time
from dataclasses import dataclass, field
from ssl import SSLError
from typing import Any

import httpx

from language.translation import gettext as _
from openweb.retry_after import retry_after_of
from research.engine.deadlines import in_time
from research.engine.llm.contract import ModelFailed, NoConnection
from research.providers.contract import Json
from research.providers.http import CONNECT_SECONDS, load_json, tls

MAX_REPLY_BYTES = 8_000_000  # OpenRouter's list of models is the largest


@dataclass(frozen=True)
class Server:
    base_url: str  # up to and including /v1
    model: str = ""
    key: str = field(default="", repr=False)
    context_tokens: int = 0
    proxy: str = field(default="", repr=False)  # it can hold a password
    seconds: float = 1200  # for one completion, with all of its requests


@dataclass(frozen=True)
class Reply:
    status: int
    data: Any = field(repr=False)  # None unless it was JSON
    retry_after: float | None = None


class Client:
    """The requests of one call, which share its deadline and its `stop`."""

    def __init__(self, server: Server, stop: threading.Event | None = None) -> None:
        self.server = server
        self.base = server.base_url.rstrip("/")
        self.root = self.base.removesuffix("/v1")
        self.stop = stop or threading.Event()
        self.deadline = time.monotonic() + server.seconds
        self.prompt_may_have_left = False
        self.billed_tokens: int | None = 0  # None once a request's cost is not known

    def send_prompt(self, body: Json) -> Reply:
        earlier, self.prompt_may_have_left = self.prompt_may_have_left, True
        try:
            return self.send(f"{self.base}/chat/completions", body)
        except NoConnection:
            self.prompt_may_have_left = earlier
            raise

    def list_models(self, seconds: float) -> Reply:
        """Anthropic takes a Bearer key for chats, but lists its models only in its own protocol."""
        url = f"{self.base}/models"
        reply = self.send(url, seconds=seconds)
        if not self.server.key or reply.status not in (400, 401):
            return reply
        own = {"x-api-key": self.server.key, "anthropic-version": "2023-06-01"}
        second = self.send(url, seconds=seconds, credentials=own)
        return reply if second.status in (400, 401, 403) else second

    def send(
        self,
        url: str,
        body: Json | None = None,
        seconds: float | None = None,
        credentials: dict[str, str] | None = None,
    ) -> Reply:
        """POST the body, or GET without one. A server stops computing when we hang up on it."""
        left = min(self.deadline - time.monotonic(), seconds or self.server.seconds)
        bearer = {"Authorization": f"Bearer {self.server.key}"} if self.server.key else {}
        try:
            return in_time(self._request(url, body, credentials or bearer), left, self.stop)
        except Exception as error:
            failure = _failure(error, is_stopped=self.stop.is_set())
        raise failure

    async def _request(self, url: str, body: Json | None, credentials: dict[str, str]) -> Reply:
        headers = {"Accept-Encoding": "identity", "Content-Type": "application/json"}
        content = body and json.dumps(body, ensure_ascii=False).encode(errors="replace")
        proxy, received = self.server.proxy or None, bytearray()
        async with (
            httpx.AsyncClient(proxy=proxy, verify=tls(), trust_env=False) as client,
            client.stream(
                "POST" if content else "GET",
                url,
                content=content or None,
                headers=headers | credentials,
                timeout=httpx.Timeout(None, connect=CONNECT_SECONDS),
            ) as response,
        ):
            async for chunk in response.aiter_bytes():
                received += chunk
                if len(received) > MAX_REPLY_BYTES:
                    raise ModelFailed(
                        _("The model server's reply was too large."),
                        _("Check that LLM_BASE_URL is a chat server's address."),
                    )
        wait = retry_after_of(response.headers)
        return Reply(response.status_code, load_json(bytes(received)), wait)


def _failure(error: Exception, *, is_stopped: bool) -> ModelFailed:
    """The original is left behind, since it can quote the key or the address."""
    match error:
        case ModelFailed():
            return error
        case TimeoutError() if is_stopped:
            return ModelFailed(_("The request to the model was stopped."), may_pass=True)
        case TimeoutError() | httpx.ReadTimeout() | httpx.WriteTimeout():
            return ModelFailed(
                _("The model took too long to answer."),
                _(
                    "Choose a smaller model, or lower LLM_CONTEXT_TOKENS so that prompts are "
                    "shorter."
                ),
                may_pass=True,
            )
        case httpx.ConnectError() | httpx.ConnectTimeout() | httpx.ProxyError():
            cure = _("Start the model server, or correct LLM_BASE_URL.")
            return NoConnection(_("The model server could not be reached."), cure, may_pass=True)
        case (
            httpx.NetworkError() | httpx.RemoteProtocolError() | httpx.DecodingError() | SSLError()
        ):
            cure = _("Look at the model server's log. It may have run out of memory.")
            return ModelFailed(_("The model server broke off its answer."), cure, may_pass=True)
    return ModelFailed(
        _("No request could be sent to the model server."),
        _(
            "Check that LLM_BASE_URL starts with http:// or https://, and that LLM_API_KEY "
            "and the proxy's address hold no stray characters."
        ),
    )
