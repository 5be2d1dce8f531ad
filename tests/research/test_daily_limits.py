"""Whatever can bill the operator has a limit by default, whatever its price in credits."""

import uuid
from urllib.parse import urlencode

import pytest
from django.conf import settings as defaults
from django.db.models import Q

from missions.models import Run
from notices.models import Notice
from operations import people
from research.jobs import daily_limits
from research.jobs.daily_limits import Meter
from research.models import Job, ProviderSettings, Usage
from research.providers import gemini
from research.worker import runner
from tests.environment import NOWHERE
from tests.real_site import eventually
from tests.support import Person, run_an_engine_job
from vault.models import AuditRow

QUESTION = "How much does the Borealis heat pump cost?"
FACT = "The Borealis heat pump costs 9,400 EUR with installation."


@pytest.fixture
def page(web):
    return web.publish("Borealis heat pump", FACT)


def post(person, provider="engine-quick", **body):
    return person.api("POST", "/research/async", {"query": QUESTION, "provider": provider} | body)


def used(person=None, meter=Meter.TOKENS):
    return daily_limits.limit(meter, person and person.user.pk).used


def use_up(person, meter=Meter.TOKENS):
    most = daily_limits.limit(meter, person.user.pk).most
    Usage.objects.create(owner=person.user, meter=meter, amount=most)


def test_a_job_beyond_the_default_limit_gets_429_and_runs_when_it_was_told(
    operator, ben, work, page, model
):
    operator.user.time_zone = "Europe/Berlin"
    operator.user.save()
    Usage.objects.create(owner=operator.user, meter=Meter.TOKENS, amount=10)
    work.clock.shift(3600)
    use_up(operator)

    refused = post(operator)

    assert (refused.status_code, refused.json()["error"]) == (
        429,
        {
            "code": "daily_limit_reached",
            "message": "Your daily limit of 1,000,000 tokens of the hosted model is reached. "
            "This can run again from 11 March at 14:01 CET.",
        },
    )
    assert "There is room again from 11 March at 14:01." in operator.read("/accounts/")
    assert post(ben).status_code == 202
    work.clock.shift(int(refused["Retry-After"]) - 120)
    assert post(operator).status_code == 429
    work.clock.shift(120)
    assert post(operator).status_code == 202


def test_what_the_model_reports_is_counted_and_shown(ada, operator, work, page, model):
    job = ada.ask(QUESTION, provider="engine")
    work.once()

    tokens = Job.objects.get(pk=job).usage["total_tokens"]
    assert used(ada) == used() == tokens > 0
    assert f"You have used {tokens:,} of 1,000,000 tokens" in ada.read("/accounts/")
    assert f"used {tokens:,} of its daily limit of 5,000,000 tokens" in operator.read("/admin/")
    assert f"<td>ada</td><td>{tokens:,} of 1,000,000</td>" in operator.read("/admin/money/")


def test_a_local_model_and_a_free_search_have_no_limit(ada, work, page, model, settings):
    settings.LLM_IS_LOCAL = True
    settings.DAILY_TOKENS_PER_USER = settings.DAILY_SEARCHES_PER_USER = 0
    job = ada.ask(QUESTION, provider="engine-quick")
    work.once()

    assert (ada.status(job), bool(model.calls), Usage.objects.count()) == ("completed", True, 0)
    assert "Daily limits" not in ada.read("/accounts/")


def test_a_burst_that_runs_side_by_side_stops_at_the_limit(work, page, model, settings):
    settings.DAILY_TOKENS_PER_USER, settings.LLM_CONCURRENCY = 1, 12
    pauper = Person("pauper", credits=0)
    for _ in range(16):
        assert post(pauper).status_code == 202

    with runner.Runner() as engine:
        eventually(lambda: engine.turn() or engine.is_idle, every=0.02)

    assert len(model.calls) == 1
    ended = [pauper.job(job.pk) for job in Job.objects.all()]
    assert {each["status"] for each in ended} <= {"completed", "failed"}
    assert sum("daily limit" in str(each) for each in ended) >= 15


def test_a_job_that_waited_while_the_limit_was_reached_says_when_it_can_run(
    ada, page, model, work, settings
):
    settings.DAILY_TOKENS_PER_USER = 1
    ids = [post(ada).json()["taskId"] for _ in range(2)]

    for id in ids:
        run_an_engine_job(Q(pk=id))

    last = ada.job(ids[1])
    assert (last["status"], last["error"]["code"]) == ("failed", "daily_limit_reached")
    assert "This can run again from 11 March" in last["error"]["message"]


def test_a_job_that_reaches_the_limit_delivers_its_evidence_and_says_why(
    ada, work, page, model, settings
):
    settings.DAILY_TOKENS_PER_USER = 1
    job = ada.ask(QUESTION, provider="engine")
    work.once()

    report = ada.read(f"/research/{job}/")
    assert (ada.status(job), len(model.calls), FACT in report) == ("completed", 1, True)
    assert report.count("The daily limit on the model was reached") == 1
    assert Job.objects.get().usage["model_calls"] == 1


def test_notes_that_a_limit_kept_back_are_not_on_the_receipt_as_sent(ada, work, model, settings):
    settings.DAILY_TOKENS_PER_USER = 1
    ada.note("Borealis heat pump", FACT)
    ada.start_mission(QUESTION, provider="engine", **ada.sharing("notes_only"))
    work.once()

    assert (Job.objects.get().state, "9,400" in model.received) == ("completed", False)
    outcomes = set(AuditRow.objects.values_list("outcome", flat=True))
    assert outcomes & {AuditRow.Outcome.SENT, AuditRow.Outcome.QUOTED} == {AuditRow.Outcome.QUOTED}


def test_every_kind_of_engine_job_is_refused_except_a_look_at_watched_pages(
    ada, work, page, model, settings
):
    report, plan = (ada.ask(QUESTION, provider="engine", planOnly=only) for only in (False, True))
    work.once()
    use_up(ada)
    table = {"rows": ["Borealis"], "columns": [{"name": "Price", "type": "number"}]}
    body = {"objective": QUESTION, "provider": "engine", "depth": "standard", "table": table}
    mission = ada.api("POST", "/missions", body).json()["id"]
    settings.VENDOR_KEYS = dict.fromkeys(settings.VENDOR_KEYS, "")

    answers = [
        post(ada, "engine", planOnly=True),
        post(ada, "engine", previousTaskId=plan),
        post(ada, "engine-max", previousTaskId=report),
        ada.api("POST", "/research", {"query": QUESTION}),
        ada.api("POST", "/checks", {"text": f"It costs [9,400 EUR]({page})."}),
        ada.api("POST", f"/missions/{mission}/run"),
    ]
    pages = [
        ada.submit(f"/research/{report}/ask/", text="Why?", key=uuid.uuid4()),
        ada.submit(f"/research/{report}/check/"),
        ada.submit(f"/library/answer/?{urlencode({'q': QUESTION})}", key=uuid.uuid4()),
        ada.mission_form(QUESTION, provider="engine"),
    ]

    assert [each.status_code for each in answers] == [429] * len(answers)
    assert ["This can run again from 11 March" in each.text for each in pages] == [True] * 4
    assert Job.objects.count() == 2
    ada.start_mission("Watch it", provider="feeds", pages=page)
    work.once()
    assert Job.objects.get(kind="watch").state == "completed"


def test_a_scheduled_run_says_when_it_can_run(ada, work, page, model):
    ada.start_mission(QUESTION, provider="engine", repeat="daily", at="06:00")
    work.once()
    use_up(ada)

    work.wait(hours=19)

    assert "can run again from 11 March at 12:01" in Run.objects.exclude(slot=None).get().remark


def test_the_site_has_a_limit_that_deleting_an_account_does_not_renew(
    ada, ben, operator, work, page, model, settings
):
    settings.DAILY_TOKENS_PER_SITE = 1
    operator.submit("/accounts/notifications/", address="json://127.0.0.1:9/hook")
    post(ada)
    work.once()
    people.erase(ada.user)

    assert "The site's daily limit of 1 " in post(ben).json()["error"]["message"]
    assert "The whole site has used" in ben.read("/accounts/")
    assert "80% of its daily limit" in Notice.objects.get(owner=operator.user).text


def test_a_sign_in_that_makes_a_new_account_keeps_its_usage(ada, ben, operator):
    use_up(ada)
    daily_limits.disown(ada.user, "subject-1")

    daily_limits.inherit(operator.user, "subject-2")
    daily_limits.inherit(ben.user, "subject-1")

    assert (used(ada), used(operator), used(ben)) == (0, 0, defaults.DAILY_TOKENS_PER_USER)


@pytest.mark.parametrize(
    ("answer", "is_counted"),
    [
        ((401, {}), False),
        ((429, {"error": "insufficient_quota"}), False),
        ((500, {}), True),
        ("", True),
    ],
)
def test_a_failed_call_counts_unless_it_was_refused(ada, work, page, model, answer, is_counted):
    model.script = {"plan": answer, "write": answer}
    post(ada)
    work.once()

    assert (bool(model.calls), bool(used(ada))) == (True, is_counted)


def test_a_model_that_cannot_be_reached_uses_nothing_up(ada, work, page, model, settings):
    settings.LLM_BASE_URL = f"{NOWHERE}/v1"
    post(ada)
    work.once()

    assert (Usage.objects.exists(), used(ada)) == (True, 0)


def test_paid_searches_stop_at_the_limit(ada, work, page, web, settings):
    web.stand_in_for_tavily(settings)
    settings.DAILY_SEARCHES_PER_USER = 1
    job = ada.ask(f"{QUESTION} Who makes it? How long is its warranty?", provider="engine")
    work.once()

    assert (len(web.paid_queries), len(web.queries) > 1) == (1, True)
    assert "The daily limit on paid search was reached" in ada.read(f"/research/{job}/")
    assert "limit of 1 paid searches" in post(ada).json()["error"]["message"]
    assert ada.api("POST", "/checks", {"text": f"It costs [9 EUR]({page})."}).status_code == 202


def test_a_vendors_job_that_costs_no_credits_has_a_limit(ada, sim, work, settings):
    assert "Daily limits" not in ada.read("/accounts/")
    ProviderSettings.objects.filter(pk=ProviderSettings.of(gemini.GROUNDING).pk).update(price=0)

    statuses = [post(ada, gemini.GROUNDING.id).status_code for _ in range(21)]

    assert statuses == [202] * 20 + [429]
    assert "20 of 20 free jobs at a vendor" in ada.read("/accounts/")
    assert post(ada, gemini.DEEP_RESEARCH.id).status_code == 202


def test_a_limit_of_zero_allows_nothing_and_promises_no_time(ada, model, settings):
    settings.DAILY_TOKENS_PER_USER = 0

    refused = post(ada)

    assert (refused.status_code, "Retry-After" in refused) == (429, False)
    assert "Only an operator can raise it" in refused.json()["error"]["message"]
