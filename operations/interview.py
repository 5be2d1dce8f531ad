"""The questions that `setup` asks at a terminal. An empty answer takes what is in brackets."""

import getpass
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

from django.conf import settings

from operations import choices
from operations.choices import NO_MODEL, ModelChoice, SearchChoice
from operations.local_servers import Found
from plumbing.errors import Refusal
from research import engine_settings
from research.engine.sources.catalogue import CONTACT_GAIN, LISTINGS

MAX_LISTED = 30
T = TypeVar("T")


def ask_model(found: Found) -> ModelChoice | None:
    offers = [(server, name) for server in found.model_servers for name in server.models]
    labels = [f"{name} ({server.name} at {server.url})" for server, name in offers]
    labels.append("A hosted model, or a server at another address")
    if engine_settings.has_model():
        labels += [f"Keep {settings.LLM_MODEL or 'the model'} at {settings.LLM_BASE_URL}"]
    default = 0 if offers and not engine_settings.has_model() else len(offers) + 1
    picked = _pick("Which model writes the reports?", [*labels, "No model for now"], default)
    if picked > len(offers):
        return NO_MODEL if engine_settings.has_model() and picked == len(labels) else None
    if picked < len(offers):
        server, name = offers[picked]
        choice = replace(ModelChoice.at(server.url), name=name)
    else:
        choice = _ask_server()
    print("Some local servers pass prompts on to a cloud. People are told your answer to this.")
    is_local = _ask("Does all that this model is sent stay on your machines? (y/n)", _yes, "n")
    return replace(choice, is_local=is_local)


def ask_contact() -> str:
    print(f"Every site that the engine reads sees your contact, if you give one. {CONTACT_GAIN}")
    return _ask("Contact (email or web address)", choices.read_contact, settings.ENGINE_CONTACT)


def ask_search(found: Found, contact: str) -> SearchChoice | None:
    now = ", ".join(each.name for each in engine_settings.listings()) or "no source"
    labels = [
        f"Free sources only: {', '.join(LISTINGS[id].name for id in choices.FREE_SOURCES)}",
        "The general web too, through your own SearXNG",
        "The general web too, through Tavily, which charges for each search",
        f"Keep what is set: {now}",
    ]
    if any(each.is_general_web for each in engine_settings.listings()):
        default = 3
    else:
        default = 1 if found.searxng_urls else 0
    picked = _pick("Where does the engine search?", labels, default)
    if picked == 3:
        return None
    url = key = ""
    if picked == 1:
        known = settings.SOURCE_URLS["searxng"] or next(iter(found.searxng_urls), "")
        url = _ask("SearXNG's address", choices.read_address, known)
    if picked == 2 and not (key := _ask_key("Tavily's key", settings.SOURCE_KEYS["tavily"])):
        raise Refusal("Tavily needs a key.")
    return SearchChoice(contact, url, key)


def _ask_server() -> ModelChoice:
    url = _ask("Its address, such as https://openrouter.ai/api/v1", choices.read_address)
    choice = ModelChoice.at(url)
    key = _ask_key(
        "Its key, if it needs one", choice.key or choices.from_environment("LLM_API_KEY")
    )
    choice = replace(choice, key=key).completed()
    names = choice.models()
    if 0 < len(names) <= MAX_LISTED:
        return replace(choice, name=names[_pick("Which of its models?", names, 0)])
    if names:
        print(f"It lists {len(names)} models, such as {', '.join(names[:3])}.")
    return replace(choice, name=_ask("The model's name", _name))


def _pick(question: str, labels: Sequence[str], default: int) -> int:
    numbered = {str(place + 1): place for place in range(len(labels))}

    def read(typed: str) -> int:
        if typed not in numbered:
            raise Refusal(f"Type a number from 1 to {len(labels)}.")
        return numbered[typed]

    print(f"\n{question}")
    for number, label in zip(numbered, labels, strict=True):
        print(f"{number:>3}  {label}")
    return _ask("Number", read, str(default + 1))


def _ask(question: str, read: Callable[[str], T], default: str = "") -> T:
    while True:
        typed = input(f"{question} [{default}]: " if default else f"{question}: ")
        try:
            return read(typed.strip() or default)
        except Refusal as refusal:
            print(refusal)


def _ask_key(question: str, known: str) -> str:
    typed = getpass.getpass(f"{question} (not shown){' [the one that is set]' if known else ''}: ")
    return choices.read_key(typed) or known


def _yes(typed: str) -> bool:
    if typed.lower() not in ("y", "yes", "n", "no"):
        raise Refusal("Type y or n.")
    return typed.lower().startswith("y")


def _name(typed: str) -> str:
    if not (typed and typed.isprintable()):
        raise Refusal("Type the name as the server spells it.")
    return typed
