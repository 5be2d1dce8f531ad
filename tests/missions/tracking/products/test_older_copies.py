"""A copy that earlier rules read raises no false alarm."""

from dataclasses import replace
from datetime import timedelta

import pytest
from django.utils import timezone

from filetext.web.documents import read_html
from missions.models import Cell
from openweb.stamps import Stamp
from research.engine.documents import Document
from research.models import Copy
from tests.missions.tracking.conftest import Watch
from tests.missions.tracking.products.conftest import TABLE
from tests.research.tracking.shop_pages import TWO, declaring, html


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


def test_a_price_that_styles_always_struck_is_no_change_after_the_upgrade(watch, web, url):
    web.serve(url, html(TWO))
    watch.next_day()
    copy = Copy.objects.get()
    copy.stamp = replace(copy.stamp, edition=1)
    copy.save()
    web.serve(url, html(TWO, "<style>.a{text-decoration:line-through}</style>"))

    assert watch.next_day()["changed"] is False
