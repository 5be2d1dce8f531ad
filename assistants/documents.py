"""Client ID metadata documents: a client's id is the address of the JSON that describes it.

It is fetched on the consent page, so nobody who is not signed in can make this site ask for one.
"""

from typing import Any

import httpx
from django.conf import settings
from django.utils.translation import gettext as _
from pydantic import AnyUrl, BaseModel, ValidationError

from assistants import addresses
from openweb.addresses import AddressRefused, check_host
from openweb.fetch import Downloader, DownloadFailed
from plumbing.errors import Refusal

SECONDS, MAX_BYTES = 5, 16_000


class _Document(BaseModel):
    client_id: str
    client_name: str = ""
    redirect_uris: list[AnyUrl]
    token_endpoint_auth_method: str = "none"
    # ChatGPT prefers a signed assertion, and says here that it can do without.
    token_endpoint_auth_methods_supported: list[str] = []


def host_of(client_id: str) -> str:
    """In ASCII, so that it cannot pass for another. Empty if no document may be at this id."""
    try:
        url = httpx.URL(client_id)
        host = url.raw_host.decode()
        check_host(host, allow_private=settings.ALLOW_PRIVATE_URLS)
    except (httpx.InvalidURL, ValueError, AddressRefused):
        return ""
    is_plain = str(url) == client_id and not (url.userinfo or "#" in client_id)
    fits = len(client_id) <= addresses.MAX_ADDRESS and 0 <= (url.port or 0) <= 65535
    return host if url.scheme == "https" and url.path != "/" and is_plain and fits else ""


def read(client_id: str, redirect_uri: str) -> dict[str, Any]:
    """The client's metadata, if it lists this address to return to. Hold no transaction."""
    try:
        document = _Document.model_validate_json(_download(client_id))
    except DownloadFailed as failure:
        raise _unusable(client_id, str(failure)) from None
    except ValidationError:
        raise _unusable(client_id, _("It is not a client ID metadata document.")) from None
    methods = (document.token_endpoint_auth_method, *document.token_endpoint_auth_methods_supported)
    if document.client_id != client_id:
        raise _unusable(client_id, _("It describes another assistant."))
    if "none" not in methods:
        raise _unusable(client_id, _("It needs a kind of sign-in that this site does not offer."))
    if not addresses.is_among(AnyUrl(redirect_uri), document.redirect_uris):
        raise _unusable(client_id, _("It does not list the address that your answer would go to."))
    return {
        "client_name": document.client_name,
        "redirect_uris": [str(each) for each in document.redirect_uris],
        "token_endpoint_auth_method": "none",
        "grant_types": ["authorization_code", "refresh_token"],
    }


def _download(client_id: str) -> bytes:
    """No redirect is followed, or the page would name a host that did not write the document."""
    downloader = Downloader(
        headers={"Accept": "application/json", "User-Agent": "Nightbrief"},
        seconds=SECONDS,
        max_bytes=lambda content_type: MAX_BYTES + 1,
        truncate=True,
        allow_private=settings.ALLOW_PRIVATE_URLS,
        proxy=settings.PROVIDER_PROXY,
    )
    answer = downloader.relay("GET", httpx.URL(client_id), None)
    if answer.status != 200:
        raise DownloadFailed(_("The service answered HTTP %(status)s.") % {"status": answer.status})
    if len(answer.data) > MAX_BYTES:
        raise DownloadFailed(_("It is larger than %(size)s kB.") % {"size": MAX_BYTES // 1000})
    return answer.data


def _unusable(client_id: str, cause: str) -> Refusal:
    message = _(
        "The assistant's description at %(host)s cannot be used. %(cause)s "
        "Nothing was allowed. Connect again from your assistant."
    )
    return Refusal(message % {"host": host_of(client_id), "cause": cause})
