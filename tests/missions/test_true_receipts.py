"""Receipts and Live access say what happened to the notes, and who has them."""

import csv
import io
import socket
import threading
import uuid
import zipfile
from importlib import import_module

import pytest
from django.apps import apps
from django.core.management import call_command

from research import engine_settings
from research.engine import calls
from research.models import Job
from research.worker import engine_jobs, runner
from tests import mcp_clients
from tests.missions.markers import OBJECTIVE, SECRET, private_job
from tests.model_server import faithful
from vault import audit
from vault.models import AuditRow

NOBODY = "No agent can read your notes right now"


@pytest.fixture
def note(ada):
    return ada.note(f"Our heat pump {SECRET}", f"The heat pump grants came to 9,000 {SECRET}.")


@pytest.fixture
def closed_port():
    """Bound, so that nothing else can take it, and never listening."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


@pytest.fixture
def refuse_connections(monkeypatch, closed_port):
    """The next so many connections find the server down."""
    connect, left = socket.socket.connect, []

    def connect_or_not(self, address):
        is_refused = left and self.family == socket.AF_INET
        return connect(self, ("127.0.0.1", left.pop()) if is_refused else address)

    monkeypatch.setattr(socket.socket, "connect", connect_or_not)
    yield lambda count: left.extend([closed_port] * count)
    left.clear()


def start(ada, provider="engine"):
    return ada.start_mission(OBJECTIVE, provider=provider, **ada.sharing("notes_only"))


def outcomes(tool="search_notes"):
    return list(AuditRow.objects.filter(tool=tool).order_by("at").values_list("outcome", flat=True))


def table(text):
    return list(csv.DictReader(io.StringIO(text.lstrip("\ufeff"))))


def takeout(ada):
    archive = zipfile.ZipFile(io.BytesIO(ada.browser.get("/accounts/data/").getvalue()))
    return table(archive.read("receipts.csv").decode())


def ask_about_the_report(ada):
    ada.submit(f"/research/{private_job().pk}/ask/", text="Heat pump grants?", key=uuid.uuid4())


@pytest.mark.parametrize("provider", ["engine", "gemini-deep-research"])
def test_nothing_is_called_sent_when_no_connection_was_made(
    ada, work, model, note, settings, closed_port, provider
):
    settings.LLM_BASE_URL = f"http://127.0.0.1:{closed_port}/v1"
    settings.VENDOR_URLS = dict.fromkeys(settings.VENDOR_URLS, settings.LLM_BASE_URL)
    start(ada, provider)
    work.until_idle()

    page = ada.read("/receipts/")
    over_rest = [each["outcome"] for each in ada.api("GET", "/me/audit").json()["items"]]
    assert outcomes().count("undelivered") >= 3
    assert ("Not sent" in page, ">Sent<" in page) == (True, False)
    assert "ok" not in over_rest
    assert [row["outcome"] for row in takeout(ada)] == over_rest


def test_only_the_try_that_found_no_connection_is_not_sent(
    ada, work, model, note, refuse_connections
):
    start(ada)
    work.until_idle()
    earlier = outcomes()
    ask_about_the_report(ada)
    refuse_connections(1)
    work.until_idle()

    assert set(earlier) == {"ok"}
    assert outcomes()[: len(earlier)] == earlier
    assert outcomes(audit.REPEAT) == ["undelivered", "ok"]


def test_a_prompt_that_arrived_stays_sent_whatever_follows(
    ada, work, model, note, refuse_connections
):
    def refuse_and_go_down(call):
        refuse_connections(50)
        return 400, {"error": {"message": "Use max_completion_tokens instead of max_tokens."}}

    model.script["write"] = refuse_and_go_down
    start(ada)
    work.until_idle()

    assert outcomes() == ["ok", "undelivered", "undelivered", "quoted"]


def test_the_row_comes_first_and_stays_sent_when_the_worker_stops(ada, work, model, note):
    stop = threading.Event()
    model.script["write"] = lambda call: stop.set() or faithful(call)
    start(ada)
    with engine_settings.reader() as reader:
        engine_jobs.carry_out(*runner.lease(runner.ALL_JOBS, 1), reader, stop)

    assert (Job.objects.get().state, outcomes()) == ("running", ["ok"])


def test_a_retry_that_is_stopped_while_it_waits_is_on_no_receipt(
    ada, work, model, note, monkeypatch
):
    class StoppedInThePause(threading.Event):
        def wait(self, seconds=None):
            if seconds and seconds > 500:
                self.set()
            return super().wait(seconds)

    monkeypatch.setattr(calls, "PAUSES", (0, 600, 600))
    model.script["write"] = (500, {"error": "busy"})
    start(ada)
    with engine_settings.reader() as reader:
        engine_jobs.carry_out(*runner.lease(runner.ALL_JOBS, 1), reader, StoppedInThePause())

    assert (len(model.asked_to("write")), outcomes()) == (1, ["ok"])


def test_a_request_that_is_refused_here_is_not_sent(ada, sim, work, note, context_server, settings):
    mission = start(ada, "gemini-deep-research")
    work.until_idle()
    ada.submit(f"/missions/{mission.pk}/run/")
    settings.MCP_PUBLIC_URL = ""
    work.until_idle()

    assert Job.objects.latest("created_at").error_code == "no_context_server"
    assert outcomes(audit.REPEAT) == ["undelivered"]


@pytest.mark.parametrize(
    ("provider", "recipient"),
    [("engine", "the model server at 127.0.0.1"), ("gemini-deep-research", "Google")],
)
def test_live_access_lists_a_job_that_has_no_token(
    ada, ben, work, model, note, provider, recipient
):
    start(ada, provider)
    runner.lease(runner.ALL_JOBS, 1)

    page = ada.read("/mission-tokens/")
    assert Job.objects.get().get_absolute_url() in page
    assert (f"recipient: {recipient}" in page, NOBODY in page) == (True, False)
    assert NOBODY in ben.read("/mission-tokens/")
    work.until_idle()
    assert NOBODY in ada.read("/mission-tokens/")


def test_a_script_is_named_as_the_holder_of_its_token(ada, work, model, note, context_server):
    mission = start(ada)
    ada.submit(f"/research/{Job.objects.get().pk}/cancel/")
    issued = ada.api("POST", "/me/ai-mission-mcp-token", {"missionId": str(mission.pk)}).json()
    assert mcp_clients.call(context_server, issued["token"], "search_notes", query="heat pump")

    [holder] = {row["recipient"] for row in takeout(ada)}
    assert holder.startswith("the holder of mission token ")
    for page in ada.read("/receipts/"), ada.read("/mission-tokens/"):
        assert f"recipient: {holder}" in page
        assert ("model server" in page, "search_" in page) == (False, False)


def test_receipts_are_in_plain_words(ada, work, model, note):
    start(ada)
    work.until_idle()

    page, rows = ada.read("/receipts/"), table(ada.read("/receipts.csv"))
    assert "of your notes (1 record)" in page
    assert ("search_" in page, "model-" in page) == (False, False)
    assert {row["recipient"] for row in rows} == {"the model server at 127.0.0.1"}
    assert ("Search of your notes", "Sent") in [(row["action"], row["result"]) for row in rows]


@pytest.mark.parametrize("what", ["note", "collection"])
@pytest.mark.parametrize("provider", ["engine", "gemini-deep-research"])
def test_deleting_a_note_erases_its_text_from_the_receipts(
    ada, sim, work, model, note, what, provider
):
    other = ada.note("Heat pump grants", "A heat pump may get grants.", collection="Public")
    sim.say(f"# Grants\n\nOurs came to 9,000 {SECRET}.")
    shared = ada.sharing("notes_only") | {"collections": [note.collection_id, other.collection_id]}
    ada.start_mission(OBJECTIVE, provider=provider, **shared)
    work.until_idle()
    ask_about_the_report(ada)
    work.until_idle()
    before = ada.api("GET", "/me/audit").json()["items"]
    assert {audit.REPEAT, "search_notes"} == {
        line.row.tool for line in audit.read(audit.rows_of(ada.user)) if SECRET in line.sent
    }

    path = f"/notes/{note.pk}" if what == "note" else f"/collections/{note.collection_id}"
    ada.submit(f"{path}/delete/")

    page = ada.read("/receipts/")
    assert SECRET not in page + str(list(audit.read(audit.rows_of(ada.user)))) + str(takeout(ada))
    assert "A heat pump may get grants." in page
    assert "A record that you have since deleted" in page
    assert ada.api("GET", "/me/audit").json()["items"] == [
        each | {"query": ""}
        for each in before  # an agent searches with words that it has read
    ]


def test_a_citation_of_a_deleted_note_says_what_became_of_it(ada, work, note):
    mission = start(ada)
    work.until_idle()
    ada.submit(f"/notes/{note.pk}/delete/")
    page = ada.read(mission.get_absolute_url())
    assert (f"/notes/{note.pk}/" in page, "not available" in page) == (False, True)

    response = ada.browser.get(f"/notes/{note.pk}/")

    assert (response.status_code, "deleted after it was cited" in response.text) == (404, True)


def test_the_mark_claims_nothing_about_the_past(ada, note):
    page = ada.submit(f"/notes/{note.pk}/mark/").text

    assert all(">Never share</span>" in each for each in (page, ada.read("/notes/")))


def test_cleanup_erases_the_text_of_notes_that_an_earlier_release_deleted(ada, work, note):
    start(ada)
    work.until_idle()
    note.delete()
    assert SECRET in ada.read("/receipts.csv")

    upgrade = import_module("operations.migrations.0005_erase_deleted_passages")
    upgrade.note_deletions(apps, None)
    call_command("cleanup")

    assert SECRET not in ada.read("/receipts.csv")
    assert outcomes() == ["quoted"]
