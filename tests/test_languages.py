"""The site speaks German to those who ask for it, and programs get what they always got."""

import re
from datetime import UTC, datetime
from uuid import uuid4

import pytest
from django.conf import settings as django_settings
from django.core import mail
from django.test import Client
from django.utils import translation

from accounts.models import User
from credits.models import Entry
from missions.forms.mission_form import MissionForm
from notices.models import Channel
from research.models import Job, Kind
from research.reports import references, wording
from research.reports.content import Source
from research.tracking import typed
from tests.mcp_clients import rpc

GERMAN = {"Accept-Language": "de-AT,de;q=0.9,en;q=0.5"}
QUESTION = "How much does the Borealis heat pump cost?"


def in_german(person):
    person.browser.defaults["HTTP_ACCEPT_LANGUAGE"] = GERMAN["Accept-Language"]
    person.read("/")
    translation.deactivate()  # as in a worker, which no request has touched
    return person


def language_of(page):
    return re.search(r'<html lang="([\w-]+)"', page)[1]


@pytest.fixture
def pump(web):
    return web.publish("Borealis heat pump", "The Borealis heat pump costs 9,400 EUR to install.")


@pytest.mark.parametrize(
    ("asked", "language", "button"),
    [("de-CH", "de", "Anmelden"), ("en-US,de", "en-gb", "Sign in"), ("fr", "en-gb", "Sign in")],
)
def test_a_visitors_browser_decides(ada, asked, language, button):
    page = Client(headers={"Accept-Language": asked}).get("/accounts/login/").text

    assert language_of(page) == language
    assert f">{button}</button>" in page


def test_the_choice_on_account_comes_before_the_browser_until_it_is_taken_back(ada):
    assert "Gespeichert." in ada.submit("/accounts/", language="de", time_zone="UTC").text
    assert language_of(ada.read("/")) == "de"

    in_german(ada).submit("/accounts/", language="en-gb", time_zone="UTC")
    assert language_of(ada.read("/")) == "en-gb"

    ada.submit("/accounts/", language="", time_zone="UTC")
    assert language_of(ada.read("/")) == "de"


def test_a_forms_error_is_german_and_so_are_its_numbers(ada):
    page = in_german(ada).submit("/check/", text="a" * 200_001).text

    assert "Der Text hat 200.001 Zeichen." in page


def test_dates_and_amounts_follow_but_a_forms_value_does_not(ada, work, clock):
    clock.move_to(datetime(2027, 3, 5, 9, 30, tzinfo=UTC))
    ada.sign_in()
    job_id = ada.ask(provider="gemini-deep-research-max")
    work.until_idle()

    page = in_german(ada).read(f"/research/{job_id}/")

    assert "5. März 2027" in page
    assert "· 1.500 Credits" in page
    assert 'name="shown_price" value="1500"' in page


def test_a_report_keeps_its_language_on_a_page_that_was_first_drawn_in_english(ada, work, pump):
    path = f"/research/{ada.ask(QUESTION, provider='engine')}/"
    work.until_idle()
    assert "saved copy" in ada.read(path)

    page = in_german(ada).read(path)

    assert re.search(r'<div class="report"[^>]* lang="en"', page)
    assert ("gespeicherte Kopie" in page, "saved copy" in page) == (True, False)


def test_the_engine_and_its_threads_use_the_language_that_the_browser_last_asked_for(
    ada, work, pump
):
    missing = f"{pump}-gone"
    job_id = in_german(ada).ask(QUESTION, provider="engine", urls=[missing])
    work.until_idle()

    job = Job.objects.get(pk=job_id)
    assert any(each.startswith("**Suchen**") for each in job.thoughts)
    [unread] = job.report.content.unread
    assert unread.cause.startswith("Unter dieser Adresse gibt es nichts (HTTP 404)")


def test_a_job_keeps_its_language_so_that_it_resumes_with_the_same_prompts(ada, work, pump):
    job_id = ada.ask(QUESTION, provider="engine")
    User.objects.update(language="de")
    work.until_idle()

    assert "### Searched" in Job.objects.get(pk=job_id).report.content.trail


def test_each_person_gets_mail_in_their_own_language(ada, ben, work, settings):
    settings.EMAIL_URL = "memorymail://"
    for person in (in_german(ada), ben):
        channel = Channel(owner=person.user, kind=Channel.Kind.EMAIL)
        channel.address = person.user.email
        channel.save()
        person.ask()
    work.until_idle()

    bodies = {each.to[0]: each.body for each in mail.outbox}
    assert "Ein Bericht ist fertig." in bodies["ada@example.org"]
    assert "A report is ready." in bodies["ben@example.org"]


def test_an_exports_labels_follow_the_report_and_not_the_reader(ada, work, web, pump):
    web.publish(
        "Die Wärmepumpe Nordlicht",
        "Die Wärmepumpe Nordlicht kostet mit dem Einbau 9.400 Euro und wird in Kiel gebaut.",
    )
    german = ada.ask("Wie viel kostet die Wärmepumpe Nordlicht?", provider="engine")
    english = ada.ask(QUESTION, provider="engine")
    work.until_idle()

    assert "ohne Datum · gelesen" in ada.read(f"/research/{german}/export/md")
    assert "undated · read" in in_german(ada).read(f"/research/{english}/export/md")


def test_admin_translates_the_names_that_it_derives(operator):
    page = in_german(operator).read("/admin/vault/consent/")

    assert ("Einwilligungen" in page, "Consents" in page) == (True, False)


def test_rest_is_english_unless_asked_and_its_keys_and_codes_never_change(ada):
    User.objects.update(language="de", browser_language="de")

    plain = ada.api("POST", "/research/async", {"query": " "})
    asked = ada.api("POST", "/research/async", {"query": " "}, Accept_Language="de")

    assert plain.json()["error"]["message"].startswith("The brief is empty.")
    assert asked.json()["error"]["message"].startswith("Die Fragestellung ist leer.")
    assert asked.json()["error"].keys() == plain.json()["error"].keys()
    assert asked.json()["error"]["code"] == plain.json()["error"]["code"]


def test_an_assistant_is_refused_in_english_unless_it_asks(ada, server):
    User.objects.update(language="de", browser_language="de")
    call = {"name": "deep_research", "arguments": {"query": "a" * 200_000}}

    def refusal(headers):
        answer = rpc(f"{server}/mcp/research", ada.token, "tools/call", headers, **call)
        return answer.json()["result"]["content"][0]["text"]

    assert "The brief has 200,000 characters." in refusal({})
    assert "Die Fragestellung hat 200.000 Zeichen." in refusal(GERMAN)


@pytest.mark.parametrize("language", [code for code, _name in django_settings.LANGUAGES])
def test_a_columns_type_is_read_back_from_the_words_that_a_form_shows(language):
    labels = ["number, kW", "money", "date", "text", "yes/no", "condition", "one of: new, used"]
    columns = [typed.column_named(f"It ({each})") for each in labels]

    with translation.override(language):
        assert [typed.column_named(typed.label_of(each)) for each in columns] == columns


def test_a_job_takes_the_language_of_the_request_that_starts_it(ada, work):
    in_german(ada).browser.defaults["HTTP_ACCEPT_LANGUAGE"] = "en"
    mission = ada.start_mission(QUESTION)
    work.until_idle()
    work.wait(hours=1)
    User.objects.update(browser_language="de")  # by a visit from another browser

    ada.submit(f"/missions/{mission.pk}/run/")

    assert mission.runs.count() == 2
    assert {job.reading_language for job in Job.objects.all()} == {"en-gb"}


def test_a_german_budget_keeps_its_thousands():
    with translation.override("de"):
        assert MissionForm.base_fields["monthly_budget"].clean("1.000") == 1000


def test_a_sources_dates_are_written_as_the_reader_writes_them():
    source = Source(
        1, "A page", "https://a.example/", retrieved_at=datetime(2027, 3, 5, tzinfo=UTC)
    )

    assert references.details(source, wording.GERMAN) == "ohne Datum · gelesen 05.03.2027"


def test_the_ledger_is_worded_for_its_reader(ada, work):
    ada.ask("What does a heat pump cost?", provider="gemini-grounding")
    work.until_idle()

    assert "Gemini with Search" in ada.read("/credits/")
    assert "Gemini mit Suche" in in_german(ada).read("/credits/")
    for kind in Kind:
        with translation.override("en"):
            entry = Entry(job_id=uuid4(), note=f"Perplexity: {kind.label.lower()}")
        with translation.override("de"):
            assert entry.shown_note == f"Perplexity: {kind.label}"
