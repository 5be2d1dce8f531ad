"""Research with no model."""

from datetime import UTC, datetime

import pytest

from filetext.pages import Page
from research.engine.documents import Document
from research.engine.passages import Passage
from research.engine.writing import quoting
from research.models import Snapshot, Step
from research.reports import remarks
from research.reports.content import Content
from research.reports.tree import parse
from tests.small_web import article


def test_a_question_gets_quotes_and_is_told_that_no_model_wrote_them(research, pumps):
    job = research()

    assert job.status == "completed"
    assert "no model wrote this" in job.text
    assert "> The Borealis heat pump costs 9,400 EUR with installation." in job.text
    assert job.citations[0] | {"retrievedAt": job.citations[0]["retrievedAt"][:10]} == {
        "number": 1,
        "url": pumps.borealis,
        "title": "Borealis heat pump",
        "published": "2026-05-04",
        "retrievedAt": "2027-03-10",
        "authors": [],
        "doi": None,
        "remarks": [],
        "quotes": job.citations[0]["quotes"],
    }
    assert pumps.tart not in job.urls
    assert "cookies" not in job.text


def test_every_quote_is_a_slice_of_its_snapshot_and_the_steps_are_gone(research, web):
    web.publish(
        "Borealis heat pump",
        "The Borealis heat pump costs this much:",
        "<ul><li>The small Borealis costs 9,400 EUR.</li><li>The large one costs more.</li></ul>",
        "<table><tr><th>Borealis heat pump</th><th>Cost</th></tr>"
        + "".join(f"<tr><td>Borealis size {n}</td><td>{n},000 EUR</td></tr>" for n in range(60))
        + "</table>",
        "A Borealis heat pump has a cost that depends on the house. " * 40,
    )

    job = research()

    saved = Snapshot.objects.get().document.page.text
    assert len(job.citations[0]["quotes"]) > 3
    assert [quote for quote in job.citations[0]["quotes"] if quote not in saved] == []
    assert "The small Borealis costs 9,400 EUR." in job.citations[0]["quotes"]
    assert not Step.objects.exists()
    assert job.usage["pages"] == 1


def test_each_question_of_a_brief_has_its_own_quotes(research, pumps):
    job = research(
        "We are replacing our boiler.\n- What does the Cirrus heat pump cost?\n"
        "- How long is the Borealis warranty?\n- Which subsidies does Portugal pay?"
    )

    cost, warranty, subsidies, missing = job.text.split("\n## ")[1:]
    assert cost.startswith("What does the Cirrus heat pump cost?\n\n> The Cirrus heat pump costs")
    assert "lasts for seven years" in warranty
    assert "No passage was found for this." in subsidies
    assert "“Portugal”" in missing


def test_an_indented_passage_keeps_its_citation():
    text = "    c) Keep the offer open\n    for three years."
    passage = Passage(Document(Page("", "Terms", text), datetime.now(UTC)), 0, len(text))

    body = parse(Content(quoting.quotes([passage], {passage: 1}, remarks.ENGLISH))).body

    assert (body.find(".//pre"), body.find(".//cite") is None) == (None, False)


def test_one_passage_can_answer_two_questions(research, web):
    web.publish("Borealis", "The Borealis costs 9,400 EUR, and its warranty lasts for seven years.")

    job = research("- What does the Borealis cost?\n- How long is the Borealis warranty?")

    sections = job.text.split("\n## ")[1:]
    assert ["seven years" in each for each in sections] == [True, True]
    assert len(job.citations) == 1


def test_the_word_that_only_asks_how_much_is_not_missed(research, web):
    web.publish("Borealis", "The Borealis heats in winter, down to 25 degrees below zero.")

    job = research("How well does the Borealis heat in winter?")

    assert ("25 degrees" in job.text, "Not found" in job.text) == (True, False)


def test_it_looks_up_what_the_best_page_names(research, web):
    web.publish("Borealis", "The Borealis heat pump is made by Fjord Works.")
    maker = web.publish("Fjord Works", "Fjord Works began in Tromsø in 1961.", host=1)

    job = research("Where did the company behind the Borealis heat pump start?", "engine-quick")

    assert maker in job.urls


def test_a_quick_job_cites_six_pages_at_most_and_keeps_to_its_budget(research, web):
    for n in range(40):
        web.publish(f"Shop {n}", f"Shop {n} says the Borealis heat pump costs {9000 + n} EUR.")

    job = research(provider="engine-quick")

    assert len(job.citations) == 6
    assert len(web.fetched) <= 15


def test_copies_and_a_sites_furniture_are_left_out(research, web):
    advert = "Ask us what a Borealis heat pump would cost you."
    fact = "The Borealis heat pump costs 9,400 EUR, which includes its installation and a tank."
    for n in range(3):
        web.publish(f"Offer {n}", advert, f"Branch {n} opens at nine.")
    web.publish("Prices", fact, host=1)
    web.publish("Prices again", f"{fact} Really.", host=2)

    job = research()

    assert job.text.count(fact) == 1
    assert advert not in job.text


def test_a_pages_text_stays_text(ada, research, web):
    web.publish(
        "Borealis *heat* <b>pump</b>",
        "The Borealis heat pump costs $5 or $6 [cite: 9] <script>alert(1)</script> "
        "![x](http://evil.example/p.png) # really.",
    )

    page = ada.read(f"/research/{research().id}/")

    assert "costs $5 or $6 [cite: 9] &lt;script&gt;alert(1)&lt;/script&gt; ![x](http:" in page
    assert 'href="http://evil' not in page
    assert "<b>" not in page


def test_a_german_question_gets_german_labels(research, web):
    web.publish("Wärmepumpe", "Die Wärmepumpe Borealis kostet 9.400 Euro mit Einbau.")

    assert "Kein Modell hat dies geschrieben" in research("Was kostet die Wärmepumpe?").text


def test_the_saved_copy_marks_the_quote_and_is_the_owners_alone(ada, ben, research, pumps):
    path = f"/research/{research().id}/sources/1/"

    assert '<mark id="quote-1">The Borealis heat pump costs 9,400 EUR' in ada.read(path)
    assert path in ada.read(path.removesuffix("sources/1/"))
    assert ben.browser.get(path).status_code == 404
    assert ada.browser.get(path.replace("/1/", "/99/")).status_code == 404


@pytest.mark.parametrize("in_the_brief", [True, False])
def test_a_named_page_is_read_without_any_search_source(research, web, settings, in_the_brief):
    settings.SEARCH_SOURCES = []
    url = web.publish("Minutes", "The board met in June and chose a new roof.", listed=False)

    job = research(f"Sum up {url}.") if in_the_brief else research("Sum this up", urls=[url])

    assert job.urls == [url]
    assert "chose a new roof" in job.text


def test_links_are_followed_only_from_a_named_page_within_its_site(research, web, settings):
    settings.SEARCH_SOURCES = []
    near = web.publish("Prices", "The Borealis heat pump costs 9,400 EUR.", listed=False)
    far = web.publish("Elsewhere", "A Borealis heat pump costs 1 EUR.", host=1, listed=False)
    links = f'<p>See <a href="{near}">Borealis prices</a> and <a href="{far}">Borealis</a> too.</p>'
    web.serve(start := f"{web.url}/start", article("Welcome", links))

    job = research(urls=[start])

    assert job.urls[0] == near
    assert far not in web.fetched


def test_a_missions_feeds_are_searched_and_their_pages_read(ada, work, web, settings):
    settings.SEARCH_SOURCES = []
    url = web.publish("Price cut", "The Borealis heat pump now costs 8,800 EUR.", listed=False)
    item = f"<item><title>Borealis heat pump gets cheaper</title><link>{url}</link></item>"
    web.serve(feed := f"{web.url}/feed", f'<rss version="2.0"><channel>{item}</channel></rss>')

    mission = ada.start_mission(
        "What does the Borealis heat pump cost?", provider="engine", feeds=f"{feed}\n{web.url}/dead"
    )
    work.until_idle()

    page = ada.read(mission.get_absolute_url())
    assert "now costs 8,800 EUR" in page
    assert "1 of 2 could not be read" in page
