"""Removes from an HTML tree what a person does not see as text, and spells out what is raised."""

import re

import trafilatura
from lxml import etree
from lxml.html import HtmlElement

from filetext import causes
from filetext.pages import Unreadable
from filetext.text import SUBSCRIPTS, one_line, raised

NOT_TEXT = (
    "head", "title", "script", "style", "noscript", "template", "svg", "canvas", "iframe", "object",
    "embed", "audio", "video", "select", "textarea", "input", "datalist", "dialog", "rt", "rp",
)  # fmt: skip
HIDING_STYLE = re.compile(
    r"(?:^|;)\s*(?:display\s*:\s*none|visibility\s*:\s*hidden"
    r"|(?:font-size|opacity)\s*:\s*0(?:px|pt|r?em|%)?\s*(?:;|!|$)"
    r"|(?:left|text-indent)\s*:\s*-\d{4})",
    re.IGNORECASE,
)
HIDING_CLASSES = {
    "hidden", "d-none", "sr-only", "visually-hidden", "visuallyhidden", "screen-reader-text",
    "off-screen", "offscreen", "mw-editsection", "mw-cite-backlink", "linenos", "lineno",
}  # fmt: skip
SHOWN_WHEN_WIDE = re.compile(r"\b(?:sm|md|lg|xl)[:-](?:block|flex|grid|inline|table)")
PERMALINK_SIGNS = {"¶", "#", "§", "🔗", "↩", "↩\ufe0e", ""}
FOOTNOTE_MARK = re.compile(r"(?:\[[^\]]{1,25}\]\W*)+")


def parse(source: str) -> HtmlElement:
    # With a document type in front, a bare fragment is parsed as a page too.
    if (tree := trafilatura.load_html("<!DOCTYPE html>" + source)) is None:
        raise Unreadable(causes.NO_TEXT)
    _remove_permalinks(tree)
    return tree


def _remove_permalinks(tree: HtmlElement) -> None:
    sections = set()
    for link in tree.xpath("//a[starts-with(@href, '#')][string-length(normalize-space()) < 3]"):
        if one_line(link.text_content()) in PERMALINK_SIGNS:
            sections.add(link.get("href")[1:])
            link.drop_tree()
    # Such an id repeats a heading, so "comments" or "cookie-objects" is a topic and not a widget.
    for element in tree.xpath("//*[@id]"):
        if element.get("id") in sections:
            del element.attrib["id"]


def remove_unseen(tree: HtmlElement) -> None:
    etree.strip_elements(tree, *NOT_TEXT, with_tail=False)
    for element in tree.xpath(".//*[@hidden or @aria-hidden or @style or @class]"):
        # A page marks all of itself so while its cookie dialog is open.
        is_mute = element.get("aria-hidden") == "true" and not _is_revealed(element)
        if not (is_hidden(element) or (is_mute and next(element.iter("main", "h1"), None) is None)):
            continue
        if element.tag in ("td", "th") and element.get("aria-hidden") == "true":
            element.text, element[:] = "", []  # it still takes up its column
        else:
            element.drop_tree()
    for button in list(tree.iter("button")):
        if button.getparent().tag not in ("h2", "h3", "h4", "h5", "h6", "dt", "th", "p"):
            button.drop_tree()


def spell_out(tree: HtmlElement) -> None:
    """Write formulas and raised or lowered text so that they keep their meaning on one line."""
    for formula in list(tree.iter("math")):
        source = formula.get("alttext") or formula.findtext(".//annotation")
        source = source or " ".join(formula.itertext())
        _set_text(formula, re.sub(r"^\{\\\w+style (.*)\}$", r"\1", one_line(source)))
    for element in reversed(list(tree.iter("sup", "sub"))):
        whole = element.text_content()
        if text := one_line(whole):
            written = _raised(element, text) if element.tag == "sup" else _lowered(element, text)
            _set_text(element, f"{written} " if whole[-1].isspace() else written)
    for cell in tree.xpath("//tr[count(*) > 1]/*[.//img/@alt][not(normalize-space())]"):
        _set_text(cell, " ".join(cell.xpath(".//img/@alt")))  # such as a tick for "yes"
    for quotation in tree.iter("q"):
        quotation.text = "“" + (quotation.text or "")
        quotation.tail = "”" + (quotation.tail or "")


def _is_revealed(element: HtmlElement) -> bool:
    """Scripts reveal a hidden body and React's streamed parts. Wikipedia hides formulas' source."""
    is_a_formula = "mwe-math" in element.get("class", "")
    return element.tag == "body" or element.get("id", "").startswith("S:") or is_a_formula


def is_hidden(element: HtmlElement) -> bool:
    classes = element.get("class", "")
    if _is_revealed(element):
        return False
    if element.get("hidden") not in (None, "until-found"):
        return True
    if HIDING_STYLE.search(element.get("style", "")):
        return True
    return not HIDING_CLASSES.isdisjoint(classes.split()) and not SHOWN_WHEN_WIDE.search(classes)


def _raised(element: HtmlElement, text: str) -> str:
    is_linked = element.xpath("boolean((.//a | parent::a)[contains(@href, '#')])")
    if FOOTNOTE_MARK.fullmatch(text) or (is_linked and len(text) < 12):
        return ""
    return raised(text)


def _lowered(element: HtmlElement, text: str) -> str:
    """CO2 stays as people search for it, but digits must not run together."""
    before = element.xpath("string(preceding-sibling::node()[1])")[-1:]
    after = (element.tail or "")[:1]
    return text.translate(SUBSCRIPTS) if before.isdigit() or after.isdigit() else text


def _set_text(element: HtmlElement, text: str) -> None:
    element.text, element[:] = text, []
