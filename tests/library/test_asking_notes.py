"""Asking one's own notes from the library, and what is said when nothing answers."""

import re
from urllib.parse import urlencode, urlsplit

import pytest
from lxml import html

from accounts.models import Site
from operations import tasks
from research.models import Job, ProviderSettings
from research.providers import own
from tests.missions.markers import received
from tests.missions.pressing import button, words_of
from vault import audit
from vault.models import Consent

QUESTION = "How old is the oil boiler?"
ASKED = f"/library/?{urlencode({'q': QUESTION})}"
BOILER = "The oil boiler is old: it is from 1998."
CABIN = "In Zebraplum we have an old oil boiler too, which a neighbour services each autumn."


@pytest.fixture
def notes(ada):
    ada.note("Debts", "We owe the bank 40,000 EUR.")
    return ada.note("House", BOILER), ada.note("Cabin", CABIN)


def boxes(page):
    found = html.fromstring(page).xpath("//input[@name='ticked']")
    return {box.tail: box.checked for box in found}


def ask(ada, **changed):
    return button(ada, ASKED, "Ask these notes")(**changed)


@pytest.mark.parametrize("writer", ["vendor", "model"])
def test_only_the_ticked_notes_leave_and_the_receipt_has_them(
    ada, sim, work, notes, writer, request
):
    model = request.getfixturevalue("model") if writer == "model" else None
    assert boxes(page := ada.read(ASKED)) == {"House": True, "Cabin": True}
    assert f"sent to {'the model server at' if model else 'Google'}" in words_of(page)

    ask(ada, ticked=notes[0].pk)
    ada.note("Later", "How old is the oil boiler? The oil boiler in Quillon is as old.")
    assert QUESTION in ada.read("/mission-tokens/")
    work.until_idle()

    job, sent = Job.objects.get(), model.received if model else received(sim.runs[-1])
    assert (job.state, job.is_private, "1998" in sent) == ("completed", True, True)
    assert [word for word in ("Zebraplum", "40,000", "Quillon") if word in sent] == []
    assert 'href="/receipts/"' in ada.read(job.get_absolute_url())
    assert BOILER in (receipts := ada.read("/receipts/"))
    assert "deleted" not in words_of(receipts)


def test_without_a_model_the_notes_are_quoted(ada, work, notes, settings):
    settings.VENDOR_KEYS = dict.fromkeys(settings.VENDOR_KEYS, "")
    assert "nothing is sent anywhere" in ada.read(ASKED)

    ask(ada)
    work.until_idle()

    assert "1998" in ada.read(Job.objects.get().get_absolute_url())
    assert set(audit.rows_of(ada.user).values_list("outcome", flat=True)) == {"decrypted", "quoted"}


def test_a_double_click_or_back_asks_once(ada, notes):
    press = button(ada, ASKED, "Ask these notes")
    press(), press()

    assert "Do it again?" in ask(ada).text
    assert (Job.objects.count(), Consent.objects.count()) == (1, 1)


def test_withheld_notes_are_not_listed_and_a_copy_of_an_unticked_one_stays(ada, notes):
    copy = ada.note("Copy", f"{CABIN} Really.")
    ada.note("Diary", "The oil boiler is old, and I hate it.", never_share=True)
    assert set(boxes(ada.read(ASKED))) == {"House", "Cabin", "Copy"}

    ask(ada, ticked=[notes[0].pk, copy.pk])

    assert Consent.objects.get().only_records == [str(notes[0].pk)]


def test_withheld_notes_say_so_and_why_they_cannot_be_asked(ada, notes):
    ada.note("Copy", f"{CABIN} Really.")
    press = button(ada, ASKED, "Ask these notes")
    for note in notes:
        ada.submit(f"/notes/{note.pk}/mark/", never_share="yes")

    page = press().text

    assert (page.count(">Never share</span>"), page.count(">Kept back</span>")) == (2, 1)
    assert all(each in page for each in ("Nothing was asked", "cannot be asked. Each is marked"))
    assert ("Tick a note" in page, Job.objects.count()) == (False, 0)


def test_a_note_among_the_sources_is_called_a_note(ada, work, notes, settings):
    settings.VENDOR_KEYS = dict.fromkeys(settings.VENDOR_KEYS, "")
    ask(ada)
    work.until_idle()
    path = Job.objects.get().get_absolute_url()

    page = ada.read(path)
    listed = html.fromstring(page).find_class("sources")[0].text_content()
    exported = ada.browser.get(f"{path}export/md").text.rpartition("Sources")[2]

    for text in (listed, exported):
        assert re.search(r"your note · \d{4}-", text)
        assert "published" not in text
    assert urlsplit(settings.PUBLIC_URL).hostname not in listed
    assert "with no source" not in page


def test_a_stale_or_empty_form_gives_no_consent_and_keeps_the_ticks(ada, ben, notes, model):
    press, theirs = button(ada, ASKED, "Ask these notes"), ben.note("Theirs", BOILER)
    assert "Tick a note" in press(ticked=[]).text
    assert "Tick a note" in press(ticked=theirs.pk).text
    assert "Another model" in (page := press(ticked=notes[0].pk, recipient="gemini").text)
    assert boxes(page) == {"House": True, "Cabin": False}
    prices = ProviderSettings.of(own.QUICK)
    prices.answer_price = 7
    prices.save()
    assert "Ask these notes · 7" in words_of(press().text)
    Site.objects.update(context_access_enabled=False)

    assert boxes(press(shown_price=7).text) == {}
    assert (Consent.objects.count(), Job.objects.count()) == (0, 0)


def test_the_consent_serves_nothing_else_and_a_withheld_note_keeps_the_answer_home(
    ada, work, notes, model
):
    ask(ada)
    work.until_idle()
    job = Job.objects.get()
    query = urlencode({"q": QUESTION, "mission": job.consent.mission_id})

    ada.submit(f"/library/answer/?{query}", private="on")
    for path in (f"/library/answer/{job.pk}/", f"/research/{job.pk}/further/"):
        assert "that one question" in ada.submit(path, text="And the oil tank?").text
    assert Job.objects.count() == 1

    def seen_by_a_token():
        found = ada.api("GET", "/search?q=boiler").json()["items"]
        return ada.api("GET", f"/research/async/{job.pk}").status_code, bool(found)

    assert seen_by_a_token() == (200, True)
    ada.submit(f"/notes/{notes[0].pk}/mark/", never_share="yes")
    assert seen_by_a_token() == (403, False)


@pytest.mark.parametrize("reply", ["The passages do not say.", "Die Stellen sagen dazu nichts."])
def test_a_draft_that_cites_nothing_is_a_calm_not_found(ada, work, notes, model, reply):
    model.script["write"] = reply
    ask(ada)
    work.until_idle()

    page = html.fromstring(ada.read(Job.objects.get().get_absolute_url()))

    (notice,) = page.xpath("//div[@role='status'][contains(., 'Not found.')]")
    assert "error" not in notice.get("class")
    assert notice.xpath(".//form[@action='/library/']//input[@name='q']/@value") == [QUESTION]
    assert "badge failed" not in ada.read("/library/")


@pytest.mark.parametrize("reply", ['{"actions": []}', '```json\n[{"tool": "search"}]\n```'])
def test_stray_json_is_the_models_fault_and_not_the_notes(ada, work, notes, model, reply):
    model.script["write"] = reply
    ask(ada)
    work.until_idle()

    page = ada.read(Job.objects.get().get_absolute_url())

    assert "The model answered with JSON" in page
    assert "passages that were read gave no answer" not in page


def test_an_unrelated_question_is_not_found(ada, notes):
    page = ada.read("/library/", q="Who won the battle of Hastings?")

    assert ("Not found" in page, boxes(page)) == (True, {})


def test_a_missions_filter_shows_the_notes_that_it_shares(ada, ben, notes):
    ada.note("Flat", "The oil boiler in Quillon is old.", "Other")
    mission = ada.start_mission("Heating", **ada.sharing(listed=notes[1].pk))

    def shown(person):
        page = person.read("/library/", q=QUESTION, mission=mission.pk)
        return [word for word in ("1998", "Zebraplum", "Quillon") if word in page]

    assert (shown(ada), shown(ben)) == (["1998"], [])
    ada.submit(f"/missions/{mission.pk}/consent/revoke/")
    assert shown(ada) == []


@pytest.mark.parametrize("path", ["/library/", "/notes/"])
def test_without_the_small_models_a_search_says_so(ada, notes, path):
    assert "words alone, since the small models" in ada.read(path, q="boiler")


def test_a_search_says_so_while_ones_own_texts_wait_to_be_embedded(ada, ben, notes, small_models):
    def said():
        return ["words alone" in ada.read(path, q="boiler") for path in ("/library/", "/notes/")]

    assert said() == [True, True]
    tasks.embed()
    ben.note("Theirs", BOILER)
    assert said() == [False, False]
