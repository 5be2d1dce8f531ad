"""Whether a shop's page says that its product can be had."""

import pytest

from tests.research.tracking.shop_pages import CART, LINKED, PRICE, declaring, followed, page, told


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
