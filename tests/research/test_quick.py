"""Quick answers, their automatic routing, and comparisons."""

import re
import uuid

import pytest

from research.jobs import standalone
from research.models import Job, ProviderSettings
from research.providers import http
from research.providers.registry import PROVIDERS
from simulator import Fault
from tests.environment import NOWHERE

QUICK = {
    "perplexity-sonar": 50,
    "gemini-grounding": 100,
    "openai-responses": 200,
    "claude-web-search": 200,
}


@pytest.fixture
def answer(ada, work, all_vendors, monkeypatch):
    """POST /research, with the workers running while the request waits."""
    monkeypatch.setattr(standalone.time, "sleep", lambda seconds: work.wait(seconds=30))
    return lambda **body: ada.api("POST", "/research", {"query": "Danish grants", **body})


@pytest.mark.parametrize(("provider", "price"), QUICK.items())
def test_each_quick_provider_gives_a_cited_report_at_its_price(ada, sim, answer, provider, price):
    job = answer(provider=provider).json()

    assert (job["status"], job["providerId"], ada.credits()[2]) == ("completed", provider, price)
    assert "[cite: 1" in job["result"]["answer"]["answer"]
    assert 'href="#source-1"' in ada.read(f"/research/{job['taskId']}/")
    assert (sim.billed_runs, Job.objects.get().sealed_upstream_id) == (1, b"")


@pytest.mark.parametrize("provider", QUICK)
def test_each_quick_provider_fails_loudly_on_an_unknown_shape(ada, sim, answer, provider):
    sim.fail(Fault.UNKNOWN_SHAPE)

    job = answer(provider=provider).json()

    assert (job["error"]["code"], ada.credits()) == ("unreadable", (5000, 0, 0))
    assert Job.objects.get().needs_attention


def test_routing_moves_on_only_past_providers_that_provably_did_not_start(
    ada, sim, answer, settings
):
    settings.VENDOR_URLS = settings.VENDOR_URLS | {"perplexity": NOWHERE}
    sim.refuse(429, vendor="gemini")

    job = answer().json()

    assert (job["status"], job["providerId"]) == ("completed", "openai-responses")
    assert (sim.billed_runs, ada.credits()) == (1, (4800, 0, 200))


def test_routing_passes_over_a_provider_whose_price_has_risen(ada, sim, work, all_vendors):
    sim.refuse(429, vendor="perplexity")
    ada.start_mission(provider="quick")
    dearer = ProviderSettings.of(PROVIDERS["gemini-grounding"])
    dearer.price = 900
    dearer.save()

    work.until_idle()

    assert Job.objects.get(state="completed", kind="research").provider_id == "openai-responses"


def test_routing_stops_at_a_provider_that_may_have_started(ada, sim, answer):
    sim.fail(Fault.CREATE_500)

    job = answer().json()

    assert (job["status"], job["providerId"], len(sim.creates)) == ("lost", "perplexity-sonar", 1)


def test_routing_skips_a_paused_provider(answer):
    paused = ProviderSettings.of(PROVIDERS["perplexity-sonar"])
    paused.paused_until = "2030-01-01T00:00Z"
    paused.save()

    assert answer().json()["providerId"] == "gemini-grounding"


def test_a_quick_request_never_reaches_a_background_provider(sim, answer, settings):
    assert answer(provider="gemini-deep-research").status_code == 422
    settings.VENDOR_KEYS = dict.fromkeys(settings.VENDOR_KEYS, "")

    assert (answer().json()["providerId"], sim.creates) == ("engine-quick", [])


def test_claudes_continuations_are_one_job(ada, sim, answer):
    sim.fail(Fault.PAUSE_TURN, times=2)

    job = answer(provider="claude-web-search").json()

    assert (job["status"], len(sim.creates), sim.billed_runs, ada.credits()[2]) == (
        "completed",
        3,
        1,
        200,
    )


def test_a_continuation_that_is_refused_never_starts_the_job_again(ada, sim, answer, monkeypatch):
    sim.fail(Fault.PAUSE_TURN)
    buy = http.Api.buy

    def refuse_after_the_first(self, *arguments):
        reply = buy(self, *arguments)
        sim.refuse(429)
        return reply

    monkeypatch.setattr(http.Api, "buy", refuse_after_the_first)

    job = answer(provider="claude-web-search").json()

    assert (job["error"]["code"], sim.billed_runs, ada.credits()[2]) == ("cut_short", 1, 0)


def test_googles_search_suggestions_are_shown_in_a_sandboxed_frame(ada, answer):
    job = answer(provider="gemini-grounding").json()["taskId"]

    frame = re.search(
        r'<iframe [^>]*src="([^"]+)" sandbox="([^"]*)"', ada.read(f"/research/{job}/")
    )
    inside = ada.browser.get(frame[1])

    assert "allow-scripts" not in frame[2]
    assert "allow-same-origin" not in frame[2]
    assert "sandbox allow-popups" in inside["Content-Security-Policy"]
    assert "default-src 'none'" in inside["Content-Security-Policy"]
    assert '<a class="chip"' in inside.text


def test_what_a_provider_cannot_do_is_refused_by_name(ada, all_vendors):
    body = {"query": "q", "provider": "openai-deep-research", "planOnly": True}

    error = ada.api("POST", "/research/async", body).json()["error"]

    assert error == {
        "code": "not_supported",
        "message": "OpenAI deep research does not offer plan review.",
    }


def test_a_comparison_starts_once_and_shows_shared_sources(ada, work, all_vendors):
    form = {"text": "Danish grants", "providers": list(QUICK)[:3], "once": uuid.uuid4()}

    first, second = (ada.submit("/compare/", **form).redirect_chain for _ in range(2))
    work.until_idle()

    page = ada.read(first[0][0])
    assert (first, ada.credits()[2]) == (second, 350)
    assert "</strong>: Perplexity, Gemini with Search, OpenAI with web search" in page


def test_a_comparison_that_is_too_dear_starts_nothing(ada, all_vendors, settings):
    settings.DAILY_SPEND_CAP = 300

    page = ada.submit("/compare/", text="My brief", providers=list(QUICK), key=uuid.uuid4()).text

    assert ("daily cap" in page, "My brief" in page) == (True, True)
    assert ada.credits() == (5000, 0, 0)
