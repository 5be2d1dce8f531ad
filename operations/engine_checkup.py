"""What `doctor` asks the engine's model and search sources. Only `live` may cost money."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from django.conf import settings
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from language.translation import grouped
from openweb.browser import Browser
from openweb.identity import is_contact
from operations.findings import Finding, Level
from research import engine_settings
from research.engine.gathering.model_driver import CONTEXT_TO_DRIVE
from research.engine.llm.contract import ModelFailed, Prompt
from research.engine.sources.catalogue import CONTACT_GAIN, LISTINGS, Listing
from research.engine.sources.contract import Query, Source, SourceFailed
from research.models import ProviderSettings
from research.providers.registry import PROVIDERS

if TYPE_CHECKING:
    from research.engine.llm.chat import Chat

LEAST_CONTEXT = 2048


def models(*, live: bool) -> Iterator[Finding]:
    # In admin, an operator can give each of the engine's providers a model of its own.
    chosen = (row.model for id, row in ProviderSettings.of_all().items() if PROVIDERS[id].runs_here)
    for name in dict.fromkeys(each or settings.LLM_MODEL for each in chosen):
        if chat := engine_settings.model(name):
            yield from model(chat, live=live)


def examine(*, live: bool) -> Iterator[Finding]:
    yield from models(live=live)
    if not engine_settings.has_model():
        text = "LLM_BASE_URL is not set, so the engine gives evidence briefs."
        yield Finding(Level.NOTE, f"{text} `nightbrief setup` chooses a model.")
    if lack := Browser(settings.BROWSER_PATH).lack():
        yield Finding(Level.NOTE, f"Some pages show their text only in a browser. {lack}")
    searched = engine_settings.listings()
    if searched and not is_contact(settings.ENGINE_CONTACT):
        gain = f" {CONTACT_GAIN}" if LISTINGS["wikipedia"] in searched else ""
        yield Finding(
            Level.NOTE,
            "ENGINE_CONTACT holds no address, so sites have no way to reach you, and some may "
            f"refuse the engine. Set it to an email or https:// address that all may see.{gain}",
        )
    is_chosen = len(settings.SEARCH_SOURCES) < len(LISTINGS)
    for listing in map(LISTINGS.__getitem__, settings.SEARCH_SOURCES):
        if listing in searched:
            # Nobody asked for the sources that are on by default, so their trouble is no failure.
            level = Level.FAIL if is_chosen or listing.is_general_web else Level.NOTE
            yield source(listing, level, live=live)
        elif is_chosen:
            needed = listing.key_setting if listing.needs_key else listing.url_setting
            yield Finding(Level.FAIL, f"SEARCH_SOURCES names {listing.id}, so set {needed}.")
    if not any(listing.is_general_web for listing in searched):
        yield Finding(
            Level.NOTE,
            "The engine does not search the general web. Set SEARXNG_URL or TAVILY_API_KEY, and "
            "list that source in SEARCH_SOURCES if you have set it.",
        )


def model(chat: "Chat", *, live: bool) -> Iterator[Finding]:
    name = chat.server.model
    try:
        name = chat.name()
        if live or not chat.server.key:
            chat.complete(Prompt("Answer in one word.", "Say: ready", 16))
            yield Finding(Level.OK, _("The model %(name)s answers.") % {"name": name})
        else:
            chat.knock()
            yield Finding(Level.NOTE, f"The model {name} may cost money. --live tries it.")
    except ModelFailed as failure:
        cure = failure.cure or _("Check LLM_BASE_URL, and that the server is running.")
        subject = (_("The model %(name)s") % {"name": name}).strip()
        yield Finding(Level.FAIL, f"{subject}: {failure} {cure}")
        return
    yield _context(chat)


def _context(chat: "Chat") -> Finding:
    used, stated = chat.context_tokens(), chat.stated_context()
    if stated and used > stated:
        level = Level.FAIL
        text = _(
            "LLM_CONTEXT_TOKENS is %(used)s, but the server has %(stated)s. Lower the setting. "
            "Or raise it on the server: for Ollama, with OLLAMA_CONTEXT_LENGTH."
        )
    elif not (stated or chat.server.context_tokens):
        level = Level.NOTE
        text = _(
            "The server does not state its context length, so %(used)s tokens are assumed. "
            "Set LLM_CONTEXT_TOKENS."
        )
    elif used < LEAST_CONTEXT:
        level = Level.FAIL
        text = _(
            "The model's context is %(used)s tokens, which is too little to write from. "
            "Raise it on the server: for Ollama, with OLLAMA_CONTEXT_LENGTH."
        )
    elif used < CONTEXT_TO_DRIVE and settings.LLM_DRIVES == "auto":
        level = Level.NOTE
        text = _(
            "The model's context is %(used)s tokens, so a program chooses what to read. "
            "Raise it on the server: for Ollama, with OLLAMA_CONTEXT_LENGTH."
        )
    else:
        level, text = Level.OK, _("The model's context is %(used)s tokens.")
    return Finding(level, text % {"used": grouped(used), "stated": grouped(stated or 0)})


def source(listing: Listing, level: Level, *, live: bool) -> Finding:
    if listing.needs_key and not live:
        return Finding(Level.NOTE, f"{listing.name} charges for each search. --live tries it.")
    return search(listing, engine_settings.source(listing), level)


def search(listing: Listing, client: Source, level: Level) -> Finding:
    """`level` is that of a failure."""
    try:
        results = client.search(Query("water"))
    except SourceFailed as failure:
        cure = failure.cure or _("Check %(setting)s.") % {"setting": listing.url_setting}
        name = "" if listing.name in str(failure) else f"{listing.name}: "
        return Finding(level, f"{name}{failure} {cure}")
    found = ngettext(
        "%(source)s answers, with %(count)s result.",
        "%(source)s answers, with %(count)s results.",
        len(results.hits),
    ) % {"source": listing.name, "count": len(results.hits)}
    return Finding(
        Level.NOTE if results.warning else Level.OK, f"{found} {results.warning}".strip()
    )
