"""Whatever id an operator attaches to a lost job, nobody gets another person's report."""

from importlib import import_module

import pytest
from django.apps import apps
from openai import OpenAI

from operations import people
from research.models import Job
from simulator import Fault

ATTENTION = "/admin/attention/"
REFUSED = "That id belongs to another job"


@pytest.fixture(params=["openai-deep-research", "gemini-deep-research"])
def provider(request, all_vendors):
    return request.param


@pytest.fixture
def run_of(sim, work, provider):
    def ask(person, *args, lost=False, **body):
        if lost:
            sim.fail(Fault.CREATE_500)
        job = person.ask(*args, provider=provider, **body)
        work.until_idle()
        return job, sim.runs[-1]

    return ask


@pytest.fixture
def attach(operator, work):
    def attach(job, run):
        page = operator.submit(ATTENTION, remedy="attach", target=job, text=run.id).text
        work.until_idle()
        return page

    return attach


def state(job):
    return Job.objects.values_list("state", "error_code").get(pk=job)


@pytest.mark.parametrize(
    ("then", "as_released"),
    [("kept", False), ("erased", False), ("account deleted", False), ("erased", True)],
)
def test_another_jobs_id_is_refused_though_the_briefs_are_the_same(
    ada, ben, sim, work, run_of, attach, then, as_released
):
    bens_job, bens_run = run_of(ben)
    if as_released:
        Job.objects.update(upstream_digest="")
        import_module("research.migrations.0011_digests_and_provenance").record_digests(apps, None)
    sim.fail(Fault.DELETE_501, times=None)
    if then == "erased":
        ben.submit(f"/research/{bens_job}/delete/")
    elif then == "account deleted":
        people.erase(ben.user)
    job, own_run = run_of(ada, lost=True)
    assert bool(Job.objects.get(pk=bens_job).sealed_upstream_id) == (then == "kept")

    assert (REFUSED in attach(job, bens_run), ada.status(job)) == (True, "lost")
    assert (REFUSED in attach(job, own_run), ada.status(job)) == (False, "completed")


def test_the_run_of_another_lost_job_is_told_by_its_brief_and_stays_theirs(
    ada, ben, run_of, attach
):
    bens_job, bens_run = run_of(ben, "Heat pump grants in Denmark\n\nBen is moving", lost=True)
    job, _ = run_of(ada, lost=True)

    attach(job, bens_run)
    assert (state(job), bens_run.deleted) == (("lost", "wrong_id"), False)

    attach(bens_job, bens_run)
    assert (ben.status(bens_job), REFUSED in attach(job, bens_run)) == ("completed", True)


def test_a_missions_lost_job_is_recognised_with_the_words_that_were_added(
    ada, sim, work, provider, attach
):
    sim.fail(Fault.CREATE_500)
    ada.start_mission(provider=provider)
    work.until_idle()
    job = Job.objects.get(state="lost").pk

    attach(job, sim.runs[0])

    assert state(job) == ("completed", "")


def test_one_id_attached_to_two_jobs_at_once_is_delivered_once(ada, ben, operator, work, run_of):
    jobs, runs = zip(run_of(ada, lost=True), run_of(ben, lost=True), strict=True)
    for job in jobs:
        operator.submit(ATTENTION, remedy="attach", target=job, text=runs[0].id)

    work.until_idle()

    assert sorted(map(state, jobs)) == [("completed", ""), ("lost", "wrong_id")]


def test_follow_ups_in_the_same_words_are_told_apart_by_what_they_follow(ada, ben, run_of, attach):
    first = {each: run_of(each, f"For {each.user}")[0] for each in (ada, ben)}
    (job, own_run), (_, bens_run) = (
        run_of(each, "Go deeper", previousTaskId=first[each], lost=True) for each in first
    )

    attach(job, bens_run)
    assert state(job) == ("lost", "wrong_id")

    attach(job, own_run)
    assert state(job) == ("completed", "")


def test_a_run_over_notes_that_could_be_either_persons_goes_to_neither(
    ada, ben, sim, work, provider, context_server, attach
):
    for each in (ada, ben):
        each.note("Heat pump", f"What only {each.user} knows")
        sim.fail(Fault.CREATE_500)
        each.start_mission(provider=provider, **each.sharing("notes_only"))
        work.until_idle()
    job = Job.objects.get(owner=ada.user).pk

    attach(job, sim.runs[1])

    assert state(job) == ("lost", "ambiguous_id")


def test_openais_sdk_reads_the_simulators_input_items(sim):
    with OpenAI(base_url=sim.openai_url, api_key="k", _strict_response_validation=True) as client:
        response = client.responses.create(model="gpt-6.2-sol", input="My brief")
        [item] = client.responses.input_items.list(response.id)

    assert (item.role, item.content[0].text) == ("user", "My brief")
