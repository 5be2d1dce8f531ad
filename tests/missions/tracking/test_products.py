"""Tracking a product, and choosing what counts on its page, as a person does."""

import json
import re
from dataclasses import replace
from datetime import timedelta
from html import unescape

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone, translation

from accounts.models import User
from filetext.web.documents import read_html
from missions.forms.product_form import ProductForm
from missions.models import Cell, Mission, Run
from notices.models import Channel
from openweb.browser import Browser
from openweb.stamps import Stamp
from research.engine.documents import Document
from research.models import Copy, Report
from research.reports import statements
from tests import environment
from tests.forms import OpenForm
from tests.missions.tracking.conftest import Watch, told
from tests.research.tracking.test_shops import PRICE, TWO, declaring, html
from tests.small_web import article

TABLE = {"rows": ["Fjord Lamp"], "columns": [{"name": "Price", "type": "number", "unit": "EUR"}]}
WALL = "<title>Hetki</title><h1>Huoltokatko</h1><p>Palaamme pian.</p>"


@pytest.fixture
def url(web, feed):
    return f"{web.url}/lamp"


@pytest.fixture
def shop(web, url):
    def sell(price="84.90", stock="In stock", more=""):
        web.serve(url, html(f"{PRICE.format(price)}<p class=stock>{stock}</p>{more}"))

    sell()
    return sell


@pytest.fixture
def watch(ada, work, url, shop, alerts):
    watch = Watch(ada, work, depth="feeds", pages=[url])
    watch.next_day()
    return watch


@pytest.fixture
def pasted(ada, work, url, shop, alerts):
    def paste(**fields):
        form = OpenForm(ada, "/missions/new/product/", "pages")
        for _ in range(2):  # a double click
            form.send(pages=url, **fields)
        work.until_idle()
        watch = Watch.__new__(Watch)
        watch.person, watch.work, watch.path = ada, work, f"/missions/{Mission.objects.get().pk}"
        return watch

    return paste


def subjects(alerts):
    return [mail["Subject"].partition(": ")[2] for mail in alerts]


def press(watch, label):
    form = re.search(rf'<form[^>]*action="([^"]*part/)"((?:(?!</form>).)*){label}', watch.page())
    fields = dict(re.findall(r'name="(\w+)"(?: value="([^"]*)")?', unescape(form[2])))
    watch.person.submit(form[1], **fields)


def copy_path(watch):
    return f"{watch.path}/pages/{Copy.objects.get().pk}/"


def pick(watch, words, action):
    page = watch.person.read(copy_path(watch))
    box = re.search(rf'name="box" value="(\d+)"[^>]*>{words}', page)[1]
    return OpenForm(watch.person, copy_path(watch), "version").send(box=box, action=action)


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


def test_without_a_browser_a_price_that_a_script_draws_is_not_called_unchanged(watch, web, url):
    web.serve(url, html('<p id="price"></p><script src="/shop.js"></script>'))
    watch.next_day()

    assert (watch.next_day()["unread"], "No change" in watch.page()) == ([url], False)
    assert "install the browser extra" in watch.page()


def test_a_page_with_a_new_price_has_changed_and_the_price_is_not_minor(pasted, web, url, alerts):
    watch = pasted()
    for price in ("84.90", "79.50"):
        web.serve(url, html(f"{PRICE.format(price)}<p>Tip {price[0]}</p>", declaring(price)))
        watch.next_day()
    found = Run.objects.latest("created_at").findings

    assert found.summary == "Tracked values: 1 changed. Watched pages: 1 changed."
    assert [each.new for each in found.minor] == ["Tip 7"]


def test_a_page_that_cannot_be_read_counts_once_for_all_its_cells(pasted, web, url, alerts):
    watch = pasted()
    web.serve(url, WALL)

    assert watch.next_day()["unread"] == [url]
    assert "1 source could not be read" in alerts[0]["Subject"]


def test_another_currency_is_named_as_the_reason_why_a_price_stays(pasted, web, url):
    watch = pasted()
    web.serve(url, html('<p class="price">£70</p><p class=stock>In stock</p>'))
    watch.next_day()

    found = Run.objects.latest("created_at").findings
    [gap] = found.unread
    assert found.unread_count == "Not every tracked value was found."
    assert gap.cause == "The source says “£70”. It is in GBP, not in EUR. So the last value stays."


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


def test_a_place_that_has_gone_is_told_once_and_another_can_be_picked(
    ada, pasted, web, url, alerts
):
    watch = pasted()
    moved = "<p>In stock</p><div><h2>Members</h2><p>With a card, you pay €{}</p></div>"
    web.serve(url, html(moved.format(70)))
    for _ in range(2):
        assert watch.next_day()["unread"] == ["Fjord Lamp › Price"]
    assert (len(alerts), watch.history("Fjord Lamp")) == (1, [84.9])

    path = re.search(r'href="([^"]*)" data-panel', watch.page())[1]
    panel = ada.read(path)
    assert "Its place on the page has gone" in panel
    assert ada.browser.post(path, {"follow": "stale"}).status_code == 409
    ada.submit(path, follow=re.search(r'name="follow" value="(\w+)">Follow 70 EUR', panel)[1])
    web.serve(url, html(moved.format(65)))

    assert told(watch.next_day()) == [("Fjord Lamp › Price", "70 EUR", "65 EUR")]


@pytest.mark.parametrize(("said", "history"), [("€70", [70, 65]), ("€71", [])])
def test_a_model_picks_a_price_that_the_page_leaves_open_and_code_follows_it(
    pasted, web, url, model, said, history
):
    body = "<p>A new shade would set you back €12.</p><p>The whole lamp is yours for €{}.</p>"
    web.serve(url, html(body.format(70)))
    model.script["write"] = json.dumps({"answer": said})
    watch = pasted()
    web.serve(url, html(body.format(65)))
    watch.next_day()

    assert (watch.history("Fjord Lamp"), model.received.count("itself sell")) == (history, 1)


def test_a_wall_is_reported_once_and_the_page_that_returns_is_no_change(
    watch, web, url, shop, alerts
):
    web.serve(url, WALL)
    assert [watch.next_day()["unread"] for _ in range(3)] == [[url]] * 3
    assert "such as a wall" in watch.person.read(f"{watch.path}/pages/")
    shop()
    assert (watch.next_day()["changed"], len(alerts)) == (False, 1)

    web.serve(url, WALL)
    watch.next_day()
    watch.person.submit(copy_path(watch), afresh="")

    assert (len(alerts), watch.next_day()["unread"]) == (2, [])


def test_a_dead_feed_is_reported_once_by_its_title(ada, work, web, feed, alerts):
    feed.publish("Heat pump prices fall")
    watch = Watch(ada, work, depth="feeds", feeds=[feed.url, dead := f"{web.url}/gone.xml"])
    opml = f'<opml><outline text="Pump Weekly" xmlUrl="{dead}"/></opml>'.encode()
    form = OpenForm(ada, f"{watch.path}/edit/", "objective")
    form.send(opml=SimpleUploadedFile("feeds.opml", opml))

    for _ in range(3):
        watch.next_day()

    assert (len(alerts), "Pump Weekly · " in watch.page()) == (1, True)


def test_one_click_moves_a_part_between_ignore_and_tell_me(ada, watch, shop):
    def day(n):
        shop(more=f"<p class=tip>Tip {n}</p><p class=stars>12{n} reviews</p>")
        return [each["new"] for each in watch.next_day()["items"]]

    day(1)
    assert day(2) == ["Tip 2"]
    press(watch, "Ignore this part")
    press(watch, "Tell me about this part")
    OpenForm(ada, f"{watch.path}/edit/", "pages").send(title="Renamed")
    assert day(3) == ["123 reviews"]

    for part in Mission.objects.get().brief.parts:
        ada.submit(f"{watch.path}/pages/undo/", page=part.page, place=part.place)

    assert day(4) == ["Tip 4"]


def test_an_ignored_paragraph_does_not_silence_the_one_that_takes_its_place(watch, shop):
    shop(more="<p>Tip of the day</p>")
    watch.next_day()
    press(watch, "Ignore this part")
    shop(more="<p>Recalled for a fault</p><p>Tip of the day</p>")

    assert [each["new"] for each in watch.next_day()["items"]] == ["Recalled for a fault"]


def test_a_part_is_picked_on_a_copy_that_loads_nothing(ada, watch, web, url, shop):
    shop(more='<img src="/pixel.png"><p>&lt;script&gt;alert(1)&lt;/script&gt;</p>')
    stale = OpenForm(ada, copy_path(watch), "version")
    watch.next_day()
    assert not re.search("pixel.png|<script>alert", ada.read(copy_path(watch)))
    assert stale.send(box="1", action="only").status_code == 409

    pick(watch, "In stock", "only")
    shop(70)
    assert watch.next_day()["changed"] is False
    web.serve(url, html(f"{PRICE.format(70)}<p class=gone>Sold out</p>"))

    assert told(watch.next_day()) == [("Fjord Lamp", "In stock", "Sold out")]


def test_undoing_the_last_picked_part_watches_the_whole_page_again(ada, watch, shop):
    pick(watch, "In stock", "only")
    pick(watch, "The Fjord lamp has", "tell")
    for price, part in enumerate(Mission.objects.get().brief.parts[1:], 70):
        ada.submit(f"{watch.path}/pages/undo/", page=part.page, place=part.place)
        shop(price)
        changes = told(watch.next_day())
        assert changes == ([("Fjord Lamp", "€70", "€71")] if price == 71 else [])

    assert Mission.objects.get().brief.parts == ()


def test_undoing_a_picked_part_of_a_product_leaves_the_rest_to_its_table(ada, pasted):
    watch = pasted()
    pick(watch, "The Fjord lamp has", "tell")
    rest, part = Mission.objects.get().brief.parts
    ada.submit(f"{watch.path}/pages/undo/", page=part.page, place=part.place)

    assert Mission.objects.get().brief.parts == (rest,)


def test_a_sale_shows_its_old_price_as_struck(watch, web, url):
    web.serve(url, html('<p class="price"><s>€84.90</s> €70</p><p class=stock>In stock</p>'))
    watch.next_day()

    assert "<ins><s>€84.90</s> €70</ins>" in watch.page()


def test_a_cells_quote_shows_a_struck_price_as_struck(ada, pasted, web, url):
    web.serve(url, html('<p class="price"><s>€84.90</s> €70</p>'))
    cell = ada.read(re.search(r'href="([^"]*)" data-panel', pasted().page())[1])

    assert '<s>€84.90</s> <mark class="same">€70</mark>' in cell


def test_a_button_can_be_watched_by_its_selector(ada, work, web, url):
    watch = Watch(ada, work, depth="feeds", pages=[f"{url} css: button"])
    for button in ("<button disabled>Sold out</button>", "<button>Add to basket</button>"):
        web.serve(url, html(button))
        changes = watch.next_day()

    assert told(changes) == [("Fjord Lamp", "Sold out", "Add to basket")]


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


@pytest.mark.parametrize(("days", "expected"), [("30", []), ("14", ["Returns: 14 days."])])
@pytest.mark.parametrize("part", ["", " css: main"])
def test_the_first_run_after_the_upgrade_tells_only_what_changed(
    ada, work, web, url, alerts, days, expected, part
):
    body = "<p>Returns: {} days.</p><form><p>Price: €84</p><button>Buy</button></form><!-- {} -->"
    web.serve(url, before := html(body.format(30, 1), declaring("84")))
    watch = Watch(ada, work, depth="feeds", pages=[url + part], table=TABLE)
    watch.next_day()
    copy = Copy.objects.get()
    main_text = replace(read_html(before, url), rest="Home")
    copy.document = Document(main_text, timezone.now() - timedelta(days=1))
    copy.stamp = Stamp(body="earlier", text="earlier")
    copy.save()
    Cell.objects.all().delete()
    web.serve(url, html(body.format(days, 2), declaring("84")))

    changes = watch.next_day()

    assert ([each["new"] for each in changes["items"]], len(alerts)) == (expected, len(expected))
    assert (watch.cell("Fjord Lamp")["value"], watch.next_day()["changed"]) == (84, False)


def test_the_shops_own_page_beats_an_old_review(ada, work, web, url, shop):
    web.publish("Fjord Lamp review", "At launch the Fjord Lamp cost €120.", published="2023-01-05")
    watch = Watch(ada, work, depth="quick", provider="engine-quick", table=TABLE)
    watch.next_day()
    web.list(url, "Fjord Lamp", "Fjord Lamp price")
    watch.next_day()

    assert (watch.history("Fjord Lamp"), watch.cell("Fjord Lamp")["url"]) == ([120, 84.9], url)


def test_history_keeps_its_meaning_under_another_unit_or_another_product(ada, work, web, url):
    rows = "<table><tr><th>Lamp</th><th>Price</th></tr><tr><td>Fjord Lamp</td><td>{}</td></tr>"
    rows += "<tr><td>Oak Desk</td><td>$250</td></tr></table>"
    web.serve(url, article("Lamps", rows.format("€84")))
    watch = Watch(ada, work, depth="feeds", pages=[url], table=TABLE)
    watch.next_day()

    OpenForm(ada, f"{watch.path}/table/", "version").send(**{"column-0-unit": "USD"})
    assert watch.cell("Fjord Lamp")["value"] is None
    web.serve(url, article("Lamps", rows.format("$95")))
    assert told(watch.next_day())[0] == ("Fjord Lamp › Price", None, "95 USD")
    assert re.findall(
        r",(\d+,[A-Z]{3}),", ada.read(f"{watch.path}/table.csv").replace('"', "")
    ) == [
        "84,EUR",
        "95,USD",
    ]

    OpenForm(ada, f"{watch.path}/table/", "version").send(**{"row-0": "Oak Desk"})

    assert told(watch.next_day()) == [("Oak Desk › Price", None, "250 USD")]


def test_addresses_that_differ_in_their_query_are_named_apart(ada, work, url):
    pages = [f"{url}?id={n}" for n in (1, 2)] + [f"{url}.php?token={n}x" for n in (1, 2)]
    watch = Watch(ada, work, depth="feeds", pages=pages)
    watch.next_day()
    page = watch.page()

    assert all(f"{each}</strong>" in page for each in ("?id=1", "?id=2", "php (1)", "php (2)"))
    assert ("4 sources could not" in page, "good cop" in page) == (True, False)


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


def test_the_table_and_the_report_both_ask_for_a_choice(pasted, web, url):
    web.serve(url, html("<p>Some pay €84 for it, and others pay €99 for it.</p>"))

    assert "pick one" in pasted().page()
    assert "| pick one | not found |" in Report.objects.get().content.text


def test_a_run_that_read_no_page_says_so_in_the_persons_language(ada, pasted, web, url):
    User.objects.update(language="de")
    watch = pasted()
    web.serve(url, "", status=404)
    watch.next_day()
    home, page = ada.read("/"), watch.page()

    assert all("Nichts gelesen" in each for each in (home, page))
    assert "Unter dieser Adresse gibt es nichts (HTTP 404)." in page
    assert not re.search("Teilweise gelesen|Not Found|Kein verfolgter Wert", page)


def test_a_second_price_asks_for_a_choice_once_and_the_choice_is_followed(
    ada, pasted, shop, web, url, alerts
):
    shop(60)
    watch = pasted(target="50")
    web.serve(url, html(f"{TWO}<p class=stock>In stock</p>"))
    assert watch.next_day()["unread"] == ["Fjord Lamp › Price"]
    found = Run.objects.latest("created_at").findings
    assert ("unchanged" in found.summary, found.minor) == (False, ())
    watch.next_day()
    assert (len(alerts), "Open the cell to pick a price." in watch.page()) == (1, True)

    path = re.search(r'href="([^"]*)" data-panel', watch.page())[1]
    panel = ada.read(path)
    assert ("Follow 60 EUR" in panel, "has gone" in panel) == (True, False)
    ada.submit(path, follow=re.search(r'name="follow" value="(\w+)">Follow 48 EUR', panel)[1])
    assert watch.next_day()["unread"] == []
    shop(60)

    assert told(watch.next_day()) == [("Fjord Lamp › Price", "48 EUR", "60 EUR")]


def test_a_price_that_styles_always_struck_is_no_change_after_the_upgrade(watch, web, url):
    web.serve(url, html(TWO))
    watch.next_day()
    copy = Copy.objects.get()
    copy.stamp = replace(copy.stamp, edition=1)
    copy.save()
    web.serve(url, html(TWO, "<style>.a{text-decoration:line-through}</style>"))

    assert watch.next_day()["changed"] is False


def test_nobody_is_sent_to_pick_where_there_is_no_price(pasted, web, url):
    watch = pasted()
    web.serve(url, html("<p class=stock>Sold out</p>"))
    watch.next_day()

    assert ("page has gone" in watch.page(), "to pick" in watch.page()) == (True, False)


@pytest.mark.parametrize("declared", [199, 179])
def test_a_cell_spells_its_currency_in_one_way(pasted, web, url, declared):
    data = declaring(declared).replace("EUR", "USD")
    web.serve(url, html('<p class="price">$199</p>', data))
    watch = pasted()
    web.serve(url, html('<p class="price">$179</p>', data))

    assert told(watch.next_day()) == [("Fjord Lamp › Price", "199 USD", "179 USD")]


def test_an_error_in_place_of_data_is_not_read_unless_it_lasts(ada, work, web, url, alerts):
    good, error = '{"plan": "pro", "limits": {"seats": 5}}', '{"error": "rate limit exceeded"}'
    watch = Watch(ada, work, depth="feeds", pages=[url])

    def day(body):
        web.serve(url, body, Content_Type="application/json")
        changes = watch.next_day()
        return "unread" if changes["unread"] else "told" if changes["items"] else "same"

    assert (list(map(day, [good, error, good])), len(alerts)) == (["same", "unread", "same"], 1)
    assert list(map(day, [*[error] * 4, good])) == ["unread", "unread", "told", "same", "told"]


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
