"""Downloads one address, bounded in time, size and redirects, behind the address guard."""

import asyncio
import contextlib
import time
import zlib
from collections.abc import AsyncIterator, Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from dataclasses import dataclass, field

import httpx

from language.translation import gettext as _
from language.translation import gettext_noop, in_this_language
from openweb import proxies
from openweb.addresses import AddressRefused, are_public, resolve

CONNECT_SECONDS = 5.0
MAX_REDIRECTS = 5
PROXY_REFUSED = gettext_noop(
    "The proxy in PROVIDER_PROXY is mistyped, or would not connect to its site."
)
NO_TUNNEL = gettext_noop(
    "A plain http address needs a proxy that allows CONNECT to its port, so try it with https."
)

Turn = Callable[[httpx.URL], AbstractContextManager[object]]


class DownloadFailed(Exception):
    """The cause as a sentence. It never quotes the address."""


class TooManyRedirects(DownloadFailed):
    pass


class ErrorStatus(DownloadFailed):
    def __init__(self, status: int, headers: httpx.Headers) -> None:
        if status in (httpx.codes.NOT_FOUND, httpx.codes.GONE):
            said = _("There is nothing at this address (HTTP %(status)s).")
        else:
            said = _("It answered HTTP %(status)s.")
        super().__init__(said % {"status": status})
        self.status = status
        self.headers = headers


@dataclass(frozen=True)
class Download:
    url: str
    content_type: str
    data: bytes = field(repr=False)
    etag: str = ""
    modified: str = ""
    status: int = 200
    headers: tuple[tuple[str, str], ...] = field(default=(), repr=False)


@dataclass(frozen=True, kw_only=True)
class Downloader:
    """`max_bytes` is given the answer's content type, and may raise to refuse it unread."""

    headers: Mapping[str, str]
    seconds: float
    max_bytes: Callable[[str], int]
    allow_private: bool
    proxy: str = field(default="", repr=False)  # it can hold a password
    truncate: bool = False  # whether to keep the start of an answer that is too large

    def get(self, address: str, *, turn: Turn = contextlib.nullcontext) -> Download:
        """Each request is made inside `turn(url)`, which may wait, or raise to prevent it.

        Time spent waiting there does not count against `seconds`.
        """
        with _causes():
            return self._follow(httpx.URL(address), turn)

    def relay(self, method: str, url: httpx.URL, body: bytes | None) -> Download:
        """One request of a browser, which itself deals with errors and redirects."""

        async def ask() -> Download:
            async with self._exchange(url, method, body) as response:
                return await self._download(url, response)

        with _causes():
            return asyncio.run(asyncio.wait_for(ask(), self.seconds))

    def _follow(self, url: httpx.URL, turn: Turn) -> Download:
        seconds = self.seconds
        for __ in range(MAX_REDIRECTS + 1):
            if url.scheme not in ("http", "https") or not url.host:
                raise DownloadFailed(_("It leads to something that is not a web address."))
            if not 0 <= (url.port or 0) <= 65535:
                raise httpx.InvalidURL("The port is out of range.")
            with turn(url):
                started = time.monotonic()
                # Socket time-outs start again with every byte; only cancelling stops a drip.
                answer = asyncio.run(asyncio.wait_for(self._ask(url), seconds))
                seconds -= time.monotonic() - started
            if isinstance(answer, Download):
                return answer
            if answer.netloc == url.netloc and answer.scheme in (url.scheme, "https"):
                answer = answer.copy_with(userinfo=answer.userinfo or url.userinfo)
            url = answer
        raise TooManyRedirects(
            _("It redirects more than %(count)s times.") % {"count": MAX_REDIRECTS}
        )

    async def _ask(self, url: httpx.URL) -> Download | httpx.URL:
        """The document, or the address to which it redirects."""
        async with self._exchange(url) as response:
            if response.has_redirect_location:
                return url.join(response.headers["Location"])
            if not response.is_success:
                raise ErrorStatus(response.status_code, response.headers)
            return await self._download(url, response)

    def _exchange(
        self, url: httpx.URL, method: str = "GET", body: bytes | None = None
    ) -> contextlib.AbstractAsyncContextManager[httpx.Response]:
        return exchange(
            method, url, self.headers, body, allow_private=self.allow_private, proxy=self.proxy
        )

    async def _download(self, url: httpx.URL, response: httpx.Response) -> Download:
        headers = response.headers
        content_type = headers.get("Content-Type", "")
        data = await self._read(response, self.max_bytes(content_type))
        etag, modified = (headers.get(name, "")[:200] for name in ("ETag", "Last-Modified"))
        listed = tuple(headers.multi_items())
        return Download(str(url), content_type, data, etag, modified, response.status_code, listed)

    async def _read(self, response: httpx.Response, limit: int) -> bytes:
        size = {"size": limit // 1_000_000}
        too_large = _("It is larger than %(size)s MB.") % size
        if int(response.headers.get("Content-Length", 0)) > limit and not self.truncate:
            raise DownloadFailed(too_large)
        # httpx would inflate each chunk in full before its size could be checked.
        encoding = response.headers.get("Content-Encoding", "").lower()
        packed = encoding in ("gzip", "x-gzip", "deflate")
        inflater = zlib.decompressobj(zlib.MAX_WBITS | 32)
        data = bytearray()
        async for chunk in response.aiter_raw():
            data += inflater.decompress(chunk, limit + 1 - len(data)) if packed else chunk
            if max(len(data), response.num_bytes_downloaded) > limit:
                if self.truncate:
                    return bytes(data[:limit])
                if response.num_bytes_downloaded <= limit:
                    too_large = _("It is larger than %(size)s MB once unpacked.") % size
                raise DownloadFailed(too_large)
        return bytes(data)


@contextlib.contextmanager
def _causes() -> Iterator[None]:
    try:
        yield
    except AddressRefused as refusal:
        raise DownloadFailed(str(refusal)) from None
    except (TimeoutError, httpx.TimeoutException):
        raise DownloadFailed(_("It did not answer in time.")) from None
    except (httpx.InvalidURL, ValueError, OverflowError):
        raise DownloadFailed(_("Its address, or one that it redirects to, is not valid.")) from None
    except httpx.ConnectError as error:
        if "CERTIFICATE_VERIFY_FAILED" in str(error):
            raise DownloadFailed(_("Its TLS certificate is not valid.")) from None
        raise DownloadFailed(_("The connection failed.")) from None
    except (httpx.HTTPError, OSError, zlib.error):
        raise DownloadFailed(_("Its answer broke off or was garbled.")) from None


@contextlib.asynccontextmanager
async def exchange(
    method: str,
    url: httpx.URL,
    headers: Mapping[str, str],
    body: bytes | None = None,
    *,
    allow_private: bool,
    proxy: str = "",
) -> AsyncIterator[httpx.Response]:
    """One request, to an address that the guard has passed."""
    host = url.raw_host.decode()
    sent = httpx.Headers(headers, encoding="utf-8")
    sent.update({"Accept-Encoding": "gzip", "Host": url.netloc.decode()})
    if url.userinfo:
        sent["Authorization"] = proxies.basic(url.username, url.password)
    extensions: dict[str, object] = {"timeout": {"connect": CONNECT_SECONDS}}
    addresses = await _look_up(host, url.port, allow_private)
    # A proxy to the internet cannot reach a private server.
    proxy = proxy if are_public(addresses) else ""
    if is_by_name := bool(proxy) and (url.scheme == "https" or allow_private):
        addresses = [host]
    if not addresses:
        raise DownloadFailed(_("Its host name was not found."))
    if not proxy:
        extensions["sni_hostname"] = host
    *earlier, last = (
        httpx.Request(
            method, url.copy_with(host=each), headers=sent, content=body, extensions=extensions
        )
        for each in addresses
    )

    async def ask(transport: httpx.AsyncHTTPTransport) -> httpx.Response:
        for request in earlier:
            with contextlib.suppress(httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError):
                return await transport.handle_async_request(request)
        return await transport.handle_async_request(last)

    try:
        async with proxies.transport(proxy, is_tunnel=not is_by_name) as transport:
            yield await ask(transport)
    except httpx.ProxyError:
        cause = _(PROXY_REFUSED) if is_by_name else f"{_(PROXY_REFUSED)} {_(NO_TUNNEL)}"
        raise DownloadFailed(cause) from None
    except (httpx.ConnectError, httpx.ConnectTimeout) as error:
        if proxy and "CERTIFICATE_VERIFY_FAILED" not in str(error):
            raise DownloadFailed(_("The connection through PROVIDER_PROXY failed.")) from None
        raise


async def _look_up(host: str, port: int | None, allow_private: bool) -> list[str]:
    # Not the loop's own executor, for which `asyncio.run` would wait while a look-up hangs.
    executor = ThreadPoolExecutor(1)
    try:
        answer = executor.submit(in_this_language(resolve), host, port, allow_private=allow_private)
        return await asyncio.wrap_future(answer)
    except OSError:
        return []
    finally:
        executor.shutdown(wait=False)
