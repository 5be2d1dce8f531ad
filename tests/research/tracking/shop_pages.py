"""A shop's pages, and what successive looks at them give."""

import json
from datetime import UTC, datetime

from filetext.web.whole import read_whole
from research.engine.documents import Document
from research.tracking import differences, typed, values
from research.tracking.in_pages import TrackedPage
from research.tracking.naming import Names
from research.tracking.results import Sighting

URL, NOW = "https://shop.example/lamp", datetime(2026, 5, 4, 9, 41, tzinfo=UTC)
ABOUT = "<p>The Fjord lamp has a linen shade and an oak foot, and its cord is two metres long.</p>"
PRICE = '<p class="price">€{}</p>'
TWO = '<p class="price"><span class="a">€60</span> <span class="b">€48</span></p>'
CART, LINKED = "<button>Add to cart</button>", '<link rel="stylesheet" href="/a.css">'


def html(body, head="", title="Fjord Lamp"):
    return (
        f'<html lang="en"><head><title>{title}</title>{head}</head><body>'
        f'<nav><a href="/">Home</a></nav><main><h1>{title}</h1>{body}{ABOUT}</main></body></html>'
    )


def page(*parts, **named):
    return Document(read_whole(html(*parts, **named), URL), NOW)


def declaring(price, name="Fjord Lamp", **offer):
    offer |= {"@type": "Offer", "price": price, "priceCurrency": "EUR"}
    data = {"@context": "https://schema.org", "@type": "Product", "name": name, "offers": offer}
    return f'<script type="application/ld+json">{json.dumps(data)}</script>'


def followed(*documents, row="Fjord Lamp", column="Price"):
    """The cell's value at each look."""
    table, known, seen = typed.read(f"Name, {column}\n{row}"), [], []
    for document in documents:
        find = next(iter(TrackedPage(document, Names(table)).finds(known)), None)
        seen.append(find and values.shown(find.value, find.column))
        if find and not find.value.doubt:
            assert find.passage.text in document.page.text or find.passage.header
            known = [Sighting(find.row.key, find.column.key, find.value, URL, anchor=find.anchor)]
    return seen


def told(old, new):
    return [(each.old, each.new) for each in differences.between(old, new)[0]]


def card(name, *lines, link=True):
    title = f'<a href="/{name}">{name}</a>' if link else name
    return f'<div class="card"><h3>{title}</h3>{"".join(f"<p>{e}</p>" for e in lines)}</div>'
