"""Splits a report into sentences, each with the markers that belong to it."""

import re
from collections.abc import Iterator
from itertools import pairwise
from xml.etree.ElementTree import Element

from research.reports.content import MARKER, Content
from research.reports.tree import parse, text_of

# A marker after the full stop still belongs to the sentence before it.
MARKERS = rf"(?: {MARKER.pattern})*+"
ENDING = re.compile(
    rf"(?P<stop>(?<![.!?…؟।])[.!?…؟।]++)[\"'”“’»«)]*+{MARKERS}(?= )|[。！？]++[」』”）]*+{MARKERS}"
)
ABBREVIATION = re.compile(
    r"(?<![\w'’%°/-])(?:[^\W\d]|al|approx|Co|Corp|Dr|Figs?|Inc|Jr|Ltd|Mrs?|Ms|No|Ph|pp|Prof|St|vs"
    r"|cf|Eq|Vol|Jan|Feb|Aug|Sept?|Oct|Okt|Nov|Dec|Dez|Abb|Abs|Art|bspw|bzw|ca|evtl|gem|ggf|inkl"
    r"|lt|Mio|Mrd|Nr|rd|sog|Tsd|[vV]gl|zzgl)$"
)
GERMAN_ORDINAL = re.compile(
    r"\b(?:am|im|ab|beim|vom|zum|zur|bis|seit|der|die|das|dem|den|des) \d{1,2}$", re.IGNORECASE
)
GERMAN_MONTH = re.compile(r" (?:Januar|Februar|März|Mai|Juni|Juli|Oktober|Dezember)\b")


def sentences(text: str) -> list[str]:
    """The sentences of a Markdown text, without markup but with their markers.

    A table row counts as one sentence. Headings and code blocks are not sentences.
    """
    body = parse(Content(text)).body
    return [sentence for passage in passages(body) for sentence in sentences_of(passage)]


def passages(body: Element) -> Iterator[Element]:
    """Paragraphs, list items and table rows."""
    header_rows = {row for head in body.iter("thead") for row in head}
    for node in body.iter():
        is_row = node.tag == "tr" and (node not in header_rows or node.find(".//cite") is not None)
        if is_row or node.tag == "p":
            yield node


def passage_text(passage: Element, *, only_prose: bool = False) -> str:
    cells = list(passage) if passage.tag == "tr" else [passage]
    return " · ".join(
        filter(None, (text_of(c, markers=True, only_prose=only_prose) for c in cells))
    )


def sentences_of(passage: Element) -> list[str]:
    text = passage_text(passage)
    if passage.tag == "tr":
        return [text] if text else []
    return [
        sentence for start, end in sentence_spans(text) if (sentence := text[start:end].strip())
    ]


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Covers one line of text with its sentences. The space between two goes to the second."""
    cuts = [0, *(end.end() for end in ENDING.finditer(text) if _is_ending(end, text)), len(text)]
    return [(start, end) for start, end in pairwise(cuts) if start < end]


def _is_ending(end: re.Match[str], text: str) -> bool:
    if not end["stop"] or end[0].endswith("]"):
        return True
    before, after = text[max(end.start() - 12, 0) : end.start()], text[end.end() : end.end() + 12]
    if after[1:2].islower():
        return False
    if end[0] != ".":
        return True
    is_date = before[-1:].isdigit() and not before[-3:].isdigit() and GERMAN_MONTH.match(after)
    return not (is_date or ABBREVIATION.search(before) or GERMAN_ORDINAL.search(before))
