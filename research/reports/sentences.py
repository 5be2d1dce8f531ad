"""Splits a report into sentences, each with the markers that belong to it."""

from collections.abc import Iterator
from itertools import pairwise
from xml.etree.ElementTree import Element

from language.sentences import spans
from research.reports.content import MARKER, Content
from research.reports.tree import parse, text_of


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
    cited = MARKER.sub(lambda marker: "[1".ljust(len(marker[0]) - 1) + "]", text)
    cuts = [0, *(end for _, end in spans(cited)[:-1]), len(text)]
    return [(start, end) for start, end in pairwise(cuts) if start < end]
