"""Requests to a search service, paced, and bounded in time and size.

The operator names these servers, so they are not behind the address guard. No cause quotes a
request or a reply, since either can hold the key or the query.
"""

import base64
import threading
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field

import httpx

from language.translation import gettext as _
from language.translation import gettext_noop
from openweb.retry_after import retry_after_of
from openweb.tls import tls
from research.engine.deadlines import in_time
from research.engine.sources.access import Access
from research.engine.sources.contract import SourceFailed
from research.engine.sources.pacing import NoTurn, Pace
from research.providers.contract import Json
from research.providers.http import load_json

CALL_SECONDS = 20.0
MAX_REPLY_BYTES = 8_000_000
MAX_REDIRECTS = 3
LATER = gettext_noop("Try again later.")

Params = Mapping[str, str | int]
Reply = tuple[httpx.Response, bytes]
Stop = threading.Event | None


@dataclass(frozen=True)
class Service:
    """`refusals` gives the cause and the cure for each status that has a known meaning."""

    name: str
    url_setting: str
    access: Access
    pace: Pace
    refusals: Mapping[int, tuple[str, str]] = field(default_factory=dict)
    tries: int = 2  # while it answers that we should wait

    def get(self, url: str, params: Params, stop: Stop) -> bytes:
        return self._call(url, params, None, stop)

    def get_json(self, url: str, params: Params, stop: Stop) -> Json:
        return self._json(self.get(url, params, stop))

    def buy(self, url: str, body: Json, stop: Stop) -> Json:
        return self._json(self._call(url, {}, body, stop))

    def listed(self, value: object) -> list[Json]:
        """The objects in a reply's list of hits. Without that list it is some other reply."""
        if not isinstance(value, list):
            raise self.unreadable()
        return [item for item in value if isinstance(item, dict)]

    def unreadable(self) -> SourceFailed:
        return self._failure(_("%(source)s gave an answer that could not be read."))

    def _failure(self, cause: str, cure: str = "", status: int = 0) -> SourceFailed:
        facts = {"source": self.name, "setting": self.url_setting, "status": status}
        cure = cure or _("Check that %(setting)s is right, and that this machine can reach it.")
        return SourceFailed(cause % facts, cure % facts)

    def _json(self, data: bytes) -> Json:
        if isinstance(reply := load_json(data), dict):
            return reply
        raise self.unreadable()

    def _call(self, url: str, params: Params, body: Json | None, stop: Stop) -> bytes:
        """A POST is paid. Only a 429 shows that it was not billed, so only then is it resent."""
        for __ in range(self.tries):
            response, data = self._send(url, params, body, stop)
            if response.is_success:
                return data
            status = response.status_code
            if status not in (429, 503) or (wait := retry_after_of(response.headers)) is None:
                break
            self.pace.pause(wait)
            if wait > self.pace.max_wait or (body is not None and status != 429):
                break
        if status in self.refusals:
            raise SourceFailed(*map(_, self.refusals[status]))
        if status == 429:
            raise self._failure(_("%(source)s is limiting our requests."), _(LATER))
        if status >= 500:
            raise self._failure(_("%(source)s failed with HTTP %(status)s."), _(LATER), status)
        if response.has_redirect_location:
            raise self._failure(_("%(source)s answered with a redirect that was not followed."))
        raise self._failure(_("%(source)s answered HTTP %(status)s."), status=status)

    def _send(self, url: str, params: Params, body: Json | None, stop: Stop) -> Reply:
        try:
            target = httpx.URL(url).copy_merge_params(params) if params else httpx.URL(url)
            if not 0 < (target.port or 80) < 2**16:
                raise httpx.InvalidURL("The port is out of range.")
            with self.pace.turn(stop) as give_back:
                try:
                    return in_time(self._follow(target, body), CALL_SECONDS)
                except httpx.ConnectError:
                    give_back()
                    raise
        except NoTurn:
            cure = self.refusals.get(429, ("", LATER))[1]
            raise self._failure(_("%(source)s allows no more requests for now."), _(cure)) from None
        except TimeoutError:
            raise self._failure(_("%(source)s did not answer in time.")) from None
        except (httpx.InvalidURL, httpx.UnsupportedProtocol, httpx.LocalProtocolError, ValueError):
            cure = _("Check %(setting)s, the key and the proxy for typing mistakes.")
            raise self._failure(_("%(source)s is not set up correctly."), cure) from None
        except (httpx.ConnectError, httpx.ProxyError):
            raise self._failure(_("%(source)s could not be reached.")) from None
        except (httpx.HTTPError, OSError, zlib.error):
            raise self._failure(
                _("%(source)s gave an answer that broke off or was garbled.")
            ) from None

    async def _follow(self, url: httpx.URL, body: Json | None) -> Reply:
        headers = {"User-Agent": self.access.user_agent or "Nightbrief", "Accept-Encoding": "gzip"}
        headers["Accept"] = "*/*"
        if body is not None:
            headers["Authorization"] = f"Bearer {self.access.key}"
        elif url.userinfo:
            credentials = base64.b64encode(f"{url.username}:{url.password}".encode()).decode()
            headers["Authorization"] = f"Basic {credentials}"
        method, proxy = "GET" if body is None else "POST", self.access.proxy or None
        for __ in range(MAX_REDIRECTS + 1):
            request = httpx.Request(method, url, headers=headers, json=body)
            # Unlike a client, a bare transport keeps no cookies and does not log the address.
            async with httpx.AsyncHTTPTransport(tls(), trust_env=False, proxy=proxy) as transport:
                response = await transport.handle_async_request(request)
                if response.is_success:
                    return response, await self._read(response)
            if body is not None or not response.has_redirect_location:
                break
            target = url.join(response.headers["Location"])
            if not _is_same_server(url, target):
                break
            url = target
        return response, b""

    async def _read(self, response: httpx.Response) -> bytes:
        # httpx would inflate each chunk in full before its size could be checked.
        is_packed = response.headers.get("Content-Encoding", "").lower() == "gzip"
        inflater = zlib.decompressobj(zlib.MAX_WBITS | 32)
        data = bytearray()
        async for chunk in response.aiter_raw():
            room = MAX_REPLY_BYTES + 1 - len(data)
            data += inflater.decompress(chunk, room) if is_packed else chunk
            if max(len(data), response.num_bytes_downloaded) > MAX_REPLY_BYTES:
                raise self._failure(_("%(source)s gave an answer that was too large."))
        return bytes(data)


def endpoint(base_url: str, path: str) -> str:
    """The base may be given with or without the endpoint's own path."""
    return base_url.rstrip("/").removesuffix(path) + path


def _is_same_server(url: httpx.URL, target: httpx.URL) -> bool:
    return target.netloc == url.netloc and target.scheme in (url.scheme, "https")
