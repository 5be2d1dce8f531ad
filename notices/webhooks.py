"""Posting JSON to a plain web address, signed as Standard Webhooks specifies."""

import asyncio
import base64
import hmac
import secrets
import time

import httpx
from django.utils.translation import gettext as _

from notices.failures import Gone, MaybeSent, NotSent, was_refused
from openweb import fetch
from openweb.addresses import AddressRefused, check_host
from openweb.retry_after import retry_after_of

SECONDS = 20
PREFIX = "whsec_"


def new_secret() -> str:
    return PREFIX + base64.b64encode(secrets.token_bytes(32)).decode()


def check_address(address: str, *, allow_private: bool) -> str:
    """Returns its host. Plain http is for an operator's own network."""
    try:
        url = httpx.URL(address)
    except httpx.InvalidURL:
        url = httpx.URL()
    if not url.host or len(address.split()) > 1 or not 0 <= (url.port or 0) <= 65535:
        raise AddressRefused(_("This is not a web address like https://example.com/hook."))
    if url.scheme != "https" and not allow_private:
        raise AddressRefused(_("A webhook's address must start with https://."))
    check_host(url.host, allow_private=allow_private)
    return url.host


def send(address: str, *, secret: str, id: str, body: str, allow_private: bool) -> None:
    """`id` is the same for each try of one message."""
    at = str(int(time.time()))
    key = base64.b64decode(secret.removeprefix(PREFIX))
    signature = base64.b64encode(hmac.digest(key, f"{id}.{at}.{body}".encode(), "sha256")).decode()
    headers = {
        "Content-Type": "application/json",
        "User-Agent": "Nightbrief",
        "webhook-id": id,
        "webhook-timestamp": at,
        "webhook-signature": f"v1,{signature}",
    }

    async def post() -> httpx.Response:
        async with fetch.exchange(
            "POST", httpx.URL(address), headers, body.encode(), allow_private=allow_private
        ) as answer:
            return answer

    try:
        answer = asyncio.run(asyncio.wait_for(post(), SECONDS))
    except AddressRefused as refusal:
        raise NotSent(str(refusal)) from None
    except (httpx.ConnectError, httpx.ConnectTimeout, fetch.DownloadFailed):
        raise NotSent(
            _("The service could not be reached, or its certificate is not valid.")
        ) from None
    except (TimeoutError, httpx.HTTPError, OSError):
        raise MaybeSent(_("The service did not answer in time.")) from None
    if (status := answer.status_code) >= 300:
        failure = Gone if status == 410 else NotSent if was_refused(status) else MaybeSent
        problem = _("The service answered HTTP %(status)s.") % {"status": status}
        raise failure(problem, retry_after_of(answer.headers))
