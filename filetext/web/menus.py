"""Finds the menus and tables of contents that stand within a page's main text."""

from collections.abc import Iterator
from itertools import groupby

from lxml.html import HtmlElement

from filetext.web.blocks import LISTS, Block

FEWEST_ENTRIES = 3  # one or two links alone may be an address, or a term above its definition
LIST_TAGS = ("dl", *LISTS)


def menus_among(blocks: list[Block]) -> Iterator[Block]:
    """A menu is one list, or a run of blocks with an entry each."""
    for is_menu, grouped in groupby(blocks, _is_entries):
        run = list(grouped)
        is_long = sum(len(block.lines) for block in run) >= FEWEST_ENTRIES
        if is_menu and (is_long or _is_in_contents(run[-1].element)):
            yield from run


def _is_entries(block: Block) -> bool:
    """Links with a few words beside each may be a team or a price list, so the markup decides."""
    half, element = len(block.lines) / 2, block.element
    if sum(line.is_only_a_pointer for line in block.linked_lines) > half:
        return True
    if len(block.linked_lines) > half:
        return _is_in_contents(element)
    # The caption of such a list.
    following = element.getnext()
    return (
        following is not None
        and following.tag in LIST_TAGS
        and element.getprevious() is None
        and _is_contents(element.getparent())
    )


def _is_in_contents(element: HtmlElement) -> bool:
    lists = (each for each in (element, *element.iterancestors()) if each.tag in LIST_TAGS)
    return any(_is_contents(each) or _is_contents(each.getparent()) for each in lists)


def _is_contents(element: HtmlElement) -> bool:
    is_declared = element.get("role") == "doc-toc" or "toc" in element.get("class", "").split()
    return is_declared and element.tag != "body"
