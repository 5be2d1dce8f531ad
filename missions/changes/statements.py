"""What a report states, sentence by sentence."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from language import dates
from language.words import terms
from missions.changes.reading_ahead import remembered
from research.reports.content import MARKER, Content, cited_numbers
from research.reports.remarks import ENGLISH, GERMAN
from research.reports.sentences import passages, sentences_of
from research.reports.tree import parse, text_of

LONGEST = 400  # characters that are shown of one

_OURS = (ENGLISH, GERMAN)
_REMARKS = "|".join(
    re.escape(remark[:40].rstrip("."))
    for each in _OURS
    for remark in (each.no_model, each.no_clear_answer, each.nothing_found, each.section_of_quotes)
)
# The engine's bylines, remarks and list of gaps are about the research, not about its subject.
_ABOUT_THE_RESEARCH = re.compile(
    rf"^> \*[^*\s](?:\\.|[^*\\\n])*(?<!\])\*$|^\*.*(?:{_REMARKS}).*\*$"
    rf"|^## (?:{ENGLISH.not_found}|{GERMAN.not_found})\n\n(?:- .*\n?)+\Z",
    re.MULTILINE,
)
_END_OF_AN_ENTRY = re.compile(r'[{}\n]|,(?= ?")')
_REFUSAL = re.compile(
    r"\bI(?: cannot| can ?not| can['’]t| could ?n[o'’]t|(?: am|['’]m| was) (?:unable|not able))\b"
    r"|\b(?:[Ii]ch (?:kann|konnte)|(?:kann|konnte) ich)\b.*\b(?:nicht|kein\w*)\b"
)
# A brief asks to "say plainly if nothing has" happened. These know that answer, and nothing else.
_NO_NEWS = re.compile(
    r"(?=.*(?:\b(?:no|not|nothing|nichts?|kein\w*|unchanged|unverändert)\b|n['’]t\b))"
    r".*(?:new|happen|change|develop|update|neu|passiert|änder|entwick)",
    re.IGNORECASE,
)
_OF_NO_NEWS = frozenset(
    terms(
        "nothing new news happened changed unchanged developments updates since last previous "
        "earlier report research significant material major relevant find found findings still "
        "stand keinen Neues Neuigkeiten passiert geändert unverändert Änderungen Entwicklungen "
        "seit letzten Bericht Recherche wesentlichen gab hat"
    )
)


@dataclass(frozen=True)
class Statement:
    """Two are the same if they have the same text under the same heading."""

    text: str
    heading: str = ""
    sources: tuple[int, ...] = field(default=(), compare=False)


@dataclass(frozen=True)
class Said:
    """A report's statements about its subject, apart from what it says of itself."""

    statements: tuple[Statement, ...]
    is_calm: bool  # all that it says is that nothing has happened
    is_refusal: bool  # all that it says is that it cannot answer


@remembered
def read(text: str, objective: str = "") -> Said:
    known = _OF_NO_NEWS.union(terms(objective))
    found, calm, refuses = [], False, False
    for each in _statements(_ABOUT_THE_RESEARCH.sub("", text)):
        if _NO_NEWS.match(each.text) and known.issuperset(terms(_undated(each.text))):
            calm = True
        elif not each.sources and _REFUSAL.search(each.text):
            refuses = True
        elif any(map(str.isalnum, each.text)):
            found.append(each)
    if (calm or refuses) and all(set() < set(terms(it.text)) <= _OF_NO_NEWS for it in found):
        return Said((), not refuses, refuses)
    return Said(tuple(dict.fromkeys(found)), is_calm=False, is_refusal=False)


def is_evidence_brief(text: str) -> bool:
    return any(each.no_model[:40] in text for each in _OURS)


def _statements(text: str) -> Iterator[Statement]:
    """Each entry of a code block counts as one, since a brief may ask for its facts as data."""
    body, heading = parse(Content(text)).body, ""
    prose, quoted = set(passages(body)), {p for each in body.iter("blockquote") for p in each}
    for node in body.iter():
        said: list[str] = []
        if node.tag in ("h1", "h2", "h3", "h4", "h5", "h6"):
            heading = text_of(node)
        elif node.tag == "pre":
            said = [each.strip(" ,") for each in _END_OF_AN_ENTRY.split("".join(node.itertext()))]
        elif node in prose:
            said = sentences_of(node)
        of_the_quote = tuple(cited_numbers(said[-1])) if said and node in quoted else ()
        for sentence in said:
            words = (
                sentence
                if node.tag == "pre"
                else MARKER.sub("", sentence.replace(" [cite:", "[cite:"))
            )
            sources = tuple(cited_numbers(sentence)) or of_the_quote
            yield Statement(" ".join(words.split()), heading, sources)


def _undated(text: str) -> str:
    for day in reversed(dates.find(text)):
        text = text[: day.start] + text[day.end :] if day.day else text
    return text


def short(text: str) -> str:
    return text if len(text) <= LONGEST else f"{text[: LONGEST - 1]}…"
