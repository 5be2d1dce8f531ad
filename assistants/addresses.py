"""Where OAuth is offered, and where a client may have a person sent back to."""

from collections.abc import Collection
from urllib.parse import urlsplit

from django.conf import settings
from pydantic import AnyHttpUrl, AnyUrl, ConfigDict, TypeAdapter

RESOURCE_PATH = "/mcp/research"
METADATA_PATH = f"/.well-known/oauth-protected-resource{RESOURCE_PATH}"
CONSENT_PATH = "/accounts/connect/"
MAX_ADDRESS = 500
SALT = "assistants.request"

_AS_TYPED = TypeAdapter(AnyHttpUrl, config=ConfigDict(url_preserve_empty_path=True))
_NO_APPS = {"about", "blob", "data", "file", "ftp", "javascript", "vbscript", "view-source"}


def offers_oauth() -> bool:
    """Codes and tokens must not cross a network in the clear."""
    return settings.PUBLIC_URL.startswith("https:") or is_loopback(settings.PUBLIC_URL)


def resource() -> str:
    return settings.PUBLIC_URL + RESOURCE_PATH


def issuer() -> AnyHttpUrl:
    """Clients compare its text with the `iss` of an answer, so it gains no slash."""
    return _AS_TYPED.validate_python(settings.PUBLIC_URL)


def is_loopback(url: str) -> bool:
    return urlsplit(url).hostname in settings.LOOPBACK_HOSTS


def may_return_to(url: str) -> bool:
    """https, the person's own computer, or an app's own scheme."""
    parts = urlsplit(url)
    is_plain = parts.scheme in ("http", "ws", "wss") and not is_loopback(url)
    is_odd = parts.fragment or parts.username or len(url) > MAX_ADDRESS
    return not (is_plain or parts.scheme in _NO_APPS or is_odd)


def is_among(url: AnyUrl, listed: Collection[AnyUrl]) -> bool:
    """A program on the person's computer takes whichever port is free (RFC 8252)."""
    if is_loopback(str(url)):
        return _without_port(url) in map(_without_port, listed)
    return url in listed


def _without_port(url: AnyUrl) -> tuple[object, ...]:
    return url.scheme, url.host, url.path, url.query, url.fragment, url.username
