"""Promise 14: a withdrawn report is readable in its owner's browser, and through no other door."""

import io
import json
import uuid

import pytest
from django.core.management import call_command

from accounts.callers import find_caller
from assistants import library_tools as tools
from research.models import Job
from tests.mcp_clients import call
from tests.missions.markers import SECRET, private_job
from vault import audit

OFFER = f"The price of our heat pump from {SECRET} is 9,123 EUR."
OBJECTIVE = "What is the price of our heat pump?"


@pytest.fixture
def note(ada):
    return ada.note("Our heat pump", OFFER)


@pytest.fixture
def mission(ada, work, note):
    table = "Name, Price (EUR)\nHeat pump"
    mission = ada.start_mission(
        OBJECTIVE, provider="engine", table=table, **ada.sharing("notes_only")
    )
    work.until_idle()
    return mission


def edit(ada, note, body, title="Our heat pump"):
    ada.submit(f"/notes/{note.pk}/edit/", title=title, body=body, kind="note", collection="Notes")


def run_again(ada, work, mission):
    ada.submit(f"/missions/{mission.pk}/run/")
    work.until_idle()


@pytest.fixture
def doors(ada, server, mission, tmp_path):
    """What each door gives a token with the private scope."""

    def synced():
        (folder := tmp_path / uuid.uuid4().hex).mkdir()
        (folder / "a.md").write_text("Tomatoes need sun.")
        flags = [f"--collection={folder.name}", "--reports=Reports", "--private"]
        call_command("sync", "ada", str(folder), *flags, stdout=io.StringIO())
        return "".join(each.read_text() for each in folder.glob("Reports/*.md"))

    def doors():
        job, caller = private_job().pk, find_caller(ada.token)
        paths = [
            *(f"/research/async/{job}{end}" for end in ("", "/export", "/export?format=html")),
            f"/checks/{job}",
            "/search?q=heat+pump+price",
            *(f"/missions/{mission.pk}{end}" for end in ("", "/table", "/table.csv")),
        ]
        given = {path: ada.api("GET", path).getvalue().decode() for path in paths}
        given["cancel"] = ada.api("POST", f"/research/async/{job}/cancel").text
        for tool in ("read_report", "deep_research_result"):
            given[tool] = call(f"{server}/mcp/research", ada.token, tool, interaction_id=str(job))
        given["search_reports"] = tools.search_reports(caller, tools.SearchReports(query=OBJECTIVE))
        given["search"] = call(f"{server}/mcp/research", ada.token, "search", query=OBJECTIVE)
        for name, id in (("fetch", str(job)), ("fetch a table", f"table:{mission.pk}")):
            given[name] = call(f"{server}/mcp/research", ada.token, "fetch", id=id)
        given["whats_new"] = tools.whats_new(caller, tools.WhatsNew())
        given["list_missions"] = tools.list_missions(caller, tools.ListMissions())
        given["sync"] = synced()
        return {door: json.dumps(text) for door, text in given.items()}

    return doors


def telling(doors):
    marks = (SECRET, "9,123", ": 9123", ",9123")
    return {door for door, text in doors().items() if any(each in text for each in marks)}


WAYS = {
    "marked": lambda ada, note: ada.submit(f"/notes/{note.pk}/mark/", never_share="yes"),
    "deleted": lambda ada, note: ada.submit(f"/notes/{note.pk}/delete/"),
    "edited": lambda ada, note: edit(ada, note, "The price of our heat pump is open."),
    "its copy marked": lambda ada, note: ada.note("Copy", OFFER, "Diary", never_share=True),
}


@pytest.mark.parametrize("way", WAYS)
def test_a_withdrawn_report_leaves_by_no_door(ada, note, mission, doors, way):
    assert "9123" in ada.browser.get(f"/missions/{mission.pk}/table.csv").getvalue().decode()
    if way == "marked":
        assert doors().keys() - telling(doors) <= {"cancel"}

    WAYS[way](ada, note)

    assert telling(doors) == set()
    assert SECRET in ada.read(private_job().get_absolute_url())
    assert "9,123" in ada.read(mission.get_absolute_url())
    assert "9123" not in ada.browser.get(f"/missions/{mission.pk}/table.csv").getvalue().decode()
    refusal = ada.api("GET", f"/research/async/{private_job().pk}")
    assert (refusal.status_code, refusal.json()["error"]["code"]) == (403, "note_withdrawn")


def test_a_later_run_is_readable_but_does_not_tell_the_old_value(ada, work, note, mission, doors):
    edit(ada, note, "The price of our heat pump is 8,456 EUR.")
    run_again(ada, work, mission)

    assert telling(doors) == set()
    [cell] = ada.api("GET", f"/missions/{mission.pk}/table").json()["cells"]
    assert (cell["value"], [each["value"] for each in cell["history"]]) == (8456, [8456])
    assert "8,456" in json.dumps(ada.job(Job.objects.filter(kind="notes").latest("created_at").pk))


def test_adding_to_a_note_or_revoking_withdraws_nothing(ada, note, mission):
    edit(ada, note, f"# Offers\n\n{OFFER}\n\nThe fitter comes in May.")
    ada.submit(f"/missions/{mission.pk}/consent/revoke/")

    assert SECRET in json.dumps(ada.job(private_job().pk))


def test_an_agents_queries_are_as_private_as_its_report(ada, sim, work, note, context_server):
    ada.start_mission(OBJECTIVE, **ada.sharing("notes_only"))
    work.until_idle()

    def queries():
        return {each["query"] for each in ada.api("GET", "/me/audit").json()["items"]} - {""}

    assert queries() == {each.query for each in audit.read(audit.rows_of(ada.user))} - {""} != set()
    WAYS["marked"](ada, note)
    assert queries() == set()


@pytest.mark.parametrize("provider", ["engine", "gemini-deep-research"])
@pytest.mark.parametrize("where", ["body", "title", "a deleted report"])
def test_words_that_were_edited_out_are_not_sent_again(ada, sim, work, model, provider, where):
    title, body = "Our heat pump", OFFER
    if where == "title":
        title, body = f"{title} {SECRET}", OFFER.replace(SECRET, "the fitter")
    note = ada.note(title, body)
    sim.say(f"# Our offer\n\n{OFFER}")
    mission = ada.start_mission(OBJECTIVE, provider=provider, **ada.sharing("notes_only"))
    work.until_idle()
    run_again(ada, work, mission)
    latest = Job.objects.filter(kind="notes").latest("created_at")
    if where == "a deleted report":
        ada.submit(f"/research/{private_job().pk}/delete/")
        assert private_job().erased_at

    edit(ada, note, OFFER.replace(SECRET, "the fitter"))
    before = len(sim.runs)
    model.calls.clear()
    refusal = ada.submit(f"/research/{latest.pk}/ask/", text="And then?", key=uuid.uuid4())
    run_again(ada, work, mission)

    sent = model.received + "".join(run.text for run in sim.runs[before:])
    assert ("the fitter" in sent, SECRET in sent) == (True, False)
    assert "taken out" in refusal.text


def test_an_edit_elsewhere_in_a_long_note_keeps_the_memory(ada, sim, work):
    garden = "\n\n".join(f"Bed {n} gets compost in spring and straw in autumn." for n in range(80))
    note = ada.note("House", f"{OFFER}\n\n{garden}")
    sim.say(f"# Our offer\n\n{OFFER}")
    mission = ada.start_mission(OBJECTIVE, **ada.sharing("notes_only"))
    work.until_idle()

    edit(ada, note, f"{OFFER}\n\n{garden.replace('Bed 79 gets compost', 'Nothing')}", "House")
    run_again(ada, work, mission)

    assert any("Earlier findings" in run.text for run in sim.runs)
