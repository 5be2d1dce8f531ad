"""What is accepted over REST, and the limits on starting jobs."""

import pytest
from django.test import Client

from accounts import tokens
from accounts.models import ApiToken, Site
from research.models import Job, ProviderSettings
from research.providers import gemini
from simulator import Fault
from tests.support import Person


def post(person, **body):
    response = person.api("POST", "/research/async", {"query": "A question"} | body)
    return response.status_code, response.json().get("error")


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ({"query": " \n "}, "The brief is empty"),
        ({"query": "x" * 20_001}, "20,001 characters"),
        ({"query": "\ud800"}, "query"),
        ({"query": 7}, "query"),
        ({"provider": "oracle"}, "no such provider"),
        ({"provider": "claude-web-search"}, "set ANTHROPIC_API_KEY"),
        ({"provider": "demo"}, "--demo"),
        ({"planonly": True}, "planonly"),
    ],
)
def test_bad_input_is_named_and_holds_nothing(ada, body, words):
    status, error = post(ada, **body)

    assert (status, words in error["message"]) == (422, True)
    assert (Job.objects.count(), ada.credits()) == (0, (5000, 0, 0))


def test_the_longest_brief_is_counted_as_typed_and_sent_whole(ada, sim, work):
    ada.ask("ü\r\n" * 9_999 + "😀!")
    work.once()

    assert sim.runs[0].body["input"] == "ü\n" * 9_999 + "😀!"


def test_a_body_that_is_not_json_and_an_unknown_route_get_the_error_shape(ada):
    assert ada.api("POST", "/research/async", "{").json()["error"]["code"] == "invalid_request"
    assert ada.api("POST", "/nothing").json()["error"]["code"] == "not_found"


def test_too_few_credits_hold_nothing(work):
    poor, enough = Person("poor", credits=299), Person("enough", credits=300)

    assert (post(poor)[0], poor.credits()) == (402, (299, 0, 0))
    assert (post(enough)[0], enough.credits()) == (202, (0, 300, 0))


def test_a_replayed_key_gives_the_same_job_even_while_the_site_is_paused(ada, ben):
    def send(person, query="A question"):
        return person.api("POST", "/research/async", {"query": query}, Idempotency_Key="k")

    first, bens = send(ada).json(), send(ben).json()
    Site.objects.update(paused=True)

    assert send(ada).json()["taskId"] == first["taskId"] != bens["taskId"]
    assert send(ada, "a question").status_code == 409
    assert ada.credits() == (4700, 300, 0)


def test_the_price_is_frozen_when_the_job_is_accepted(ada, work):
    job = ada.ask()
    ProviderSettings.objects.update(price=999)
    work.until_idle()

    assert (ada.job(job)["costCredits"], ada.credits()[2]) == (300, 300)
    assert ada.job(ada.ask())["costCredits"] == 999


@pytest.mark.parametrize("where", ["admin", "setting"])
def test_the_kill_switch_stops_new_deep_jobs_and_lets_running_ones_finish(
    ada, work, settings, where
):
    running = ada.ask("one")
    work.once()
    waiting = ada.ask("two")
    settings.DEEP_RESEARCH_ENABLED = where != "setting"
    Site.objects.update(deep_research_enabled=where != "admin")

    assert post(ada)[0] == 503
    quick = ada.ask(provider="gemini-grounding")
    work.until_idle()

    assert [ada.status(job) for job in (running, waiting, quick)] == [
        "completed",
        "queued",
        "completed",
    ]


def test_the_daily_cap_counts_lost_jobs_for_a_day(ada, sim, work, settings):
    settings.DAILY_SPEND_CAP = 600
    sim.fail(Fault.CREATE_500)
    ada.ask("lost")
    work.once()
    ada.ask("queued")

    status, error = post(ada)
    assert (status, error["code"], ada.credits()) == (429, "spend_cap_reached", (4700, 300, 0))

    work.until_idle()
    work.wait(hours=24)
    assert post(ada)[0] == 202


def test_a_cap_that_is_lowered_holds_back_queued_jobs(ada, sim, work, settings):
    jobs = [ada.ask("one"), ada.ask("two")]
    settings.DAILY_SPEND_CAP = 300

    work.until_idle()

    assert ([ada.status(job) for job in jobs], sim.billed_runs) == (["completed", "queued"], 1)


def test_the_monthly_cap_starts_anew_each_month(ada, work):
    ada.ask()
    Site.objects.update(monthly_spend_cap=300)
    work.until_idle()
    work.wait(days=3)
    assert "monthly cap" in post(ada)[1]["message"]

    work.wait(days=25)
    assert post(ada)[0] == 202


def test_places_at_a_provider_are_shared_fairly(ada, ben, sim, work, settings):
    settings.MAX_RUNNING_JOBS = 3
    sim.hold()
    adas = [ada.ask(f"ada {n}") for n in range(5)]
    bens = [ben.ask(f"ben {n}") for n in range(2)]

    work.once()
    assert sorted(run.text for run in sim.runs) == ["ada 0", "ada 1", "ben 0"]

    sim.finish(next(run for run in sim.runs if run.text == "ben 0"))
    work.wait(seconds=11)
    assert sim.runs[-1].text == "ben 1"

    sim.finish()
    work.until_idle()
    assert {ada.status(job) for job in adas} | {ben.status(job) for job in bens} == {"completed"}


def test_a_question_does_not_wait_behind_deep_jobs(ada, sim, work, settings):
    settings.MAX_RUNNING_JOBS = 1
    report = ada.ask()
    work.until_idle()
    sim.hold()
    ada.ask("slow")
    ada.submit(f"/research/{report}/ask/", text="Why?", key=report)

    work.once()

    assert Job.objects.get(kind="question").state == "completed"


def test_repeated_failures_pause_a_provider_for_a_while(ada, sim, work):
    def health():
        listed = ada.api("GET", "/providers").json()
        return next(each["health"] for each in listed if each["id"] == gemini.DEEP_RESEARCH.id)

    assert health() == "untried"
    sim.fail(Fault.CREATE_500, times=5)
    for n in range(5):
        ada.ask(f"try {n}")
    work.once()
    assert (health(), post(ada)[0]) == ("paused", 503)

    work.wait(minutes=11)
    ada.ask()
    work.until_idle()
    assert health() == "healthy"


def test_one_persons_refused_briefs_do_not_pause_the_provider(ada, sim, work):
    sim.refuse(400, times=6)
    for n in range(6):
        ada.ask(f"try {n}")
    work.once()

    assert post(ada)[0] == 202


def test_without_any_key_the_demo_can_be_named_and_says_that_it_is_simulated(ada, work, settings):
    settings.VENDOR_KEYS = dict.fromkeys(settings.VENDOR_KEYS, "")
    job = ada.ask(provider="demo")
    work.until_idle()

    assert (ada.job(job)["providerId"], ada.job(job)["simulated"]) == ("demo", True)
    assert "Simulated" in ada.read("/")
    assert "Simulated" in ada.read("/library/")
    assert "This report is simulated. Nothing" in ada.read(f"/research/{job}/")
    assert "This report is simulated. Nothing" in ada.read(f"/research/{job}/export/md").replace(
        "\\", ""
    )


def test_jobs_are_listed_newest_first_in_pages(ada, ben):
    jobs = [ada.ask(f"brief {n}") for n in range(3)]
    ben.ask()

    page = ada.api("GET", "/research/async?limit=2&offset=1").json()

    assert ([each["taskId"] for each in page["items"]], page["count"]) == (jobs[1::-1], 3)
    assert ada.api("GET", "/me/credits").json() == {"available": 4100, "held": 900, "spent": 0}


def test_an_api_token_is_shown_once_stored_hashed_and_revocable(ada):
    page = ada.submit("/accounts/tokens/", name="laptop").text
    secret = page.split('id="secret">')[1].split("<")[0]
    token = ApiToken.objects.get(name="laptop")

    assert (token.digest, secret in ada.read("/accounts/tokens/")) == (tokens.digest(secret), False)
    assert ada.api("GET", "/me/credits", token=secret).status_code == 200
    ada.submit(f"/accounts/tokens/{token.pk}/revoke/")
    assert ada.api("GET", "/me/credits", token=secret).status_code == 401


def test_another_service_starts_jobs_that_the_named_user_pays_for(ada, ben, work, settings):
    def call(user, key="s3cret", path=""):
        headers = {"X-Service-Key": key, "X-User-Id": str(user)}
        url = f"/api/v1/internal/research/async{path}"
        if path:
            return Client().get(url, headers=headers)
        return Client().post(url, {"query": "For Ada"}, "application/json", headers=headers)

    assert call("ada").status_code == 404
    settings.SERVICE_KEY = "s3cret"
    assert (call("ada", "wrong").status_code, call("nobody").status_code) == (401, 404)

    job = call("ada").json()["taskId"]
    work.until_idle()

    assert call(ada.user.pk, path=f"/{job}").json()["status"] == "completed"
    assert call("ben", path=f"/{job}").status_code == 404
    assert (ada.credits()[2], ben.credits()[2]) == (300, 0)
