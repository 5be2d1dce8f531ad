"""Chooses the blocks that make up a page's main text.

Trafilatura finds where that text is. Its own output is not used, because it drops short
paragraphs, terms and linked lists from the middle of an article, and changes the spacing.
"""

import re
from collections import Counter
from functools import lru_cache

import trafilatura
from lxml import etree
from lxml.html import HtmlElement

from filetext.web.blocks import MOSTLY, Block
from filetext.web.roles import FRAME_ROLES

MARK = re.compile(r"⟦(\d+)⟧")
INLINE_TAGS = ("span", "code", "em", "strong", "b", "i", "tt", "kbd", "var", "samp", "sup", "sub")
FURNITURE_TAGS = {"nav", "footer", "aside", "form"}
FURNITURE_ROLES = {*FRAME_ROLES, "menu"}
FURNITURE_WORDS = (
    r"(?:(?:sub|site|top|main)?(?:nav|menu)(?:bar|box|igation|header|footer)?|breadcrumbs?|footer"
    r"|sidebar|cookies?|consent|gdpr|onetrust|comments?|commentlist|disqus|share|sharing|social"
    r"|related|newsletter|promo|ads?|advert(?:isement)?|sponsored|pagination|toolbar|catlinks"
    r"|printfooter|modal|popup|author-(?:bio|box|tooltip)|(?:login|register|signup)-?form"
    r"|(?:affiliate|product|advertiser)-dis(?:closure|claimer))(?![a-z])"
)
FURNITURE_CLASS = re.compile(rf"(?<![a-z]){FURNITURE_WORDS}")
FURNITURE_ID = re.compile(rf"(?:(?:site|page|main)[-_])?{FURNITURE_WORDS}")
# Such classes describe a post or its layout: "category-social", "has-sidebar".
DESCRIBING_CLASS = re.compile(r"(?<!\S)(?:tag|category|has|no|with)-\S+")
NOTE_CLASS = re.compile("note|admonition|callout|topic|aside--")
CORE_SHARE = 0.9
LONG = 1500
MAX_OPENING = 8


def choose_main_text(tree: HtmlElement, blocks: list[Block]) -> list[Block]:
    """Spoils the text in the tree."""
    lineages = {block: [block.element, *block.element.iterancestors()] for block in blocks}
    protected = {
        element
        for main in tree.xpath("//h1 | //main | //*[@role='main']")
        for element in (main, *main.iterancestors())
        if element.tag not in ("nav", "footer")
    }
    found = _found_by_trafilatura(tree, blocks)
    weights: Counter[HtmlElement] = Counter()
    for block in found:
        weights.update(dict.fromkeys(lineages[block], block.size))
    total = sum(block.size for block in found)
    furniture = {
        element
        for element in {element for lineage in lineages.values() for element in lineage}
        if element not in protected
        and weights[element] < max(LONG, total / 2)
        and _is_furniture(element)
    }
    blocks = [block for block in blocks if furniture.isdisjoint(lineages[block])]
    found = found.intersection(blocks)
    if not found or _is_list_of_links(blocks, found):
        return _without_empty_sections(blocks)

    # The core is the innermost element around nearly all that was found.
    middle = max((block for block in blocks if block in found), key=lambda block: block.size)
    enough = CORE_SHARE * sum(block.size for block in found)
    core = next((each for each in lineages[middle][1:] if weights[each] >= enough), tree)
    # A teaser above a paywall is often missed, so a short find is widened to its article.
    if total < LONG:
        core = next((each for each in lineages[middle] if each.tag == "article"), core)
    first = next(index for index, block in enumerate(blocks) if block in found)
    found |= set(_opening(blocks[: first + 1]))
    kept: list[Block] = []
    for block in blocks:
        if block in found or (
            core in lineages[block] and _belongs(block, kept[-1] if kept else None)
        ):
            kept.append(block)
    return _without_empty_sections(kept)


def _found_by_trafilatura(tree: HtmlElement, blocks: list[Block]) -> set[Block]:
    """Each block is given a numbered mark, and the marks that come back name the blocks."""
    for number, block in enumerate(blocks):
        element, side = max(block.pieces, key=lambda piece: len(getattr(*piece).strip()))
        setattr(element, side, f"⟦{number}⟧{MARK.sub('', getattr(element, side))}")
    etree.strip_tags(tree, *INLINE_TAGS)  # most of its time would go on these
    document = trafilatura.bare_extraction(tree, fast=True, include_comments=False)
    if not isinstance(document, trafilatura.settings.Document):
        return set()
    numbers = set(MARK.findall("".join(document.body.itertext())))
    return {block for number, block in enumerate(blocks) if str(number) in numbers}


def _opening(blocks: list[Block]) -> list[Block]:
    """The headline, and what stands between it and the last of these blocks."""
    headings = [block for block in reversed(blocks) if block.kind == "heading"]
    if not headings:
        return []
    headline = min(headings, key=lambda block: block.element.tag)
    between = [block for block in blocks[blocks.index(headline) + 1 :] if not _is_links(block)]
    # If much stands between, the heading is probably the site's name above its widgets.
    return [headline, *(between if len(between) <= MAX_OPENING else filter(_is_sentence, between))]


def _is_furniture(element: HtmlElement) -> bool:
    if element.tag in ("html", "body", "article", "pre", "dt", "dd") or element.tag[1:].isdigit():
        return False
    classes = element.get("class", "")
    if element.find("p[@class='sidebar-title']") is not None:  # a box in a Sphinx manual's text
        return False
    if element.tag in FURNITURE_TAGS:
        return not NOTE_CLASS.search(classes) and element.getparent().tag != "blockquote"
    return (
        element.get("role") in FURNITURE_ROLES
        or _names_furniture(classes)
        or bool(FURNITURE_ID.match(element.get("id", "").lower()))
    )


@lru_cache(maxsize=1024)
def _names_furniture(classes: str) -> bool:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", "-", classes).lower()
    return bool(FURNITURE_CLASS.search(DESCRIBING_CLASS.sub("", words)))


def _is_links(block: Block) -> bool:
    return block.linked_size > MOSTLY * block.size


def _is_sentence(block: Block) -> bool:
    return block.text.rstrip("\"'”’)").endswith((".", "!", "?", ":", "。"))


def _is_list_of_links(blocks: list[Block], found: set[Block]) -> bool:
    """A table of contents or an index, whose links are its text."""
    links = sum(block.size for block in blocks if _is_links(block))
    rest = sum(block.size for block in blocks) - links
    return links > 2 * rest and sum(block.size for block in found if not _is_links(block)) < LONG


def _belongs(block: Block, previous: Block | None) -> bool:
    """Whether a block that lies among the main text, and was left out, is part of it."""
    if not _is_links(block) or block.kind in ("table", "code") or block.size > LONG:
        return True
    if previous is None:
        return False
    is_announced = previous.text.endswith(":") or previous.kind == "heading"
    is_sibling = previous.element.getparent() is block.element.getparent()
    return is_announced or is_sibling or block.element.tag in ("dt", "dd", "p", "h2", "h3", "h4")


def _without_empty_sections(blocks: list[Block]) -> list[Block]:
    """Headings at the very end stood over something that was removed."""
    end = max((i + 1 for i, block in enumerate(blocks) if block.kind != "heading"), default=None)
    return blocks[:end]
