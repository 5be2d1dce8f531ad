"""A report's tree, built again from the blocks and sentences that a visitor may read."""

from collections.abc import Callable, Iterable
from xml.etree.ElementTree import Element

from django.utils.translation import gettext as _

from research.models import Job, Kind
from research.reports import remarks, statements
from research.reports.content import Content, cited_numbers, marker
from research.reports.spans import element
from research.reports.statements import Statement
from research.reports.tree import HEADINGS, text_of
from sharing.page import Offer, Reason
from sharing.repeats import Repeats

GAP = "[…]"
_LANGUAGES = remarks.BY_LANGUAGE.values()
_NOT_FOUND = {each.not_found for each in _LANGUAGES}
_NOTHING_FOUND = {each.nothing_found for each in _LANGUAGES}
_ONLY_QUOTES = {each.no_model[:35] for each in _LANGUAGES}  # as every release has begun it
_FIXED = {
    remark
    for each in _LANGUAGES
    for remark in (each.no_model, each.no_clear_answer, each.section_of_quotes, each.nothing_found)
}


class Text:
    """`quoted` has the numbers of the sources whose quotes the visitor gets."""

    def __init__(
        self,
        job: Job,
        content: Content,
        quoted: set[int],
        repeats: Repeats,
        offer: Offer,
        allows_address: Callable[[str], bool],
    ) -> None:
        self.job, self.content, self.quoted = job, content, quoted
        self.repeats, self.offer, self.allows_address = repeats, offer, allows_address
        self.has_only_quotes = False
        # What the engine has read apart from the web: an attachment, or another report.
        self.own = {s.number for s in content.sources if job.provider.runs_here and not s.url}

    def allowed(self, body: Element) -> Element:
        opening = text_of(body[0]) if len(body) else ""
        says_so = any(each in opening for each in _ONLY_QUOTES)
        self.has_only_quotes = self.job.provider.runs_here and says_so
        for each in statements.in_tree(body, self.content):
            if self._rests_on_unread_pages(each) and not self._reason(each):
                self.repeats.make_public(each.text)
        return self._within(body)

    def allows_derived(self, text: str, reason: Reason) -> bool:
        """For what code made from the brief, which is no secret once the brief is shown."""
        is_hidden = not self.offer.choices.with_brief
        return self.offer.allows(text, reason if is_hidden else self.repeats.reason(text))

    def _within(self, parent: Element) -> Element:
        blocks: list[Element] = []
        waiting = list(parent)
        while waiting:
            block = waiting.pop(0)
            if waiting and self._lists_what_is_missing(block, waiting[0]):
                pair = [block, waiting.pop(0)]
                words = f"{text_of(block)}: {' '.join(map(text_of, pair[1]))}"
                blocks += pair if self.allows_derived(words, Reason.NOT_FOUND) else []
            elif text_of(block) in _NOTHING_FOUND and blocks and blocks[-1].tag == "hr":
                blocks.pop()  # in place of the heading that it speaks of
            else:
                blocks += self._block(block)
        return _holding(parent, _without_double_gaps(blocks))

    def _lists_what_is_missing(self, heading: Element, below: Element) -> bool:
        if heading.tag not in HEADINGS or below.tag != "ul" or below.find(".//cite") is not None:
            return False
        return self.job.provider.scans_feeds or text_of(heading) in _NOT_FOUND

    def _block(self, block: Element) -> list[Element]:
        """A kind of block that is not named here is left out."""
        match block.tag:
            case "hr":
                return [block]
            case "blockquote" if self._cites_own(block):  # its byline names the file
                return [block if self.offer.allows(text_of(block), Reason.OWN_SOURCE) else _gap()]
            case "blockquote" if self.has_only_quotes:
                return [block]
            case "blockquote" | "ul" | "ol" | "li":
                return [self._within(block)]
            case "p":
                return self._paragraph(block)
            case "table":
                return [self._table(block)]
            case "pre":
                words = " ".join([*block.attrib.values(), block.text or ""]).strip()
                return [block if self._allows_uncited(words) else _gap()]
            case "figure":
                name = _("Chart %(number)s") % {"number": int(block.attrib["n"]) + 1}
                return [block] if self.offer.allows(name, Reason.CHART) else []
            case tag if tag in HEADINGS:
                return self._heading(block)
        return []

    def _heading(self, heading: Element) -> list[Element]:
        """The engine's sections are its plan's questions."""
        self._drop_addresses(heading)
        if heading.tag == "h2" and self.job.provider.runs_here and self.job.kind != Kind.TEXT:
            is_shown = self.allows_derived(text_of(heading), Reason.HEADING)
        else:
            is_shown = self._allows_uncited(text_of(heading))
        return [heading if is_shown else Element("hr")]

    def _paragraph(self, paragraph: Element) -> list[Element]:
        if text_of(paragraph) in _FIXED:
            return [paragraph]
        self._drop_addresses(paragraph)
        said = self._statements(paragraph)
        shown = [self.offer.allows(each.text, self._reason(each)) for each in said]
        if all(shown):
            return [paragraph]
        return [_plain(s) if is_shown else _gap() for s, is_shown in zip(said, shown, strict=True)]

    def _table(self, table: Element) -> Element:
        self._drop_addresses(table)
        head, rows = table.findall("thead"), table.findall("tbody/tr")
        for cell in table.iterfind("thead/tr/*"):
            if not self._allows_uncited(text_of(cell)):
                cell.text, cell[:] = GAP, []
        body = Element("tbody")
        for row in rows:
            if all(self.offer.allows(s.text, self._reason(s)) for s in self._statements(row)):
                body.append(row)
            else:
                body.append(_holding(row, [element("td", GAP) for _cell in row]))
        return _holding(table, [*head, body])

    def _drop_addresses(self, block: Element) -> None:
        for link in block.iter("a"):
            if not self.allows_address(link.attrib["href"]):
                link.tag, link.attrib = "span", {}

    def _statements(self, passage: Element) -> list[Statement]:
        return statements.in_tree(_holding(Element("div"), [passage]), self.content)

    def _allows_uncited(self, text: str) -> bool:
        return self.offer.allows(text, self._reason_without_a_citation(text))

    def _cites_own(self, block: Element) -> bool:
        return any(self.own.intersection(cited_numbers(c.text or "")) for c in block.iter("cite"))

    def _reason(self, statement: Statement) -> Reason | None:
        if self.own.intersection(statement.sources):
            return Reason.OWN_SOURCE
        if not statement.citations:
            return self._reason_without_a_citation(statement.text)
        only_names = self._rests_on_unread_pages(statement)
        return self.repeats.reason(statement.text, only_names=only_names)

    def _reason_without_a_citation(self, text: str) -> Reason | None:
        """A checked text is its own brief. Its cited sentences are what the link is for."""
        if self.job.kind == Kind.TEXT and not self.offer.choices.with_brief:
            return Reason.OWN_TEXT if text else None
        return self.repeats.reason(text)

    def _rests_on_unread_pages(self, statement: Statement) -> bool:
        return bool(statement.citations) and not self.quoted.issuperset(statement.sources)


def _holding(like: Element, children: Iterable[Element]) -> Element:
    made = Element(like.tag, like.attrib)
    made.extend(children)
    return made


def _plain(statement: Statement) -> Element:
    paragraph = element("p", statement.text)
    cited = statement.citations or [statement.covered_by]
    paragraph.extend([element("cite", marker(list(each))) for each in cited if each])
    return paragraph


def _gap() -> Element:
    return element("p", GAP)


def _without_double_gaps(blocks: list[Element]) -> list[Element]:
    kept: list[Element] = []
    for block in blocks:
        is_another_gap = block.text == GAP and bool(kept) and kept[-1].text == GAP
        is_another_rule = block.tag == "hr" and (not kept or kept[-1].tag == "hr")
        if not (is_another_gap or is_another_rule):
            kept.append(block)
    return kept
