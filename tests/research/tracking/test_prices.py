"""Which price a shop's page gives, and how it is followed."""

import pytest

from research.tracking import typed
from research.tracking.in_pages import TrackedPage
from research.tracking.naming import Names
from tests.research.tracking.shop_pages import (
    LINKED,
    PRICE,
    TWO,
    card,
    declaring,
    followed,
    page,
    told,
)


@pytest.mark.parametrize(
    "body",
    [
        "<form><p>Price: €{}</p><button>Add to basket</button></form>",
        "<div><span>€{}</span><button>Buy</button></div>",
        "<span>€{}</span><p>Spare bulbs are all priced €2, €3 and €5.</p>",
        '<div><span class="price">€{}</span><span>5% </span><a href="/o">See offers</a></div>',
        "<table><tr><td>List price:</td><td><s>€99</s></td></tr>"
        "<tr><td>This week only:</td><td>€{}</td></tr></table>",
        "<p>€{}</p><table><tr><th></th><th>Fjord Lamp</th><th>Other</th></tr>"
        "<tr><td>Price</td><td>From €55</td><td>€60</td></tr></table>",
        "<p>Shipping cost: €4.90</p>" + PRICE,
        PRICE + "<p>Lowest price in the last 30 days: €79</p>",
        PRICE + "<div><h3>Oak shelf</h3><p>Price: €29</p></div>",
        "<p>or 4 x €21</p>" + PRICE + "<p>or €7/month</p>",
        '<p><span class="old-price">€99</span> <span class="price">€{}</span></p>',
        '<p class="price"><del aria-hidden="true">€99</del><span class="screen-reader-text">Was: '
        '€99.</span><ins aria-hidden="true">€{0}</ins><span class="screen-reader-text">Now: €{0}.'
        "</span></p>",
        PRICE + f"<div>{card('Desk', '€74')}{card('Stool', '€84')}</div>",
        '<div class="price"><div>{}</div><div>00</div><div>€</div></div>',
        '<p><span class="price-old">€{}</span></p><p class="price-tax">Netto: €61</p>',
        "<p>Цена: {} €</p><p>Доставка: 5 €</p>",
    ],
)
def test_the_selling_price_is_found_followed_and_told(body):
    old, new = page(body.format(84)), page(body.format(74))

    assert followed(old, new) == ["84 EUR", "74 EUR"]
    assert [("84" in before, "74" in after) for before, after in told(old, new)] == [(True, True)]


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ("<span>€</span><span>84</span><span>90</span>", "84.90 EUR"),
        ("€84<sup>90</sup>", "84.90 EUR"),
        ("84€<sup>90</sup>", "84.90 EUR"),
        ("1.284<sup>,50</sup> <span>€</span>", "1,284.50 EUR"),
        ("<span>€1,284</span><span>10%</span>", "1,284 EUR"),
        ("<s>€99</s><span>€84</span>", "84 EUR"),
        ("84 € 90", "84.90 EUR"),
        ("84 € 90 TTC", "84.90 EUR"),
        ("84<sup>€90</sup>", "84.90 EUR"),
        ("84<sup>90 kr</sup>", "84.90 kr"),
        ("<b>84,</b> <small>90 €</small>", "84.90 EUR"),
        ('€84 <span style="vertical-align: super">90</span>', "84.90 EUR"),
        ("84 € 90 days", "84 EUR"),
        ("<span>84 €</span> <span>90</span> days", "84 EUR"),
        ("84€90", "84.90 EUR"),
        ("<b>84</b>€<b>90</b>", "84.90 EUR"),
        ("<span>₹1,29,999</span> M.R.P.: <del>₹1,49,999</del>", "129,999 INR"),
        ("<span>€84</span> <span>M</span>", "84 EUR"),
        ("€1.2 M", "1,200,000 EUR"),
        ("284,50 lei", "284.50 lei"),
        ("From €84", "From €84"),
    ],
)
def test_a_price_is_read_as_it_looks(written, value):
    assert followed(page(f'<p class="price">{written}</p>')) == [value]


def test_what_the_page_declares_is_held_against_what_it_shows():
    unseen = [page('<span id="price"></span>', declaring(each)) for each in ("84.00", "74.00")]
    stale = page(PRICE.format(74), declaring("84.00"))
    reduced = page("<p><del>€84</del> €74</p>", declaring("84.00"))
    related = page("<p>€84</p>", declaring("12.00", "Oak shelf") + declaring("84.00"))

    assert followed(*unseen) == ["84 EUR", "74 EUR"]
    assert told(*unseen) == [("price: 84.00 EUR", "price: 74.00 EUR")]
    assert [followed(e) for e in (stale, reduced, related)] == [["74 EUR"], ["74 EUR"], ["84 EUR"]]


@pytest.mark.parametrize(
    "marked",
    [
        '<div itemscope itemtype="https://schema.org/Product"><meta itemprop="name" '
        'content="Fjord Lamp"><div itemprop="offers" itemscope><meta itemprop="price" '
        'content="84"><meta itemprop="priceCurrency" content="EUR"></div></div>',
        "",
    ],
)
def test_microdata_and_open_graph_count_too(marked):
    graph = (
        '<meta property="product:price:amount" content="84">'
        '<meta property="product:price:currency" content="EUR">'
    )
    broken = '<script type="application/ld+json">{"a": </script>'

    assert followed(page(marked, broken + ("" if marked else graph))) == ["84 EUR"]


@pytest.mark.parametrize(
    "sale",
    [
        '<p class="price"><del>€84</del> <ins>€74</ins></p>',
        '<p class="price"><del>€84</del></p><p>Now €74</p>',
        '<p class="price product-price--promo">€74</p>',
    ],
)
def test_a_sale_is_followed_and_its_old_price_stays_struck(sale):
    old, new = page(PRICE.format(84)), page(sale)

    assert followed(old, new) == ["84 EUR", "74 EUR"]
    assert ("~~€84~~" in str(told(old, new))) == ("<del>" in sale)


@pytest.mark.parametrize(
    "instead",
    [
        "<p>Sold out</p><p>Spare shade for Fjord Lamp, €12</p>",
        '<p>Sold out</p><div><h3>Spare shade</h3><p class="price">€12</p></div>',
        "<p>Sold out</p><div><h3>Spare shade</h3><p>Price: €12</p></div>",
        "<p>Fjord Lamp Pro, €129</p>",
        '<p>Sold out</p><div class="extra"><b>€12</b></div>',
    ],
)
def test_a_price_that_has_gone_is_not_replaced_by_a_neighbours(instead):
    there = page(PRICE.format(84))

    assert followed(there, page(instead), page(PRICE.format(74))) == ["84 EUR", None, "74 EUR"]


def test_stale_data_does_not_stand_in_for_a_price_that_was_shown():
    bodies = [PRICE.format(84), PRICE.format(74), "<p>It has been discontinued.</p>"]
    pages = [page(each, declaring("84.00", availability="InStock")) for each in bodies]

    assert followed(*pages) == ["84 EUR", "74 EUR", None]
    assert followed(*pages, column="In stock") == ["yes", "yes", "no"]


@pytest.mark.parametrize(
    ("body", "availability"), [("<p>Sold out</p>", "InStock"), ("", "OutOfStock")]
)
def test_a_price_that_a_sold_out_product_only_declares_is_in_doubt(body, availability):
    data = declaring("84.00", availability=availability)
    sold_out, names = page(body, data), Names(typed.read("Name, Price\nFjord Lamp"))
    tracked = TrackedPage(sold_out, names)
    [find] = tracked.finds()

    assert (find.value.number, "not in stock" in find.value.doubt) == (None, True)
    assert [e.value.number for e in tracked.shop.candidates(find.row, find.column)] == [84]
    assert followed(sold_out, page(PRICE.format(74)))[1] == "74 EUR"
    assert followed(page(PRICE.format(84) + body, data)) == ["84 EUR"]


@pytest.mark.parametrize(
    "words",
    [
        "Statt 129,00 € jetzt nur 89,- €",
        "Nur 89 € statt 129 €",
        "Was €129, now only €89",
        "Was: €129</p><p>Today just €89",
        "89 € au lieu de 129 €",
        "Antes 129 € ahora solo 89 €",
        "89 € invece di 129 €",
        "89 € вместо 129 €",
    ],
)
def test_a_price_that_is_called_the_old_one_gives_way(words):
    assert followed(page(f"<p>{words}</p>")) == ["89 EUR"]


def test_a_table_of_labels_gives_the_selling_price_and_the_words_for_the_stock():
    rows = {
        "希望小売価格": "9,800円",
        "販売価格": "7,400円（税込）",
        "送料": "550円",
        "在庫": "在庫あり",
    }
    table = "".join(f"<tr><th>{label}<td>{said}" for label, said in rows.items())
    listed = page(f"<table>{table}</table>")
    denied = page(PRICE.format(84) + "<table><tr><th>In stock<td>No</table>")

    assert followed(listed) == ["7,400 JPY"]
    assert followed(listed, column="Stock (text)") == ["在庫あり"]
    assert followed(denied, column="In stock") != ["yes"]


def test_another_product_at_the_address_or_in_the_row_is_not_taken():
    rows = "<table><tr><th>Lamp</th><th>Price</th></tr><tr><td>{}</td><td>€{}</td></tr></table>"
    listed = [page(rows.format(*e), title="Lamps") for e in [("Fjord", 84), ("Fjord Pro", 129)]]
    successor = page(PRICE.format(129), title="Fjord Lamp Pro")

    assert followed(*listed, row="Fjord") == ["84 EUR", None]
    assert followed(page(PRICE.format(84)), successor) == ["84 EUR", None]


def test_a_period_a_variant_and_a_tier_are_kept():
    sizes = "<select><option>Short - €64</option><option>Tall - €{}</option></select>"
    tiers = card("Solo", "$6.50/month", link=False) + card("Team", "${}/month", link=False)
    periods = [page(PRICE.format(each)) for each in ("9/month", "90/year")]
    plans = [page(tiers.format(each), title="Plans") for each in (16, 18)]

    assert followed(*periods) == ["9 EUR/month", "90 EUR/year"]
    assert followed(*(page(sizes.format(n)) for n in (84, 80)), row="Tall") == ["84 EUR", "80 EUR"]
    assert followed(*plans, row="Team") == ["16 $/month", "18 $/month"]
    assert followed(*plans, row="Solo") == ["6.50 $/month"] * 2
    assert followed(*plans, row="Plans") == [None, None]


@pytest.mark.parametrize(
    "sheet",
    [
        ".a{text-decoration:line-through}",
        "/* {old} */ h2, .price > span:first-child { text-decoration-line: LINE-THROUGH }",
        "@import 'a.css'; @media screen { .a:not(:only-child) { text-decoration: line-through } }",
        ".price .b{text-decoration:none} .price span{text-decoration:line-through}",
        ".a{text-decoration:line-through!important} p .a{text-decoration:none}",
        ".a{text-decoration:line-through} @media print{.b{text-decoration:line-through}}",
        ".a{text-decoration:line-through} .b:hover,.b::after,:odd,[{text-decoration:line-through}",
    ],
)
def test_what_a_style_block_strikes_through_is_not_the_price(sheet):
    pages = [page(each, f"<style>{sheet}</style>") for each in (PRICE.format(60), TWO)]

    assert followed(*pages) == ["60 EUR", "48 EUR"]
    assert told(*pages) == [("€60", "~~€60~~ €48")]


@pytest.mark.parametrize(
    ("body", "said"),
    [
        (TWO, "€48"),
        (PRICE.format(60) + "<p>€48</p>", "€48"),
        (PRICE.format("80 €60"), "€80"),
        (PRICE.format("65 €48"), "€48"),
        (PRICE.format("60, shipping €5"), "60 EUR"),
        (PRICE.format("60 (£52)"), "60 EUR"),
        (PRICE.format(60) + "<p>A spare shade is €12</p>", "60 EUR"),
    ],
)
def test_a_second_price_in_the_followed_place_puts_it_in_doubt(body, said):
    assert followed(page(PRICE.format(60)), page(body, LINKED)) == ["60 EUR", said]


def test_the_lower_of_two_prices_does_not_move_unnoticed():
    pages = map(page, [TWO, TWO, TWO.replace("48", "40")])

    assert followed(*pages) == ["60 EUR", "60 EUR", "€40"]


@pytest.mark.parametrize(
    ("body", "is_own"),
    [
        ("<section><h2>Related items</h2><a href=/b>Bulb</a> €4.00</section>", False),
        ("<div><h2>Passt dazu</h2><p>Birne</p><p class=price>€4.00</p></div>", False),
        (f"<p>{'Oak and linen. ' * 6}</p><h2>Passt dazu</h2><p>Birne</p><p>€4.00</p>", False),
        ("<p><a href=/b>Bulb</a> <span class=price>€4.00</span></p>", False),
        ("<div><p><a href=/b>Bulb</a></p><p class=price>€4.00</p></div>", False),
        ("<h2>In oak</h2><p class=price>€4.00</p>", True),
        ("<p><a href=/maker>Nordlys</a></p><p class=price>€4.00</p>", True),
        ("<div><h2>Price</h2><p>€4.00</p></div>", True),
    ],
)
def test_a_price_in_a_later_section_or_after_a_link_is_left_to_the_browser(body, is_own):
    view = page(f"{body}<script src=/shop.js></script>").page.view

    assert (bool(view.own_price), view.needs_browser(is_a_shop=True)) == (is_own, not is_own)
