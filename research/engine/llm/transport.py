"""JSON over HTTP with a model server: bounded in time and size, and dropped on demand."""

import json
import socket
import threading
import time
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import httpx

from language.translation import gettext as _
from language.translation import in_this_language
from openweb.retry_after import retry_after_of
from research.engine.llm.contract import ModelFailed, NoConnection
from research.providers.contract import Json
from research.providers.http import CONNECT_SECONDS, load_json, tls

MAX_REPLY_BYTES = 8_000_000  # OpenRouter's list of models is the largest
STOP_POLL_SECONDS = 0.1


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
        """POST the body, or GET without one.

        A thread of its own does the waiting, since a blocked read cannot look at `stop`.
        """
        deadline = min(self.deadline, time.monotonic() + (seconds or self.server.seconds))
        self._raise_if_over(deadline)
        bearer = {"Authorization": f"Bearer {self.server.key}"} if self.server.key else {}
        left = deadline - time.monotonic()
        exchange = _Exchange(self.server.proxy, url, credentials or bearer, body, left)
        run = in_this_language(exchange.run)
        threading.Thread(target=run, name="model-request", daemon=True).start()
        try:
            while not wait([exchange.reply], STOP_POLL_SECONDS).done:
                self._raise_if_over(deadline)
            return exchange.reply.result()
        finally:
            exchange.hang_up()

    def _raise_if_over(self, deadline: float) -> None:
        if self.stop.is_set():
            raise ModelFailed(_("The request to the model was stopped."), may_pass=True)
        if time.monotonic() >= deadline:
            raise _too_slow()


class _Exchange:
    def __init__(
        self, proxy: str, url: str, credentials: dict[str, str], body: Json | None, seconds: float
    ) -> None:
        self.proxy, self.url, self.credentials = proxy, url, credentials
        self.body, self.seconds = body, seconds
        self.reply: Future[Reply] = Future()
        self._lock = threading.Lock()
        self._socket: socket.socket | None = None
        self._is_over = False

    def run(self) -> None:
        try:
            self.reply.set_result(self._request())
        except Exception as error:
            self.reply.set_exception(_failure(error))

    def hang_up(self) -> None:
        """A model server stops computing when its caller's connection closes."""
        with self._lock:
            self._is_over = True
            if self._socket:
                with self._socket, suppress(OSError):
                    self._socket.shutdown(socket.SHUT_RDWR)

    def _keep_socket(self, event: str, details: dict[str, Any]) -> None:
        """It keeps a copy, because starting TLS invalidates the original."""
        if event.endswith(".connect_tcp.complete"):
            with self._lock:
                self._socket = details["return_value"].get_extra_info("socket").dup()
            if self._is_over:
                self.hang_up()

    def _request(self) -> Reply:
        headers = {"Accept-Encoding": "identity", "Content-Type": "application/json"}
        content = self.body and json.dumps(self.body, ensure_ascii=False).encode(errors="replace")
        received = bytearray()
        with (
            httpx.Client(proxy=self.proxy or None, verify=tls(), trust_env=False) as client,
            client.stream(
                "POST" if content else "GET",
                self.url,
                content=content or None,
                headers=headers | self.credentials,
                timeout=httpx.Timeout(max(self.seconds, 1), connect=CONNECT_SECONDS),
                extensions={"trace": self._keep_socket},
            ) as response,
        ):
            for chunk in response.iter_bytes():
                received += chunk
                if len(received) > MAX_REPLY_BYTES:
                    raise ModelFailed(
                        _("The model server's reply was too large."),
                        _("Check that LLM_BASE_URL is a chat server's address."),
                    )
        wait = retry_after_of(response.headers)
        return Reply(response.status_code, load_json(bytes(received)), wait)


def _failure(error: Exception) -> ModelFailed:
    """The original is left behind, since it can quote the key or the address."""
    match error:
        case ModelFailed():
            return error
        case httpx.ReadTimeout() | httpx.WriteTimeout():
            return _too_slow()
        case httpx.ConnectError() | httpx.ConnectTimeout() | httpx.ProxyError():
            cure = _("Start the model server, or correct LLM_BASE_URL.")
            return NoConnection(_("The model server could not be reached."), cure, may_pass=True)
        case httpx.NetworkError() | httpx.RemoteProtocolError() | httpx.DecodingError():
            cure = _("Look at the model server's log. It may have run out of memory.")
            return ModelFailed(_("The model server broke off its answer."), cure, may_pass=True)
    return ModelFailed(
        _("No request could be sent to the model server."),
        _(
            "Check that LLM_BASE_URL starts with http:// or https://, and that LLM_API_KEY "
            "and the proxy's address hold no stray characters."
        ),
    )


def _too_slow() -> ModelFailed:
    return ModelFailed(
        _("The model took too long to answer."),
        _("Choose a smaller model, or lower LLM_CONTEXT_TOKENS so that prompts are shorter."),
        may_pass=True,
    )
