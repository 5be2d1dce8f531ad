"""PUBLIC_URL may be an internal name, so no page, search, feed or model server is told it."""

from http.server import BaseHTTPRequestHandler

import pytest

from research.models import Job
from tests.library.conftest import reports, write  # noqa: F401
from tests.library.test_asking import ASKED
from tests.missions.pressing import button

HOST = "nightbrief.internal.example"


@pytest.fixture(autouse=True)
def heard(settings, monkeypatch):
    """The first line and the headers of each request to any of the tests' servers."""
    settings.PUBLIC_URL = f"http://{HOST}"
    requests, parse = [], BaseHTTPRequestHandler.parse_request

    def parse_and_keep(handler):
        is_parsed = parse(handler)
        requests.append(f"{handler.requestline}\n{handler.headers}")
        return is_parsed

    monkeypatch.setattr(BaseHTTPRequestHandler, "parse_request", parse_and_keep)
    return requests


@pytest.mark.parametrize("contact", ["", "ops@example.org"])
def test_requests_carry_only_the_contact_that_the_operator_gave(
    ada, work, web, model, feed, heard, settings, contact
):
    settings.ENGINE_CONTACT = contact
    web.publish("Grants", "Heat pump grants in Denmark have doubled to 54,000 kroner this year.")

    ada.start_mission(provider="engine-quick", feeds=feed.url)
    ada.start_mission(provider="feeds")
    work.until_idle()

    everything = "".join(heard)
    for path in ("/search", "/robots.txt", "/Grants", "/feed.xml", "/chat/completions"):
        assert path in everything
    assert HOST not in everything + model.received
    assert "referer" not in everything.lower()
    assert ("ops@example.org" in everything) == bool(contact)


@pytest.mark.usefixtures("reports")
def test_a_model_gets_passages_of_the_library_without_their_address(ada, work, request):
    model = request.getfixturevalue("model")
    button(ada, ASKED, "Answer")()
    work.until_idle()
    first = Job.objects.get(kind="question")

    ada.submit(f"/library/answer/{first.pk}/", text="And the price of Aira?", key=first.pk)
    work.until_idle()

    assert HOST in first.report.content.sources[0].url
    assert ("19,900" in model.received, "Rivals in April](/" in model.received) == (True, True)
    assert HOST not in model.received


def test_a_model_gets_notes_and_reports_on_them_without_their_address(ada, work, model):
    ada.note("Heat pump", "The heat pump grant that we were offered was 9,000 kroner.")
    ada.start_mission(provider="engine", **ada.sharing("notes_only"))
    work.until_idle()
    report = Job.objects.get()

    ada.submit(f"/research/{report.pk}/ask/", text="How large was the grant?", key=report.pk)
    work.until_idle()

    assert ("9,000" in model.received, "](/notes/" in model.received) == (True, True)
    assert HOST not in model.received
