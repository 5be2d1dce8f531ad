"""What `setup` can choose: how each choice is tried, and the settings that it makes."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from urllib.parse import urlsplit

from django.conf import settings

from openweb.identity import is_contact, user_agent
from operations import engine_checkup, local_servers
from operations.findings import Finding, Level
from plumbing.errors import Refusal
from research import engine_settings
from research.engine.llm import discovery
from research.engine.llm.chat import Chat, Server
from research.engine.llm.contract import ModelFailed
from research.engine.llm.transport import Client
from research.engine.sources.catalogue import LISTINGS, Listing, connect

TRIAL_SECONDS = 300  # a large model has to be loaded first
FREE_SOURCES = [id for id, each in LISTINGS.items() if not each.is_general_web]


@dataclass(frozen=True)
class ModelChoice:
    url: str
    key: str = field(default="", repr=False)
    name: str = ""
    is_local: bool = False
    context_tokens: int = 0

    @classmethod
    def at(cls, url: str) -> "ModelChoice":
        """What was set for one server, above all its key, never passes to another."""
        if url == settings.LLM_BASE_URL:
            return cls(url, settings.LLM_API_KEY, context_tokens=settings.LLM_CONTEXT_TOKENS)
        return cls(url)

    def completed(self) -> "ModelChoice":
        """People often leave out /v1, though a few servers do without it."""
        if not urlsplit(self.url).path:
            with suppress(Refusal):
                if (longer := replace(self, url=f"{self.url}/v1")).models():
                    return longer
        return self

    def models(self) -> list[str]:
        """Empty if the server does not list them."""
        client = Client(self._server())
        try:
            discovery.knock(client)
        except ModelFailed as failure:
            raise Refusal(f"{self.url}: {failure} {failure.cure}") from None
        with suppress(ModelFailed):
            return local_servers.models_of(client)
        return []

    def attempt(self) -> Iterator[Finding]:
        return engine_checkup.model(Chat(self._server()), live=True)

    def values(self) -> dict[str, str]:
        return {
            "LLM_BASE_URL": self.url,
            "LLM_MODEL": self.name,
            "LLM_API_KEY": self.key,
            "LLM_IS_LOCAL": str(self.is_local).lower(),
            "LLM_CONTEXT_TOKENS": str(self.context_tokens or ""),
        }

    def _server(self) -> Server:
        proxy = engine_settings.model_proxy(self.url, is_local=self.is_local)
        return Server(self.url, self.name, self.key, self.context_tokens, proxy, TRIAL_SECONDS)


NO_MODEL = ModelChoice("")


@dataclass(frozen=True)
class SearchChoice:
    """With neither SearXNG nor Tavily, it is the free sources alone."""

    contact: str
    searxng_url: str = ""
    tavily_key: str = field(default="", repr=False)

    def attempt(self) -> Iterator[Finding]:
        if chosen := self._general_web():
            yield from (self._try(LISTINGS[id]) for id in chosen)
            return
        failures = 0
        for id in FREE_SOURCES:
            finding = self._try(LISTINGS[id])
            failures += finding.level == Level.FAIL
            yield replace(finding, level=Level.NOTE) if finding.level == Level.FAIL else finding
        if failures == len(FREE_SOURCES):
            yield Finding(Level.FAIL, "None of the free sources answers.")

    def values(self) -> dict[str, str]:
        values = {
            "ENGINE_CONTACT": self.contact,
            "SEARXNG_URL": self.searxng_url,
            "TAVILY_API_KEY": self.tavily_key,
        }
        values = {name: value for name, value in values.items() if value}
        # A service that was not chosen is switched off, so that it bills no more. Its key stays.
        chosen, listed = self._general_web(), settings.SEARCH_SOURCES
        wanted = chosen + [id for id in FREE_SOURCES if id in listed or not chosen]
        searched = {id for id in listed if id in chosen or engine_settings.is_ready(LISTINGS[id])}
        if searched != set(wanted):
            values["SEARCH_SOURCES"] = ",".join(wanted)
        return values

    def _general_web(self) -> list[str]:
        given = {"searxng": self.searxng_url, "tavily": self.tavily_key}
        return [id for id, value in given.items() if value]

    def _try(self, listing: Listing) -> Finding:
        access = replace(engine_settings.access(listing), user_agent=user_agent(self.contact))
        if listing.id == "searxng":
            access = replace(access, base_url=self.searxng_url)
        elif listing.id == "tavily":
            access = replace(access, key=self.tavily_key)
        return engine_checkup.search(listing, connect(listing.id, access), Level.FAIL)


def from_environment(name: str) -> str:
    """Not from `.env`, whose values are in `os.environ` too."""
    return os.environ.get(name, "").strip() if name in settings.SET_BY_ENVIRONMENT else ""


def read_address(typed: str) -> str:
    url = typed.strip().rstrip("/").removesuffix("/chat/completions")
    with suppress(ValueError):
        parts = urlsplit(url)
        is_web = url.startswith(("http://", "https://")) and parts.hostname and parts.port != 0
        if is_web and url.isprintable() and not (" " in url or parts.query or parts.fragment):
            return url
    raise Refusal("An address starts with http:// or https://, and has no space, ? or # in it.")


def read_key(typed: str) -> str:
    key = typed.strip()
    if not (key.isascii() and key.isprintable()):
        raise Refusal("The key holds a character that cannot be sent. Copy it again.")
    return key


def read_contact(typed: str) -> str:
    contact = typed.strip()
    if contact and not (is_contact(contact) and contact.isprintable()):
        raise Refusal("A contact is an email address, or an address that starts with https://.")
    return contact
