"""What a page declares for programs, in JSON-LD, microdata and Open Graph."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from extruct import JsonLdExtractor, MicrodataExtractor, OpenGraphExtractor
from lxml.html import HtmlElement

from filetext.text import one_line
from language import numerals, spelling

MOST_FACTS, MOST_OFFERS = 200, 50
PRODUCTS = {
    "Product",
    "ProductGroup",
    "IndividualProduct",
    "ProductModel",
    "Book",
    "Vehicle",
    "Car",
}
IN_STOCK = {"instock", "limitedavailability", "onlineonly", "instoreonly"}
OUT_OF_STOCK = {"outofstock", "soldout", "discontinued", "oos", "preorder", "backorder"}
TELLING_KEYS = {"startDate", "endDate", "eventStatus", "softwareVersion", "applicationDeadline"}

Item = dict[str, Any]


@dataclass(frozen=True)
class Offer:
    amount: Decimal | None
    currency: str = ""
    availability: str = ""
    variant: str = ""
    is_lowest: bool = False

    @property
    def is_in_stock(self) -> bool | None:
        said = re.sub(r"[\W_]", "", self.availability).lower()
        return True if said in IN_STOCK else False if said in OUT_OF_STOCK else None


@dataclass
class Declared:
    name: str = ""
    offers: list[Offer] = field(default_factory=list)  # of the page's own product
    facts: list[tuple[str, str]] = field(default_factory=list)  # all else, by its keys


def read_declared(tree: HtmlElement, url: str, headline: str) -> Declared:
    linked: list[Any] = []
    scoped: list[Any] = []
    graph: dict[str, str] = {}
    for script in tree.xpath("//script[@type='application/ld+json']"):
        with suppress(ValueError, IndexError, RecursionError):
            linked += JsonLdExtractor().extract_items(script)
    with suppress(ValueError, KeyError, RecursionError):
        scoped = MicrodataExtractor().extract_items(tree, url)
    for each in OpenGraphExtractor().extract_items(tree):
        graph |= {key.partition(":")[2]: value for key, value in reversed(each["properties"])}
    tops = list(_tops([*linked, *map(_as_linked, scoped)]))
    products = [each for each in tops if PRODUCTS & _types(each) or "offers" in each]
    own = _own(products, f"{headline} {graph.get('title', '')}")
    offers = [offer for each in own for offer in _offers(each)]
    if not any(each.amount for each in offers):
        offers += (o for each in tops if "Offer" in _types(each) for o in _offers({"offers": each}))
    if not any(each.amount for each in offers):
        amount = _amount(graph.get("sale_price:amount") or graph.get("price:amount"))
        said = _text(graph.get("availability"))
        offers += (
            [Offer(amount, _text(graph.get("price:currency")), said)] if amount or said else []
        )
    facts = [*_facts(linked, ""), *((f"og:{k}", _text(v)) for k, v in sorted(graph.items()))]
    return Declared(
        next(filter(None, (_text(each.get("name")) for each in own)), ""),
        list(dict.fromkeys(offers))[:MOST_OFFERS],
        list(dict.fromkeys(facts))[:MOST_FACTS],
    )


def _as_linked(value: Any) -> Any:
    if isinstance(value, dict):
        fields = {key: _as_linked(each) for key, each in value.get("properties", {}).items()}
        return fields | {"@type": value.get("type", "")}
    return list(map(_as_linked, value)) if isinstance(value, list) else value


def _each(value: Any) -> list[Item]:
    return [each for each in (value if isinstance(value, list) else [value]) if type(each) is dict]


def _tops(items: Any) -> Iterator[Item]:
    """Not what is nested as a list's entry, an accessory or a similar product."""
    for item in _each(items):
        yield item
        for key in ("@graph", "mainEntity", "mainContentOfPage", "object"):
            yield from _tops(item.get(key))


def _types(item: Item) -> set[str]:
    return set(re.findall(r"\w+", str(item.get("@type", ""))))


def _own(products: list[Item], headline: str) -> list[Item]:
    """Those whose name fits the headline best. Related products are often declared alike."""
    said = set(spelling.split(headline))

    def fit(product: Item) -> float:
        words = set(spelling.split(_text(product.get("name"))))
        return len(words & said) ** 2 / len(words) / len(said) if words and said else 0.01

    best = max(map(fit, products), default=0)
    return [each for each in products if fit(each) == best and (best or len(products) == 1)]


def _offers(product: Item, variant: str = "") -> Iterator[Offer]:
    for each in _each(product.get("hasVariant")):
        yield from _offers(each, _text(each.get("name")))
    for offer in _each(product.get("offers")) or [product]:
        if offer is not product and _each(offer.get("offers")):
            yield from _offers(offer, variant)
            continue
        terms = [each for each in _each(offer.get("priceSpecification")) if "priceType" not in each]
        priced = offer if _amount(offer.get("price")) or not terms else terms[0]
        amount, low = _amount(priced.get("price")), _amount(offer.get("lowPrice"))
        availability = _text(offer.get("availability")).rpartition("/")[2]
        if amount or low or availability:
            currency = _text(priced.get("priceCurrency") or offer.get("priceCurrency"))
            is_lowest = bool(not amount and low and low != _amount(offer.get("highPrice")))
            name = variant or (_text(offer.get("name")) if offer is not product else "")
            yield Offer(amount or low, currency[:10], availability, name, is_lowest)


def _text(value: Any) -> str:
    first = value[0] if isinstance(value, list) and value else value
    return one_line(str(first))[:300] if isinstance(first, str | int | float) else ""


def _amount(value: Any) -> Decimal | None:
    """The standard asks for a decimal point, but shops also write 1.299,00 €."""
    found = re.search(r"\d(?:[\d., ]{0,20}\d)?", _text(value))
    readings = numerals.readings(found[0]) if found else {}
    return readings.get(".") or readings.get(",") or None


def _facts(value: Any, path: str) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for key in sorted(value):
            if not key.startswith("@") or key == "@graph":
                yield from _facts(value[key], key if path in ("", "@graph") else f"{path} › {key}")
    elif isinstance(value, list):
        for each in value:
            yield from _facts(each, path)
    elif said := _text(value):
        yield one_line(path)[:200], said
