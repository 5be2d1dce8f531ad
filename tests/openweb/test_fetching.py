import gzip
from importlib.metadata import version

import pytest

from openweb import addresses
from openweb import reader as reading
from openweb.identity import user_agent
from tests.openweb.conftest import ARTICLE, cause, new_reader


def test_a_page_has_its_final_address_without_fragment_or_credentials(reader, site):
    site.serve(gzip.compress(ARTICLE.encode()), Content_Encoding="gzip")
    start = site.redirect("/old", "/page?a=1#part").replace("//", "//ann:pw@")
    assert reader.read(start).url == site.url + "/page?a=1"


def test_every_request_names_nightbrief_and_its_operator(reader, site):
    reader.read(site.serve())
    name = f"Nightbrief/{version('nightbrief')}"
    assert [each["User-Agent"] for _, each in site.requests] == [f"{name} (ops@example.org)"] * 2
    assert user_agent("") == name
    assert user_agent("a@b.example\r\n") == f"{name} (a@b.example)"


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ({"status": 404}, "There is nothing at this address (HTTP 404)."),
        ({"status": 503}, "HTTP 503"),
        ({"status": 429}, "too many requests"),
        ({"status": 401}, "needs a login"),
        ({"status": 402}, "paywall"),
        ({"status": 403}, "refused access"),
        ({"status": 403, "cf_mitigated": "challenge"}, "check for robots"),
        ({"status": 302, "Location": "/page"}, "redirects more than 5 times"),
        ({"status": 302, "Location": "mailto:ann@example.org"}, "not a web address"),
        ({"body": None, "Content_Length": "5000001"}, "larger than 5 MB."),
        ({"body": None, "Content_Length": "20000001", "type": "application/pdf"}, "than 20 MB."),
        ({"body": b" " * 5_000_001}, "larger than 5 MB."),
        ({"body": b"<" * 5_000_001, "type": ""}, "larger than 5 MB."),
        ({"body": gzip.compress(b" " * 6_000_000), "Content_Encoding": "gzip"}, "once unpacked"),
        ({"Content_Encoding": "gzip"}, "garbled"),
        ({"Content_Length": "9000"}, "broke off"),
        ({"body": None, "type": "video/mp4"}, "not a web page"),
        ({"body": b"PK\3\4", "type": "application/octet-stream"}, "not a web page"),
        ({"body": b"\x89PNG\0\0\0\1\0"}, "not a web page"),
    ],
)
def test_each_bad_answer_has_its_own_cause(reader, site, answer, expected):
    assert expected in cause(reader, site.serve(**answer))


@pytest.mark.parametrize(
    ("address", "expected"),
    [
        ("", "not a web address"),
        ("ftp://site.test/a", "not a web address"),
        ("http://unknown.test/", "host name was not found"),
        ("http://site.test:99999/", "not valid"),
        ("http://site.test/\ud800", "not valid"),
        ("http://site.test/\0", "not valid"),
    ],
)
def test_a_bad_address_has_a_cause(reader, address, expected):
    assert expected in cause(reader, address)


def test_a_dripping_page_is_given_up(site, monkeypatch):
    monkeypatch.setattr(reading, "FETCH_SECONDS", 0.1)
    with new_reader() as reader:
        assert cause(reader, site.serve(None)) == "It did not answer in time."


def test_a_private_page_needs_the_setting(reader, site):
    with new_reader(allow_private=False) as guarded:
        assert "ALLOW_PRIVATE_URLS" in cause(guarded, site.serve())
    assert site.requests == []
    assert reader.read(site.serve()).title == "Alder"


def test_a_redirect_goes_through_the_address_guard(site, monkeypatch):
    monkeypatch.setattr(addresses, "is_public", lambda address: str(address) == "127.0.0.1")
    inward = site.redirect("/in", f"http://private.test:{site.server_port}/page")
    with new_reader(allow_private=False) as guarded:
        assert guarded.read(site.redirect("/out", site.serve())).title == "Alder"
        assert "ALLOW_PRIVATE_URLS" in cause(guarded, inward)


@pytest.mark.parametrize("way", ["directly", "by a redirect", "by a redirect of robots.txt"])
def test_nothing_is_sent_to_a_site_that_the_filters_leave_out(reader, site, other_site, way):
    url = other_site.serve() if way == "directly" else site.redirect("/go", other_site.serve())
    if "robots" in way:
        site.redirect("/robots.txt", other_site.url + "/robots.txt")

    refusal = cause(reader, url, allowed=lambda address: "other.test" not in address)

    assert refusal == "It leads to a site that the filters leave out."
    assert other_site.requests == []
    assert reader.read(url).title == "Alder"


def test_a_grounding_redirect_is_never_followed(reader, site, lookups):
    grounding = f"http://VertexAISearch.cloud.google.com.:{site.server_port}/page"
    assert "grounding link" in cause(reader, grounding)
    assert "grounding link" in cause(reader, site.redirect("/go", grounding))
    assert not any("google" in host.lower() for host in lookups)
