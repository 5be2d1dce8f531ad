from unittest import mock

import pytest

from missions.models import Mission
from research.models import Copy, Job, Snapshot
from research.worker import engine_jobs
from simulator import Fault
from tests.missions.tracking.conftest import TABLE, Watch, told
from tests.small_web import article
from tests.vault.readers.builders import pdf

TERMS = "Each plan includes three seats, daily backups and support by email on all working days."
LONG = [
    f"Section {n} of the terms says how seats are counted, and when they are billed."
    for n in range(45)
]


def prices(price="49 EUR", terms=TERMS, extra=""):
    rows = f"<tr><td>Aira</td><td>{price}</td></tr><tr><td>Fleet</td><td>99 EUR</td></tr>"
    table = f"<table><tr><th>Plan</th><th>Price</th></tr>{rows}</table>"
    return article(
        "Acme",
        extra or "<hr>",
        "<h2>Plans</h2>",
        table,
        "<h2>Terms</h2>",
        f'<p id="terms">{terms}</p>',
        *LONG,
    )


@pytest.fixture
def url(web):
    web.serve(url := f"{web.url}/prices", prices())
    return url


@pytest.fixture
def watch(ada, work, url, feed):
    watch = Watch(ada, work, depth="feeds", pages=[url])
    assert (watch.next_day()["changed"], watch.confirm()) == (False, 204)
    return watch


def test_each_change_is_told_once_word_by_word_and_with_its_cell_named(
    ada, alerts, watch, web, url
):
    assert watch.next_day()["changed"] is False
    web.serve(url, prices("59 EUR", TERMS.replace("three", "two")))

    changes, home, page = watch.next_day(), ada.read("/"), watch.page()

    assert told(changes) == [
        ("Acme › Aira › Price", "49 EUR", "59 EUR"),
        ("Acme › Terms", TERMS, TERMS.replace("three", "two")),
    ]
    assert changes["items"][0]["url"] == url
    assert all("includes <del>three</del> <ins>two</ins> seats" in each for each in (home, page))
    assert (watch.next_day()["changed"], len(alerts), Snapshot.objects.count()) == (False, 1, 1)
    assert (ada.credits()[2], set(Job.objects.values_list("kind", flat=True))) == (0, {"watch"})


@pytest.mark.parametrize(
    "extra",
    [
        "<p>Updated {n} minutes ago</p>",
        "<p>Last updated: 1{n} May 2026, 09:1{n}</p>",
        '<div class="advert"><p>Buy {n} ferries today, and save a lot.</p></div>',
        "<p>1,20{n} views</p>",
    ],
)
def test_what_changes_by_itself_is_minor(watch, web, url, extra, alerts):
    for n in (3, 7):
        web.serve(url, prices(extra=extra.format(n=n)).replace("About us", f"Offer {n}"))
        changes = watch.next_day()
        assert (changes["changed"], changes["items"], len(changes["minor"])) == (False, [], 2)

    assert ("2 minor differences" in watch.page(), alerts) == (True, [])


@pytest.mark.parametrize(
    ("body", "status"),
    [
        ("", 503),
        (article("Acme", "Please sign in to continue."), 200),
        ('<div id="app"></div><script></script>', 200),
        (article("Acme", "We will be back soon."), 200),
    ],
)
def test_an_error_a_wall_or_a_shell_is_not_read_and_the_last_copy_stays(
    watch, web, url, body, status
):
    web.serve(url, body, status)
    failed = watch.next_day()
    assert (failed["changed"], failed["unread"], "No change" in watch.page()) == (
        False,
        [url],
        False,
    )

    web.serve(url, prices("59 EUR"))

    assert told(watch.next_day()) == [("Acme › Aira › Price", "49 EUR", "59 EUR")]


@pytest.mark.parametrize("part", ["terms", "css: #terms"])
def test_only_the_chosen_part_counts(ada, work, web, url, part):
    watch = Watch(ada, work, depth="feeds", pages=[f"{url} {part}"])
    watch.next_day()
    web.serve(url, prices("59 EUR"))
    assert watch.next_day()["changed"] is False
    web.serve(url, prices("59 EUR", TERMS.replace("daily", "weekly")))
    assert len(watch.next_day()["items"]) == 1

    web.serve(url, prices().replace("Terms", "Rules").replace('id="terms"', ""))

    assert watch.next_day()["unread"] == [url]


@pytest.mark.parametrize(
    ("entry", "cause"),
    [("ftp://a.example", "must start with http"), ("a.example css: p[", "selector on line 1")],
)
def test_a_page_that_cannot_be_watched_says_why(ada, entry, cause):
    response = ada.api("POST", "/missions", {"objective": "A", "depth": "feeds", "pages": [entry]})

    assert cause in response.json()["error"]["message"]


def test_a_pdf_is_watched_and_its_server_is_asked_whether_it_has_changed(ada, work, web):
    url = f"{web.url}/fees.pdf"
    web.serve(url, pdf("The fee is 49 EUR a month."), Content_Type="application/pdf", ETag='"1"')
    watch = Watch(ada, work, depth="feeds", pages=[url])
    watch.next_day()
    assert (watch.next_day()["unread"], web.not_modified) == ([], [url])

    web.serve(url, pdf("The fee is 59 EUR a month."), Content_Type="application/pdf", ETag='"2"')

    assert told(watch.next_day())[0][1:] == (
        "The fee is 49 EUR a month.",
        "The fee is 59 EUR a month.",
    )


def test_watched_pages_fill_a_table_for_free(ada, work, web, url):
    watch = Watch(ada, work, depth="feeds", pages=[url], table=TABLE)
    for price in ("49 EUR", "49 EUR", "59 EUR"):
        web.serve(url, prices(price))
        changes = watch.next_day()

    assert (watch.history(), watch.cell()["quote"]) == ([49, 59], "| Aira | 59 EUR |")
    assert told(changes) == [("Aira › Price", "49 EUR", "59 EUR")]


def test_a_crash_before_the_report_loses_no_change(watch, web, url):
    web.serve(url, prices("59 EUR"))
    with (
        mock.patch.object(engine_jobs, "_deliver", side_effect=SystemExit),
        pytest.raises(SystemExit),
    ):
        watch.next_day()

    watch.work.until_idle()

    assert len(watch.run()["changes"]["items"]) == 1


def test_paid_research_waits_for_a_change_and_for_its_budget(ada, work, web, url, sim, feed):
    feed.publish("Old news")
    watch = Watch(ada, work, depth="standard", pages=[url], feeds=[feed.url], onlyOnChange=True)
    Mission.objects.update(review="never")

    def bought():
        watch.next_day()
        return sim.billed_runs

    assert (bought(), bought()) == (1, 1)
    feed.publish("Acme raises its prices")
    assert (bought(), watch.run()["changes"]["items"][0]["new"], bought()) == (
        2,
        "Acme raises its prices",
        2,
    )
    Mission.objects.update(monthly_budget=600)
    web.serve(url, prices("59 EUR"))
    assert (bought(), watch.run()["changes"]["changed"]) == (2, True)
    assert "monthly budget" in watch.run()["remark"]
    Mission.objects.update(monthly_budget=None)
    assert (bought(), bought()) == (3, 3)


def test_a_change_is_told_even_if_the_research_beside_it_fails(ada, work, web, url, sim, alerts):
    watch = Watch(ada, work, depth="standard", pages=[url])
    watch.next_day()
    web.serve(url, prices("59 EUR"))
    sim.fail(Fault.RUN_FAILS)

    changes = watch.next_day()

    assert (watch.run()["status"], len(changes["items"])) == ("failed", 1)
    assert "49 EUR → 59 EUR" in alerts[-1]["Subject"]
    assert "<ins>59 EUR</ins>" in ada.read("/")


def test_an_ordinary_page_among_the_feeds_is_offered_for_watching(ada, work, url):
    mission = ada.start_mission("Acme", provider="feeds", feeds=url)
    work.until_idle()
    assert "Watch it instead" in ada.read(mission.get_absolute_url())

    for _ in range(2):
        ada.submit(f"/missions/{mission.pk}/watch-instead/", feed=url)

    brief = Mission.objects.get().brief
    assert (brief.pages, brief.feeds) == ((url,), ())


@pytest.mark.parametrize("how", ["PATCH", "DELETE"])
def test_a_copy_goes_with_its_page_or_its_mission(ada, watch, how):
    ada.api(how, watch.path, {"pages": []})

    assert not Copy.objects.exists()
