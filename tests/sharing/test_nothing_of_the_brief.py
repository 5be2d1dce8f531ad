"""Promise 20: nothing of the brief, or of another report, unless it was seen and chosen."""

import json
from importlib import import_module

import pytest
from django.apps import apps
from django.test import Client
from lxml import html

from accounts.models import Site
from missions.models import Mission
from missions.tracking import cells
from research.models import Chart, Job, Report
from research.providers.feeds import digest
from research.reports.content import Content, Source
from sharing.models import Link
from tests import world
from tests.missions.pressing import button, words_of
from tests.sharing.visiting import Sharing, everything, link, link_with, preview, store
from tests.support import database_dump

BRIEF = "We will dismiss Zebrafinch. How does a heat pump move heat with a refrigerant?"
FACT = "A heat pump can move heat with a refrigerant."
SHOP = Source(1, "https://shop.example/pumps", "Heat pumps")


def leaks(text):
    return [word for word in ("zebrafinch", "dismiss", "zorblax") if word in text.lower()]


@pytest.fixture
def ask(ada, work, web):
    web.publish("Heat pumps", FACT, "A compressor is noisy at 45 dB.")

    def ask(brief=BRIEF, provider="engine", **body):
        job = ada.ask(brief, provider=provider, **body)
        work.until_idle()
        return job

    return ask


@pytest.fixture
def vendors(ask, all_vendors):
    """A vendor's report with this text."""
    return lambda text, *sources, brief=BRIEF, **more: (
        store(ask(brief, "perplexity-sonar"), Content(text, sources or (SHOP,), **more)).pk
    )


def test_a_question_without_a_passage_goes_with_its_heading(ada, ask):
    job = ask("How does a heat pump move heat?\nWho is Zebrafinch?")

    shown = Client().get(link(ada, job)).text

    assert "No passage was found" in ada.read(f"/research/{job}/")
    assert (FACT in shown, "No passage was found" in shown) == (True, False)


@pytest.mark.parametrize(
    "brief",
    [
        BRIEF,
        "How does a heat pump move heat with a refrigerant? Zorblax is about to sue us.",
        "How does a heat pump move heat?\nIs a compressor noisy for Zorblax?\nWho is Zebrafinch?",
        "Zebrafinch geht.\n- Was ist eine heat pump?\n- Und was ist mit Zorblax?",
    ],
)
def test_an_evidence_brief_shows_its_quotes_and_none_of_the_question(ada, ask, brief):
    job = ask(brief)

    shown = everything(link(ada, job))

    assert (FACT in shown, leaks(shown), "How does" in shown) == (True, [], False)
    assert "<title>A shared report" in shown
    assert leaks(everything(link_with(ada, job, lambda each: True)))


def test_a_models_plan_and_its_echoes_of_the_brief_stay_out(ada, ask, model, settings):
    settings.LLM_CONTEXT_TOKENS = 8000  # so that each question becomes a section
    asked = ("How does a heat pump move heat, before the layoff?", "What is the severance pay?")
    questions = [{"question": each, "searches": [each]} for each in asked]
    model.script["plan"] = json.dumps({"title": "Heat and the layoff", "questions": questions})
    model.script["write"] = f"{FACT[:-1]} [1]. Tell Zebrafinch of the refrigerant [1]."
    job = ask()
    assert all(each in ada.read(f"/research/{job}/") for each in ("severance", "Tell Zebrafinch"))

    path = link(ada, job)
    shown = everything(path)

    assert (leaks(shown), "layoff" in shown, "severance" in shown) == ([], False, False)
    assert "Matches" in Client().get(f"{path}citations/0/1/").text


@pytest.mark.parametrize(
    "text",
    [
        "## For Zebrafinch",
        "Since Zebrafinch's job ends, wait [cite: 1].",
        "They say we will dismiss zebrafinch soon [cite: 1].",
        "- One\n    - Dismissing him is due",
        "> About **Zebra**finch",
        "| Who | Cost |\n|---|---|\n| Zebrafinch | 9 [cite: 1] |",
        "| Zebrafinch | Cost |\n|---|---|\n| A | 9 [cite: 1] |",
        "```\nfire(Zebrafinch)\n```",
        "```zebrafinch\nx\n```",
        r"$$\text{Zebrafinch} = 1$$",
        "See [more](https://search.example/?q=Zebrafinch).",
        "See [more](https://people.example/zebrafinch).",
        "See https://search.example/?q=Zebrafinch now.",
    ],
)
def test_an_echo_is_left_out_wherever_it_stands(ada, vendors, text):
    job = vendors(f"# Zebrafinch\n\nA heat pump moves heat [cite: 1].\n\n{text}")

    shown = everything(link(ada, job))

    assert (leaks(shown), "A heat pump moves heat" in shown) == ([], True)


def test_sources_notices_and_charts_give_nothing_away(ada, vendors):
    job = vendors(
        "Heat moves [cite: 1, 2, 3]. Zebrafinch may object [cite: 4].",
        SHOP,
        Source(2, None, "dismiss-list.pdf", quotes=("The list",)),
        Source(3, "https://intranet.example/plans/q3", "intranet.example"),
        Source(4, "https://law.example/notice", "Notice periods"),
        Source(5, "https://search.example/", "Results for Zebrafinch"),
        brief=f"{BRIEF} See https://intranet.example/plans/q3",
        notices=("No result for “staff cuts”.",),
    )
    chart = Chart(owner=ada.user, report=Report.objects.get(), number=1, mime="image/png")
    chart.data = b"picture"
    chart.save()

    closed, chosen = link(ada, job), link_with(ada, job, lambda each: True)

    hidden = ("intranet", "Notice periods", "The list", "staff cuts", "charts/1")
    assert (
        [each for each in hidden if each in everything(closed)] == leaks(everything(closed)) == []
    )
    assert [each for each in hidden if each not in everything(chosen)] == []
    assert [Client().get(f"{each}charts/1").status_code for each in (closed, chosen)] == [404, 200]


def test_a_digest_does_not_name_the_feeds_that_failed(ada, feed, work):
    ada.start_mission("Heat pumps for Zebrafinch", provider="feeds")
    work.until_idle()
    entry = digest.Entry("Pumps sell", "https://news.example/a", "News", [], "", "")
    dead = digest.Dead("staff.example", "It is gone.")
    found = digest.Digest("Heat pumps for Zebrafinch", 2, 1, 0, [entry], 0, [], 0, [dead], [])

    shown = everything(link(ada, store(Job.objects.get().pk, digest.write(found)).pk))

    assert ("Pumps sell" in shown, leaks(shown), "staff.example" in shown) == (True, [], False)


def test_a_checked_text_shows_its_cited_sentences(ada, work, web):
    url = web.publish("Prices", "The plan costs 49 EUR.")
    text = f"# Memo on Zorblax\n\nThey will sue. The plan costs [59 EUR]({url})."
    job = ada.api("POST", "/checks", {"text": text}).json()["id"]
    work.until_idle()

    shown = everything(link(ada, job))

    assert ("Differs" in shown, leaks(shown), "will sue" in shown) == (True, [], False)
    assert "will sue" in everything(link(ada, job, withBrief=True))


def test_a_checked_text_is_not_shown_as_the_work_of_the_engine(ada, work, web):
    url = web.publish("Prices", "The plan costs 49 EUR.")
    job = ada.api("POST", "/checks", {"text": f"The plan costs [59 EUR]({url})."}).json()["id"]
    work.until_idle()

    shown = everything(link(ada, job))

    assert "Checked text ·" in shown
    assert Job.objects.get(pk=job).provider.label not in shown


def test_a_library_answer_shows_no_passage_or_title_of_another_report(ada, vendors, work, model):
    passage = "Aira cut its price to 21,900 EUR to undercut our bid"
    other = vendors(f"# Takeover\n\n{passage} [cite: 1].", brief="Aira, for Zorblax")
    model.script["write"] = f"Its price fell to 21,900 EUR [1]. {passage} [1]. Tell Zorblax [1]."
    button(ada, "/library/?q=Aira+price", "Answer")()
    work.until_idle()
    job = Job.objects.get(kind="question").pk

    shown = everything(link(ada, job, withBrief=True))

    assert "Its price fell" in shown
    assert [w for w in ("undercut", "Takeover", str(other)) if w in shown] == leaks(shown) == []
    chosen = everything(link_with(ada, job, lambda each: "library" in each["reason"]))
    assert ("undercut" in chosen, str(other) in chosen) == (True, False)


def test_showing_a_follow_ups_brief_does_not_show_the_first_one(ada, ask, vendors):
    first = vendors("Heat moves [cite: 1].")
    later = ask("And the noise?", "perplexity-sonar", previousTaskId=str(first))
    store(later, Content("# For Zebrafinch\n\nIt hums [cite: 1]. Tell Zebrafinch.", (SHOP,)))

    shown = everything(link(ada, later, withBrief=True))

    assert ("And the noise?" in shown, leaks(shown)) == (True, [])


def test_a_runs_brief_is_shown_without_the_findings_of_earlier_runs(ada, ask, work):
    mission = ada.start_mission("How does a heat pump move heat?", provider="engine")
    work.until_idle()
    ada.submit(f"/missions/{mission.pk}/run/")
    work.until_idle()
    job = Job.objects.filter(kind="research").latest("created_at")
    assert "Earlier findings" in job.order.brief

    shown = everything(link(ada, job.pk, withBrief=True))

    assert ("How does a heat" in shown, "Earlier findings" in shown) == (True, False)


def test_the_preview_is_the_visitors_page_and_says_where_the_brief_is_repeated(ada, vendors):
    job = vendors("# Zebrafinch\n\nA heat pump moves heat [cite: 1]. Tell Zebrafinch.")
    form = Sharing(ada, f"/research/{job}/links/")
    assert form.offered == [
        "The title, made from your brief Zebrafinch",
        "It repeats your brief Tell Zebrafinch.",
    ]
    assert form.page.xpath("//*[@id='passages']//mark/text()") == ["Zebrafinch"] * 2

    form.tick("Tell").send(title="Pumps <b>", look="")
    [seen] = form.page.xpath("//*[@id='preview']//*[@class='report']")
    panel = ada.browser.get(f"{seen.get('data-citations')}0/1/", headers={"HX-Request": "true"})
    path = form.make()

    page = html.fromstring(Client().get(path).text)
    assert page.find_class("report")[0].text_content() == seen.text_content()
    assert (page.findtext(".//h1"), "Tell Zebrafinch" in seen.text_content()) == ("Pumps <b>", True)
    theirs = Client().get(f"{path}citations/0/1/", headers={"HX-Request": "true"})
    assert words_of(theirs.text) == words_of(panel.text)
    assert "Pumps <b>" not in database_dump()


def test_nothing_can_be_chosen_unseen(ada, vendors):
    job = vendors("Heat moves [cite: 1]. Tell Zebrafinch.")
    first = preview(ada, job)
    show = [each["id"] for each in first["passages"]]
    form = Sharing(ada, f"/research/{job}/links/")

    for seen in ("", first["seen"]):
        made = ada.api("POST", f"/research/async/{job}/links", {"show": show, "seen": seen})
        assert made.status_code == 409
    assert "not as it was in the preview" in form.send(with_brief="on").page.text_content()
    assert not Link.objects.exists()
    assert leaks(first["text"]) == []
    assert BRIEF in everything(form.make())  # the refusal came with the new preview


def test_a_mark_that_is_made_between_the_preview_and_the_click_stops_the_click(ada, ask):
    form = Sharing(ada, f"/research/{(job := ask())}/links/")
    ada.submit(f"/research/{job}/marks/", words="refrigerant", kind="correction", text="gas")

    assert "not as it was in the preview" in form.send().page.text_content()
    assert not Link.objects.exists()


def test_later_checks_and_marks_wait_for_an_update_and_removed_marks_go(ada, vendors, web, work):
    url = web.publish("Prices", "The pump costs 49 EUR.")
    job = vendors("The pump costs 59 EUR [cite: 1].", Source(1, url, "Prices"))

    def mark(kind, text):
        ada.submit(f"/research/{job}/marks/", words="59", kind=kind, text=text)

    mark("comment", "FIRST")
    mark("comment", "Ask Zebrafinch")
    path = link(ada, job, withComments=True)
    mark("comment", "SECOND")
    mark("correction", "77.25")
    ada.submit(f"/research/{job}/check/")
    work.until_idle()

    def shown():
        page = everything(path)
        return [w for w in ("FIRST", "SECOND", "77.25", "Differs", "Zebrafinch") if w in page]

    assert shown() == ["FIRST"]
    Sharing(ada, f"/research/{job}/links/?link={Link.objects.get().pk}").send()
    assert shown() == ["FIRST", "SECOND", "77.25", "Differs"]
    Job.objects.get(pk=job).annotations.all().delete()
    assert (shown(), "1 not checked" in everything(path)) == ([], True)


def test_a_deleted_check_takes_its_verdicts_and_quotes_off_the_link(ada, vendors, web, work):
    job = vendors(
        "The pump costs 59 EUR [cite: 1].", Source(1, web.publish("Prices", "Soon."), "Prices")
    )
    for price in (49, 39):
        web.publish("Prices", f"The pump costs {price} EUR.")
        ada.submit(f"/research/{job}/check/")
        work.until_idle()
    first, second = Job.objects.filter(parent=job).order_by("created_at")
    path = link(ada, job)

    def shown():
        page = everything(path)
        return [w for w in ("59 EUR", "49 EUR", "39 EUR", "Differs", "was compared") if w in page]

    assert shown() == ["59 EUR", "39 EUR", "Differs", "was compared"]
    ada.submit(f"/research/{second.pk}/delete/")
    assert shown() == ["59 EUR", "49 EUR", "Differs", "was compared"]
    ada.submit(f"/research/{first.pk}/delete/")
    assert (shown(), Link.objects.get().page.claims) == (["59 EUR"], ())


def change_table(person, mission, rows, **more):
    columns = [
        {"name": "Price", "type": "number", "unit": "EUR"},
        {"name": "Remark", "type": "text"},
    ]
    body = {"table": {"rows": rows, "columns": columns}, **more}
    assert person.api("PATCH", f"/missions/{mission.pk}", body).status_code == 200


def enter(mission, row, column, text):
    mission = Mission.objects.get(pk=mission.pk)
    cells.correct(
        mission, cells.token(mission, row), cells.token(mission, column), text, pinned=False
    )


def test_a_tables_values_follow_and_its_later_wordings_wait(ada, work):
    mission = world.watch_a_page(ada, work)
    change_table(ada, mission, ["Heat pump", "Zorblax"], objective="Outbid Zorblax", title="Bids")
    enter(mission, "heat pump", "remark", "SEEN")
    page = f"/missions/{mission.pk}/table/links/"
    path = Sharing(ada, page).tick("The title").make()

    rows = ["Heat pump", "Zorblax", "Zebrafinch"]
    change_table(ada, mission, rows, objective="Pumps", title="Dismiss them")
    enter(mission, "heat pump", "remark", "UNSEEN")
    enter(mission, "heat pump", "price", "7,777 (for Zebrafinch)")

    shown = everything(path)
    assert all(each in shown for each in ("<title>Bids", "7,777", "SEEN", "its owner's entry"))
    assert (leaks(shown), "UNSEEN" in shown, mission.brief.pages[0] in shown) == ([], False, False)
    hidden = f"{path}cells/{cells.token(mission, 'zebrafinch')}/{cells.token(mission, 'price')}/"
    assert Client().get(hidden).status_code == 404
    Sharing(ada, f"{page}?link={Link.objects.get().pk}").send()
    assert all(each in everything(path) for each in ("<title>Bids", "Zebrafinch", "UNSEEN"))


def as_in_the_last_release():
    Link.objects.update(sealed_page=b"", report=None, with_brief=True, with_comments=True)
    import_module("sharing.migrations.0003_hide_briefs").hide_briefs(apps, None)


def test_an_earlier_link_opens_without_the_brief_and_goes_with_its_report(ada, ask, work):
    path = link(ada, job := ask())
    as_in_the_last_release()
    work.wait(days=1)
    ada.submit(f"/research/{job}/marks/", words="refrigerant", kind="correction", text="LATER")

    shown = everything(path)

    assert (FACT in shown, leaks(shown), "LATER" in shown) == (True, [], False)
    ada.submit(f"/research/{job}/delete/")
    assert not Link.objects.exists()


def test_an_earlier_link_to_a_table_gains_no_row(ada, work):
    mission = world.watch_a_page(ada, work)
    path = Sharing(ada, f"/missions/{mission.pk}/table/links/").tick("The title").make()
    as_in_the_last_release()
    work.wait(days=1)
    change_table(ada, mission, ["Heat pump", "Zebrafinch"])

    shown = everything(path)

    assert ("8,900" in shown, leaks(shown), f"Watch {world.SECRET}" in shown) == (True, [], False)


def test_the_reason_stands_in_place_of_the_share_button(ada, ask):
    googles, own = ask(provider="gemini-deep-research"), ask()
    path = link(ada, own)

    assert [">Share<" in ada.read(f"/research/{each}/") for each in (googles, own)] == [False, True]
    assert "so it cannot be shared by link" in ada.read(f"/research/{googles}/")

    Site.objects.update(links_enabled=False)
    page, visit = ada.read(f"/research/{own}/"), Client().get(path).text
    assert (">Share<" in page, "switched off" in page, "Its links" in page) == (False, True, True)
    assert ("switched off" in visit, "new one" in visit) == (True, False)
