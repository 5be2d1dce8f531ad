"""A lamp in a shop, and the missions that track it."""

import pytest

from missions.models import Mission
from research.models import Copy
from tests.forms import OpenForm
from tests.missions.tracking.conftest import Watch
from tests.research.tracking.shop_pages import PRICE, html

TABLE = {"rows": ["Fjord Lamp"], "columns": [{"name": "Price", "type": "number", "unit": "EUR"}]}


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
    return [mail["Subject"].strip().removeprefix("Nightbrief: ") for mail in alerts]


def copy_path(watch):
    return f"{watch.path}/pages/{Copy.objects.get().pk}/"
