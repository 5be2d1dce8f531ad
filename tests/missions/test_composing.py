"""Making, changing and deleting missions, in the browser and over REST."""

import base64
import uuid

import pytest
from django.contrib.auth.models import Group
from django.core.files.uploadedfile import SimpleUploadedFile

from accounts.models import Site
from missions.briefs import Brief
from missions.models import Mission, Run
from research.models import Attachment, Chart, FileStore, Job, Reply, Report
from tests.support import Person, database_dump

PDF = b"%PDF-1.7 ATTACHEDMARKER"


def upload(name, data):
    return SimpleUploadedFile(name, data)


def test_what_is_previewed_is_what_is_sent(ada, sim, work):
    aim = {
        "scope": "Homes",
        "time_frame": "2026",
        "prefer": "ens.dk",
        "avoid": "reddit.com",
        "language": "German",
        "shape": "timeline",
    }
    preview = ada.mission_form(path="/missions/new/preview/", **aim).text

    ada.start_mission(**aim)
    work.once()

    assert f'tabindex="0">{sim.runs[0].text}</pre>' in preview
    assert all(value in sim.runs[0].text for value in aim.values())


def test_a_double_click_makes_one_mission(ada):
    key = uuid.uuid4()

    first, second = (ada.start_mission(once=key) for _ in range(2))

    assert (first, ada.credits()) == (second, (4700, 300, 0))
    assert ada.start_mission("Another brief", once=key) != first


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"objective": "Kept " * 4001}, "Shorten it to 20,000"),
        ({"provider": "oracle"}, "does not offer that provider"),
        ({"provider": "gemini-deep-research-max"}, "1,000 are available"),
        ({"tools": ["charts"]}, "at least one tool"),
        ({"repeat": "cron", "cron": "often"}, "five fields"),
        ({"repeat": "weekly", "at": "06:00"}, "This schedule needs it"),
        ({"feeds": "ftp://a.example/feed"}, "errorlist"),
        (
            {"provider": "gemini-grounding", "tools": ["web_search"]},
            "does not offer a choice of tools",
        ),
        ({"attachments": [upload("notes.pdf", b"just text")]}, "notes.pdf is not a PDF"),
        (
            {"attachments": [upload(f"{n}.pdf", PDF + bytes(11 * 2**20)) for n in range(2)]},
            "20 MB in all",
        ),
    ],
)
def test_bad_input_is_named_the_brief_is_kept_and_nothing_is_held(work, fields, words):
    person = Person("poor", credits=1000)

    page = person.mission_form(**{"objective": "Kept <brief>"} | fields).text

    assert (words in page, ">\nKept " in page) == (True, True)
    assert (Mission.objects.count(), Attachment.objects.count(), person.credits()) == (
        0,
        0,
        (1000, 0, 0),
    )


def test_an_empty_brief_and_a_paused_site_are_explained(ada):
    assert "The brief is empty" in ada.mission_form("  ").text
    Site.objects.update_or_create(pk=1, defaults={"paused": True})
    page = ada.mission_form("Kept").text
    assert ("has paused this site" in page, ">\nKept</textarea>" in page) == (True, True)


def test_the_chosen_tools_stores_and_attachments_are_sent(ada, sim, work):
    FileStore.objects.create(label="Policies", name="fileSearchStores/policies")
    ada.start_mission(
        tools=["url_reading"],
        file_stores=["fileSearchStores/policies"],
        attachments=[upload("Ünï.PDF", PDF)],
    )
    work.once()

    body = sim.runs[0].body
    assert body["tools"] == [
        {"type": "url_context"},
        {"type": "file_search", "file_search_store_names": ["fileSearchStores/policies"]},
    ]
    assert body["agent_config"]["visualization"] == "off"
    assert body["input"][1] == {
        "type": "document",
        "mime_type": "application/pdf",
        "data": base64.b64encode(PDF).decode(),
    }
    assert "ATTACHEDMARKER" not in database_dump()
    assert "valid choice" in ada.mission_form(file_stores=["fileSearchStores/unlisted"]).text


def test_feeds_come_from_typed_addresses_and_opml(ada):
    opml = b'<opml><body><outline xmlUrl="https://b.example/rss"/></body></opml>'

    mission = ada.start_mission(
        feeds="a.example\r\n\r\n", opml=upload("feeds.opml", opml), repeat="daily", at="06:00"
    )

    assert [feed.rstrip("/") for feed in mission.brief.feeds] == [
        "https://a.example",
        "https://b.example/rss",
    ]


@pytest.mark.parametrize(
    "typed", ["a.com, b.org", "a.com; b.org;", "a.com b.org", "a.com and b.org"]
)
def test_the_avoid_list_is_read_however_it_is_typed(typed):
    assert Brief(avoid=typed).avoided == ("a.com", "b.org")


def test_an_operator_can_limit_max_to_a_group(ada):
    pilots = Group.objects.create(name="Pilots")
    Site.objects.update_or_create(pk=1, defaults={"max_group": pilots})
    body = {"query": "q", "provider": "gemini-deep-research-max"}
    assert ada.api("POST", "/research/async", body).status_code == 403
    assert "Deep Research Max" not in ada.read("/missions/new/")

    ada.user.groups.add(pilots)

    assert ada.api("POST", "/research/async", body).status_code == 202


def test_a_duplicate_has_the_brief_and_attachments_but_no_consent_and_does_not_run(ada):
    ada.note("A", "note")
    mission = ada.start_mission(
        attachments=[upload("a.pdf", PDF)], repeat="daily", at="06:00", **ada.sharing()
    )

    ada.submit(f"/missions/{mission.pk}/duplicate/")

    twin = Mission.objects.exclude(pk=mission.pk).get()
    assert (twin.brief, twin.state, Attachment.objects.get(mission_id=twin.pk).data) == (
        mission.brief,
        "paused",
        PDF,
    )
    assert "Shares notes" not in ada.read(twin.get_absolute_url())


def test_a_mission_over_rest(ada, work):
    assert ada.api("POST", "/missions", {"title": "T", "objective": "O"}).status_code == 422
    new = {
        "title": "T",
        "objective": "O",
        "depth": "max",
        "cron": "0 7 * * *",
        "timezone": "Asia/Tokyo",
    }
    made = ada.api("POST", "/missions", new).json()
    assert (made | new, made["runs"], made["nextRunAt"]) == (made, [], "2027-03-10T22:00:00Z")
    path = f"/missions/{made['id']}"

    changed = ada.api("PATCH", path, {"depth": "quick", "cron": None}).json()
    assert (changed["objective"], changed["nextRunAt"]) == ("O", None)
    assert [ada.api("POST", f"{path}/run").status_code for _ in range(2)] == [202, 409]
    work.until_idle()

    [run] = ada.api("GET", "/missions").json()["items"][0]["runs"]
    assert (run["status"], ada.job(run["taskIds"][0])["providerId"]) == (
        "completed",
        "gemini-grounding",
    )
    assert [ada.api(method, path).status_code for method in ("DELETE", "GET")] == [204, 404]


@pytest.mark.parametrize(
    "change",
    [
        {"timezone": "Mars/Olympus"},
        {"cron": "x"},
        {"objective": ""},
        {"provider": "feeds"},
        {"depth": "max", "provider": "gemini-deep-research"},
        {"feeds": ["file:///etc/passwd"]},
    ],
)
def test_a_refused_change_over_rest_changes_nothing(ada, change):
    made = ada.api("POST", "/missions", {"objective": "O", "depth": "standard"}).json()

    assert ada.api("PATCH", f"/missions/{made['id']}", change | {"title": "New"}).status_code == 422
    assert ada.api("GET", f"/missions/{made['id']}").json() == made


def test_deleting_a_mission_erases_it_here_and_at_the_provider_but_not_in_the_ledger(
    ada, sim, work
):
    mission = ada.start_mission(attachments=[upload("a.pdf", PDF)])
    work.until_idle()
    sim.hold()
    ada.submit(f"/missions/{mission.pk}/run/")
    work.once()

    ada.submit(f"/missions/{mission.pk}/delete/")
    work.until_idle()

    assert [
        model.objects.count() for model in (Mission, Run, Report, Chart, Reply, Attachment)
    ] == [0] * 6
    sealed = [field.name for field in Job._meta.fields if field.name.startswith("sealed_")]
    assert {bytes(value) for row in Job.objects.values_list(*sealed) for value in row} == {b""}
    assert [(run.cancelled, run.deleted) for run in sim.runs] == [(False, True), (True, True)]
    assert ada.credits() == (4400, 0, 600)


def test_the_delete_page_calls_a_job_by_what_it_holds(ada, sim, work):
    jobs = {"report": ada.ask(), "plan": ada.ask(planOnly=True)}
    work.until_idle()
    jobs["job"] = ada.ask()

    for noun, job in jobs.items():
        assert f"Delete this {noun}?" in ada.read(f"/research/{job}/delete/")
        assert f"The {noun} is deleted." in ada.submit(f"/research/{job}/delete/").text


def test_deleting_a_report_erases_its_follow_ups_and_its_runs_findings(ada, sim, work):
    mission = ada.start_mission(review="always")
    work.until_idle()
    job = Run.objects.get().report_job_id
    ada.submit(f"/research/{job}/ask/", text="Why?", key=uuid.uuid4())
    work.until_idle()

    ada.submit(f"/research/{job}/delete/")
    work.until_idle()

    assert (Report.objects.count(), Run.objects.get().findings, sim.runs[0].deleted) == (
        0,
        None,
        True,
    )
    assert ada.browser.get(f"/research/{job}/").status_code == 404
    assert "has no report" in ada.read(mission.get_absolute_url())


def test_an_unread_runs_web_report_is_not_also_listed_as_an_earlier_one(ada, work):
    ada.note("Heat pumps", "Ours is loud.")
    ada.start_mission(**ada.sharing())
    work.until_idle()

    assert "Earlier reports" not in ada.read("/")


def test_the_home_page_leads_with_what_is_unread_including_jobs_without_a_mission(ada, work):
    read, _ = ada.ask("Read already"), ada.ask("Still unread")
    ada.start_mission("From a mission")
    work.until_idle()
    ada.read(f"/research/{read}/")

    page = ada.read("/")
    assert (
        page.index("From a mission")
        < page.index("Still unread")
        < page.index("Earlier reports")
        < page.index("Read already")
    )

    late = ada.ask("Came later")
    work.until_idle()
    ada.submit("/seen/", until=page.split('name="until" value="')[1].split('"')[0])
    assert ada.read("/").count("Unread<") == 1
    ada.read(f"/research/{late}/")
    assert "Nothing new since you last looked" in ada.read("/")


def test_the_brief_of_a_job_that_failed_can_be_used_again(ada, ben, sim, work):
    sim.refuse(400)
    job = ada.ask("My long brief")
    work.until_idle()
    link = f"/missions/new/?again={job}"

    assert link in ada.read(f"/research/{job}/")
    assert (">\nMy long brief</textarea>" in ada.read(link), ben.browser.get(link).status_code) == (
        True,
        404,
    )
