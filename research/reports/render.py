"""A report as HTML that is safe to put on a page."""

import logging
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from xml.etree.ElementTree import Element, SubElement, tostring

from language.translation import gettext as _
from research.reports.content import Content, Source, cited_numbers
from research.reports.links import is_note_url, is_web_url, name_of, telling_domain
from research.reports.maths import to_mathml
from research.reports.overlay import NOTHING, Found, Overlay
from research.reports.references import details
from research.reports.sanitize import sanitize
from research.reports.spans import element, printable
from research.reports.tree import HEADINGS, Tree, parse, plain_tree, text_of
from research.reports.wording import Wording, for_reader

logger = logging.getLogger(__name__)

OUTBOUND = "noopener noreferrer nofollow"
MAX_LABEL = 160
LONG_CELL = 40
LONG_FORMULA = 20


@dataclass(frozen=True)
class Heading:
    level: int
    id: str
    text: str


@dataclass(frozen=True)
class Rendered:
    title: str
    html: str
    sources_html: str
    headings: tuple[Heading, ...]
    found: Found


def render(
    content: Content,
    chart_urls: tuple[str, ...] = (),
    prefix: str = "",
    saved: tuple[tuple[int, str], ...] = (),
    wording: Wording | None = None,
    overlay: Overlay = NOTHING,
) -> Rendered:
    """Never raises. Every id starts with `prefix` and then "section-" or "source-".

    A chart's URL is a path on this site or a data URI. `saved` pairs sources' numbers with the
    paths of their saved copies.
    """

    def draw(tree: Tree) -> Rendered:
        return render_tree(tree, content, chart_urls, prefix, saved, wording, overlay)

    try:
        return draw(parse(content, len(chart_urls)))
    except Exception as error:
        logger.warning("A report is shown as plain paragraphs after a %s", type(error).__name__)
        return draw(plain_tree(content, len(chart_urls)))


def render_tree(
    tree: Tree,
    content: Content,
    chart_urls: tuple[str, ...] = (),
    prefix: str = "",
    saved: tuple[tuple[int, str], ...] = (),
    wording: Wording | None = None,
    overlay: Overlay = NOTHING,
) -> Rendered:
    """It uses up the tree. Of `content` it reads only the sources."""
    wording = wording or for_reader()
    sources = _source_list(content.sources, prefix, dict(saved), wording)
    headings = _identify_headings(tree.body, prefix)
    found = overlay.lay_over(tree.body, content, wording)
    html = _as_html(tree, content, chart_urls, prefix)
    return Rendered(tree.title, html, sources, headings, found)


def _as_html(tree: Tree, content: Content, chart_urls: tuple[str, ...], prefix: str) -> str:
    cards = {source.number: _card(source) for source in content.sources}
    section = tree.title[:MAX_LABEL]
    for node in list(tree.body.iter()):
        match node.tag:
            case "a":
                node.set("rel", OUTBOUND)
            case "cite":
                _draw_citation(node, cards, prefix)
            case "figure":
                _draw_chart(node, chart_urls, section)
            case "pre":
                _draw_code(node)
            case "table":
                _draw_table(node)
            case "tex":
                _draw_formula(node)
            case tag if tag in HEADINGS:
                section = text_of(node)[:MAX_LABEL]
    return sanitize("\n".join(map(_serialize, tree.body)))


def _serialize(node: Element) -> str:
    return tostring(node, encoding="unicode", method="html")


def section_id(heading: str) -> str:
    return "section-" + "-".join(re.findall(r"[^\W_]+", heading.lower()[:60]))


def _identify_headings(body: Element, prefix: str) -> tuple[Heading, ...]:
    headings = []
    seen: Counter[str] = Counter()
    for node in body:
        if node.tag in HEADINGS and (text := text_of(node)):
            slug = section_id(text)
            seen[slug] += 1
            # No slug has an underscore, so a repeat cannot take another heading's id.
            repeat = f"_{seen[slug]}" if seen[slug] > 1 else ""
            heading = Heading(int(node.tag[1]), f"{prefix}{slug}{repeat}", text)
            node.set("id", heading.id)
            headings.append(heading)
    return tuple(headings)


def _become(node: Element, tag: str, attributes: dict[str, str], *children: Element) -> None:
    node.tag, node.attrib, node.text = tag, attributes, ""
    node[:] = children


def _card(source: Source) -> str:
    name = name_of(source)
    if len(name) > MAX_LABEL:
        name = f"{name[:MAX_LABEL]}…"
    domain = telling_domain(source)[:MAX_LABEL]
    return printable(
        _("Source %(number)s: %(name)s") % {"number": source.number, "name": name}
        + (f" · {domain}" if domain else "")
    )


def _draw_citation(node: Element, cards: dict[int, str], prefix: str) -> None:
    numbers = cited_numbers(node.text or "")
    if cards.keys().isdisjoint(numbers):
        node.tag, node.attrib, node.text = "span", {"class": "unlisted"}, f" {node.text}"
        return
    links = [
        # The stylesheet shows the label on hover and focus, so copied text stays clean.
        element("a", str(n), {"href": f"#{prefix}source-{n}", "aria-label": cards[n]})
        if n in cards
        else element("span", str(n), {"class": "unlisted"})
        for n in numbers
    ]
    for link in links[:-1]:
        link.tail = ","
    _become(node, "sup", {"class": "cite"}, *links)


def _draw_chart(node: Element, chart_urls: tuple[str, ...], section: str) -> None:
    n = int(node.attrib["n"])
    url = chart_urls[n]
    alt = _("Chart %(number)s, on “%(section)s”") if section else _("Chart %(number)s")
    alt %= {"number": n + 1, "section": section}
    picture = Element("img", src=url, alt=alt)
    if url.startswith("/"):
        link = Element("a", href=url, title=_("Open the chart at full size"))
        link.append(picture)
        picture = link
    _become(node, "figure", {}, picture)


def _draw_code(node: Element) -> None:
    _become(node, "pre", {**node.attrib, "tabindex": "0"}, element("code", node.text or ""))


def _draw_table(node: Element) -> None:
    table = Element("table")
    table.extend(node)
    for header in table.iter("th"):
        header.set("scope", "col")
    for cell in table.iter("td"):
        if len(text_of(cell)) > LONG_CELL:
            cell.set("class", "prose")
    scroller = {"class": "table-scroll", "tabindex": "0", "role": "group", "aria-label": _("Table")}
    _become(node, "div", scroller, table)


def _draw_formula(node: Element) -> None:
    tex, display = node.text or "", node.attrib["display"]
    math = to_mathml(tex, display)
    shown = element("code", tex, {"class": "tex"}) if math is None else math
    if display == "block":
        _become(node, "span", {"class": "formula", "tabindex": "0"}, shown)
    else:
        long = len("".join(shown.itertext())) > LONG_FORMULA
        _become(node, "span", {"class": "long-formula"} if long else {}, shown)


def _source_list(
    sources: tuple[Source, ...], prefix: str, saved: dict[int, str], wording: Wording
) -> str:
    if not sources:
        return ""
    listing = Element("ol", {"class": "sources"})
    for source in sources:
        number, name = str(source.number), printable(name_of(source))
        item = SubElement(listing, "li", id=f"{prefix}source-{number}", value=number)
        if is_web_url(source.url):
            item.append(element("a", name, {"href": printable(source.url or ""), "rel": OUTBOUND}))
        elif is_note_url(source.url):
            item.append(element("a", name, {"href": source.url or ""}))
        else:
            item.append(element("span", name))
        if domain := telling_domain(source):
            item[0].tail = " "
            item.append(element("span", printable(domain), {"class": "domain"}))
        item.extend(_evidence(source, saved.get(source.number, ""), wording))
    return sanitize(_serialize(listing))


def _evidence(source: Source, saved_copy: str, wording: Wording) -> Iterator[Element]:
    """What we know where we read the page ourselves: its details, and the quotes."""
    if facts := details(source, wording):
        line = element("div", printable(facts), {"class": "facts"})
        if saved_copy:
            line.text = f"{line.text} · "
            line.append(element("a", _("saved copy"), {"href": saved_copy}))
        yield line
    if source.quotes:
        folded, quotes = Element("details"), Element("blockquote")
        quotes.extend(element("p", printable(quote)) for quote in source.quotes)
        folded.extend([element("summary", wording.quotes), quotes])
        yield folded
