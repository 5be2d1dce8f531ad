"""After Back, a form has a new key and its old words. It asks before it does the same again."""

import re
from dataclasses import dataclass
from typing import Any

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from accounts.models import ApiToken
from credits import ledger
from credits.models import Entry
from missions.models import Mission, Run
from notices.models import Channel, Delivery
from operations import cleanup
from operations.models import Invitation
from plumbing.models import Submission
from research.models import Job, ProviderSettings
from research.providers.registry import PROVIDERS
from sharing.models import Link
from tests.forms import OpenForm
from tests.support import Person, database_dump
from vault.models import Record

BRIEF = "Heat pump grants in Denmark"
BOTH = ["gemini-deep-research", "gemini-deep-research-max"]
QUESTION = "Do it again?"


@dataclass
class Case:
    page: str
    having: str
    typed: dict
    counted: Any
    action: str = ""
    each: int = 1


CASES = {
    "home": Case("/", "objective", {"objective": "Boilers"}, Mission),
    "new research": Case("/missions/new/", "objective", {"objective": "Boilers"}, Mission),
    "ask": Case("/research/{job}/", "text", {"text": "Why?\r\nAnd when?"}, Job),
    "further": Case("/research/{job}/", "text", {"text": "Go on"}, Job, "/research/{job}/further/"),
    "compare": Case("/compare/", "text", {"text": "Boilers", "providers": BOTH}, Job, each=2),
    "answer": Case("/library/?q=heat+pump+grants", "recipient", {}, Job),
    "run now": Case("/", "objective", {"shown_price": 5000}, Run, "/missions/{mission}/run/"),
    "check a report": Case("/", "objective", {}, Job, "/research/{job}/check/"),
    "check a text": Case(
        "/check/", "text", {"text": "It [costs 9 EUR](http://127.0.0.1:9/)."}, Job
    ),
    "link": Case("/research/{job}/links/", "days", {}, Link),
    "token": Case("/accounts/tokens/", "name", {"name": "cli"}, ApiToken),
    "invitation": Case("/admin/operations/invitation/add/", "note", {"note": "Cleo"}, Invitation),
    "grant": Case("/admin/accounts/user/{user}/change/", "add_credits", {"add_credits": 9}, Entry),
}


@pytest.fixture
def olga(work, all_vendors):
    return Person("olga", credits=50_000, operator=True)


def again(person, question):
    return OpenForm(person, "", "repeats", question)


def opener(case, olga, work):
    mission = olga.start_mission(provider="openai-deep-research")
    work.until_idle()
    job = Job.objects.get().pk
    ids = {"mission": mission.pk, "job": job, "user": olga.user.pk}

    def opened():
        form = OpenForm(olga, case.page.format(**ids), case.having)
        form.path = case.action.format(**ids) or form.path
        return form

    return opened


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_the_second_time_does_nothing_until_the_person_asks_for_a_repeat(case, olga, work):
    opened = opener(case, olga, work)
    before = case.counted.objects.count()

    def made():
        work.once()
        work.wait(seconds=25)
        return (case.counted.objects.count() - before) / case.each

    form = opened()
    double_click = [form.send(**case.typed).text for _ in range(2)]
    assert (made(), QUESTION in "".join(double_click)) == (1, False)

    question = opened().send(**case.typed)
    assert (made(), QUESTION in question.text) == (1, True)
    assert olga.read(re.search(r'href="([^"#]+)[^"]*">Go to the result', question.text)[1])

    repeat = again(olga, question)
    repeat.send(), repeat.send()
    assert made() == 2

    work.wait(seconds=61)
    assert QUESTION in repeat.send().text, "the question's own page is safe the second time"
    assert made() == 2


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_the_same_tab_can_be_sent_again_once_it_is_no_longer_asked_about(case, olga, work):
    form = opener(case, olga, work)()
    form.send(**case.typed)
    work.wait(hours=25)
    olga.sign_in()

    answer = form.send(**case.typed)

    assert (answer.status_code, QUESTION in answer.text) == (200, False)


def start(person, objective=BRIEF, page="/", **fields):
    return OpenForm(person, page, "objective").send(objective=objective, **fields)


def test_the_question_names_the_time_and_the_price_and_keeps_no_words(ada):
    start(ada)

    question = start(ada, f" {BRIEF}\r\n", "/missions/new/").text

    assert "You started this research today at 12:00. Nothing was done this time." in question
    assert "Start it again · 300 credits" in question
    assert ("Denmark" in database_dump(), ada.credits()) == (False, (4700, 300, 0))


def test_other_words_another_person_or_another_day_are_no_repeat(ada, ben, work):
    start(ada), start(ada, "Boilers"), start(ben)
    work.wait(hours=25)
    start(ada)
    cleanup.clean()

    assert (Mission.objects.count(), Submission.objects.count()) == (4, 1)


def test_a_form_that_was_refused_is_no_first_time(work):
    cleo = Person("cleo", credits=0)
    assert "needs 300 credits" in start(cleo).text
    ledger.grant(cleo.user, 300, note="")

    assert start(cleo).redirect_chain
    assert cleo.credits() == (0, 300, 0)


def test_a_form_that_is_still_under_way_counts(ada):
    start(ada)
    Submission.objects.update(is_done=False)

    assert (QUESTION in start(ada).text, Mission.objects.count()) == (True, 1)


def test_a_file_is_read_whole_and_is_chosen_again_for_a_repeat(ada):
    def file(price):
        return SimpleUploadedFile("a.md", b"It [costs %d EUR](http://127.0.0.1:9/)." % price)

    pages = [OpenForm(ada, "/check/", "text").send(file=file(n)) for n in (1, 2, 1)]
    assert (Job.objects.count(), "choose a.md again" in pages[2].text) == (2, True)

    again(ada, pages[2]).send(file=file(1))

    assert sum("costs 1 EUR" in job.order.brief for job in Job.objects.all()) == 2


def test_the_same_files_make_no_second_table_and_are_not_added_twice_unasked(ada, work):
    def send(path, name, **typed):
        file = SimpleUploadedFile(name, b"Price: 900 EUR")
        page = OpenForm(ada, path, "uploads").send(uploads=file, **typed)
        work.until_idle()
        return page

    typed = {"objective": "Price", "agreed": "on"}
    question = [send("/tables/files/", "a.txt", **typed) for _ in range(2)][1]
    table = Mission.objects.get()
    assert f'href="{table.get_absolute_url()}">Go to the result' in question.text
    assert Record.objects.count() == 1

    more = [send(f"/tables/files/{table.pk}/", "b.txt").text for _ in range(2)]
    assert ([QUESTION in each for each in more], Run.objects.count()) == ([False, True], 2)

    send("/tables/files/", "c.txt", **typed)
    again(ada, question).send(uploads=SimpleUploadedFile("a.txt", b"Price: 900 EUR"))
    assert Mission.objects.count() == 3


def test_a_grant_names_the_balance_and_a_new_allowance_is_saved_without_it(ada, operator):
    def save(**fields):
        path = f"/admin/accounts/user/{ada.user.pk}/change/"
        return OpenForm(operator, path, "add_credits").send(**fields)

    assert "You added 250 credits. ada now has 5,250 available." in save(add_credits=250).text
    question = save(add_credits=250, monthly_allowance=7)
    assert "You changed the balance of ada by 250 credits today" in question.text
    assert "ada now has 5,250 available." in question.text

    OpenForm(operator, "", "monthly_allowance", question).send()

    ada.user.refresh_from_db()
    assert (ada.user.monthly_allowance, ada.credits()[0]) == (7, 5257)
    assert "You took back 57 credits. ada now has 5,200" in save(add_credits=-57).text
    assert QUESTION not in save(monthly_allowance=8).text + save(monthly_allowance=9).text


def test_an_address_gets_one_secret_and_one_test(ada, settings):
    settings.ALLOW_PRIVATE_URLS, page = True, "/accounts/notifications/"
    for _ in range(2):
        added = OpenForm(ada, page, "address").send(address="http://127.0.0.1:9/hook")
    assert "You already have this address" in added.text
    path = f"{page}{Channel.objects.get().pk}/test/"

    pages = [ada.submit(path, once=key) for key in ("page", "page", "after Back")]
    assert (Delivery.objects.count(), "did not get through" in pages[1].text) == (1, True)

    again(ada, pages[2]).send()
    assert Delivery.objects.count() == 2


def test_a_double_press_on_set_up_runs_one_test(operator, settings, mailoutbox):
    settings.EMAIL_URL = "smtp://127.0.0.1:1"
    form = OpenForm(operator, "/first-run/", "part")
    form.path = "/first-run/"  # its action only names a place on the page

    _, question = (form.send(part="mail") for _ in range(2))
    assert len(mailoutbox) == 1

    again(operator, question).send()
    assert len(mailoutbox) == 2


def test_a_comparison_starts_without_javascript_at_no_more_than_the_prices_ticked(ada):
    form = OpenForm(ada, "/compare/", "text")
    stored = ProviderSettings.of(PROVIDERS[BOTH[0]])
    stored.price = 400
    stored.save()

    assert "now costs 1,900 credits" in form.send(text=BRIEF, providers=BOTH).text
    assert OpenForm(ada, "/compare/", "text").send(text=BRIEF, providers=BOTH).redirect_chain
    assert ada.credits() == (3100, 1900, 0)


@pytest.mark.parametrize("name", ["run now", "check a report"])
def test_a_stale_tab_is_told_at_once_that_its_mission_is_gone(name, olga, work):
    opened = opener(CASES[name], olga, work)
    opened().send(**CASES[name].typed)
    stale = opened()
    olga.api("DELETE", f"/missions/{Mission.objects.get().pk}")

    assert "It may have been deleted" in stale.send(**CASES[name].typed).text


def test_what_was_deleted_can_be_started_again_without_a_question(ada):
    start(ada)
    ada.api("DELETE", f"/missions/{Mission.objects.get().pk}")

    assert (QUESTION in start(ada).text, Mission.objects.count()) == (False, 1)
