"""Downloads one address, bounded in time, size and redirects, behind the address guard."""

import asyncio
import base64
import contextlib
import time
import zlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import httpx

from notices.addresses import AddressRefused, resolve
from research.providers.http import tls

FETCH_SECONDS = 15.0
CONNECT_SECONDS = 5.0
MAX_BYTES = 5_000_000
MAX_REDIRECTS = 5
HEADERS = {
    "User-Agent": "Nightbrief (feed reader)",
    "Accept": "application/atom+xml, application/rss+xml, application/xml;q=0.9, */*;q=0.8",
    "Accept-Encoding": "gzip",
}


class DeadFeed(Exception):
    """The cause as a sentence for the digest. It never quotes the address."""


@dataclass(frozen=True)
class Page:
    url: str
    content_type: str
    data: bytes


def fetch(address: str, *, deadline: float, allow_private: bool) -> Page:
    """`deadline` is on the monotonic clock."""
    seconds = min(FETCH_SECONDS, deadline - time.monotonic())
    if seconds <= 0:
        raise DeadFeed("The scan ran out of time before reaching it.")
    try:
        # Socket time-outs start again with every byte; only cancelling stops a dripping server.
        return asyncio.run(asyncio.wait_for(_follow(httpx.URL(address), allow_private), seconds))
    except AddressRefused as refusal:
        raise DeadFeed(str(refusal)) from None
    except (TimeoutError, httpx.TimeoutException):
        raise DeadFeed("It did not answer in time.") from None
    except (httpx.InvalidURL, UnicodeError):
        raise DeadFeed("Its address, or one that it redirects to, is not valid.") from None
    except httpx.ConnectError as error:
        if "CERTIFICATE_VERIFY_FAILED" in str(error):
            raise DeadFeed("Its TLS certificate is not valid.") from None
        raise DeadFeed("The connection failed.") from None
    except (httpx.HTTPError, OSError, zlib.error):
        raise DeadFeed("Its answer broke off or was garbled.") from None


async def _follow(url: httpx.URL, allow_private: bool) -> Page:
    for _ in range(MAX_REDIRECTS + 1):
        if url.scheme not in ("http", "https") or not url.host:
            raise DeadFeed("It leads to something that is not a web address.")
        # A bare transport uses no proxy, keeps no cookies, and does not log the address.
        async with httpx.AsyncHTTPTransport(verify=tls()) as transport:
            response = await _get(transport, url, allow_private)
            if response.is_success:
                content_type = response.headers.get("Content-Type", "")
                return Page(str(url), content_type, await _read(response))
            if not response.has_redirect_location:
                phrase = httpx.codes.get_reason_phrase(response.status_code)
                raise DeadFeed(f"It answered HTTP {response.status_code} {phrase}".strip() + ".")
        target = url.join(response.headers["Location"])
        if target.netloc == url.netloc and target.scheme in (url.scheme, "https"):
            target = target.copy_with(userinfo=target.userinfo or url.userinfo)
        url = target
    raise DeadFeed(f"It redirects more than {MAX_REDIRECTS} times.")


async def _get(
    transport: httpx.AsyncHTTPTransport, url: httpx.URL, allow_private: bool
) -> httpx.Response:
    host = url.raw_host.decode()
    headers = HEADERS | {"Host": url.netloc.decode()}
    if url.userinfo:
        credentials = base64.b64encode(f"{url.username}:{url.password}".encode()).decode()
        headers["Authorization"] = f"Basic {credentials}"
    extensions = {"sni_hostname": host, "timeout": {"connect": CONNECT_SECONDS}}
    *earlier, last = (
        httpx.Request("GET", url.copy_with(host=address), headers=headers, extensions=extensions)
        for address in await _look_up(host, url.port, allow_private)
    )
    for request in earlier:
        with contextlib.suppress(httpx.ConnectError, httpx.ConnectTimeout):
            return await transport.handle_async_request(request)
    return await transport.handle_async_request(last)


async def _look_up(host: str, port: int | None, allow_private: bool) -> list[str]:
    # Not the loop's own executor, for which `asyncio.run` would wait while a look-up hangs.
    executor = ThreadPoolExecutor(1)
    try:
        answer = executor.submit(resolve, host, port, allow_private=allow_private)
        return await asyncio.wrap_future(answer)
    except OSError:
        raise DeadFeed("Its host name was not found.") from None
    finally:
        executor.shutdown(wait=False)


async def _read(response: httpx.Response) -> bytes:
    # httpx would inflate each chunk in full before its size could be checked.
    packed = response.headers.get("Content-Encoding", "").lower() in ("gzip", "x-gzip", "deflate")
    inflater = zlib.decompressobj(zlib.MAX_WBITS | 32)
    data = bytearray()
    async for chunk in response.aiter_raw():
        data += inflater.decompress(chunk, MAX_BYTES + 1 - len(data)) if packed else chunk
        if max(len(data), response.num_bytes_downloaded) > MAX_BYTES:
            raise DeadFeed(f"It is larger than {MAX_BYTES // 1_000_000} MB.")
    return bytes(data)
