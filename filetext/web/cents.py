"""Gives a point to cents that only markup sets apart, so that 8<sup>90</sup> is not 890."""

import re
from typing import Any

from lxml.html import HtmlElement

from filetext.web.blocks import BLOCK_TAGS
from filetext.web.roles import PRICE_NAME, has_name, names_of
from language import units

_WHOLE = re.compile(r"(?<![\d.,])(?:\d{1,3}(?:([., ])\d{3})+|\d+) ?([.,]?) ?([€$£]?) ?$")
_CENTS = re.compile(r" ?([€$£]?) ?([.,]?) ?(\d\d)( ?(?:[^\w\s%]|[^\W\d]{1,3}\.?)? ?)")
NAMES = (
    "cent",
    "cents",
    "centimes",
    "decimal",
    "decimals",
    "fraction",
    "sup",
    "super",
    "superscript",
)
REACH = 5  # pieces of text

Text = Any  # a string of lxml's, which knows its element


def join_cents(tree: HtmlElement) -> None:
    nodes = tree.xpath("//text()")
    texts = [re.sub(r"\s+", " ", each) for each in nodes]
    for at, words in enumerate(texts):
        if not (cents := _CENTS.fullmatch(words)):
            continue
        first = max(at - REACH, 0)
        before = re.sub(" +", " ", "".join(texts[first:at])[-40:])
        if not (whole := _WHOLE.search(before)):
            continue
        last = max(n for n in range(first, at) if any(map(str.isdigit, texts[n])))
        after = cents[4] + "".join(texts[at + 1 : at + REACH])
        if (inner := _joinable(nodes[last], nodes[at], whole, cents, after)) is None:
            continue
        point = whole[2] or cents[2] or ("," if whole[1] == "." else ".")
        sign = whole[3] or cents[1]
        written = f"{point}{cents[3]}{sign and f' {sign}'}{cents[4]}"
        texts[last : at + 1] = [texts[last].rstrip(" .,€$£"), *[""] * (at - last - 1), written]
        for node, text in zip(nodes[last : at + 1], texts[last : at + 1], strict=True):
            setattr(node.getparent(), "text" if node.is_text else "tail", text)
        for element in inner:
            element.tag = "span" if element.tag in (*BLOCK_TAGS, "sup") else element.tag


def _joinable(
    first: Text, second: Text, whole: re.Match[str], cents: re.Match[str], after: str
) -> list[HtmlElement] | None:
    """The elements that part the two figures, if these are one sum."""
    ours, theirs = _lineage(second), _lineage(first)
    box = next(each for each in ours if each in theirs)
    own = ours[: ours.index(box)]
    inner = [*own, *theirs[: theirs.index(box)]]
    is_a_note = any("#" in each.get("href", "") for each in own)
    if is_a_note or not inner or {"td", "th", "li", "option", "s", "del"} & {e.tag for e in inner}:
        return None
    is_named = any(PRICE_NAME.search(names_of(each)) for each in ours[:3])
    is_raised = any(
        e.tag == "sup" or "super" in e.get("style", "") or has_name(names_of(e), NAMES) for e in own
    )
    lead, names = whole.string[: whole.start()].rstrip(), units.names(None)
    signs = [names.before(lead, len(lead))[0], whole[3], cents[1], names.at(after.lstrip(), 0)[0]]
    is_money = [bool(each) and units.is_money(each) for each in signs]
    spare = 3 if is_money[0] or is_money[3] else 1  # characters, for a currency or a star
    is_alone = len("".join(box.text_content().split())) <= len(whole[0] + cents[0].strip()) + spare
    if not (is_named or any(is_money)) or after.lstrip().startswith("%"):
        return None
    counts = units.is_duration(signs[3]) or (any(map(str.isalpha, cents[4])) and not is_money[3])
    if counts and not is_raised:  # as in "90 days" and "90 cm"
        return None
    if not BLOCK_TAGS.isdisjoint(each.tag for each in inner):
        is_one = is_alone and (is_raised or is_named) and sum(is_money) < 2
        return list(box.iterdescendants()) if is_one else None
    if whole[3] or cents[1]:  # the sign may be that of another price, as in 59 €49
        return inner if is_raised or (is_alone and sum(is_money) == 1) else None
    touches = not (whole[0].endswith(" ") or cents[0].startswith(" "))
    return inner if is_raised or touches or cents[2] or (whole[2] and is_alone) else None


def _lineage(node: Text) -> list[HtmlElement]:
    holder = node.getparent()
    return [holder, *holder.iterancestors()][node.is_tail :]
