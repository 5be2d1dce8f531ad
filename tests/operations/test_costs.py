"""The money page estimates what the vendors bill: at their rates, with cached tokens as cached."""

import importlib
import json
import uuid
from datetime import UTC, datetime, timedelta

import pytest
import time_machine
from django.apps import apps

from operations import spending
from research.models import Job, ProviderSettings
from simulator import Fault
from tests.support import SAMPLES, needs_samples

M = 10**6
TEXT = [{"type": "text", "text": "Done."}]
OPENAI = {"output": [{"type": "message", "content": [{"type": "output_text", "text": "Done."}]}]}
GEMINI_USAGE = {"total_input_tokens": 6 * M, "total_cached_tokens": 4 * M, "total_output_tokens": M}
GEMINI = {"status": "completed", "outputs": TEXT, "usage": GEMINI_USAGE}


@pytest.fixture
def buy(ada, sim, work, all_vendors):
    def buy(provider, reply):
        sim.replay(reply)
        job = ada.ask(provider=provider)
        work.until_idle()
        return Job.objects.get(pk=job, state="completed")

    return buy


def cents():
    return {row.id: row.estimated_cents for row in spending.by_provider()}


def test_two_million_fresh_tokens_four_cached_and_one_written_at_each_vendor(buy):
    usage = {"input_tokens": 6 * M, "input_tokens_details": {"cached_tokens": 4 * M}}
    for provider in ("openai-responses", "openai-deep-research"):
        buy(provider, OPENAI | {"status": "completed", "usage": usage | {"output_tokens": M}})
    usage = {"input_tokens": M, "cache_creation_input_tokens": M, "cache_read_input_tokens": 4 * M}
    claude = {"stop_reason": "end_turn", "content": TEXT, "usage": usage | {"output_tokens": M}}
    buy("claude-web-search", claude)
    buy("gemini-grounding", GEMINI)

    assert cents() == {
        "openai-responses": 400 + 80 + 1000,
        "openai-deep-research": 400 + 80 + 1000,
        "claude-web-search": 400 + 80 + 1000,
        "gemini-grounding": 300 + 60 + 750,
    }


def test_a_question_about_a_deep_report_costs_what_its_own_model_costs(ada, sim, work, buy):
    report = buy("gemini-deep-research", GEMINI)
    assert cents() == {"gemini-deep-research": 400 + 80 + 1200}

    sim.replay(GEMINI)
    ada.submit(f"/research/{report.pk}/ask/", text="Why?", key=uuid.uuid4())
    work.until_idle()

    assert cents() == {"gemini-deep-research": 1680 + 1110}


@pytest.mark.parametrize(
    ("edits", "shown", "total"),
    [
        ({}, (150, 750), 555 + 1110),
        ({"output_rate": 400}, (75, 400), 2 * 580),
        ({"model": "gemini-lite"}, (75, 375), 2 * 555),
    ],
)
def test_each_job_costs_the_rate_of_its_day_unless_an_operator_chose(buy, edits, shown, total):
    later = datetime(2027, 1, 1, tzinfo=UTC)
    for at in (later - timedelta(seconds=1), later):
        Job.objects.filter(pk=buy("gemini-grounding", GEMINI).pk).update(submitted_at=at)
    rows = ProviderSettings.objects.filter(pk="gemini-grounding")
    rows.update(**{"input_rate": 75, "output_rate": 375} | edits)  # as a site of 2026 has them

    with time_machine.travel(later + timedelta(days=1)):
        assert cents() == {"gemini-grounding": total}
    assert rows.values_list("input_rate", "output_rate").get() == shown


def test_perplexitys_stated_cost_replaces_the_estimate_for_that_job_alone(buy):
    reply = OPENAI | {"status": "completed"}
    cost = {"currency": "USD", "total_cost": 0.07}
    buy("perplexity-sonar", reply | {"usage": {"input_tokens": 50 * M, "cost": cost}})
    buy("perplexity-sonar", reply | {"usage": {"input_tokens": M, "cost": {"total_cost": "?"}}})

    assert cents() == {"perplexity-sonar": 7 + 20}


@needs_samples
@pytest.mark.parametrize(
    ("provider", "name", "expected"),
    [
        ("openai-responses", "chat/openai-responses-phases", (7243, 3072, 423, None)),
        ("perplexity-sonar", "chat/perplexity-agent-web-search", (3007, 1780, 36, 1190)),
        ("claude-web-search", "anthropic/web-search", (27118, 0, 600, None)),
        (
            "gemini-deep-research",
            "gemini/dr-steps-2charts-derived",
            (624544 + 378985, 180224, 32813 + 34829, None),
        ),
    ],
)
def test_recorded_usage_is_stored_as_the_vendor_counts_it(buy, provider, name, expected):
    job = buy(provider, json.loads((SAMPLES / f"{name}.json").read_text()))

    assert (job.input_tokens, job.cached_tokens, job.output_tokens, job.microdollars) == expected


def test_claudes_cached_tokens_survive_a_continuation(sim, buy):
    sim.fail(Fault.PAUSE_TURN)
    usage = {"input_tokens": 100, "cache_read_input_tokens": 900, "output_tokens": 1}

    job = buy("claude-web-search", {"stop_reason": "end_turn", "content": TEXT, "usage": usage})

    assert (job.input_tokens, job.cached_tokens) == (2400 + 1000, 900)


def test_an_upgrade_corrects_only_rates_that_no_operator_has_edited(db):
    ProviderSettings.of_all()
    rows = ProviderSettings.objects.filter(pk__startswith="openai").order_by("pk")
    rows.update(input_rate=500, output_rate=3000)
    rows.filter(pk="openai-responses").update(input_rate=123)

    migration = importlib.import_module("research.migrations.0003_costs_and_ids")
    migration.update_unedited_rates(apps, None)

    assert list(rows.values_list("input_rate", "output_rate")) == [(200, 1000), (123, 3000)]


def test_both_sides_are_told_that_credits_are_no_bill(ada, operator, buy):
    buy("gemini-grounding", GEMINI)

    assert "yours to set, and neither they nor" in operator.read("/admin/money/")
    assert "They are no bill" in ada.read("/credits/")
