"""Reads a page whole, for a watch: all that a visitor sees, its own data, and its prices."""

import re
from collections import Counter, defaultdict
from dataclasses import replace
from decimal import Decimal

from lxml import etree
from lxml.html import HtmlElement

from filetext import datelines, text
from filetext.pages import Ending, Page, Unreadable
from filetext.views import Line, Role, View
from filetext.web import cleaning, offers
from filetext.web.cents import join_cents
from filetext.web.declared import TELLING_KEYS, Declared, read_declared
from filetext.web.lines import Writer, Written
from filetext.web.metadata import read_metadata
from filetext.web.roles import Roles, has_name, names_of, size
from filetext.web.stubs import Signs
from filetext.web.styles import Styles
from filetext.web.teasers import PARAGRAPH, Promise
from language import spelling
from language.cues import Cue
from language.detection import language_of
from language.translation import gettext_noop

MOST_LINES = 20_000
CARD_LINES, LONGEST_LABEL = 12, 100
PARAGRAPHS, ARTICLE = 6, 1000  # the fewest of a whole text, and its bytes
SEEN = {"select", "input", "dialog"}
FOR_SCREEN_READERS = (
    "offscreen", "off screen", "sr only", "visually hidden", "visuallyhidden", "screen reader",
    "screenreader",
)  # fmt: skip


def read_whole(source: str, url: str, selector: str = "") -> Page:
    """`text` leaves out the frame and the noise, which only the view has."""
    tree = cleaning.parse(source)
    promise = Promise.of(tree)
    signs = Signs.of(tree, is_paid=promise.is_paid)
    metadata = read_metadata(tree, url)
    declared = Declared() if selector else read_declared(tree, url, metadata.title)
    selected = tree.cssselect(selector) if selector else []
    styles = Styles(tree)
    styles.mark_struck()
    _remove_unseen(tree, kept={e for each in selected for e in (each, *each.iterancestors())})
    join_cents(tree)
    if selector and not selected:
        raise Unreadable(gettext_noop("Nothing on it matches the CSS selector."))
    heading = _headline(tree, declared.name or metadata.title)
    writer = Writer(None if selector else Roles(tree, heading))
    for element in [e for e in selected if {*selected}.isdisjoint(e.iterancestors())] or [tree]:
        writer.write(element)
    lines, is_cut = writer.lines[:MOST_LINES], len(writer.lines) > MOST_LINES
    _label(lines, writer)
    headline = _line_of(lines, heading, declared.name or metadata.title)
    content = [each.text for each in lines if not each.role]
    language = tree.get("lang", "")[:2].lower() or language_of(" ".join(content)[:3000])
    prices = offers.find_prices(lines, declared.offers, headline, language)
    own = prices[0] if prices and prices[0].is_own else None
    if not (own or (selector and lines) or (declared.offers and content)):
        signs.refuse_stub(content)
    is_a_text = not (selector or (declared.offers and not promise.is_paid))
    ending = promise.held_against(tree, lines) if is_a_text else Ending()
    ending = replace(ending, is_rounded_off=not signs.has_scripts and _ends_an_article(lines))
    price_line = own.line if own else -1
    if own or declared.offers:
        _set_apart(lines)
    subject = lines[headline].text.lstrip("# ") if heading is not None and lines else ""
    subject = subject or declared.name or metadata.title
    data_stock = _add_data(lines, writer, declared)
    if own and own.line < 0:
        said = f"price: {own.text}"
        at = next(n for n, e in enumerate(lines) if e.role == Role.DATA and e.text.endswith(said))
        prices[0] = own = replace(own, line=at)
    stock = offers.find_stock(lines, headline, price_line, data_stock, styles)
    for line in [lines[own.line]] if own else []:
        line.role = line.role if line.role == Role.DATA else Role.CONTENT
    blocks, is_long = text.within_limit(_blocks(lines))
    byline = [each.text for each in lines[headline:] if not each.role][: datelines.BLOCKS]
    can_be_bought = bool(stock and stock[1] and lines[stock[0]].element.tag == "button")
    is_unfinished = price_line < 0 and (not content or can_be_bought or _has_an_empty_price(tree))
    if signs.has_scripts and can_be_bought and not own:
        stock = None  # the script that brings the price may also take the button away
    view = View(
        tuple(
            Line(e.text, e.box, e.role, e.label, e.header, e.element.get("disabled") is not None)
            for e in lines
        ),
        tuple(writer.boxes),
        subject[: text.MAX_TITLE],
        tuple(prices),
        *(stock or (-1, False)),
        has_scripts=signs.has_scripts,
        is_unfinished=is_unfinished,
    )
    return Page(
        url,
        metadata.title or text.file_name(url),
        "\n\n".join(blocks),
        metadata.published or datelines.dateline(byline, language),
        metadata.authors,
        metadata.doi,
        venue=metadata.venue,
        is_cut=is_cut or is_long,
        view=view,
        ending=ending,
    )


def _remove_unseen(tree: HtmlElement, kept: set[HtmlElement]) -> None:
    """What is hidden only from screen readers stays, and its twin for them goes."""
    etree.strip_elements(tree, *{*cleaning.NOT_TEXT} - SEEN, with_tail=False)
    for element in tree.xpath(".//*[@hidden or @style or @class]"):
        is_hidden = cleaning.is_hidden(element) or has_name(names_of(element), FOR_SCREEN_READERS)
        if is_hidden and element not in kept and element.tag != "body":
            element.drop_tree()
    for field in list(tree.iter("input")):
        if field.get("type", "").lower() in ("submit", "button"):
            field.tag, field.text = "button", field.get("value", "")
    for cell in tree.xpath("//td[.//img/@alt][not(normalize-space())]"):
        cell.text = " ".join(cell.xpath(".//img/@alt"))  # such as a tick for "yes"


def _likeness(words: str, name: str) -> float:
    own, wanted = set(spelling.split(words[:500])), set(spelling.split(name))
    return len(own & wanted) / (len(own | wanted) or 1)


def _headline(tree: HtmlElement, name: str) -> HtmlElement | None:
    headings = [each for each in tree.iter("h1") if each.text_content().strip()]
    return max(headings, key=lambda each: _likeness(each.text_content(), name), default=None)


def _line_of(lines: list[Written], heading: HtmlElement | None, name: str) -> int:
    if found := [n for n, each in enumerate(lines) if each.element is heading]:
        return found[0]
    fits = [0 if each.role else _likeness(each.text, name) for each in lines[:1000]]
    return fits.index(max(fits)) if fits else 0


def _label(lines: list[Written], writer: Writer) -> None:
    """A line's label is the first line of its small box, or else the heading above it."""
    view = View(boxes=tuple(writer.boxes))
    lineages = [view.lineage(each.box) for each in lines]
    counts = Counter(
        box for line, own in zip(lines, lineages, strict=True) if not line.role for box in own
    )
    firsts: dict[int, int] = {}
    heading = -1
    for number, (line, lineage) in enumerate(zip(lines, lineages, strict=True)):
        box = next((each for each in lineage if each in firsts), None)
        first = firsts[box] if box and counts[box] <= CARD_LINES and line.header < 0 else -1
        is_a_name = first >= 0 and len(lines[first].text) <= LONGEST_LABEL
        is_a_peer = (
            line.element.tag in ("li", "option") and line.element.tag == lines[first].element.tag
        )
        line.label = max(heading, first if is_a_name and not is_a_peer else -1)
        if not line.role:
            heading = number if line.text.startswith("#") else heading
            if _letters(line.text) > 1 and line.element.tag != "button":
                firsts |= {each: number for each in lineage if each not in firsts}


def _set_apart(lines: list[Written]) -> None:
    """On a product's page. A card's label is its longest line, which is most often its name."""
    cards = defaultdict(list)
    for number, line in enumerate(lines):
        if line.beside and not line.role:
            line.role = line.beside[0]
            cards[line.beside[1]].append(number)
    for numbers in cards.values():
        name = max(numbers, key=lambda n: (lines[n].text[0] == "#", _letters(lines[n].text)))
        for number in numbers:
            lines[number].label = name


def _letters(words: str) -> int:
    is_a_status = Cue.SOLD_OUT.is_in(words) or Cue.IN_STOCK.is_in(words)
    return 0 if is_a_status else sum(map(str.isalpha, words))


def _add_data(lines: list[Written], writer: Writer, declared: Declared) -> tuple[int, bool] | None:
    """Returns the line that says whether the product is in stock, if the offers agree."""
    box, element = writer.add_box(0, "data", []), HtmlElement()
    stock: dict[bool, int] = {}

    def add(key: str, value: str, role: Role) -> None:
        own = writer.add_box(box, "datum", [re.sub(r"[\W\d]", "", key)[-60:]])
        lines.append(Written(f"- {key}: {value}", element, own, role))

    for offer in sorted(declared.offers, key=lambda each: (each.variant, each.amount or Decimal())):
        name = f"{offer.variant} › " if offer.variant and len(declared.offers) > 1 else ""
        if offer.amount:
            add(f"{name}price", f"{offer.amount:f} {offer.currency}".strip(), Role.DATA)
        if offer.availability:
            add(f"{name}availability", offer.availability, Role.DATA)
        if offer.is_in_stock is not None:
            stock.setdefault(offer.is_in_stock, len(lines) - 1)
    for key, value in declared.facts:
        if not re.search("price|availability", key, re.IGNORECASE) or not declared.offers:
            add(key, value, Role.DATA if key in TELLING_KEYS else Role.NOISE)
    return next(((line, is_in) for is_in, line in stock.items() if len(stock) == 1), None)


def _blocks(lines: list[Written]) -> list[str]:
    blocks: list[str] = []
    last = None
    for line in lines:
        if line.role not in (Role.CONTENT, Role.DATA, Role.CARD):
            continue
        if line.role == Role.DATA and not (last and last.role == Role.DATA):
            blocks.append("## The page's own data")
            last = None
        is_a_list = last and last.text[:2] == line.text[:2] == "- "
        if is_a_list or (last and last.header == line.header >= 0):
            blocks[-1] += f"\n{line.text}"
        else:
            blocks.append(line.text)
        last = line
    return blocks


def _ends_an_article(lines: list[Written]) -> bool:
    """A teaser is there to lead on, so a link, a form or a box of another kind follows its text."""
    content = [each for each in lines if not each.role]
    if not content or (last := content[-1].element).xpath("not(ancestor::article) or .//a"):
        return False
    own = [each.text for each in content if each.element.getparent() is last.getparent()]
    sizes = [len(each.encode(errors="replace")) for each in own if each[0] not in "#-|"]
    is_a_text = len(sizes) >= PARAGRAPHS and sum(sizes) > ARTICLE and sizes[-1] > 2 * PARAGRAPH
    leads_on = last.xpath(
        "//dialog | //*[contains(@role, 'dialog')]"
        " | (following::a | following::button | following::input)[not(ancestor::footer)]"
    )
    return is_a_text and last.tag == "p" and not leads_on


def _has_an_empty_price(tree: HtmlElement) -> bool:
    named = (e for e in tree.xpath("//body//*[@id or @class]") if "price" in names_of(e).split())
    return any(size(e) < 15 and not re.search(r"\d|\w{5}$", e.text_content()) for e in named)
