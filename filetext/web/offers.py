"""Finds the prices on a page, and which of them its own product sells for.

What the page declares is held against what it shows. Its structure decides the rest.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

import price_parser
from lxml.html import HtmlElement

from filetext.views import STRUCK, Price
from filetext.web.declared import Offer
from filetext.web.lines import Written
from filetext.web.roles import PRICE_NAME, has_name, names_of, size
from filetext.web.styles import Styles
from language import quantities, stock, units
from language.cues import Cue
from language.quantities import Quantity
from language.stock import Stock

MOST_PRICES, LONGEST_LINE, PROSE = 60, 300, 60
SURE, LEAD = 1.0, 0.02  # the score of a selling price, and its lead over any other sum
OUTRANKS_THE_DATA = 3.0
MARKS = "-#:–| "  # around a name
STOCK_REACH = 40  # lines from the price
FORMER = (
    "old", "was", "compare", "list price", "listprice", "rrp", "msrp", "uvp", "original",
    "previous", "before", "retail",
)  # fmt: skip
OTHER_SUM = re.compile(
    r"\b(?:ship\w*|deliver\w*|sav(?:e|ings?)|instal\w+|financ\w*|monthly|per unit|ppu|base price"
    r"|unit price|conv\w*|approx\w*|warranty|coupon|mini ?cart|subtotal|ex(?:cl)? (?:vat|tax)"
    r"|price tax)\b"
)
CURRENT = (
    "sale", "special", "current", "final", "now", "our", "ourprice", "actual", "new", "main",
    "offer",
)  # fmt: skip


@dataclass
class _Candidate:
    price: Price
    score: float
    element: HtmlElement


def find_prices(
    lines: Sequence[Written], offers: Sequence[Offer], headline: int, language: str | None
) -> list[Price]:
    """The likeliest first. `headline` is the line that names the product."""
    declared = {each.amount: each for each in offers if each.amount}
    found: list[_Candidate] = []
    former: set[Decimal] = set()
    last_struck = -9
    all_sums = [list(_sums(line, declared, language)) for line in lines]
    for number, (line, sums) in enumerate(zip(lines, all_sums, strict=True)):
        # Templates also call a price old where no new one stands beside it.
        near = (pair for each in all_sums[max(number - 3, 0) : number + 4] for pair in each)
        has_a_successor = sums and any(
            not (_is_named_former(each, element) or OTHER_SUM.search(names_of(element)))
            for each, element in near
        )
        has_a_new_one = sums and any(
            not _is_called_former(each, lines[n].text)
            for n in range(max(number - 1, 0), min(number + 2, len(lines)))
            for each, _ in all_sums[n]
        )
        old = [
            each
            for each, element in sums
            if any(
                found.start() <= each.start < found.end() for found in STRUCK.finditer(line.text)
            )
            or ((declared or has_a_successor) and _is_named_former(each, element))
            or (has_a_new_one and _is_called_former(each, line.text))
        ]
        former.update(each.readings[-1] for each in old)
        last_struck = number if old else last_struck
        for each, element in sums:
            if each not in old:
                amount = next((n for n in each.readings if n in declared), each.readings[-1])
                offer = declared.get(amount)
                is_code = offer and len(offer.currency) == 3 and offer.currency.isupper()
                is_known = bool(units.names(None).at(each.unit, 0)[0])
                is_meant = (
                    offer and is_code and (not is_known or units.agree(each.unit, offer.currency))
                )
                others = [other for other, _ in sums]
                ends = (o for o in others if o.opens_a_range and o.end <= each.start < o.end + 6)
                opens = each.opens_a_range and any(0 <= o.start - each.end < 6 for o in others)
                price = Price(
                    each.text,
                    f"{amount:f}",
                    offer.currency if offer and is_meant else each.unit,
                    number,
                    each.per,
                    is_bound=each.bound in ("above", "below") or opens or any(ends),
                    is_declared=offer is not None,
                    is_reduced=number - last_struck < 2,
                )
                score = _score(price, element, others, lines, headline)
                found.append(_Candidate(price, score, element))
    _mark_rivals(found, lines, headline)
    found.sort(key=lambda each: -each.score)
    prices = [each.price for each in found[:MOST_PRICES]]
    rival = next((e.score for e in found if e.price.amount != prices[0].amount), -99)
    is_sure = bool(found) and found[0].score >= SURE and found[0].score - rival >= LEAD
    is_sure = is_sure and (prices[0].is_declared or not _is_anothers(found[0], lines, headline))
    # A script may draw the price that the data gives. A figure nearby must then be a plain price.
    unseen = declared.keys() - former - {Decimal(each.amount) for each in prices}
    if is_sure and (prices[0].is_declared or not unseen or found[0].score >= OUTRANKS_THE_DATA):
        prices[0] = replace(prices[0], is_own=True)
    elif len(declared) == 1 and declared.keys() - former:
        ((amount, offer),) = declared.items()
        text = f"{amount:f} {offer.currency}".strip()
        own = Price(text, f"{amount:f}", offer.currency, -1, "", offer.is_lowest, True, True)
        prices.insert(0, own)
    return prices


def find_stock(
    lines: Sequence[Written],
    headline: int,
    price: int,
    declared: tuple[int, bool] | None,
    styles: Styles,
) -> tuple[int, bool] | None:
    """The line that says whether the product can be had, and what it says."""
    said: dict[Stock, tuple[bool, bool, int]] = {}
    denials: list[int] = []
    start = max(min(headline, price if price >= 0 else headline) - 2, 0)
    is_own = True  # until another section begins
    for number, line in enumerate(lines[start : max(headline, price) + STOCK_REACH], start):
        words = re.sub(r"^\| ([^|]*) \| ([^|]*) \|$", r"\1: \2", STRUCK.sub("", line.text))
        if line.role or line.beside or _is_in_another_card(line, lines, headline):
            continue
        if number > max(headline, price) and words.startswith("#"):
            is_own = bool(stock.is_mentioned(words) or stock.stated(words))
        if is_prose := len(words) > 60:
            words = stock.sentence_in(words)
        if line.element.tag == "option" or not (state := stock.stated(words)):
            continue
        holder = next((e for w, e, _ in line.pieces if stock.stated(w) == state), line.element)
        if styles.hides(holder) or not (is_own or stock.is_mentioned(words)):
            continue
        is_aside = bool(line.element.xpath("ancestor-or-self::aside"))
        # Themes keep a badge for each state, which a style sheet that we do not read may hide.
        may_be_hidden = styles.are_linked and Cue.SOLD_OUT.is_in(names_of(holder))
        if is_own and not (is_aside or may_be_hidden) and stock.is_denied(words):
            denials.append(number)
        if not (is_prose and declared):
            is_disabled = line.element.get("disabled") is not None
            state = Stock.OUT if state == Stock.IN and is_disabled else state
            is_a_button = line.element.tag == "button" or not stock.stated(
                Cue.BUY.pattern.sub("", words)
            )
            rank = is_aside or is_prose, state == Stock.IN and is_a_button, number
            said[state] = min(rank, said.get(state, rank))
    is_affirmed = Stock.IN in said and not any(said[Stock.IN][:2])
    if denials and not is_affirmed:  # whatever a button and the data say
        return denials[0], False
    promise = said.pop(Stock.PROMISED, None)
    if not said:
        return declared or (promise and (promise[2], False))
    first = min(said, key=said.__getitem__)
    # A stylesheet may hide one of the two, so the page's data decides between them.
    if declared and first != Stock.LATER and said.keys() >= {Stock.IN, Stock.OUT}:
        first = Stock.IN if declared[1] else Stock.OUT
    # What can only be ordered has a button too.
    elif declared and not declared[1] and first == Stock.IN and said[first][1]:
        return declared
    return said[first][2], first == Stock.IN


def _sums(
    line: Written, declared: dict[Decimal, Offer], language: str | None
) -> Iterator[tuple[Quantity, HtmlElement]]:
    """A figure without a currency counts where the markup calls it a price."""
    figures = [(words, element) for words, element, _ in line.pieces if re.search(r"\d", words)]
    if not figures or len(line.text) > LONGEST_LINE:
        return
    for each in quantities.find(line.text.replace("~~", "; "), language):
        if each.is_spelled or each.readings[-1] <= 0 or (each.unit and not each.currency):
            continue
        digits = re.findall(r"\d+", each.text)[0]
        rank = len(re.findall(rf"(?<!\d){digits}(?!\d)", line.text[: each.start]))
        holders = [e for w, e in figures for _ in re.findall(rf"(?<!\d){digits}(?!\d)", w)]
        element = holders[min(rank, len(holders) - 1)] if holders else figures[0][1]
        is_apart = not any(each.text[-3:] in words for words, _ in figures)
        if each.is_scaled and is_apart and re.search(r"\d [A-Za-z]$", each.text):  # such as a size
            bare = quantities.find(each.text[:-2], language)[0]
            each = replace(bare, start=each.start, end=each.end - 2)
        if not each.unit:
            each = _with_its_sign(each, line.text)
        has_cents = re.search(r"[.,]\d\d$", each.text) and not each.counted
        is_declared = not declared.keys().isdisjoint(each.readings)
        is_alone = PRICE_NAME.search(names_of(element)) and size(element) < len(each.text) + 6
        if each.unit or ((has_cents or is_declared or is_alone) and _is_named_a_price(element)):
            yield each, element


def _with_its_sign(each: Quantity, line: str) -> Quantity:
    """Shops write currencies in ways that the CLDR does not know, such as "lei" and "Ft"."""
    after = re.match(r" ?([^\d\s|~]{1,6})(?!\w)", line[each.end :])
    before = re.search(r"(?<!\w)([^\d\s|~]{1,6}) ?$", line[: each.start])
    for beside in filter(None, (after, before)):
        sign = price_parser.Price.fromstring(f"1 {beside[1]}").currency or ""
        if len(sign) >= max(len(beside[1].rstrip(".,*")), 1 + sign.isascii()):
            start = each.start - (len(beside[0]) if beside is before else 0)
            end = each.end + (len(beside[0]) if beside is after else 0)
            read = quantities.with_unit(each, "EUR")  # money is seldom priced to three places
            return replace(read, text=line[start:end], start=start, end=end, unit=sign, counted="")
    return each


def _names(element: HtmlElement) -> str:
    """Of the element, and of those around it that hold little else."""
    around = [each for each in list(element.iterancestors())[:3] if size(each) < 60]
    return " ".join(f"{names_of(e)} {e.get('itemprop', '').lower()}" for e in (element, *around))


def _is_named_a_price(element: HtmlElement) -> bool:
    return bool(PRICE_NAME.search(_names(element)))


def _is_named_former(each: Quantity, element: HtmlElement) -> bool:
    digits = re.sub(r"\D", "", each.text)
    alone = (
        e
        for e in [element, *element.iterancestors()][:3]
        if re.sub(r"\D", "", e.text_content()) == digits
    )
    return any(has_name(names_of(e), FORMER) for e in alone)


def _is_called_former(each: Quantity, line: str) -> bool:
    ends = (found.end() for found in Cue.FORMERLY.pattern.finditer(line, 0, each.start))
    return any(not line[end : each.start].strip(" :.*") for end in ends)


def _score(
    price: Price,
    element: HtmlElement,
    sums: list[Quantity],
    lines: Sequence[Written],
    headline: int,
) -> float:
    line, names = lines[price.line], _names(element)
    own = next(each for each in sums if each.text == price.text)
    start = max((each.end for each in sums if each.end <= own.start), default=0)
    end = min((each.start for each in sums if each.start >= own.end), default=len(line.text))
    before, after = line.text[start : own.start], line.text[own.end : end]
    after = after if end == len(line.text) else ""  # or it is the label of the next sum
    rest = Cue.PRICE.pattern.sub("", Cue.WITH_TAX.pattern.sub("", f"{before} {after}"))
    words = sum(1 + len(word) // 12 for word in re.findall(r"[^\W\d]{2,}", rest))
    is_named = bool(PRICE_NAME.search(names))
    above = lines[price.line - 1].text if price.line and not start else ""
    if not re.search(r"\w", before) and len(above) < 25 and above.endswith(":"):
        before = above
    distance = price.line - headline
    signs = [
        (4, price.is_declared),
        (2, is_named),
        (0.5, is_named and has_name(names, CURRENT)),
        (2, not words),
        (-1, words and not is_named),
        (-0.5 if is_named and not before.strip("-| ") else -1.5, words > 4),
        (-1.5, words and start and not price.is_reduced),  # a remark on the sum before it
        (1, Cue.PRICE.is_all_of(before)),
        (2.5 if words and not is_named else 1, price.is_reduced),
        (-4, line.role or line.beside),
        (-3, Cue.OTHER_SUM.is_in(before) or OTHER_SUM.search(names)),
        (-2, not is_named and Cue.OTHER_SUM.is_in(after[:15])),
        (-3, re.search(r"(?:\+|\d ?[x×]) ?$", before)),  # a surcharge, or an instalment
        (-1, price.is_bound),
        (-2, _is_named_former(own, element)),
        (-0.5 if units.is_duration(price.per) else -3, price.per),
        (-3, line.element.tag == "option"),
        (-2, element.xpath("ancestor-or-self::a[@href][not(starts-with(@href, '#'))]")),
        (-3.5, _is_in_another_card(line, lines, headline)),
        (-min(distance / 25, 4) if distance >= 0 else -min(0.3 - distance / 8, 4), True),
        (-0.03 * sums.index(own), True),
    ]
    return sum(weight for weight, holds in signs if holds)


def _is_in_another_card(line: Written, lines: Sequence[Written], headline: int) -> bool:
    """Whether it stands in a small box of its own, under another heading than the product's."""
    if line.label in (-1, headline) or not (title := lines[line.label]).text.startswith("#"):
        return False
    card = title.element.getparent()
    is_inside = card is not None and card in line.element.iterancestors()
    is_apart = is_inside and card not in lines[headline].element.iterancestors()
    return is_apart and size(card) < 300 and not Cue.PRICE.is_all_of(title.text)


def _is_anothers(found: _Candidate, lines: Sequence[Written], headline: int) -> bool:
    """Whether it stands in a later section than the headline's, or after a link that names it."""
    at = found.price.line
    if at <= headline:
        return False
    around = {lines[headline].element, *lines[headline].element.iterancestors()}
    boxes = [e for e in (found.element, *found.element.iterancestors()) if e not in around]
    start = next((n for n in range(at - 1, headline, -1) if lines[n].text[0] == "#"), None)
    if start and not _goes_on_selling(lines[start].text, lines[headline].text):
        # A subtitle follows the headline at once, and shares its box.
        follows_prose = any(len(e.text) > PROSE and not e.role for e in lines[headline + 1 : start])
        if follows_prose or lines[start].element.getparent() in boxes:
            return True
    before = STRUCK.sub("", lines[at].text).partition(found.price.text)[0].strip(MARKS)
    named = lines[at if before else at - 1]
    # A link in a line of its own may lead to the maker, unless it shares a box with the price.
    if not (before or {named.element, *named.element.iterancestors()}.intersection(boxes[:2])):
        return False
    name = before or named.text.strip(MARKS)
    links = named.element.xpath("descendant-or-self::a[@href][not(starts-with(@href, '#'))]")
    is_linked = any(each.text_content().split() == name.split() for each in links)
    return is_linked and not _goes_on_selling(name, lines[headline].text)


def _goes_on_selling(words: str, headline: str) -> bool:
    words, name = words.lstrip("# "), headline.lstrip("# ")
    is_of_the_offer = Cue.PRICE.is_in(words) or Cue.BUY.is_in(words) or stock.stated(words)
    return bool(is_of_the_offer or not any(map(str.isalpha, words)) or (name and name in words))


def _mark_rivals(found: list[_Candidate], lines: Sequence[Written], headline: int) -> None:
    """Prices that look alike, each under a name of its own, are a list and none is the page's."""

    def look(each: _Candidate) -> tuple[object, ...]:
        element = lines[each.price.line].element
        parent = element.getparent()
        outer = None if parent is None else parent.getparent()
        return element.tag, element.get("class"), outer, lines[each.price.line].header

    looks = list(map(look, found))
    for each, own in zip(found, looks, strict=True):
        like = [other.price for other, its in zip(found[:500], looks, strict=False) if its == own]
        labels = {lines[price.line].label for price in like}
        if len(labels) > 1 and lines[each.price.line].label != headline:
            each.score -= 3 * (len({price.amount for price in like}) > 1)
