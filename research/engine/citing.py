"""The numbers under which passages are cited, and the sources that they become."""

import re
from collections.abc import Iterable

from research.engine.documents import Document, Remark
from research.engine.passages import Passage
from research.reports.content import MARKER, Source, cited_numbers, marker


class Bibliography:
    """Drafts cite passages. The finished report cites their pages, in order of first use."""

    def __init__(self, passages: Iterable[Passage]) -> None:
        self.passages = dict(enumerate(dict.fromkeys(passages), 1))
        self.numbers = {passage: number for number, passage in self.passages.items()}
        self._cited: dict[int, list[Passage]] = {}  # by the id of their document

    def renumber(self, text: str) -> str:
        def by_page(found: re.Match[str]) -> str:
            numbers = {self._cite(self.passages[n]) for n in cited_numbers(found[0])}
            return marker(sorted(numbers))

        return MARKER.sub(by_page, text)

    def _cite(self, passage: Passage) -> int:
        of_page = self._cited.setdefault(id(passage.document), [])
        if passage not in of_page:
            of_page.append(passage)
        return list(self._cited).index(id(passage.document)) + 1

    @property
    def cited(self) -> list[Passage]:
        return [passage for passages in self._cited.values() for passage in passages]

    @property
    def documents(self) -> tuple[Document, ...]:
        return tuple(passages[0].document for passages in self._cited.values())

    @property
    def sources(self) -> tuple[Source, ...]:
        return tuple(_source(n, passages) for n, passages in enumerate(self._cited.values(), 1))

    @property
    def notices(self) -> tuple[str, ...]:
        return tuple(
            f"Source {number} has been retracted. Do not rely on what rests on it."
            for number, document in enumerate(self.documents, 1)
            if Remark.RETRACTED in document.remarks
        )


def _source(number: int, passages: list[Passage]) -> Source:
    document, page = passages[0].document, passages[0].document.page
    in_order = sorted(passages, key=lambda passage: passage.start)
    return Source(
        number,
        page.url or None,
        page.title,
        published=page.published,
        retrieved_at=document.retrieved_at,
        authors=page.authors,
        doi=page.doi,
        remarks=tuple(map(str, document.remarks)),
        quotes=tuple(dict.fromkeys(quote for each in in_order for quote in each.quotes)),
    )
