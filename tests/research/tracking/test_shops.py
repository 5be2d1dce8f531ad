"""Pages on successive looks: which price they give, and which differences are told."""

import json
from datetime import UTC, datetime, timedelta

import pytest

from filetext.pages import Unreadable
from filetext.web.data import read_json, read_xml
from filetext.web.whole import read_whole
from research.engine.documents import Document
from research.tracking import differences, typed, values, walls
from research.tracking.in_pages import TrackedPage
from research.tracking.naming import Names
from research.tracking.results import Sighting

URL, NOW = "https://shop.example/lamp", datetime(2026, 5, 4, 9, 41, tzinfo=UTC)
ABOUT = "<p>The Fjord lamp has a linen shade and an oak foot, and its cord is two metres long.</p>"
PRICE = '<p class="price">€{}</p>'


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


def test_a_promise_to_tell_of_new_stock_is_no_stock():
    promise = page(PRICE.format(84) + "<p>We will let you know when it is in stock</p>")

    assert followed(promise, column="In stock") == ["no"]


NOT_YET = """Bald wieder lieferbar|Lieferbar ab 15. März 2027|In Kürze verfügbar|Lieferbar ab März
Lieferbar ab 15.03.|Lieferbar in 6 Wochen|Noch nicht auf Lager|Jetzt vorbestellen|0 verfügbar
Back in stock soon|Available from 15 March|In stock on March 15, 2027|Pre-order now|Not yet in stock
Available on backorder|Bientôt disponible|Disponible à partir du 15 mars|Disponible próximamente
Disponibile dal 15 marzo|Disponível em breve|Binnenkort op voorraad|Snart i lager|Wkrótce dostępny
Brzy skladem|În curând în stoc|Yakında stokta|Скоро в наличии|Незабаром в наявності|متوفر قريبا
入荷待ち|即将有货|입고 예정|Lieferbar in 30 Tagen"""
THERE = """Nur noch 2 Stück verfügbar|Sofort lieferbar|Ab sofort lieferbar|Ab Lager lieferbar
Wieder verfügbar|Lieferbar in 2-3 Werktagen|Auf Lager, Lieferung am 15. März|Available|3 available
Back in stock|Only 2 items left in stock|Availability: In stock|In stock: 5|Plus que 2 disponibles
Solo 2 unidades disponibles|Solo 2 pezzi disponibili|Nog 2 stuks beschikbaar|Direct leverbaar
残り2点"""


@pytest.mark.parametrize("words", NOT_YET.replace("\n", "|").split("|"))
def test_what_comes_later_is_not_in_stock_though_it_can_be_ordered(words):
    body = f"{PRICE.format(84)}<p>{words}</p>"
    pages = page(body), page(f"{body}<button>Add to basket</button>")

    assert followed(*pages, column="In stock") == ["no", "no"]


@pytest.mark.parametrize(
    ("body", "answer"),
    [
        *((each, "yes") for each in THERE.replace("\n", "|").split("|")),
        ("Notify me when available", "no"),
        ("Benachrichtigen Sie mich, sobald der Artikel wieder verfügbar ist", "no"),
        ("Notify me when available</p><p><button>Add to basket</button>", "yes"),
        ("Size 40: notify me when available", None),
        ("Available in 3 colours", None),
        ("Disponible en 3 couleurs", None),
        ("Gift wrap: available", None),
        ("Date first available: March 3, 2015", None),
    ],
)
def test_in_stock_needs_good_grounds(body, answer):
    assert followed(page(f"{PRICE.format(84)}<p>{body}</p>"), column="In stock") == [answer]


def test_a_button_does_not_overrule_data_that_says_pre_order():
    body = PRICE.format(84) + "<button>Add to basket</button>"
    data = declaring("84", availability="PreOrder")

    assert followed(page(body, data), column="In stock") == ["no"]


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
    ("old", "new"),
    [
        ("<p>Out of stock</p>", "<p>In stock</p>"),
        ("<button disabled>Sold out</button>", "<button>Add to basket</button>"),
        ("<button disabled>Add to basket</button>", "<button>Add to basket</button>"),
        ("<p>Nicht mehr lieferbar</p>", "<p>Lieferbar</p>"),
        ("<p>Ausverkauft</p>", "<p>Auf Lager</p>"),
        ("<p>Sold out</p>", "<p>Only 3 left</p>"),
    ],
)
def test_stock_is_read_and_told_whatever_a_sidebar_says(old, new):
    sidebar = "<aside><h2>Filters</h2><p>In stock</p><p>Sold out</p><p>Only 3 left</p></aside>"
    pages = [page(PRICE.format(84) + each + sidebar) for each in (old, new)]

    assert followed(*pages, column="In stock") == ["no", "yes"]
    assert [all(change) for change in told(*pages) + told(*pages[::-1])] == [True, True]


@pytest.mark.parametrize(
    "layout",
    [
        card("Desk", "{}") + card("Stool", "{}"),
        card("Desk", "€9", "{}", link=False) + card("Stool", "€9", "{}", link=False),
        "<dl><dt>Desk</dt><dd>{}</dd><dt>Stool</dt><dd>{}</dd></dl>",
    ],
)
def test_two_things_that_swap_their_values_have_changed(layout):
    states = ["In stock", "Sold out"]
    old, new = (page(PRICE.format(84) + layout.format(*each)) for each in (states, states[::-1]))

    assert told(old, new) == [("In stock", "Sold out"), ("Sold out", "In stock")]


@pytest.mark.parametrize(
    "noise",
    [
        "<div><span>Sponsored</span><p>{word} chairs for €{n}9</p></div>",
        '<div aria-label="Advertisement"><p>{word} chairs for €{n}9</p></div>',
        '<div><a rel="sponsored" href="/{n}">{word} chairs</a><p>€{n}9</p></div>',
        "<p>12{n} reviews</p>",
        "<p>4.5 stars (12{n} reviews)</p>",
        "<p>1{n} people are viewing this</p>",
        "<p>Ends in 0{n}:14:0{n}</p>",
        "<p>Ends in {n}h 14m</p>",
        "<p>Page generated in 0.01{n} seconds with 1{n} queries</p>",
        "<p>Seite in {n}4 ms erstellt</p>",
        "<p>Rendered in 0.0{n}10s</p>",
        "<p>il y a {n} minutes</p>",
        "<p>2026-05-04 0{n}:15</p>",
        "<h2>You may also like</h2><ul><li>{word} desk, €{n}9</li></ul>",
        "<div><h2>Katso myös</h2>"
        + card("{word}-A", "€{n}9")
        + card("{word}-B", "€{n}1")
        + "</div>",
    ],
)
def test_noise_is_minor_and_is_kept(noise):
    old, new = (
        page(PRICE.format(84) + noise.format(n=n, word=word))
        for n, word in [(3, "Garden"), (2, "Winter")]
    )

    changes, minor = differences.between(old, new)

    assert (changes, bool(minor), all(each.place for each in minor)) == ([], True, True)
    assert followed(old, new) == ["84 EUR"] * 2


@pytest.mark.parametrize(
    "line",
    [
        "<p>{} seats at once</p>",
        "<p>Only {} left</p>",
        "<p>Pictures are generated in {} seconds</p>",
        "<p>The lap record is 58.12{} seconds</p>",
        "<p>Ships in {} days</p>",
        "<p>Doors open on 1{} June 2026, 19:00</p>",
        '<p class="rating">Grade {}</p>',
        "<header><p>Day ticket €{}</p></header>",
        "<aside><p>The fee rises to {} per cent.</p></aside>",
        "<select><option>Slot {}</option></select>",
        f'<div>{ABOUT * 3}<p>Our mark: {{}}</p><a rel="sponsored" href="/buy">Buy</a></div>',
        "<h2>You may also like</h2><ul><li>A desk</li></ul><h2>Terms</h2><p>{} years</p>",
    ],
)
def test_what_only_resembles_noise_is_told(line):
    assert len(told(page(line.format(3)), page(line.format(2)))) == 1


@pytest.mark.parametrize(
    ("title", "body"),
    [
        ("Ihre Wahl", "<p>Wir und unsere Partner brauchen Ihre Zustimmung.</p><button>Ja</button>"),
        ("メンテナンス中", "<p>ただいまメンテナンス中です。</p>"),
        ("Fjord Lamp", "<p>Pian takaisin.</p>"),
    ],
)
def test_a_wall_in_any_language_is_not_the_page(title, body):
    wall = read_whole(f"<title>{title}</title><h1>{title}</h1>{body}", URL)

    assert walls.is_a_wall(page(PRICE.format(84) + ABOUT).page, wall)


def test_a_page_with_other_news_is_no_wall_and_a_cookie_wall_is_no_first_copy():
    status = "<title>Status</title><h1>{}</h1><p>{}</p>"
    calm, down = (read_whole(status.format(*e), URL) for e in [("Fine", "All up"), ("Down", "No")])
    consent = "<p>Käytämme cookie-tiedostoja sisällön ja mainosten räätälöintiin sivustolla.</p>"

    assert not walls.is_a_wall(calm, down)
    assert not walls.is_a_wall(page(PRICE.format(84)).page, page("<p>Sold out</p>").page)
    with pytest.raises(Unreadable, match="consent"):
        read_whole(f"<h1>Hei</h1>{consent}<button>Kyllä</button><button>Ei</button>", URL)


def test_other_quotation_marks_are_no_change():
    said = (
        "<p>Lund, Ida. {0}A Lamp for the North. Notes on Light.{1} Oslo, in the spring of 2019.</p>"
    )

    assert told(page(said.format('"', '"')), page(said.format("”", "”"))) == []


def test_the_order_of_keys_and_attributes_is_no_change():
    texts = [
        '{"name": "Fjord Lamp", "price": 84.0, "tags": {"a": 1, "b": [true]}}',
        '{"tags": {"b": [true], "a": 1}, "price": 84, "name": "Fjord Lamp"}',
        '{"tags": {"b": [true], "a": 1}, "price": 74.5, "name": "Fjord Lamp"}',
    ]
    first, same, other = (Document(read_json(each, URL), NOW) for each in texts)
    xml = [b'<p a="1" b="2"><n>A</n><v>8</v></p>', b'<p b="2" a="1">\n<v>8</v><n>A</n></p>']

    assert (first, told(same, other)) == (same, [("price: 84", "price: 74.5")])
    assert followed(first, other) == ["84", "74.5"]
    assert read_xml(xml[0], URL) == read_xml(xml[1], URL) != read_xml(b"<p><v>9</v></p>", URL)


TWO = '<p class="price"><span class="a">€60</span> <span class="b">€48</span></p>'
CART, LINKED = "<button>Add to cart</button>", '<link rel="stylesheet" href="/a.css">'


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
    "words",
    [
        "Sold out",
        "Back soon",
        "Bientôt de retour",
        "Bald wieder da!",
        "Back on 15 March",
        "Coming soon",
        "Temporarily out of stock",
        "Sorry, this product is sold out.",
        "We thank everybody for the interest in our lamps. This product is sold out.",
    ],
)
@pytest.mark.parametrize("data", ["", LINKED + declaring("84", availability="InStock")])
def test_a_statement_of_the_stock_outranks_a_button_and_stale_data(words, data):
    layouts = [f"<p>{{}}</p>{CART}", '<div><a href="#">Add to cart</a></div><p>{}</p>']
    bodies = [each.format(said) for each in layouts for said in ("In stock", words)]
    pages = [page(PRICE.format(84) + each, data) for each in bodies]

    assert followed(*pages, column="In stock") == ["yes", "no"] * 2


@pytest.mark.parametrize(
    ("body", "head"),
    [
        ("<p>Gift wrap: unavailable</p>", ""),
        ("<ul><li>XL – sold out</li></ul>", ""),
        ("<p>Back</p>", ""),
        ("<h2>Manuals</h2><p>Coming soon</p>", ""),
        ('<div class="x"><p>Sold out</p></div>', "<style>.x{display:none}</style>"),
        ('<p><span class="badge-sold-out">Sold out</span></p>', LINKED),
    ],
)
def test_what_is_hidden_or_said_of_something_else_does_not(body, head):
    data = head + declaring("84", availability="InStock")

    assert followed(page(PRICE.format(84) + CART + body, data), column="In stock") == ["yes"]


@pytest.mark.parametrize(
    ("line", "old", "new", "minutes", "is_told"),
    [
        ("Today we close at {}", "18:00", "13:00", 1440, True),
        ("Today we close at {}", "18:00", "19:00", 60, True),
        ("Today we close at {}", "18:00:00", "13:00:00", 60, True),
        ("On 4 May 2026 we close at {}", "18:00", "13:00", 60, True),
        ("Updated: we close at {}", "18:00", "13:00", 60, True),
        ("The train leaves at {}", "18:00", "18:07", 1440, True),
        ("Current time: {}", "08:00", "09:00", 60, False),
        ("Helsinki {}", "09:00", "10:37", 97, False),
        ("Monday, 4 May 2026, {}", "05:30", "06:15", 60, False),
        ("Prices last updated today at {}", "05:30", "06:15", 60, False),
    ],
)
def test_a_time_is_a_clock_only_on_good_grounds(line, old, new, minutes, is_told):
    first = NOW.replace(hour=6, minute=0)
    visits = [(old, first), (new, first + timedelta(minutes=minutes))]
    copies = (Document(page(f"<p>{line.format(time)}</p>").page, at) for time, at in visits)

    assert bool(told(*copies)) == is_told


@pytest.mark.parametrize(
    ("old", "new", "is_odd"),
    [
        ('{"price": 5}', '{"error": "rate limit exceeded"}', True),
        ('[{"name": "A", "n": 1}, {"name": "B", "n": 2}]', '{"error": {"code": 429}}', True),
        ('{"status": "ok", "data": {"a": 1, "b": 2}}', '{"status": "no", "why": "busy"}', True),
        ('{"items": [{"name": "A"}, {"name": "B"}]}', '{"items": []}', False),
        ('[{"name": "A"}, {"name": "B"}]', "[]", False),
        ('{"state": "up", "since": 3}', '{"state": "down"}', False),
        ('{"error": "busy"}', '{"a": 1, "b": 2}', False),
    ],
)
def test_an_error_in_place_of_data_is_known_by_its_shape(old, new, is_odd):
    assert walls.has_another_shape(read_json(old, URL), read_json(new, URL)) == is_odd
