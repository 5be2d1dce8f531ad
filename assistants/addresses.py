"""Where OAuth is offered, and where a client may have a person sent back to."""

from urllib.parse import urlsplit

from django.conf import settings

RESOURCE_PATH = "/mcp/research"
METADATA_PATH = f"/.well-known/oauth-protected-resource{RESOURCE_PATH}"
SALT = "assistants.request"

_NO_APPS = {"about", "blob", "data", "file", "ftp", "javascript", "vbscript", "view-source"}


def offers_oauth() -> bool:
    """Codes and tokens must not cross a network in the clear."""
    return settings.PUBLIC_URL.startswith("https:") or is_loopback(settings.PUBLIC_URL)


def resource() -> str:
    return settings.PUBLIC_URL + RESOURCE_PATH


def is_loopback(url: str) -> bool:
    return urlsplit(url).hostname in settings.LOOPBACK_HOSTS


def may_return_to(url: str) -> bool:
    """https, the person's own computer, or an app's own scheme."""
    parts = urlsplit(url)
    is_plain = parts.scheme in ("http", "ws", "wss") and not is_loopback(url)
    return not (is_plain or parts.scheme in _NO_APPS or parts.fragment or parts.username)
