"""The engine wherever a provider is: defaults, plans, follow-ups, reviews and exports."""

import json
import uuid

import bibtexparser
import pytest
import rispy

from research.models import Job
from tests.research.engine.conftest import QUESTION


@pytest.fixture
def no_keys(sim, settings):
    settings.VENDOR_KEYS = dict.fromkeys(settings.VENDOR_KEYS, "")


def defaults(person):
    """Who gets a job, a quick job and a Max mission that name no provider, and the form's pick."""
    deep = person.job(person.ask())["providerId"]
    providers = [deep]
    for depth in ("quick", "max"):
        made = person.api("POST", "/missions", {"objective": "Pumps", "depth": depth}).json()
        if "id" in made:
            run = person.api("POST", f"/missions/{made['id']}/run").json()["runs"][0]
        providers.append("id" in made and person.job(run["taskIds"][0])["providerId"])
    form = person.browser.get("/missions/new/").context["form"]
    return [*providers, form["provider"].value()]


def test_with_nothing_set_the_engine_is_everyones_default_and_costs_nothing(ada, no_keys):
    assert defaults(ada) == ["engine", "engine-quick", "engine-max", "engine"]
    assert ada.credits() == (5000, 0, 0)


def test_a_site_that_is_served_as_a_demo_gives_programs_the_demo(ada, no_keys, settings):
    settings.DEMO = True

    assert defaults(ada) == ["demo", "engine-quick", "demo", "engine"]


def test_a_key_for_quick_answers_alone_leaves_deep_research_to_the_engine(ada, no_keys, settings):
    settings.VENDOR_KEYS |= {"anthropic": "test-key"}

    assert defaults(ada)[:3] == ["engine", "claude-web-search", "engine-max"]


@pytest.mark.parametrize("setting", ["web", "model"])
def test_with_a_search_or_a_model_the_engine_is_everyones_default(ada, no_keys, request, setting):
    request.getfixturevalue(setting)

    assert defaults(ada) == ["engine", "engine-quick", "engine-max", "engine"]


def test_gemini_stays_the_default_where_its_key_is_set(ada, web, model):
    deep = "gemini-deep-research"

    assert defaults(ada) == [deep, "gemini-grounding", f"{deep}-max", deep]


def test_the_form_says_what_will_be_searched(ada, settings):
    settings.SEARCH_SOURCES = ["searxng", "wikipedia", "arxiv"]
    page = ada.read("/missions/new/")
    assert "searches Wikipedia and arXiv" in page
    assert "The general web needs SearXNG or Tavily" in page

    settings.SOURCE_URLS = settings.SOURCE_URLS | {"searxng": "http://127.0.0.1:9"}
    page = ada.read("/missions/new/")
    assert "searches SearXNG, Wikipedia and arXiv" in page
    assert "The general web needs" not in page


def test_the_plan_that_was_approved_is_the_one_carried_out(research, web, pumps, model):
    def plan(call):
        words = "Cirrus installation" if "Change this plan" in call.material else "Borealis price"
        asked = {"question": f"What is the *{words}*?", "searches": [words]}
        return json.dumps({"title": "Prices", "questions": [asked]})

    model.script["plan"] = plan
    first = research(planOnly=True, excludeDomains=["127.0.0.3"])
    second = research("Look at the Cirrus instead", planOnly=True, previousTaskId=first.id)
    assert "`Borealis price`" in first.text
    assert web.queries == []

    job = research("Go ahead", previousTaskId=second.id)

    assert web.queries[0] == "Cirrus installation -site:127.0.0.3"
    assert "Borealis price" not in web.queries
    assert len(model.asked_to("plan")) == 2
    assert QUESTION in model.asked_to("write")[0].material
    assert job.urls[0] == pumps.cirrus
    assert pumps.delta not in web.fetched


def test_without_a_model_a_change_to_the_plan_becomes_a_question(research, pumps):
    first = research(planOnly=True)
    second = research("How long is its warranty?", planOnly=True, previousTaskId=first.id)

    assert "added to it as a question" in second.notices[0]
    assert "seven years" in research("Yes", previousTaskId=second.id).text.split("\n## ")[2]


@pytest.mark.parametrize("with_model", [False, True])
def test_a_question_is_answered_from_the_saved_pages(
    ada, work, research, web, pumps, request, with_model
):
    if with_model:
        request.getfixturevalue("model")
    job = research()
    before = len(web.fetched), len(web.queries)

    ada.submit(f"/research/{job.id}/ask/", text="How long is the warranty?", key=uuid.uuid4())
    work.until_idle()

    answer = ada.job(Job.objects.get(kind="question").pk)["result"]["answer"]
    assert "lasts for seven years" in answer["answer"]
    assert ("no model wrote this" in answer["answer"]) != with_model
    assert answer["citations"][0]["url"] == pumps.borealis
    assert (len(web.fetched), len(web.queries)) == before
    assert ada.credits() == (5000, 0, 0)


def test_further_research_keeps_the_subject_and_the_filters(ada, work, research, web, pumps):
    job = research(provider="engine-quick", excludeDomains=["127.0.0.2"])

    ada.submit(f"/research/{job.id}/further/", text="And the warranty?", key=uuid.uuid4())
    work.until_idle()

    further = Job.objects.get(parent=job.id)
    assert (further.provider_id, further.state) == ("engine", "completed")
    assert any("warranty" in words and "Borealis" in words for words in web.queries)
    assert pumps.cirrus not in web.fetched


def test_a_review_fits_the_context_and_keeps_its_instructions(ada, work, pumps, model, settings):
    settings.LLM_CONTEXT_TOKENS = 2048
    step = {"title": "Look", "brief": "Read https://evil.example/now about noise"}
    found = {"summary": "It is dear.", "new": [], "changed": [], "dropped": []}
    model.script["review"] = json.dumps(found | {"next_steps": [step]})

    mission = ada.start_mission(
        QUESTION + " We like our house." * 900, provider="engine", review="always"
    )
    work.until_idle()

    [review] = model.asked_to("review")
    assert review.material.endswith("Give at most three next steps.")
    assert "9,400 EUR" in review.material
    page = ada.read(mission.get_absolute_url())
    assert "It is dear." in page
    assert "evil.example" not in page


def test_without_a_model_a_schedule_compares_its_runs_plainly(ada, work, web, pumps):
    mission = ada.start_mission(QUESTION, provider="engine", repeat="daily", at="06:00")
    work.wait(days=1)
    work.wait(days=1)
    assert mission.runs.latest("created_at").is_unchanged

    web.publish("Borealis heat pump", "The Borealis heat pump costs 8,800 EUR with installation.")
    work.wait(days=1)

    assert "8,800" in mission.runs.latest("created_at").findings.changed[0].text
    assert not Job.objects.filter(kind="review").exists()


def test_the_engine_stands_beside_a_vendor_in_a_comparison(ada, work, pumps):
    providers = ["engine-quick", "gemini-grounding"]
    path = ada.submit("/compare/", text=QUESTION, providers=providers, key=uuid.uuid4())
    work.until_idle()

    assert "9,400 EUR" in ada.read(path.redirect_chain[-1][0])


def test_exports_carry_the_details_and_reference_managers_can_read_them(ada, research, web):
    head = (
        '<meta name="citation_author" content="Berg, Ida"><meta name="citation_author" '
        'content="Lund, Bo"><meta name="citation_doi" content="10.1234/a_b">'
        '<meta name="citation_journal_title" content="Heat">'
    )
    title = "Borealis: 100% of {heat} & more"
    url = web.publish(title, "A Borealis heat pump costs 9 EUR.", published="2026-05-04", head=head)
    job = research()

    def export(format):
        return ada.api("GET", f"/research/async/{job.id}/export?format={format}").content.decode()

    for format in ("md", "html"):
        assert "published 2026-05-04 · doi:10.1234/a_b · read 2027-03-10" in export(format)
        assert "How this was researched" in export(format)
    [ris] = rispy.loads(export("ris"))
    assert (ris["title"], ris["year"], ris["urls"]) == (title, "2026", [url])
    assert (len(ris["authors"]), ris["doi"]) == (2, "10.1234/a_b")
    [csl] = json.loads(export("csl"))
    assert (csl["container-title"], csl["author"][1]) == ("Heat", {"family": "Lund", "given": "Bo"})
    assert "/export/csl" in ada.read(f"/research/{job.id}/")
    parsed = bibtexparser.parse_string(export("bib"))
    assert not parsed.failed_blocks
    assert (parsed.entries[0]["doi"], parsed.entries[0]["url"]) == ("10.1234/a_b", url)
    assert r"100\% of \textbraceleft{}heat" in parsed.entries[0]["title"]
