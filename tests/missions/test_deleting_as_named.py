"""A deletion removes what its page named, all of that, and nothing else."""

import uuid

from lxml import html

from missions.models import Mission, Run
from research.models import Job
from tests.missions.pressing import button, words_of

DAILY = {"repeat": "daily", "at": "13:00"}


def confirmation(person, path):
    """The words and the linked jobs under "What goes" and "What stays"."""
    page = html.fromstring(person.read(path))
    for name in ("goes", "stays"):
        part = page.get_element_by_id(name)
        links = part.xpath(".//a[starts-with(@href, '/research/')]/@href")
        yield " ".join(part.text_content().split()), {link.split("/")[2] for link in links}


def ask(person, job, text):
    person.submit(f"/research/{job}/ask/", text=text, key=uuid.uuid4())


def ids(**filters):
    return {str(pk) for pk in Job.objects.filter(**filters).values_list("pk", flat=True)}


def test_a_reports_page_names_each_job_that_goes_and_says_that_the_brief_stays(ada, work):
    ada.note("Heat pumps", "Ours is loud.")
    mission = ada.start_mission(review="always", **ada.sharing())
    work.until_idle()
    job = Run.objects.get().report_job_id
    ask(ada, job, "Why?")
    work.until_idle()
    path = f"/research/{job}/delete/"
    (goes, named), (stays, kept) = confirmation(ada, path)

    button(ada, path, "Delete for good")()

    assert (len(named), named | {str(job)}) == (2, ids(erased_at__isnull=False))
    assert (len(kept), kept) == (1, ids(erased_at=None))
    assert ("run's findings" in goes, Run.objects.get().findings) == (True, None)
    assert ("with its brief" in stays, Mission.objects.get().brief) == (True, mission.brief)


def test_deleting_the_web_report_of_a_private_run_says_that_the_findings_stay(ada, work):
    ada.note("Heat pumps", "Ours is loud.")
    ada.start_mission(**DAILY, run_now="on", **ada.sharing())
    work.until_idle()
    run = Run.objects.get()
    work.wait(days=1)
    work.until_idle()
    path = f"/research/{run.jobs()[0].pk}/delete/"
    (goes, _), (stays, _) = confirmation(ada, path)

    button(ada, path, "Delete for good")()

    assert ("findings" in goes, "run's findings" in stays, "Later runs" in stays) == (
        False,
        True,
        True,
    )
    assert Run.objects.get(pk=run.pk).findings == run.findings


def test_a_report_without_a_mission_promises_none(ada, work):
    job = ada.ask()
    work.until_idle()

    _, (stays, kept) = confirmation(ada, f"/research/{job}/delete/")

    assert ("mission" in stays, kept) == (False, set())


def test_a_question_asked_after_the_page_was_shown_is_not_erased_unnamed(ada, work):
    job = ada.ask()
    work.until_idle()
    delete = button(ada, f"/research/{job}/delete/", "Delete for good")
    ask(ada, job, "Asked since?")
    work.until_idle()

    page = words_of(delete().text)

    assert ("Nothing was deleted" in page, "Asked since?" in page) == (True, True)
    assert not ids(erased_at__isnull=False)
    button(ada, f"/research/{job}/delete/", "Delete for good")()
    assert not ids(erased_at=None)


def test_a_question_is_called_a_question(ada, work):
    job = ada.ask()
    work.until_idle()
    ask(ada, job, "Why?")
    work.until_idle()
    path = f"/research/{Job.objects.get(kind='question').pk}/delete/"

    assert "Delete this question?" in ada.read(path)
    button(ada, path, "Delete for good")()
    assert ids(erased_at=None) == {job}


def test_a_deletion_that_would_be_refused_is_not_offered(ada):
    ada.start_mission()

    response = ada.browser.get(f"/research/{Job.objects.get().pk}/delete/")

    assert (response.status_code, "Cancel the run first" in response.text) == (409, True)


def test_a_missions_page_counts_what_goes_and_what_is_still_charged(ada, sim, work):
    mission = ada.start_mission()
    work.until_idle()
    ask(ada, Job.objects.get().pk, "Why?")
    work.until_idle()
    sim.hold()
    ada.submit(f"/missions/{mission.pk}/run/")
    path = f"/missions/{mission.pk}/delete/"
    assert "Only a job that has started is charged" in ada.read(path)
    work.once()
    (goes, _), _ = confirmation(ada, path)

    button(ada, path, "Delete for good")()

    assert "runs (2 so far)" in goes
    assert "on those reports (1 so far)" in goes
    assert "300 credits are still charged" in goes
    assert (ids(erased_at=None), ada.credits()[2]) == (set(), 310 + 300)
