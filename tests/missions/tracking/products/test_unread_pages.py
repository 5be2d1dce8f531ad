"""What a person is told of a watched page that could not be read."""

import re
from dataclasses import replace

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from accounts.models import User
from missions.models import Run
from research.models import Copy
from tests.forms import OpenForm
from tests.missions.tracking.conftest import Watch
from tests.missions.tracking.products.conftest import copy_path
from tests.openweb.test_teasers import CUT, PAID, story
from tests.research.tracking.shop_pages import html

WALL = "<title>Hetki</title><h1>Huoltokatko</h1><p>Palaamme pian.</p>"


def test_without_a_browser_a_price_that_a_script_draws_is_not_called_unchanged(watch, web, url):
    web.serve(url, html('<p id="price"></p><script src="/shop.js"></script>'))
    watch.next_day()

    assert (watch.next_day()["unread"], "No change" in watch.page()) == ([url], False)
    assert "install the browser extra" in watch.page()


def test_a_page_that_cannot_be_read_counts_once_for_all_its_cells(pasted, web, url, alerts):
    watch = pasted()
    web.serve(url, WALL)

    assert watch.next_day()["unread"] == [url]
    assert "1 source could not be read" in alerts[0]["Subject"]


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


def test_addresses_that_differ_in_their_query_are_named_apart(ada, work, url):
    pages = [f"{url}?id={n}" for n in (1, 2)] + [f"{url}.php?token={n}x" for n in (1, 2)]
    watch = Watch(ada, work, depth="feeds", pages=pages)
    watch.next_day()
    page = watch.page()

    assert all(f"{each}</strong>" in page for each in ("?id=1", "?id=2", "php (1)", "php (2)"))
    assert ("4 sources could not" in page, "good cop" in page) == (True, False)


def test_a_run_that_read_no_page_says_so_in_the_persons_language(ada, pasted, web, url):
    User.objects.update(language="de")
    watch = pasted()
    web.serve(url, "", status=404)
    watch.next_day()
    home, page = ada.read("/"), watch.page()

    assert all("Nichts gelesen" in each for each in (home, page))
    assert "Unter dieser Adresse gibt es nichts (HTTP 404)." in page
    assert not re.search("Teilweise gelesen|Not Found|Kein verfolgter Wert", page)


def test_an_error_in_place_of_data_is_not_read_unless_it_lasts(ada, work, web, url, alerts):
    good, error = '{"plan": "pro", "limits": {"seats": 5}}', '{"error": "rate limit exceeded"}'
    watch = Watch(ada, work, depth="feeds", pages=[url])

    def day(body):
        web.serve(url, body, Content_Type="application/json")
        changes = watch.next_day()
        return "unread" if changes["unread"] else "told" if changes["items"] else "same"

    assert (list(map(day, [good, error, good])), len(alerts)) == (["same", "unread", "same"], 1)
    assert list(map(day, [*[error] * 4, good])) == ["unread", "unread", "told", "same", "told"]


def summary():
    return Run.objects.latest("created_at").findings.summary


def test_a_teaser_is_never_unchanged_and_its_changes_say_so(ada, work, web, url, alerts):
    web.serve(url, story(PAID, CUT))
    watch = Watch(ada, work, depth="feeds", pages=[url])

    assert [watch.next_day()["unread"] for _ in range(3)] == [[url]] * 3
    assert (summary(), len(alerts)) == ("Watched pages: 1 perhaps read only in part.", 1)
    assert ("only the start" in watch.page(), "No change" in watch.page()) == (True, False)

    web.serve(url, story(PAID, CUT).replace("Stop 2", "Halt 2"))
    changes = watch.next_day()
    assert (len(changes["items"]), changes["unread"]) == (1, [url])

    web.serve(url, story(PAID, paragraphs=30))
    assert [watch.next_day()["unread"], watch.next_day()["changed"]] == [[], False]


@pytest.mark.parametrize(
    ("end", "paragraphs"), [(CUT, 8), ("", 8), (CUT, 15)], ids=["two signs", "one sign", "long"]
)
def test_a_teaser_does_not_replace_the_whole_text(ada, work, web, url, end, paragraphs):
    web.serve(url, story(paragraphs=16))
    watch = Watch(ada, work, depth="feeds", pages=[url])
    watch.next_day()
    web.serve(url, story(PAID, end, paragraphs))
    changes = watch.next_day()
    assert (changes["items"], changes["unread"]) == ([], [url])

    web.serve(url, story(paragraphs=16))
    assert watch.next_day()["changed"] is False
    web.serve(url, story())
    assert watch.next_day()["changed"] is True


def test_a_teaser_that_earlier_rules_saved_is_found_though_its_bytes_stay(ada, work, web, url):
    web.serve(url, story(PAID, CUT))
    watch = Watch(ada, work, depth="feeds", pages=[url])
    watch.next_day()
    copy = Copy.objects.get()
    copy.stamp = replace(copy.stamp, edition=2, is_a_teaser=False)
    copy.save()

    changes = watch.next_day()

    assert (changes["items"], changes["unread"]) == ([], [url])


def test_without_a_browser_a_neighbours_price_is_not_taken(pasted, web, url):
    more = "<section><h2>Goes with it</h2><a href=/b>Bulb</a> €4.00</section>"
    web.serve(url, html(f"<div id=app></div>{more}<script src=/shop.js></script>"))
    watch = pasted()
    changes = watch.next_day()

    assert (watch.history("Fjord Lamp"), changes["unread"]) == ([], [url])
    assert ("unchanged" in changes["summary"], "browser extra" in watch.page()) == (False, True)
