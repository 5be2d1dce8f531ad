"""What a message asks a run to leave out, found without a model."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath
from urllib.parse import unquote, urlsplit

from filetext.pages import Page
from language.cues import Cue
from language.words import denials, terms
from research.reports.links import host_of

MINUS = "−"  # before a topic, it says so in any language
BETWEEN = 2  # words that may stand within a topic, as "heat" in "ground-source heat pumps"
COMPOUNDING = 8  # letters, from which a word counts as the start of a longer one too
# A page is about a topic that it names so many times, and at least once in so many terms.
AGAIN_AND_AGAIN, ONCE_IN = 3, 300

# The set phrases of the commonest languages. The run's page says how a message was understood.
_FRAMES = (
    f"{MINUS} …,not interested in …,i'm not interested in …,i am not interested in …,"
    "i don't care about …,… interessiert mich nicht,… interessieren mich nicht,"
    "leave out …,leave … out,omit …,exclude …,skip …,ignore …,drop …,remove …,"
    "without …,nothing about …,nothing on …,no more …,no …,not …,forget about …,forget …,"
    "don't include …,do not include …,don't cover …,do not cover …,"
    "lassen sie … weg,lasse … weg,lass … weg,lass … aus,lass … raus,… weglassen,… auslassen,"
    "… ausschließen,… ignorieren,ohne …,nichts über …,nichts zu …,keine …,keinen …,kein …,"
    "ignoriere …,ignorieren sie …,streiche …,entferne …,"
    "sans …,exclure …,exclus …,excluez …,ignorez …,pas de …,sin …,omite …,excluye …,ignora …,"
    "senza …,escludi …,sem …,zonder …,laat … weg,…を除外,…を除いて"
)
_PATTERNS = [re.compile(each.replace("…", "(.+)"), re.I) for each in _FRAMES.split(",")]
_PLEASE = re.compile(r",? ?\b(?:please|bitte|por favor|s'il vous plaît)\b,?", re.I)
_AND = re.compile(r"[,;、] ?| (?:and|or|und|oder|et|ou|y) ")


def topics_in(message: str) -> list[str]:
    """Empty for a message that adds something, as any question does."""
    said = " ".join(_PLEASE.sub(" ", message.replace("’", "'")).split()).rstrip(".!。 ")
    if said.endswith(("?", "？")) and not said.startswith(MINUS):
        return []
    found = next(filter(None, (each.fullmatch(said) for each in _PATTERNS)), None)
    return [each for each in _AND.split(found[1]) if terms(each)] if found else []


def is_unclear(message: str) -> bool:
    """It denies something in no set phrase, so to research it might be the opposite of the wish."""
    # "nu" denies in Romanian, but is "now" in Dutch and Swedish.
    is_a_denial = denials(message) or Cue.NOT.is_in(Cue.NOW.pattern.sub("", message))
    return bool(is_a_denial) and not message.endswith(("?", "？")) and not topics_in(message)


def as_message(typed: str) -> str:
    """One that leaves out what was typed, whatever its language."""
    return typed if topics_in(typed) or not typed else f"{MINUS} {typed}"


def in_words(message: str) -> str:
    """For a model."""
    return f"Leave out:{message[1:]}" if message.startswith(MINUS) else message


def mentions(text: str, topics: Sequence[str]) -> bool:
    """Whether all the words of one topic stand close together in it."""
    said = terms(text) if topics else []
    return any(_times_named(said, each) for each in topics)


def asks_only_for(question: str, topics: Sequence[str]) -> bool:
    """Unlike "What are the costs and the grants?", where only grants are left out."""
    parts = list(filter(terms, _AND.split(question)))
    return bool(parts) and all(mentions(each, topics) for each in parts)


def heads(title: str, url: str, topics: Sequence[str]) -> bool:
    """Whether a page's title, site or path names one. Endings such as .org and .html do not."""
    site = host_of(url).rpartition(".")[0]
    path = PurePosixPath(unquote(urlsplit(url).path) if site else "")
    address = "".join(
        each if each.isalnum() else " " for each in f"{site} {path.parent} {path.stem}"
    )
    return mentions(title, topics) or mentions(address, topics)


def is_about(page: Page, topics: Sequence[str]) -> bool:
    """Then its other passages are about the topic too, though they take its name for granted."""
    said = terms(page.text) if topics else []
    often = max(AGAIN_AND_AGAIN, len(said) / ONCE_IN)
    is_named_often = any(_times_named(said, each) >= often for each in topics)
    return is_named_often or heads(page.title, page.url, topics)


def _times_named(said: list[str], topic: str) -> int:
    wanted, count, start = terms(topic), 0, 0
    while start < len(said):
        near = said[start : start + len(wanted) + BETWEEN]
        is_named = all(any(_is_form_of(each, word) for each in near) for word in wanted)
        count += is_named
        start += len(near) if is_named else 1
    return count


def _is_form_of(term: str, wanted: str) -> bool:
    return term == wanted or (len(wanted) >= COMPOUNDING and term.startswith(wanted))
