"""What `doctor` asks the engine's model and search sources. Only `live` may cost money."""

from collections.abc import Iterator

from django.conf import settings
from django.template.defaultfilters import pluralize

from openweb.browser import Browser
from openweb.identity import is_contact
from operations.findings import Finding, Level
from research import engine_settings
from research.engine.gathering.model_driver import CONTEXT_TO_DRIVE
from research.engine.llm.contract import ModelFailed, Prompt
from research.engine.sources.catalogue import CONTACT_GAIN, LISTINGS, Listing
from research.engine.sources.contract import Query, SourceFailed
from research.models import ProviderSettings
from research.providers.registry import PROVIDERS

LEAST_CONTEXT = 2048
MORE_CONTEXT = "Raise it on the server: for Ollama, with OLLAMA_CONTEXT_LENGTH."


def models(*, live: bool) -> Iterator[Finding]:
    # In admin, an operator can give each of the engine's providers a model of its own.
    chosen = (row.model for id, row in ProviderSettings.of_all().items() if PROVIDERS[id].runs_here)
    for name in dict.fromkeys(each or settings.LLM_MODEL for each in chosen):
        yield from _model(name, live=live)


def examine(*, live: bool) -> Iterator[Finding]:
    yield from models(live=live)
    if not engine_settings.has_model():
        yield Finding(Level.NOTE, "LLM_BASE_URL is not set, so the engine gives evidence briefs.")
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


def _model(name: str, *, live: bool) -> Iterator[Finding]:
    if (model := engine_settings.model(name)) is None:
        return
    try:
        name = model.name()
        if live or not settings.LLM_API_KEY:
            model.complete(Prompt("Answer in one word.", "Say: ready", 16))
            yield Finding(Level.OK, f"The model {name} answers.")
        else:
            model.knock()
            yield Finding(Level.NOTE, f"The model {name} may cost money. --live tries it.")
    except ModelFailed as failure:
        cure = failure.cure or "Check LLM_BASE_URL, and that the server is running."
        yield Finding(Level.FAIL, f"The model {name}".strip() + f": {failure} {cure}")
        return
    yield _context(model.context_tokens(), model.stated_context())


def _context(used: int, stated: int | None) -> Finding:
    size = f"The model's context is {used:,} tokens"
    if stated and used > stated:
        return Finding(
            Level.FAIL,
            f"LLM_CONTEXT_TOKENS is {used:,}, but the server has {stated:,}. Lower the setting. "
            f"Or {MORE_CONTEXT[0].lower()}{MORE_CONTEXT[1:]}",
        )
    if not (stated or settings.LLM_CONTEXT_TOKENS):
        return Finding(
            Level.NOTE,
            f"The server does not state its context length, so {used:,} tokens are assumed. "
            "Set LLM_CONTEXT_TOKENS.",
        )
    if used < LEAST_CONTEXT:
        return Finding(Level.FAIL, f"{size}, which is too little to write from. {MORE_CONTEXT}")
    if used < CONTEXT_TO_DRIVE and settings.LLM_DRIVES == "auto":
        return Finding(Level.NOTE, f"{size}, so a program chooses what to read. {MORE_CONTEXT}")
    return Finding(Level.OK, f"{size}.")


def source(listing: Listing, level: Level, *, live: bool) -> Finding:
    if listing.needs_key and not live:
        return Finding(Level.NOTE, f"{listing.name} charges for each search. --live tries it.")
    try:
        results = engine_settings.source(listing).search(Query("water"))
    except SourceFailed as failure:
        cure = failure.cure or f"Check {listing.url_setting}."
        return Finding(level, f"{listing.name}: {failure} {cure}")
    hits = f"{len(results.hits)} result{pluralize(len(results.hits))}"
    found = f"{listing.name} answers, with {hits}. {results.warning}".strip()
    return Finding(Level.NOTE if results.warning else Level.OK, found)
