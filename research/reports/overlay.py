"""What is laid over a report's text on its page: doubts, and the reader's own marks."""

from dataclasses import dataclass, field
from xml.etree.ElementTree import Element

from research.reports import marks, statements
from research.reports.content import Content
from research.reports.marks import Mark, Stretch
from research.reports.spans import element
from research.reports.wording import Wording

UNCITED = "uncited"
FLAGS = {"differs": "differs", "unclear": "unclear", UNCITED: "no source"}

Key = tuple[str, tuple[int, ...]]  # a sentence's text and sources


@dataclass(frozen=True)
class Overlay:
    """Doubts are shown only with a `path`, under which each sentence has a page by its number."""

    marks: tuple[Mark, ...] = ()
    verdicts: tuple[tuple[Key, str], ...] = field(default=(), repr=False)
    path: str = ""
    tables_path: str = ""  # under which each table can be tracked, by its number

    def lay_over(self, body: Element, content: Content, wording: Wording) -> int:
        """Returns the number of sentences with an uncited figure."""
        doubts = self._doubts(body, content) if self.path and content.sources else []
        marks.paint(body, [*doubts, *marks.of_reader(body, self.marks, wording)])
        if self.tables_path:
            _offer_tracking(body, self.tables_path)
        return sum(UNCITED in each.attributes["class"] for each in doubts)

    def _doubts(self, body: Element, content: Content) -> list[Stretch]:
        verdicts, found = dict(self.verdicts), []
        for number, each in enumerate(statements.in_tree(body, content)):
            doubt = (
                UNCITED if each.has_an_uncited_figure else verdicts.get((each.text, each.sources))
            )
            if doubt in FLAGS and each.end > each.start:
                link = {"class": f"flag {doubt}", "href": f"{self.path}{number}/"}
                flag = element("a", FLAGS[doubt], link)
                found.append(Stretch(each.start, each.end, {"class": f"doubt {doubt}"}, flag))
        return found


def _offer_tracking(body: Element, path: str) -> None:
    numbers = {table: number for number, table in enumerate(body.iter("table"))}
    blocks = []
    for block in body:
        blocks.append(block)
        if block in numbers and len(list(block.iter("th"))) > 1:
            blocks.append(offer := element("div", "", {"class": "track"}))
            offer.append(element("a", "Track this table", {"href": f"{path}{numbers[block]}/"}))
    body[:] = blocks


NOTHING = Overlay()
