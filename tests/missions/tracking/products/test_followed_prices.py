"""Which price a cell follows as its page changes, and how a person picks another."""

import json
import re

import pytest

from missions.models import Run
from research.models import Report
from tests.forms import OpenForm
from tests.missions.tracking.conftest import Watch, told
from tests.missions.tracking.products.conftest import TABLE
from tests.research.tracking.shop_pages import TWO, declaring, html
from tests.small_web import article


def test_another_currency_is_named_as_the_reason_why_a_price_stays(pasted, web, url):
    watch = pasted()
    web.serve(url, html('<p class="price">£70</p><p class=stock>In stock</p>'))
    watch.next_day()

    found = Run.objects.latest("created_at").findings
    [gap] = found.unread
    assert found.unread_count == "Not every tracked value was found."
    assert gap.cause == "The source says “£70”. It is in GBP, not in EUR. So the last value stays."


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


def test_the_table_and_the_report_both_ask_for_a_choice(pasted, web, url):
    web.serve(url, html("<p>Some pay €84 for it, and others pay €99 for it.</p>"))

    assert "pick one" in pasted().page()
    assert "| pick one | not found |" in Report.objects.get().content.text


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
