"""Each vendor's own ways of failing, limiting and answering are taken as the vendor means them."""

import json

import pytest
from anthropic.types import Message
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from openai.types.responses import ResponseOutputMessage

from notices.models import Channel, Notice
from operations import checkup
from research.jobs import standalone
from research.models import Job, ProviderSettings, Report
from simulator import Fault
from tests.support import SAMPLES, needs_samples

CLAUDE = "claude-web-search"
FOUND = [{"type": "web_search_result", "url": "https://a.example/", "title": "A"}]


@pytest.fixture
def answer(ada, work, all_vendors, monkeypatch):
    monkeypatch.setattr(standalone.time, "sleep", lambda seconds: work.wait(seconds=30))
    return lambda **body: ada.api("POST", "/research", {"query": "Danish grants", **body}).json()


def text_of(job):
    return job["result"]["answer"]["answer"]


def claude_says(*searches, stop_reason="end_turn", **more):
    """Each search is an error's code, or None where it worked."""
    results = [
        {"type": "web_search_tool_result_error", "error_code": code}
        if code
        else [each | {"encrypted_content": "x"} for each in FOUND]
        for code in searches
    ]
    blocks = [{"type": "web_search_tool_result", "tool_use_id": "s", "content": r} for r in results]
    reply = {
        **{"id": "m", "type": "message", "role": "assistant", "model": "claude-sonnet-5-6"},
        "content": [*blocks, {"type": "text", "text": "The pool grew."}],
        "stop_reason": stop_reason,
        "usage": {"input_tokens": 10, "output_tokens": 5},
        **more,
    }
    Message.model_validate(reply)
    return reply


def openai_says(part, **more):
    message = {"type": "message", "id": "m", "role": "assistant", "status": "completed", **more}
    ResponseOutputMessage.model_validate(message := message | {"content": [part]})
    return {"status": "completed", "output": [message]}


def test_an_overloaded_claude_has_not_started_and_is_tried_again(ada, sim, answer):
    sim.refuse(529)

    job = answer(provider=CLAUDE)

    assert (job["status"], len(sim.creates), sim.billed_runs) == ("completed", 2, 1)


def test_no_other_vendor_promises_that_a_529_started_nothing(sim, answer):
    sim.refuse(529)

    assert (answer(provider="openai-responses")["status"], len(sim.creates)) == ("lost", 1)


def test_a_request_that_is_too_large_is_refused_and_not_lost(ada, sim, answer):
    sim.refuse(413, "<html>Too large</html>")

    job = answer(provider=CLAUDE)

    assert (job["status"], job["error"]["code"], len(sim.creates)) == ("failed", "refused", 1)
    assert ("smaller attachments" in job["error"]["message"], ada.credits()[2]) == (True, 0)


@pytest.mark.parametrize(
    ("provider", "status", "error"),
    [
        (CLAUDE, 400, {"message": "You have reached your specified API usage limits."}),
        (CLAUDE, 400, {"message": "You have reached your specified workspace API usage limits."}),
        (CLAUDE, 429, {"details": {"error_code": "enforced_spend_limit_reached"}}),
        (CLAUDE, 429, {"details": {"error_code": "contract_spend_limit_reached"}}),
        ("openai-responses", 429, {"code": "project_spend_limit_exceeded"}),
        ("openai-responses", 429, {"code": "organization_usage_limit_exceeded"}),
        ("openai-responses", 429, {"code": "credit_balance_exhausted"}),
    ],
)
def test_a_spend_limit_calls_for_the_operator_and_is_not_retried(
    operator, sim, answer, provider, status, error
):
    Channel.objects.create(owner=operator.user, kind="email")
    sim.refuse(status, {"type": "error", "error": error})

    said = answer(provider=provider)["error"]

    assert (said["code"], len(sim.creates)) == ("billing", 1)
    assert ("spend limits" in said["message"], "brief" in said["message"]) == (True, False)
    assert Notice.objects.filter(owner=operator.user).count() == 1


@pytest.mark.parametrize(
    "fault", [Fault.RUN_FAILS, Fault.EMPTY_FOREVER, Fault.INCOMPLETE, Fault.UNKNOWN_SHAPE]
)
def test_any_quick_answer_moves_on_after_a_certain_failure_and_charges_once(
    ada, sim, answer, fault
):
    sim.fail(fault, vendor="perplexity")

    job = answer()

    assert (job["status"], job["providerId"]) == ("completed", "gemini-grounding")
    assert ada.credits() == (4900, 0, 100)


def test_deleting_an_answer_names_the_tries_that_keep_its_brief(ada, sim, answer):
    sim.fail(Fault.RUN_FAILS, times=2)
    job = answer()

    stays = ada.read(f"/research/{job['taskId']}/delete/").partition('id="stays"')[2]

    tries = Job.objects.filter(state="failed")
    assert [each.get_absolute_url() in stays for each in tries] == [True, True]


def test_any_quick_answer_tries_each_provider_once_and_then_says_so(ada, sim, answer):
    sim.fail(Fault.RUN_FAILS, times=None)

    job = answer()

    assert (job["status"], job["providerId"], len(sim.creates)) == ("failed", CLAUDE, 4)
    assert ada.credits() == (5000, 0, 0)


def test_a_named_provider_never_hands_over(sim, answer):
    sim.fail(Fault.RUN_FAILS)

    assert (answer(provider="perplexity-sonar")["status"], len(sim.creates)) == ("failed", 1)


def test_a_missions_run_follows_the_provider_that_took_over(ada, sim, work, all_vendors):
    sim.fail(Fault.RUN_FAILS)
    mission = ada.start_mission(provider="quick")

    work.until_idle()

    assert mission.runs.get().report_job.provider_id == "gemini-grounding"


def test_an_answer_whose_every_search_failed_is_no_report(ada, sim, answer):
    sim.fail(Fault.SEARCH_ERROR)

    job = answer(provider=CLAUDE)

    assert (job["error"]["code"], job["result"], ada.credits()[2]) == ("search_failed", None, 0)
    assert "<q>unavailable</q>" in ada.read(f"/research/{job['taskId']}/")


@pytest.mark.parametrize(("code", "is_said"), [("unavailable", True), ("max_uses_exceeded", False)])
def test_a_report_says_that_some_of_its_searches_failed(ada, sim, answer, code, is_said):
    sim.replay(claude_says(None, code))

    job = answer(provider=CLAUDE)

    page = ada.read(f"/research/{job['taskId']}/")
    assert (job["status"], "2 searches failed" in page) == ("completed", is_said)
    assert len(Report.objects.get().content.unread) == is_said  # so no run calls it "No change"


def test_claude_has_room_to_think_and_then_to_answer(sim, answer):
    answer(provider=CLAUDE)

    assert sim.creates[0]["max_tokens"] == 20_000


def picture(size):
    return SimpleUploadedFile("plan.png", b"\x89PNG\r\n\x1a\n".ljust(size, b"\0"))


def test_an_image_beyond_claudes_limit_is_refused_before_anything_is_held(
    ada, sim, work, all_vendors
):
    page = ada.mission_form(provider=CLAUDE, attachments=picture(7_500_001)).text
    assert ("up to 7.5 MB, and plan.png is larger" in page, Job.objects.count()) == (True, 0)

    ada.start_mission(provider=CLAUDE, attachments=picture(7_500_000))
    work.until_idle()

    assert len(sim.creates[0]["messages"][0]["content"][0]["source"]["data"]) == 10_000_000


@pytest.mark.parametrize(
    ("provider", "reply"),
    [
        ("openai-responses", openai_says({"type": "refusal", "refusal": "Not <b>this</b>."})),
        ("openai-deep-research", openai_says({"type": "refusal", "refusal": "Not <b>this</b>."})),
        (
            CLAUDE,
            claude_says(
                stop_reason="refusal",
                stop_details={"type": "refusal", "explanation": "Not <b>this</b>."},
            ),
        ),
    ],
)
def test_a_refusal_keeps_its_words_and_does_not_count_against_the_provider(
    ada, sim, work, all_vendors, provider, reply
):
    sim.replay(reply)
    job = ada.ask(provider=provider)

    work.until_idle()

    assert (ada.job(job)["error"]["code"], ada.credits()) == ("declined", (5000, 0, 0))
    assert "<q>Not &lt;b&gt;this&lt;/b&gt;.</q>" in ada.read(f"/research/{job}/")
    assert ProviderSettings.objects.get(pk=provider).failures_in_a_row == 0


@needs_samples
def test_the_recorded_commentary_stays_out_of_the_report(sim, answer):
    recorded = json.loads((SAMPLES / "chat/openai-responses-phases.json").read_text())
    sim.replay(recorded)

    job = answer(provider="openai-responses")

    assert text_of(job) == recorded["output"][1]["content"][0]["text"]


def test_commentary_alone_is_no_report(sim, answer):
    words = {"type": "output_text", "text": "I will look.", "annotations": []}
    sim.replay(openai_says(words, phase="commentary"))

    assert answer(provider="openai-responses")["error"]["code"] == "empty"


@needs_samples
def test_the_recorded_perplexity_marker_leads_to_its_result(sim, answer):
    sim.replay(json.loads((SAMPLES / "chat/perplexity-agent-web-search.json").read_text()))

    report = answer(provider="perplexity-sonar")["result"]["answer"]

    assert "syntax for types.[cite: 1]\n" in report["answer"]
    assert report["citations"][0]["url"] == "https://www.typescriptlang.org/"


def test_an_unverified_organisation_can_do_deep_research(ada, sim, work, all_vendors):
    sim.fail(Fault.UNVERIFIED_ORGANISATION, times=None)
    job = ada.ask(provider="openai-deep-research")

    work.until_idle()

    assert (ada.status(job), sim.creates[0]["reasoning"]) == ("completed", {"effort": "high"})


@pytest.fixture
def only_openai(ada, sim, settings, monkeypatch):
    settings.VENDOR_KEYS = settings.VENDOR_KEYS | {"gemini": "", "openai": "test-key"}
    monkeypatch.setattr(checkup, "TRIAL_POLL_SECONDS", 0.01)


def test_doctor_sends_a_real_jobs_fields_with_one_search(ada, sim, work, only_openai, capsys):
    call_command("doctor", "--live")
    [trial] = [run for run in sim.runs if run.background]
    ada.ask(provider="openai-deep-research")
    work.until_idle()

    real = sim.creates[-1]
    assert trial.body == real | {"input": trial.body["input"], "max_tool_calls": 1}
    assert (real["max_tool_calls"], trial.deleted) == (60, True)
    assert "background run of gpt-6.2-sol answered" in capsys.readouterr().out


def test_doctor_fails_where_deep_research_would(sim, only_openai, capsys):
    ProviderSettings.of_all()
    ProviderSettings.objects.filter(pk="openai-deep-research").update(model="o3-deep-research")

    with pytest.raises(CommandError, match="failed: 1"):
        call_command("doctor", "--live")

    assert "'o3-deep-research' does not exist" in capsys.readouterr().out


def test_doctor_stops_a_trial_that_does_not_end(sim, only_openai, settings, capsys):
    settings.CREATE_TIMEOUT_SECONDS = 2
    sim.hold()

    call_command("doctor", "--live")

    assert [(run.cancelled, run.deleted) for run in sim.runs if run.background] == [(True, True)]
    assert "gave no answer in time" in capsys.readouterr().out


def unfinished(status):
    step = {"type": "model_output", "content": [{"type": "text", "text": "The first half"}]}
    return {"status": status, "steps": [step]}


@pytest.mark.parametrize("status", ["requires_continuation", "idle"])
def test_an_ordinary_gemini_model_that_stops_early_is_cut_short_and_not_lost(
    ada, sim, answer, status
):
    sim.replay(unfinished(status))

    job = answer(provider="gemini-grounding")

    assert (job["status"], job["error"]["code"], ada.credits()[2]) == ("failed", "cut_short", 0)
    assert "The first half" in ada.read(f"/research/{job['taskId']}/")


@pytest.mark.parametrize("plan_only", [False, True])
@pytest.mark.parametrize("status", ["requires_continuation", "idle"])
def test_the_gemini_agent_is_waited_for_in_those_states(ada, sim, work, status, plan_only):
    sim.replay(unfinished(status))
    job = ada.ask(planOnly=plan_only)
    work.once()
    work.wait(minutes=1)
    assert (ada.status(job), sim.runs[0].polls) == ("running", 1)

    sim.runs[0].script = None
    work.wait(minutes=1)

    assert ada.status(job) == "completed"


@pytest.mark.parametrize("tools", [["web_search", "charts"], ["web_search"]])
def test_gemini_is_asked_for_charts_in_words_only_when_they_are_ticked(ada, sim, work, tools):
    ada.start_mission(tools=tools)

    work.until_idle()

    sent = sim.creates[0]["input"]
    assert ("charts" in sent) == ("charts" in tools)
    assert f">{sent}</pre>" in ada.mission_form(path="/missions/new/preview/", tools=tools).text


@pytest.mark.parametrize(
    ("reply", "is_code"),
    [
        ('{\n  "a_b_c": "*x* <i>",\n\n  "n": [1, 2]\n}', True),
        ('\n[{"fence": "```"}]\n', True),
        ('{"grant": 27000 [cite: 1]}', True),
        ("[A link](https://a.example/) starts this.", False),
        ("{braces} are not always JSON", False),
        ("[" * 5000, False),
    ],
)
def test_a_bare_json_reply_is_shown_as_code_and_stored_as_it_came(ada, sim, answer, reply, is_code):
    sim.say(reply)

    job = answer(provider="gemini-grounding")

    assert ("<pre" in ada.read(f"/research/{job['taskId']}/"), text_of(job)) == (is_code, reply)
