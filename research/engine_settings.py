"""What this site's settings give the engine: its model, its search sources and its reader."""

import hashlib
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from django.conf import settings
from django.utils.translation import gettext as _

from openweb.identity import user_agent
from research.engine.sources.catalogue import LISTINGS, Access, Listing, connect
from research.engine.sources.contract import Source
from research.providers import own
from research.providers.description import Vendor

if TYPE_CHECKING:
    from openweb.reader import Reader
    from research.engine.llm.chat import Chat


def has_model() -> bool:
    return bool(settings.LLM_BASE_URL)


def has_hosted_model() -> bool:
    """A loopback address can relay to a cloud, so only the operator's word makes a model local."""
    return has_model() and not settings.LLM_IS_LOCAL


def model_drives() -> bool | None:
    return {"always": True, "never": False}.get(settings.LLM_DRIVES)


def paid_sources() -> list[str]:
    return [each.id for each in listings() if each.needs_key]


def is_set_up() -> bool:
    """It always works. This says whether an operator has given it a model or a web search."""
    return has_model() or any(is_ready(each) for each in LISTINGS.values() if each.is_general_web)


def listings() -> list[Listing]:
    """The sources that are searched."""
    return [each for id in settings.SEARCH_SOURCES if is_ready(each := LISTINGS[id])]


def is_ready(listing: Listing) -> bool:
    has_key = settings.SOURCE_KEYS[listing.id] or not listing.needs_key
    return bool(settings.SOURCE_URLS[listing.id] and has_key)


def source(listing: Listing) -> Source:
    return connect(listing.id, access(listing))


def access(listing: Listing) -> Access:
    return Access(
        base_url=settings.SOURCE_URLS[listing.id],
        key=settings.SOURCE_KEYS[listing.id],
        user_agent=user_agent(settings.ENGINE_CONTACT),
        proxy=settings.PROVIDER_PROXY if listing.default_url else "",
        folder=settings.DATA_DIR / "run",
    )


def reader() -> "Reader":
    from openweb.browser import Browser
    from openweb.reader import Reader

    return Reader(
        user_agent=user_agent(settings.ENGINE_CONTACT),
        allow_private=settings.ALLOW_PRIVATE_URLS,
        proxy=settings.PROVIDER_PROXY,
        browser=Browser(settings.BROWSER_PATH),
    )


def model(name: str = "") -> "Chat | None":
    """`name` is an operator's choice for one provider, in place of LLM_MODEL."""
    from research.engine.llm.chat import Chat, Server

    if not has_model():
        return None
    return Chat(
        Server(
            base_url=settings.LLM_BASE_URL,
            model=name or settings.LLM_MODEL,
            key=settings.LLM_API_KEY,
            context_tokens=settings.LLM_CONTEXT_TOKENS,
            proxy=model_proxy(settings.LLM_BASE_URL, is_local=settings.LLM_IS_LOCAL),
        )
    )


def model_proxy(base_url: str, *, is_local: bool) -> str:
    return settings.PROVIDER_PROXY if base_url.startswith("https:") and not is_local else ""


def recipient() -> Vendor:
    """Who gets shared notes. Its id follows the server, so a consent never passes to another."""
    if not has_model():
        retention = _(
            "No model is set up, so matching notes are quoted and nothing is sent anywhere."
        )
        return Vendor(own.VENDOR.id, own.VENDOR.name, retention=retention, receives_text=False)
    server = f"{settings.LLM_BASE_URL} {settings.LLM_IS_LOCAL}"
    id = f"model-{hashlib.sha256(server.encode()).hexdigest()[:12]}"
    if settings.LLM_IS_LOCAL:
        retention = _(
            "The operator says that it is local, so nothing private leaves their machines."
        )
        return Vendor(id, _("this site's own model"), retention=retention)
    retention = _(
        "The operator has not said that it is local, so it may keep or pass on what it gets."
    )
    host = urlsplit(settings.LLM_BASE_URL).hostname
    return Vendor(id, _("the model server at %(host)s") % {"host": host}, retention=retention)


def description() -> str:
    """For the form: where it searches, and who writes."""
    names = [each.name for each in listings()]
    listed = "".join(names)
    if len(names) > 1:
        listed = _("%(first)s and %(last)s") % {"first": ", ".join(names[:-1]), "last": names[-1]}
    sentences = [
        _(
            "Nightbrief's own engine searches %(listed)s, and reads any pages and feeds "
            "that you add."
        )
        % {"listed": listed}
        if names
        else _(
            "Nightbrief's own engine has no search source here, so it reads only the pages "
            "and feeds that you add."
        )
    ]
    if not any(each.is_general_web for each in listings()):
        sentences.append(_("The general web needs SearXNG or Tavily, which an operator can add."))
    if has_model():
        model = settings.LLM_MODEL or recipient().name
        sentences.append(_("Reports are written by %(model)s.") % {"model": model})
    else:
        sentences.append(_("No model is set up, so you get an evidence brief of quotes."))
    return " ".join(sentences)
