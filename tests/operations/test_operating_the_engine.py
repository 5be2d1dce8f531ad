"""What operators are told about the engine: by `doctor`, in admin and by their monitoring."""

import pytest
from django.core.management import CommandError, call_command
from django.test import Client
from prometheus_client.parser import text_string_to_metric_families

from accounts.models import Site
from operations import metrics
from research import leases
from research.models import Job, ProviderSettings
from research.providers import own
from research.worker import runner
from tests.environment import NOWHERE
from tests.research.engine.llm.model_server import ModelServer, completion, error
from tests.support import admin_pages
from tests.world import SECRET, interrupt_the_engine, research_with_the_engine

ATTENTION = "/admin/attention/"
STRANDED = "The engine takes up no jobs"


@pytest.fixture
def doctor(ada, capsys):
    """Its failures, and all that it says."""

    def run(*options):
        try:
            call_command("doctor", *options)
            has_failed = False
        except CommandError:
            has_failed = True
        said = capsys.readouterr().out
        failures = "\n".join(line for line in said.splitlines() if line.startswith("FAIL"))
        assert bool(failures) == has_failed
        return failures, said

    return run


@pytest.fixture
def chat(settings):
    with ModelServer() as server:
        settings.LLM_BASE_URL, settings.LLM_MODEL = f"{server.root}/v1", "small"
        yield server
        server.shutdown()


def metric(name, **labels):
    families = text_string_to_metric_families(metrics.exposition().decode())
    samples = (sample for family in families for sample in family.samples)
    return next(s.value for s in samples if (s.name, s.labels) == (f"nightbrief_{name}", labels))


def health():
    leases.beat()
    response = Client().get("/healthz")
    return response.status_code, response.json().get("engine")


def test_doctor_says_what_an_engine_without_settings_lacks(doctor):
    failures, said = doctor()

    assert failures == ""
    assert said.count("gives evidence briefs") == 1
    assert "Set SEARXNG_URL or TAVILY_API_KEY" in said


@pytest.mark.parametrize(
    ("stated", "setting", "line"),
    [
        (32_768, 0, "ok    The model's context is 32,768 tokens."),
        (4096, 0, "note  The model's context is 4,096 tokens, so a program chooses what to read."),
        (1024, 0, "FAIL  The model's context is 1,024 tokens, which is too little"),
        (4096, 8192, "FAIL  LLM_CONTEXT_TOKENS is 8,192, but the server has 4,096."),
        (0, 0, "note  The server does not state its context length, so 4,096 tokens are assumed."),
    ],
)
def test_doctor_weighs_the_models_context(doctor, chat, settings, stated, setting, line):
    chat.act_as("llama.cpp", stated)
    settings.LLM_CONTEXT_TOKENS = setting

    said = doctor()[1]

    assert ("The model small answers." in said, line in said, len(chat.bodies)) == (True, True, 1)


def test_doctor_names_the_cure_for_a_model_that_is_missing_or_down(doctor, chat, settings):
    chat.replies = [error(404, "model 'small' not found")]
    assert "ollama pull" in doctor()[0]

    settings.LLM_BASE_URL = f"{NOWHERE}/v1"
    assert "LLM_BASE_URL" in doctor()[0]


def test_doctor_tries_a_model_that_was_chosen_in_admin(doctor, chat):
    ProviderSettings.of_all()
    ProviderSettings.objects.filter(pk=own.MAX.id).update(model="lagre")
    chat.replies = [completion(), error(404, "model 'lagre' not found")]

    assert "The model lagre: " in doctor()[0]
    assert [body["model"] for body in chat.bodies] == ["small", "lagre"]


def test_doctor_pays_for_no_model_or_search_unless_asked(doctor, chat, web, settings):
    settings.LLM_API_KEY, settings.SEARCH_SOURCES = "key", ["tavily"]
    settings.SOURCE_KEYS = settings.SOURCE_KEYS | {"tavily": "key"}
    failures, said = doctor()
    assert (failures, said.count("--live tries it"), chat.bodies) == ("", 2, [])

    assert ("Tavily" in doctor("--live")[0], len(chat.bodies)) == (True, 1)


def test_doctor_finds_a_paid_model_server_down_without_paying(doctor, chat, settings):
    settings.LLM_API_KEY, settings.LLM_BASE_URL = "key", "http://127.0.0.1:9/v1"

    assert "LLM_BASE_URL" in doctor()[0]


def test_doctor_asks_each_source_and_names_its_cure(doctor, web, settings):
    web.publish("Water", "Water boils at 100 degrees.")
    assert "ok    SearXNG answers, with 1 result." in doctor()[1]

    web.search_status = 403
    settings.SEARCH_SOURCES = ["searxng", "tavily", "wikipedia"]
    searxng, tavily, wikipedia = doctor()[0].splitlines()

    assert "add json to search.formats in settings.yml" in searxng
    assert "set TAVILY_API_KEY" in tavily
    assert "WIKIPEDIA_BASE_URL" in wikipedia


@pytest.mark.parametrize("state", ["queued", "running"])
def test_a_job_that_no_process_takes_up_is_reported_though_workers_answer(
    ada, operator, work, doctor, state
):
    job = ada.ask(provider="engine") if state == "queued" else interrupt_the_engine(ada, work)
    assert health() == (200, None)

    work.clock.shift(150)

    assert (health(), metric("engine_jobs_stranded")) == ((503, False), 1)
    assert (STRANDED in (page := operator.read(ATTENTION)), job in page) == (True, True)
    assert "no process takes up: 1" in doctor()[0]
    assert metric("poll_lag_seconds") == 0  # which is about vendors

    work.once()
    assert (health(), STRANDED in operator.read(ATTENTION)) == ((200, None), False)


def test_a_job_that_waits_for_a_pause_or_behind_a_slow_one_is_not_reported(ada, operator, work):
    slow = interrupt_the_engine(ada, work)
    ada.ask(provider="engine")
    work.clock.shift(3 * 3600)
    assert [str(job.pk) for job in runner.lease(runner.ALL_JOBS, 1)] == [slow]
    assert health() == (200, None)
    assert "Nothing needs attention" in operator.read(ATTENTION)

    ada.api("POST", f"/research/async/{slow}/cancel")
    Site.objects.update(paused=True)
    work.clock.shift(3600)
    assert health() == (200, None)


def test_metrics_and_admin_count_the_engines_jobs_and_show_none_of_their_text(ada, operator, work):
    done = research_with_the_engine(ada, work)
    ada.ask("A question with nowhere to look", provider="engine-max")
    work.once()
    interrupt_the_engine(ada, work)

    assert [
        metric("research_jobs_submitted_total", provider="engine"),
        metric("research_jobs_completed_total", provider="engine"),
        metric("research_jobs_failed_total", provider="engine-max"),
        metric("research_jobs_live", state="running"),
    ] == [2, 1, 1, 1]
    assert done in operator.read("/admin/research/job/", provider="engine")
    assert "engine-max" in operator.read("/admin/money/")
    assert SECRET not in admin_pages(operator)


def test_the_emergency_stop_ends_an_engine_job_and_refunds_the_price_that_was_set(
    ada, operator, work
):
    ProviderSettings.of_all()
    ProviderSettings.objects.filter(pk=own.STANDARD.id).update(price=40)
    job = interrupt_the_engine(ada, work)
    assert ada.credits() == (4960, 40, 0)

    operator.submit(ATTENTION, remedy="emergency_stop", target="")

    assert (ada.status(job), ada.credits()) == ("cancelled", (5000, 0, 0))
    assert not Job.objects.get().steps.exists()
