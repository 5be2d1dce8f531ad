"""What a page's own style blocks strike through or hide, on a wide screen."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import cssselect
from lxml import etree
from lxml.html import HtmlElement

DECORATION, DISPLAY = "text-decoration", "display"
MOST_SELECTORS = 300  # that are looked up in one page


class _Rule(NamedTuple):
    selector: str
    value: str
    names: frozenset[str]  # the classes and the id that its element must have


class Styles:
    def __init__(self, tree: HtmlElement) -> None:
        self.are_linked = bool(tree.xpath("//link[contains(@rel, 'stylesheet')]"))
        self._tree = tree
        self._rules: defaultdict[str, list[_Rule]] = defaultdict(list)
        self._found: dict[str, dict[HtmlElement, tuple[int, int, int]]] = {}
        for block in tree.xpath("//style[not(ancestor::noscript or ancestor::template)]"):
            if _applies(block.get("media", "")):
                for name, rule in _rules(block.text or ""):
                    self._rules[name].append(rule)

    def mark_struck(self) -> None:
        """In each element's own style. Call it before anything is removed from the tree."""
        striking = (each for each in self._rules[DECORATION] if "line-through" in each.value)
        for element in {e: None for rule in striking for e in self._matches(rule.selector)}:
            if "line-through" in self._value(element, DECORATION):
                element.set("style", f"{element.get('style', '')};{DECORATION}:line-through")

    def hides(self, element: HtmlElement) -> bool:
        """A script reveals what holds the headline."""
        parts = (e for e in (element, *element.iterancestors()) if e.find(".//h1") is None)
        return any(self._value(each, DISPLAY).startswith("none") for each in parts)

    def _value(self, element: HtmlElement, name: str) -> str:
        if name in element.get("style", ""):
            return ""
        own = {f"#{element.get('id')}", *(f".{each}" for each in element.classes)}
        ranked = (
            ("!important" in rule.value, weight, order, rule.value)
            for order, rule in enumerate(self._rules[name])
            if rule.names <= own and (weight := self._matches(rule.selector).get(element))
        )
        return max(ranked, default=("",))[-1]

    def _matches(self, selector: str) -> dict[HtmlElement, tuple[int, int, int]]:
        """Each element with the selector's specificity."""
        if selector not in self._found and len(self._found) < MOST_SELECTORS:
            try:
                weight = cssselect.parse(selector)[0].specificity()
                self._found[selector] = dict.fromkeys(self._tree.cssselect(selector), weight)
            except (cssselect.SelectorError, etree.XPathError, ValueError, RecursionError):
                self._found[selector] = {}
        return self._found.get(selector, {})


def _applies(condition: str) -> bool:
    is_for_paper = "print" in condition and "screen" not in condition
    return not (is_for_paper or "max-width" in condition or "keyframes" in condition)


def _rules(sheet: str) -> Iterator[tuple[str, _Rule]]:
    """Not those that are nested in another selector's."""
    around: list[str] = []
    parts = re.split("([{}])", re.sub(r"(?s)/\*.*?(?:\*/|$)", "", sheet))
    for words, brace in zip(parts[::2], parts[1::2], strict=False):
        if brace == "{":
            around.append(words.rpartition(";")[2].strip())
            continue
        selectors = around.pop() if around else ""
        said = re.findall(
            rf"(?<![\w-])({DECORATION}|{DISPLAY})(?:-line)?\s*:([^;]*)", words.lower()
        )
        if not said or len(around) > 5 or not all(e[:1] == "@" and _applies(e) for e in around):
            continue
        for selector in re.findall(r"(?:\([^()]*\)|[^,])+", selectors[:5000]):
            last = re.split(r"[\s>+~]", re.sub(r"\(.*\)|\[.*?]", "", selector.strip()))[-1]
            names = frozenset(re.findall(r"[.#][\w-]+", last))
            yield from ((name, _Rule(selector, value.strip(), names)) for name, value in said)
