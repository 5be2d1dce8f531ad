"""No page is called unchanged until its structure or its person says that it is the real one."""

from dataclasses import replace
from unittest import mock

import pytest

from accounts.models import User
from filetext.web.whole import read_whole
from missions.models import Mission, Run
from openweb import walls
from openweb.stamps import Stamp
from research.models import Copy
from research.tracking.walls import words_to_confirm
from tests.missions.tracking.conftest import Watch
from tests.missions.tracking.products.conftest import TABLE, copy_path
from tests.missions.tracking.products.test_picked_parts import pick
from tests.openweb.test_teasers import CUT, REST, story
from tests.research.tracking.shop_pages import CART, PRICE, URL, declaring, html, page

QUEUE = "<title>Hetki</title><h1>Jono</h1><p>Olet sijalla {}.</p>"
ASKS = "Is this the page?"


@pytest.fixture
def queued(ada, work, web, url, alerts):
    web.serve(url, QUEUE.format(12))
    watch = Watch(ada, work, depth="feeds", pages=[url])
    watch.next_day()
    return watch


def answer_form(watch):
    """As a tab that stays open."""
    run = Run.objects.latest("created_at")
    keys = [each.page for each in run.findings.unconfirmed]
    return lambda **button: watch.person.submit(f"/runs/{run.pk}/confirm/", page=keys, **button)


def is_asked(source):
    return bool(words_to_confirm(read_whole(source, URL)))


@pytest.mark.parametrize(
    "body",
    [
        "<p>Palaamme pian.</p>",
        story(end="<p>Lue koko juttu tilaamalla.</p>"),
        story(end="<div><span>1,00 €</span></div>"),
        story(end=f"<h2>More</h2><ul>{REST.replace('p>', 'li>') * 3}</ul>"),
        story(end=CUT, paragraphs=40),
    ],
    ids=["wall", "teaser", "with a price", "above a long list", "long and cut"],
)
def test_what_may_be_a_wall_or_a_teaser_is_asked_about(body):
    assert is_asked(body)


def test_a_product_a_long_text_and_a_large_table_are_not():
    rows = "".join(f"<tr><td>Ferry {n} to the islands</td><td>{n}:30</td></tr>" for n in range(40))
    bodies = [PRICE.format(84), REST + PRICE.format(84) + CART, REST * 3, f"<table>{rows}</table>"]

    assert not any(map(is_asked, [*map(html, bodies), html("<p>Oak.</p>", declaring("84"))]))


def test_a_teaser_is_quoted_with_its_end():
    words = words_to_confirm(page(REST).page)

    assert (words[:20], words[-16:]) == ("Fjord Lamp The depot", "two metres long.")
    assert len(words) < 310


def test_a_missed_wall_is_never_unchanged_and_is_mailed_once(ada, queued, url, alerts):
    assert (ASKS in queued.page(), "Olet sijalla 12." in queued.page(), alerts) == (True, True, [])

    for _ in range(3):
        changes = queued.next_day()
        assert changes["summary"] == "Watched pages: 1 not yet confirmed."
        assert [(e["url"], e["words"]) for e in changes["unconfirmed"]] == [
            (url, "Jono Olet sijalla 12.")
        ]

    for shown in (ada.read("/"), queued.page()):
        assert ("Not yet confirmed" in shown, "No change" in shown) == (True, False)
    (mail,) = alerts
    assert f"{ASKS} “Jono Olet sijalla 12.”" in mail.get_body("plain").get_content()


def test_the_count_of_pages_follows_the_readers_language(ada, queued):
    queued.next_day()
    User.objects.update(language="de")

    assert "Beobachtete Seiten: 1 noch nicht bestätigt." in queued.page()


def test_a_wall_that_changes_stays_unconfirmed_until_the_page_comes(queued, web, url, shop):
    web.serve(url, QUEUE.format(11))
    assert (queued.next_day()["changed"], len(queued.next_day()["unconfirmed"])) == (True, 1)

    shop()
    assert queued.next_day()["changed"] is True
    assert queued.next_day()["summary"] == "Watched pages: 1 unchanged."


@pytest.mark.parametrize("how", ["click", "REST", "part"])
def test_a_confirmed_page_is_unchanged_and_sends_no_mail(queued, alerts, how):
    answer = {"click": answer_form(queued), "REST": queued.confirm}.get(how)
    for _ in range(2):
        answer() if answer else pick(queued, "Olet", "tell")

    assert (ASKS in queued.page(), len(Mission.objects.get().brief.parts)) == (False, 1)
    assert (queued.next_day()["summary"], alerts) == ("Watched pages: 1 unchanged.", [])


@pytest.mark.parametrize("button", [{}, {"afresh": ""}, {"browser": ""}])
def test_an_answer_to_words_that_the_copy_no_longer_has_is_refused(queued, web, url, button):
    answer = answer_form(queued)
    web.serve(url, QUEUE.format(11))
    queued.next_day()
    answer(**button)

    assert queued.next_day()["summary"] == "Watched pages: 1 not yet confirmed."
    unknown = queued.person.api("POST", f"{queued.path}/pages/confirm", {"ids": ["other"]})
    assert unknown.status_code == 422


def test_a_yes_goes_with_its_copy(queued):
    queued.confirm()
    queued.person.submit(copy_path(queued), afresh="")

    assert len(queued.next_day()["unconfirmed"]) == 1


def test_no_leads_to_the_browser(queued, url):
    answer = answer_form(queued)
    for _ in range(2):
        answer(browser="")

    assert (Mission.objects.get().brief.pages, Copy.objects.count()) == ((f"{url} [browser]",), 0)


def test_a_short_page_that_follows_a_missed_wall_can_take_its_place(queued, web, url):
    web.serve(url, html("<p>Tickets are on sale.</p>"))
    assert (queued.next_day()["unread"], ASKS in queued.page()) == ([url], True)

    answer = answer_form(queued)
    for _ in range(2):
        answer(afresh="")

    assert "Tickets are on sale." in queued.next_day()["unconfirmed"][0]["words"]


def test_a_copy_that_reads_like_a_wall_gives_way_by_itself(small_models, ada, work, web, url):
    web.serve(url, "<p>Estás en la cola.</p>")
    watch = Watch(ada, work, depth="feeds", pages=[url])
    with mock.patch.multiple(walls, CLOSE=(1, 1), NEAR=(1, 1)):  # as for a wall that is missed
        assert len(watch.next_day()["unconfirmed"]) == 1

    web.serve(url, html("<p>Tickets are on sale.</p>"))
    changes = watch.next_day()

    assert (changes["unread"], changes["changed"]) == ([], True)


@pytest.mark.parametrize(
    ("body", "kind", "part", "expected"),
    [
        ("Palaamme pian.", "text/plain", "", 1),
        ('{"seats": 5}', "application/json", "", 0),
        ("plan,seats\npro,5", "text/csv", "", 0),
        (QUEUE, "text/html", " Jono", 0),
        (QUEUE, "text/html", " css: p", 0),
    ],
)
def test_data_and_named_parts_need_no_answer(ada, work, web, url, body, kind, part, expected):
    web.serve(url, body, Content_Type=kind)
    changes = Watch(ada, work, depth="feeds", pages=[url + part]).next_day()

    assert (changes["unread"], len(changes["unconfirmed"])) == ([], expected)


def test_nor_does_a_page_that_gives_the_table_a_value(ada, work, web, url):
    rows = "<tr><th>Name<th>Price<tr><td>Fjord Lamp<td>84 EUR<tr><td>Birch Lamp<td>60 EUR"
    web.serve(url, body := html(f"<table>{rows}</table>", title="Lamps"))
    watch = Watch(ada, work, depth="feeds", pages=[url], table=TABLE)

    assert is_asked(body)
    assert [watch.next_day()["unconfirmed"] for _ in range(2)] == [[], []]


def test_a_watch_from_before_the_upgrade_is_asked_about_without_a_mail(queued, alerts):
    copy, run = Copy.objects.get(), Run.objects.get()
    copy.stamp = Stamp(body=copy.stamp.body, text="earlier")
    run.findings = replace(run.findings, unconfirmed=())
    copy.save()
    run.save()

    for _ in range(2):
        changes = queued.next_day()
        assert (changes["changed"], len(changes["unconfirmed"]), alerts) == (False, 1, [])
