"""What a report states, sentence by sentence."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from language.sentences import clipped
from missions.changes.reading_ahead import remembered
from research.reports.content import Content, cited_numbers, without_markers
from research.reports.remarks import BY_LANGUAGE
from research.reports.sentences import passages, sentences_of
from research.reports.tree import HEADINGS, parse, text_of

LONGEST = 400  # characters that are shown of one

_OURS = BY_LANGUAGE.values()
_REMARKS = "|".join(
    re.escape(remark[:40].rstrip("."))
    for each in _OURS
    for remark in (each.no_model, each.no_clear_answer, each.nothing_found, each.section_of_quotes)
)
_GAPS = "|".join(each.not_found for each in _OURS)
# The engine's bylines, remarks and list of gaps are about the research, not about its subject.
_ABOUT_THE_RESEARCH = re.compile(
    rf"^> \*[^*\s](?:\\.|[^*\\\n])*(?<!\])\*$|^\*.*(?:{_REMARKS}).*\*$"
    rf"|^## (?:{_GAPS})\n\n(?:- .*\n?)+\Z",
    re.MULTILINE,
)
_END_OF_AN_ENTRY = re.compile(r'[{}\n]|,(?= ?")')
_REFUSAL = re.compile(
    r"\bI(?: cannot| can ?not| can['’]t| could ?n[o'’]t|(?: am|['’]m| was) (?:unable|not able))\b"
    r"|\b(?:[Ii]ch (?:kann|konnte)|(?:kann|konnte) ich)\b.*\b(?:nicht|kein\w*)\b"
)


@dataclass(frozen=True)
class Statement:
    """Two are the same if they have the same text under the same heading."""

    text: str
    heading: str = ""
    sources: tuple[int, ...] = field(default=(), compare=False)


@remembered
def read(text: str) -> tuple[Statement, ...]:
    """A report's statements about its subject, apart from what the engine says of its work."""
    found = _statements(_ABOUT_THE_RESEARCH.sub("", text))
    return tuple(dict.fromkeys(each for each in found if any(map(str.isalnum, each.text))))


def is_refusal(text: str) -> bool:
    """Whether all that it says is that it cannot answer."""
    said = read(text)
    return bool(said) and all(not each.sources and _REFUSAL.search(each.text) for each in said)


def is_evidence_brief(text: str) -> bool:
    return any(each.no_model[:40] in text for each in _OURS)


def _statements(text: str) -> Iterator[Statement]:
    """Each entry of a code block counts as one, since a brief may ask for its facts as data."""
    body, heading = parse(Content(text)).body, ""
    prose, quoted = set(passages(body)), {p for each in body.iter("blockquote") for p in each}
    for node in body.iter():
        said: list[str] = []
        if node.tag in HEADINGS:
            heading = text_of(node)
        elif node.tag == "pre":
            said = [each.strip(" ,") for each in _END_OF_AN_ENTRY.split("".join(node.itertext()))]
        elif node in prose:
            said = sentences_of(node)
        of_the_quote = tuple(cited_numbers(said[-1])) if said and node in quoted else ()
        for sentence in said:
            words = sentence if node.tag == "pre" else without_markers(sentence)
            sources = tuple(cited_numbers(sentence)) or of_the_quote
            yield Statement(" ".join(words.split()), heading, sources)


def short(text: str) -> str:
    return clipped(text, LONGEST)
