"""Tracking a product, as a person does."""

import json
import re

import pytest
from django.utils import translation

from accounts.models import User
from missions.forms.product_form import ProductForm
from missions.models import Mission, Run
from notices.models import Channel
from openweb.browser import Browser
from research.models import Report
from research.reports import statements
from research.tracking import values
from research.tracking.tables import Column, Type
from tests import environment
from tests.forms import OpenForm
from tests.missions.tracking.conftest import Watch, told
from tests.missions.tracking.products.conftest import subjects
from tests.research.tracking.shop_pages import PRICE, declaring, html


def test_a_pasted_address_gives_a_name_a_price_stock_a_history_and_alerts(
    ada, pasted, shop, alerts
):
    watch = pasted()
    assert (Mission.objects.get().title, watch.cell("Fjord Lamp")["value"]) == ("Fjord Lamp", 84.9)

    for day in [("84.90", "In stock", "<p>New text</p>"), ("79.50",), ("79.50", "Sold out")]:
        shop(*day)
        watch.next_day()

    assert subjects(alerts) == [
        "Fjord Lamp › Price: 84.90 EUR → 79.50 EUR",
        "Fjord Lamp › In stock: yes → no",
    ]
    assert watch.history("Fjord Lamp") == [84.9, 79.5]
    assert all("Fjord Lamp" in ada.read("/missions/", q=each) for each in ("/lamp", "fjord"))


def test_a_change_is_shown_in_the_readers_language_and_sent_in_one(ada, pasted, shop, alerts):
    watch = pasted()
    User.objects.update(browser_language="de")
    shop("79.50", "Sold out")
    watch.next_day()
    assert "ja → nein" in alerts[-1].get_body(["plain"]).get_content()

    assert {each[1:] for each in told(watch.run()["changes"])} == {
        ("84.90 EUR", "79.50 EUR"),
        ("yes", "no"),
    }
    pages = "".join(map(ada.read, ["/", "/missions/", f"{watch.path}/"]))
    assert "<del>yes</del>" in pages
    assert "Tracked values: 2 changed. Watched pages: 1 changed." in pages
    assert re.findall(r".{,80}\b(?:nein|Verfolgte|79,50)\b", pages) == []
    assert "geändert" not in ada.read("/"), "only the run's own report keeps its language"


@pytest.mark.parametrize("words", ["80 to 90 EUR", "GBP 80.00", "over 80 EUR"])
def test_a_values_doubt_is_worded_when_it_is_shown(words):
    column = Column("Price", Type.NUMBER, unit="EUR")
    with translation.override("de"):
        value = values.read(words, column, language="en")
        german = value.shown_doubt

    assert value.shown_doubt.startswith("It ")
    assert german != value.shown_doubt


@pytest.mark.slow
@pytest.mark.processes
def test_a_shop_that_draws_its_prices_by_script_gives_one_mail_for_each_real_change(
    settings, pasted, web, url, alerts
):
    environment.require(not Browser().lack(), "Chromium")
    settings.BROWSER_PATH = ""
    script = """fetch("/offer").then(reply => reply.json()).then(offer => {
        price.textContent = offer.price; stock.textContent = offer.stock;
        crowd.textContent = `${Math.ceil(Math.random() * 999)} people are viewing this`})"""
    places = '<p id="price"></p><p id="stock"></p><p id="crowd"></p>'
    web.serve(url, html(f"{places}<script>{script}</script>"))

    def offer(price, stock):
        data = json.dumps({"price": price, "stock": stock})
        web.serve(f"{web.url}/offer", data, Content_Type="application/json")

    offer("€84.90", "In stock")
    watch, mails = pasted(), []
    for day in [("€79.50", "In stock"), ("€79.50", "In stock"), ("€79.50", "Sold out")]:
        offer(*day)
        assert watch.next_day()["unread"] == []
        mails.append(len(alerts))

    assert mails == [1, 1, 2]
    assert subjects(alerts) == [
        "Fjord Lamp › Price: 84.90 EUR → 79.50 EUR",
        "Fjord Lamp › In stock: yes → no",
    ]


def test_a_page_with_a_new_price_has_changed_and_the_price_is_not_minor(pasted, web, url, alerts):
    watch = pasted()
    for price in ("84.90", "79.50"):
        web.serve(url, html(f"{PRICE.format(price)}<p>Tip {price[0]}</p>", declaring(price)))
        watch.next_day()
    found = Run.objects.latest("created_at").findings

    assert found.summary == "Tracked values: 1 changed. Watched pages: 1 changed."
    assert [each.new for each in found.minor] == ["Tip 7"]


def test_a_target_price_is_told_only_when_it_is_crossed(pasted, shop, alerts):
    watch = pasted(target="80")
    for price in (82, 79, 78):
        shop(price)
        watch.next_day()

    assert subjects(alerts) == ["Fjord Lamp › Price: 82 EUR → 79 EUR"]


@pytest.mark.parametrize(
    ("pages", "cause"),
    [("", "Paste the address"), ("ftp://a", "with http"), ("lamp", "like example.com/page")],
)
def test_no_product_is_tracked_without_an_address(ada, pages, cause):
    response = OpenForm(ada, "/missions/new/product/", "pages").send(pages=pages)

    assert (cause in response.text, Mission.objects.count()) == (True, 0)


def test_a_sale_shows_its_old_price_as_struck(watch, web, url):
    web.serve(url, html('<p class="price"><s>€84.90</s> €70</p><p class=stock>In stock</p>'))
    watch.next_day()

    assert "<ins><s>€84.90</s> €70</ins>" in watch.page()


def test_a_cells_quote_shows_a_struck_price_as_struck(ada, pasted, web, url):
    web.serve(url, html('<p class="price"><s>€84.90</s> €70</p>'))
    cell = ada.read(re.search(r'href="([^"]*)" data-panel', pasted().page())[1])

    assert '<s>€84.90</s> <mark class="same">€70</mark>' in cell


@pytest.mark.parametrize(
    ("kind", "body", "row", "column"),
    [
        (
            "text/csv; charset=windows-1251",
            "Имя;Цена\nЛампа;{}\nСтол;3".encode("cp1251"),
            "Лампа",
            "Цена",
        ),
        ("application/json", b'[{"price": {}, "name": "Lamp"}]', "Lamp", "Price"),
        (
            "application/xml",
            b"<a><item><name>Lamp</name><price>{}</price></item></a>",
            "Lamp",
            "Price",
        ),
    ],
)
def test_data_is_watched_and_fills_a_table(ada, work, web, url, kind, body, row, column):
    table = {"rows": [row], "columns": [{"name": column, "type": "number"}]}
    watch = Watch(ada, work, depth="feeds", pages=[url], table=table)
    for price in (b"84", b"74"):
        web.serve(url, body.replace(b"{}", price), Content_Type=kind)
        changes = watch.next_day()

    assert told(changes) == [(f"{row} › {column}", "84", "74")]


def test_a_watch_is_named_after_its_page_and_needs_one(ada, work, url, shop):
    form = OpenForm(ada, "/missions/new/page/", "pages")
    assert "Paste the address" in form.send().text
    form.send(pages=url)
    work.until_idle()

    assert Mission.objects.get().title == "Fjord Lamp"


def test_an_address_that_hears_of_every_run_waits_for_the_target_too(pasted, shop, alerts):
    Channel.objects.update(only_changes=False)
    watch = pasted(target="80")
    for price in (82, 82, 79, 78):
        shop(price)
        watch.next_day()

    assert subjects(alerts) == ["Fjord Lamp › Price: 82 EUR → 79 EUR"]


@pytest.mark.parametrize(
    ("language", "typed", "read"),
    [
        ("de", "1.200,00", "1200.00"),
        ("de", "1.200", "1200"),
        ("de", "79,5", "79.5"),
        ("de", "79.50", None),
        ("en-gb", "1,200.50", "1200.50"),
        ("en-gb", "1.200,00", None),
        ("en-gb", "79,5", None),
    ],
)
def test_a_target_is_read_in_the_persons_language_or_refused(language, typed, read):
    with translation.override(language):
        form = ProductForm(Mission(), {"pages": "https://shop.example/a", "target": typed}, None)

        assert form.is_valid() == bool(read)
        assert 'type="text"' in str(form["target"])
        if read:
            field, value = form.fields["target"], form.cleaned_data["target"]
            assert (str(value), field.clean(field.prepare_value(value))) == (read, value)


def test_a_german_price_run_is_german_and_claims_nothing_untrue(ada, pasted, web, url):
    User.objects.update(language="de")
    about = "Die Lampe leuchtet warm und steht auf einem Fuß aus geölter Eiche."
    web.serve(url, html(f"{PRICE.format(84)}<p>{about}</p>"))
    watch = pasted()
    assert "nicht gefunden" in Report.objects.get().content.text

    web.serve(url, html(f"{PRICE.format(79)}<p>Auf Lager. {about}</p>"))
    watch.next_day()
    report = Report.objects.latest("created_at")
    page = ada.read(report.job.get_absolute_url())

    assert "Werte: 1 geändert, 1 " in Run.objects.latest("created_at").findings.summary
    assert "| Auf Lager [cite" in report.content.text
    assert ("Nightbrief Quick" in page, "Ein Bericht dieser Art" in page) == (False, True)
    said = statements.of_content(report.content)
    assert not any(each.cites_nothing or each.has_an_uncited_figure for each in said)


@pytest.mark.parametrize(
    ("old", "new", "change"),
    [
        ("Lieferbar ab 15. März", "Lieferbar ab 16. März", "words"),
        ("Bald wieder lieferbar", "Sofort lieferbar", ("no", "yes")),
        ("Sold out", "Back in stock soon", "words"),
        ("Sold out", "It is here at last", "words"),
        ("Available to members", "Available to all", "words"),
        ("In stock", "Only 3 left", "words"),
        ("Only 3 left", "Only 2 left", None),
        ("In stock, arrives Monday", "In stock, arrives Tuesday", None),
    ],
)
def test_new_words_for_the_stock_are_told_once(pasted, shop, alerts, old, new, change):
    advert = '<div aria-label="Advertisement"><p>Chairs: {}</p></div>'
    shop(stock=old, more=advert.format("in stock"))
    watch = pasted()
    shop(stock=new, more=advert.format("sold out"))
    expected = [(old, new) if change == "words" else change] if change else []

    assert [each[1:] for each in told(watch.next_day())] == expected
    assert (told(watch.next_day()), len(alerts)) == ([], len(expected))


@pytest.mark.parametrize(
    ("language", "said"),
    [
        ("en-gb", "You began to track this product today at"),
        ("de", "Sie haben die Verfolgung dieses Produkts schon begonnen, und zwar heute um"),
    ],
)
def test_tracking_a_product_again_asks_in_a_whole_sentence(ada, pasted, url, language, said):
    pasted()
    User.objects.update(language=language)

    assert said in OpenForm(ada, "/missions/new/product/", "pages").send(pages=url, target=9).text
