"""The numbers under which passages are cited, and the sources that they become."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace

from language.translation import gettext as _
from research.engine.documents import Document, Remark
from research.engine.passages import Passage
from research.engine.sources.contract import Paper
from research.reports.content import MARKER, Source, cited_numbers, marker
from research.reports.links import host_of


class Bibliography:
    """Drafts cite passages. The finished report cites their pages, in order of first use."""

    def __init__(self, passages: Iterable[Passage]) -> None:
        self.passages = dict(enumerate(dict.fromkeys(passages), 1))
        self.numbers = {passage: number for number, passage in self.passages.items()}
        self._cited: dict[tuple[int, int], list[Passage]] = {}  # by their document and its page

    def renumber(self, text: str) -> str:
        def by_page(found: re.Match[str]) -> str:
            numbers = {self._cite(self.passages[n]) for n in cited_numbers(found[0])}
            return marker(sorted(numbers))

        return MARKER.sub(by_page, text)

    def _cite(self, passage: Passage) -> int:
        """An attachment is cited by the page, since no address leads to the place."""
        place = id(passage.document), passage.page_number if passage.document.is_attached else 0
        of_page = self._cited.setdefault(place, [])
        if passage not in of_page:
            of_page.append(passage)
        return list(self._cited).index(place) + 1

    @property
    def cited(self) -> list[Passage]:
        return [passage for passages in self._cited.values() for passage in passages]

    @property
    def documents(self) -> dict[int, Document]:
        return {n: passages[0].document for n, passages in enumerate(self._cited.values(), 1)}

    @property
    def sources(self) -> tuple[Source, ...]:
        return tuple(_source(n, passages) for n, passages in enumerate(self._cited.values(), 1))

    @property
    def notices(self) -> tuple[str, ...]:
        return retractions(self.documents)


def retractions(documents: Mapping[int, Document]) -> tuple[str, ...]:
    return tuple(
        _("Source %(number)s has been retracted. Do not rely on what rests on it.")
        % {"number": number}
        for number, document in documents.items()
        if Remark.RETRACTED in document.remarks
    )


def described(document: Document, number: int, url: str | None = None) -> Source:
    """`url` is the address that was cited, which may have led to the page's own."""
    page, paper = document.page, document.paper or Paper()
    return Source(
        number,
        url or page.url or None,
        " ".join(page.title.split())[:300] or host_of(page.url),
        published=page.published,
        retrieved_at=document.retrieved_at,
        authors=page.authors,
        doi=page.doi,
        remarks=tuple(map(str, (*document.remarks, *[Remark.RECOGNISED] * bool(page.scans)))),
        names=paper.names,
        year=paper.year,
        venue=paper.venue or page.venue,
        volume=paper.volume,
        issue=paper.issue,
        pages=paper.pages,
        arxiv_id=paper.arxiv_id,
    )


def _source(number: int, passages: list[Passage]) -> Source:
    in_order = sorted(passages, key=lambda passage: passage.start)
    quotes = tuple(dict.fromkeys(quote for each in in_order for quote in each.quotes))
    first = passages[0]
    source = replace(described(first.document, number), quotes=quotes)
    if first.document.is_attached and first.page_number:
        return replace(source, title=f"{source.title}, p. {first.page_number}")
    return source
