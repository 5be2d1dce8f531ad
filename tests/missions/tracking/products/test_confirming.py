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
from research.tracking.watched import key_of
from tests.forms import OpenForm
from tests.missions.tracking.conftest import Watch
from tests.missions.tracking.products.conftest import TABLE, copy_path, subjects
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


def test_a_wall_that_changes_stays_unconfirmed_until_the_page_comes(queued, web, url, shop, alerts):
    web.serve(url, QUEUE.format(11))
    assert (queued.next_day()["changed"], len(queued.next_day()["unconfirmed"])) == (True, 1)

    shop()
    changes = queued.next_day()
    assert (changes["items"], changes["minor"], changes["unconfirmed"]) == ([], [], [])
    assert "1 saved for the first time" in changes["summary"]
    assert (len(alerts), Mission.objects.get().title) == (2, "Heat pump prices"), "as it was typed"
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
        ('{"note": "Too many calls"}', "application/json", "", 1),
        ("<fault><code>7</code></fault>", "application/xml", "", 1),
        (str(list(range(6))), "application/json", "", 0),
        ("plan,seats\npro,5", "text/csv", "", 0),
        (QUEUE, "text/html", " Jono", 0),
        (QUEUE, "text/html", " css: p", 0),
    ],
)
def test_named_parts_and_all_but_the_least_data_need_no_answer(
    ada, work, web, url, body, kind, part, expected
):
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


@pytest.mark.parametrize(
    ("head", "end", "expected"),
    [
        ("", "</article><aside class=ad>Boots</aside><footer><a href=/i>Imprint</a>", False),
        ("<script src=/a.js></script>", "", True),
        ("", "</article><div class=newsletter><a href=/t>Tilaa</a></div>", True),
        ("", "</article><dialog>Tilaa</dialog>", True),
        ("", f"<p>{'Lue koko juttu heti. ' * 8}<a href=/t>Tilaa</a></p>", True),
    ],
)
def test_an_article_is_spared_only_if_nothing_can_follow_it(head, end, expected):
    assert is_asked(story(head, end)) == expected
    assert is_asked(story(head, end, paragraphs=4))


def test_a_table_is_quoted_without_its_marks():
    rows = "<tr><th>Weekdays<td>8 to 5<tr><th>Sunday<td>closed"
    words = words_to_confirm(read_whole(f"<h1>Sauna</h1><table>{rows}</table>", URL))

    assert words == "Sauna Weekdays: 8 to 5 · Sunday: closed"


def test_a_moving_queue_is_told_once_and_again_when_it_rests(queued, web, url, alerts):
    def day(body):
        web.serve(url, body)
        return len(queued.next_day()["items"]), len(alerts)

    days = [day(QUEUE.format(place)) for place in (11, 9, 4, 4, 4)]
    assert days == [(1, 1), (1, 1), (1, 1), (0, 2), (0, 2)]
    for kind in ("plain", "html"):
        text = alerts[0].get_body(kind).get_content()
        assert ("Please answer" in text, ASKS in text, "Not checked" in text) == (True, True, False)
    assert subjects(alerts)[0].count("Jono") == 1

    assert [day(QUEUE.format(each))[1] for each in (3, 2, "yksi")] == [3, 3, 4]


def test_each_move_of_a_confirmed_page_is_told(queued, web, url, alerts):
    queued.confirm()
    for place in (11, 9, 4):
        web.serve(url, QUEUE.format(place))
        queued.next_day()

    assert len(alerts) == 3


@pytest.mark.parametrize("head", ["", "<script src=/a.js></script>"])
def test_a_mistaken_yes_does_not_keep_the_real_page_out(queued, web, url, head):
    queued.confirm()
    web.serve(url, story(head))
    changes = queued.next_day()

    assert (changes["unread"], changes["changed"]) == ([], True)


@pytest.mark.parametrize("button", [None, "afresh", "yes"])
def test_a_product_behind_a_queue_is_asked_about_and_named_anew(pasted, web, url, shop, button):
    web.serve(url, QUEUE.format(12))
    watch = pasted()
    assert "1 not yet confirmed" in watch.next_day()["summary"]
    if button:
        answer_form(watch)(**{button: ""})

    shop()
    changes = watch.next_day()

    assert ("1 saved for the first time" in changes["summary"]) == (button != "yes")
    assert (Mission.objects.get().title, watch.history("Fjord Lamp")) == ("Fjord Lamp", [84.9])


def test_a_products_row_follows_its_page_into_the_browser(pasted, web, url):
    web.serve(url, QUEUE.format(12))
    answer_form(pasted())(browser="")
    brief = Mission.objects.get().brief

    assert brief.table.rows[0].page == brief.parts[0].page == key_of(f"{url} [browser]")


def test_a_free_run_is_repeated_without_a_question(queued, work):
    for _ in range(2):
        form = OpenForm(queued.person, "/", "objective")
        form.path = f"{queued.path}/run/"
        assert "Do it again?" not in form.send(shown_price=0).text
        work.until_idle()
        work.wait(seconds=90)

    assert Run.objects.count() == 3
