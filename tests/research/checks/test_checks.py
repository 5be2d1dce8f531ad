import json
import re
from unittest import mock

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command

from research.engine import check_jobs
from research.models import Job, Kind, ProviderSettings, Report, Snapshot
from research.providers import own
from research.reports.links import REDIRECT_HOST
from research.worker import engine_jobs
from tests.openweb.test_teasers import CUT, PAID, story
from tests.research.checks.conftest import PRICE, SEATS, TEXT, rewrite
from tests.support import database_dump

VAGUE = "Owners pay very little for the Basic plan"


def check(person, work, **body):
    started = person.api("POST", "/checks", body)
    assert (started.status_code, started.json()["status"]) == (202, "queued"), started.content
    work.until_idle()
    return person.api("GET", f"/checks/{started.json()['id']}").json()


def verdicts(found):
    return [claim["verdict"] for claim in found["claims"]]


def set_price(credits):
    ProviderSettings.of(own.QUICK)
    ProviderSettings.objects.update_or_create(pk=own.QUICK.id, defaults={"answer_price": credits})


def test_a_vendors_wrong_figure_is_caught_with_the_right_one_beside_it(ada, work, report, plans):
    found = check(ada, work, taskId=str(report.pk))

    wrong, right, dead = found["claims"]
    assert verdicts(found) == ["differs", "matches", "unreadable"]
    assert (wrong["text"], wrong["url"]) == ("The Basic plan costs 490 EUR a month.", plans.price)
    assert wrong["reason"] == "The page says “49 EUR a month” where this says “490 EUR a month”."
    assert (wrong["quote"], right["quote"], dead["quote"]) == (PRICE, SEATS, None)
    assert found["uncitedFigures"] == ["The market will grow 31% next year."]
    citation = ada.job(report.pk)["result"]["answer"]["citations"][0]
    assert (citation["title"], citation["quotes"]) == ("Acme prices", [PRICE])
    assert "Basic plan" not in database_dump()


def test_a_pasted_text_is_not_said_to_be_a_providers(ada, work, plans):
    found = check(ada, work, text=f"[{PRICE}]({plans.price})")

    page = ada.read(f"/research/{found['id']}/")
    assert "Checked text" in page
    assert own.QUICK.label not in page


def test_the_page_counts_and_marks_and_each_citation_opens_to_its_quote(ada, work, report, plans):
    path = report.get_absolute_url()
    assert "Not checked" in ada.read(f"{path}citations/0/1/")
    ada.submit(f"{path}check/")
    assert "Checking the sources" in ada.read(path)
    work.until_idle()

    page, panel = ada.read(path), ada.read(f"{path}citations/0/1/")

    counts = re.findall(r'class="badge \w+">(\d [\w ]+)<', page)
    assert counts == ["1 sentence matches", "1 differs", "1 unreadable", "1 figure with no source"]
    assert re.findall(r'class="flag (\w+)" href="[^"]*/(\d)/"', page) == [
        ("differs", "0"),
        ("uncited", "2"),
        ("unreadable", "3"),
    ]
    assert '<mark class="other">49 EUR a month</mark>' in panel
    assert all(each in panel for each in ("Acme prices", "published 2026-05-04", plans.price))
    saved = re.search(r'href="([^"]+)#place"', panel)[1].replace("&amp;", "&")
    assert f'<mark id="place">{PRICE}</mark>' in ada.read(saved)
    assert ada.browser.get(f"{path}citations/0/2/").status_code == 404
    assert "Check" not in re.findall(
        r'class="title"[^>]*>([^<]*)', ada.read("/") + ada.read("/library/")
    )


def test_two_tabs_make_one_check_and_a_later_one_reads_the_pages_afresh(ada, work, report, web):
    for _ in range(2):
        ada.submit(f"/research/{report.pk}/check/")
    work.until_idle()
    (first,) = Job.objects.filter(kind=Kind.CHECK)
    web.publish("Acme prices", PRICE.replace("49", "490"))

    assert verdicts(check(ada, work, taskId=str(report.pk)))[0] == "matches"
    assert verdicts(ada.api("GET", f"/checks/{first.pk}").json())[0] == "differs"
    assert "flag differs" not in ada.read(report.get_absolute_url())


def test_a_check_costs_what_its_button_showed(ada, work, report):
    set_price(7)
    spent = ada.credits()[2]
    assert "Check the sources · 7" in ada.read(report.get_absolute_url())

    assert ada.submit(f"/research/{report.pk}/check/", shown_price=0).status_code == 409
    ada.submit(f"/research/{report.pk}/check/", shown_price=7)
    work.until_idle()

    assert ada.credits()[2] == spent + 7


def test_a_check_goes_on_after_a_crash_without_opening_a_page_again(ada, work, report, web):
    started = ada.api("POST", "/checks", {"taskId": str(report.pk)}).json()
    with (
        mock.patch.object(engine_jobs, "_deliver", side_effect=SystemExit),
        pytest.raises(SystemExit),
    ):
        work.once()

    work.until_idle()

    assert verdicts(ada.api("GET", f"/checks/{started['id']}").json())[0] == "differs"
    assert len(web.fetched) == 3


def test_deleting_a_report_takes_its_checks_and_says_so(ada, work, report):
    found = check(ada, work, taskId=str(report.pk))
    assert "its verdicts and saved pages" in ada.read(f"/research/{report.pk}/delete/")

    ada.submit(f"/research/{report.pk}/delete/")

    assert ada.api("GET", f"/checks/{found['id']}").status_code == 404
    assert not Report.objects.exists()
    assert not Snapshot.objects.exists()


def test_googles_redirects_are_never_followed_and_the_engine_can_look_instead(
    ada, work, report, web
):
    rewrite(
        report.pk, TEXT, *[f"https://{REDIRECT_HOST}/grounding-api-redirect/{n}" for n in "abc"]
    )
    path = report.get_absolute_url()

    with mock.patch("openweb.reader.Reader.read", side_effect=AssertionError) as reading:
        found = check(ada, work, taskId=str(report.pk))
    ada.submit(f"{path}find-a-source/", words="490 EUR")
    work.until_idle()

    assert (set(verdicts(found)), reading.called) == ({"unreadable"}, False)
    assert "Google's redirect" in found["claims"][0]["reason"]
    page = ada.read(path)
    assert all(each in page for each in ("do not let a program follow", "This differs.", PRICE))
    assert "/check/" not in page


def test_a_search_that_finds_nothing_near_says_so(ada, work, report):
    ada.submit(f"/research/{report.pk}/find-a-source/", words="will grow 31%")
    work.until_idle()

    assert "comes near this sentence" in ada.read(report.get_absolute_url())


def test_a_private_reports_links_and_sentences_never_go_to_the_web(ada, work, web, plans):
    ada.note("Our plan", "We pay for the Basic plan.")
    mission = ada.start_mission("Basic plan", check_sources="on", **ada.sharing("notes_only"))
    work.until_idle()
    job = rewrite(mission.runs.get().report_job_id, TEXT, plans.price)

    refusals = [
        ada.api("POST", "/checks", {"taskId": str(job.pk)}),
        ada.submit(f"/research/{job.pk}/check/"),
        ada.submit(f"/research/{job.pk}/find-a-source/", words="490 EUR"),
    ]
    work.until_idle()

    assert [each.status_code for each in refusals] == [403] * 3
    assert (web.fetched, web.queries) == ([], [])
    assert "Look for a source" not in ada.read(job.get_absolute_url())


def test_the_engines_report_is_checked_as_it_is_written(small_models, ada, work, plans, web, model):
    model.script["write"] = lambda call: f"The Basic plan costs 49 EUR [{call.number_of('49')}]."
    job = ada.ask("What does the Basic plan cost?", provider="engine-quick")
    work.until_idle()

    (claim,) = ada.api("GET", f"/checks/{job}").json()["claims"]

    assert (claim["verdict"], claim["quote"]) == ("matches", PRICE)
    assert web.fetched.count(plans.price) == 1
    assert "as the report was written" in ada.read(f"/research/{job}/")


@pytest.mark.parametrize("is_wanted", [True, False])
def test_a_mission_can_have_each_report_checked(ada, work, all_vendors, is_wanted):
    set_price(7)
    fields = {"provider": "claude-web-search", "check_sources": "on" * is_wanted}
    preview = ada.mission_form(path="/missions/new/preview/", **fields).text
    mission = ada.start_mission(**fields)

    with mock.patch(
        "openweb.reader.Reader.read", side_effect=check_jobs.reading.Unreadable("Gone.")
    ):
        work.until_idle()

    run = mission.runs.get()
    checks = Job.objects.filter(kind=Kind.CHECK, parent=run.report_job, state="completed")
    assert (run.status, checks.count()) == ("completed", is_wanted)
    assert ("Check of the sources" in preview) == is_wanted
    assert ada.api("GET", f"/missions/{mission.pk}").json()["checkSources"] == is_wanted


@pytest.mark.parametrize(
    ("answer", "verdict"),
    [
        ({"verdict": "supported", "passage": 1}, "matches"),
        ({"verdict": "contradicted", "passage": 1}, "differs"),
        ({"verdict": "neither", "passage": 1}, "unclear"),
        ({"verdict": "supported", "passage": 9}, "unclear"),
        ({"verdict": "supported", "quote": "It is cheap."}, "unclear"),
    ],
)
def test_only_unclear_sentences_go_to_the_model_which_must_name_a_passage(
    ada, work, plans, model, answer, verdict
):
    model.script["write"] = json.dumps(answer)
    text = f"{VAGUE} ({plans.price}). It costs 490 EUR ({plans.price}). {SEATS} ({plans.seats})"

    found = check(ada, work, text=text)

    assert verdicts(found) == [verdict, "differs", "matches"]
    assert (len(model.asked_to("write")), PRICE in found["claims"][0]["quote"]) == (1, True)
    assert ("A model read" in found["claims"][0]["reason"]) == (verdict != "unclear")


@pytest.mark.parametrize("always", ["supported", "contradicted"])
def test_a_model_that_says_the_same_of_anything_decides_nothing(ada, work, plans, model, always):
    model.script["sample"] = model.script["write"] = json.dumps({"verdict": always, "passage": 1})

    found = check(ada, work, text=f"{VAGUE} ({plans.price}).")

    assert (verdicts(found), model.asked_to("write")) == (["unclear"], [])
    assert "misjudged a sample sentence" in found["notices"][0]


def test_no_model_makes_up_for_a_figure_and_a_dead_one_costs_no_verdict(ada, work, web, model):
    page = web.publish(
        "Timetable",
        "The ferry is quiet and clean.",
        *(f"Tides turn at {hour}." for hour in ("dawn", "noon", "dusk", "night")),
        "Gate 12.",
    )
    text = f"The ferry has 12 cabins ({page})."
    model.script["write"] = json.dumps({"verdict": "supported", "passage": 1})
    assert verdicts(check(ada, work, text=text)) == ["unclear"]

    model.script["write"] = (500, {})
    found = check(ada, work, text=text)

    assert (found["status"], verdicts(found)) == ("completed", ["unclear"])
    assert "did not judge 1 of" in found["notices"][0]


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ({"text": "It costs 49 EUR."}, "nothing to check it against"),
        ({"text": "It costs 49 EUR.[^1]\n\n[^1]: A book."}, "nothing to check it against"),
        ({"text": " "}, "is empty"),
        ({"text": "a" * 200_001}, "200,000"),
        ({"text": " ".join(f"So [it](http://127.0.0.1:9/{n})." for n in range(201))}, "201 pages"),
        ({}, "either text or taskId"),
        ({"text": "a", "taskId": "b"}, "either text or taskId"),
    ],
)
def test_a_text_that_cannot_be_checked_is_told_why(ada, body, words):
    response = ada.api("POST", "/checks", body)

    assert (response.status_code, Job.objects.count()) == (422, 0)
    assert words in response.json()["error"]["message"]


def test_a_text_is_pasted_or_uploaded_once_and_then_reads_like_a_report(ada, ben, work, plans):
    html = f'<h1>My draft</h1><p>The Basic plan costs <a href="{plans.price}">490 EUR</a>.</p>'
    assert (
        "Save it as Markdown" in ada.submit("/check/", file=SimpleUploadedFile("a.pdf", b"%")).text
    )
    for _ in range(2):
        ada.submit("/check/", file=SimpleUploadedFile("a.html", html.encode()), once="1")
    work.until_idle()

    job = Job.objects.get()

    assert (job.title, "flag differs" in ada.read(job.get_absolute_url())) == ("My draft", True)
    assert verdicts(check(ada, work, text=html)) == ["differs"]
    assert ben.api("GET", f"/checks/{job.pk}").status_code == 404


def test_an_address_on_a_private_network_is_not_opened(ada, work, plans, web, settings):
    settings.ALLOW_PRIVATE_URLS = False

    assert verdicts(check(ada, work, text=f"{PRICE} ({plans.price})")) == ["unreadable"]
    assert web.fetched == []


@pytest.mark.parametrize(
    ("price", "page", "code"), [(49, "price", 0), (490, "price", 1), (49, "gone", 2)]
)
def test_the_command_exits_with_1_only_if_something_differs(
    ada, plans, tmp_path, capsys, price, page, code
):
    file = tmp_path / "draft.md"
    file.write_text(f"The Basic plan costs [{price} EUR]({getattr(plans, page)}) a month.")

    try:
        with mock.patch("operations.installation.prepare"):
            ended = call_command("check", str(file), user="ada") or 0
    except CommandError as error:
        ended = error.returncode

    assert ended == code
    assert (f"    {PRICE}" in capsys.readouterr().out) == (code == 1)


def test_the_command_is_still_djangos_without_a_file(db, capsys):
    call_command("check", "research")

    assert "no issues" in capsys.readouterr().out
    with pytest.raises(CommandError, match="No such file") as raised:
        call_command("check", "missing.md")
    assert raised.value.returncode == 2


def test_a_teaser_can_bear_a_sentence_out_but_not_refute_it(ada, work, web, model):
    model.script["write"] = json.dumps({"verdict": "contradicted", "passage": 1})
    web.serve(url := f"{web.url}/tram", story(PAID, f"<p>{PRICE}</p>{CUT}"))

    found = check(ada, work, text=f"{PRICE} ({url}) {PRICE.replace('49', '490')} ({url})")

    assert verdicts(found) == ["matches", "unclear"]
    assert "only the start of its text" in found["claims"][1]["reason"]
