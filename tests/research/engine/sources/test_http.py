"""What every source does when its service misbehaves."""

import gzip
import logging

import pytest

from research.engine.sources import http
from research.engine.sources.catalogue import LISTINGS, Access, connect
from research.engine.sources.contract import Query, Results, SourceFailed
from tests.environment import NOWHERE

NOTHING = {"results": []}
every_source = pytest.mark.parametrize("source", LISTINGS)


@every_source
@pytest.mark.parametrize(
    "body", [b"", b"<html>Sign in</html>", b"\xff\xfe\x00", b"[" * 5000, [], {}, {"results": 3}]
)
def test_a_reply_of_another_shape_is_a_failure_that_names_the_setting(service, source, body):
    service.answer(body)

    with pytest.raises(SourceFailed, match="could not be read") as failure:
        service.search(source)

    assert LISTINGS[source].url_setting in failure.value.cure


@every_source
@pytest.mark.parametrize("status", [400, 401, 403, 429, 500, None])
def test_no_failure_or_log_holds_the_key_or_the_query(service, source, status, caplog):
    caplog.set_level(logging.DEBUG)
    service.answer({"error": "secret-key may not ask for divorce"}, status)

    with pytest.raises(SourceFailed, match=LISTINGS[source].name) as failure:
        service.search(source, "divorce")

    told = f"{failure.value} {failure.value.cure} {caplog.text}"
    assert "secret-key" not in told
    assert "divorce" not in told
    assert len(service.requests) == 1


@every_source
def test_a_query_without_words_is_not_sent(service, source):
    assert service.search(source, " !? -- ") == Results()
    assert service.requests == []


@pytest.mark.parametrize(
    ("access", "cause"),
    [
        (Access(NOWHERE), "could not be reached"),
        (Access(""), "not set up"),
        (Access("ftp://127.0.0.1:9"), "not set up"),
        (Access("http://127.0.0.1:port"), "not set up"),
        (Access("http://127.0.0.1:99999"), "not set up"),
        (Access(NOWHERE, key="nøgle"), "not set up|could not be reached"),
        (Access(NOWHERE, proxy="nonsense"), "not set up"),
    ],
)
def test_wrong_settings_are_a_failure(access, cause, service):
    with pytest.raises(SourceFailed, match=cause):
        connect("tavily", access).search(Query("heat"))


@pytest.mark.parametrize(
    ("source", "status"), [("searxng", 429), ("openalex", 503), ("tavily", 429)]
)
def test_a_short_wait_is_followed_by_one_more_try(service, source, status):
    service.answer(status=status, Retry_After="0")
    service.answer(NOTHING)

    assert service.search(source) == Results()
    assert len(service.requests) == 2


def test_there_is_no_third_try(service):
    service.answer(status=503, Retry_After="0")

    with pytest.raises(SourceFailed, match="503"):
        service.search("openalex")

    assert len(service.requests) == 2


def test_a_paid_search_that_may_have_been_billed_is_not_sent_again(service):
    service.answer(status=503, Retry_After="0")

    with pytest.raises(SourceFailed):
        service.search("tavily")

    assert len(service.requests) == 1


@pytest.mark.parametrize("wait", ["3600", "9" * 400])
def test_a_service_that_asks_for_a_long_wait_is_left_alone(service, wait):
    service.answer(status=429, Retry_After=wait)

    with pytest.raises(SourceFailed, match="limiting"):
        service.search("openalex")
    with pytest.raises(SourceFailed, match="no more requests for now"):
        service.search("openalex")

    assert len(service.requests) == 1


def test_a_redirect_is_followed_only_on_the_same_server(service, other_service):
    service.answer(status=301, Location="/moved")
    service.answer(NOTHING)
    service.answer(status=302, Location=other_service.url)

    assert service.search("openalex") == Results()
    with pytest.raises(SourceFailed, match="redirect"):
        service.search("openalex")

    assert (service.requests[1].path, other_service.requests) == ("/moved", [])


@pytest.mark.parametrize(("source", "requests"), [("openalex", 4), ("tavily", 1)])
def test_a_redirect_loop_ends_and_a_paid_search_follows_none(service, source, requests):
    service.answer(status=307, Location="/again")

    with pytest.raises(SourceFailed, match="redirect"):
        service.search(source)

    assert len(service.requests) == requests


def test_a_dripping_reply_is_given_up(service, monkeypatch):
    monkeypatch.setattr(http, "CALL_SECONDS", 0.1)
    service.answer(...)

    with pytest.raises(SourceFailed, match="in time"):
        service.search("searxng")


def test_a_packed_reply_is_read_unless_it_unpacks_beyond_the_limit(service):
    service.answer(gzip.compress(b'{"results": []}'), Content_Encoding="gzip")
    service.answer(gzip.compress(b" " * (http.MAX_REPLY_BYTES + 1)), Content_Encoding="gzip")

    assert service.search("searxng") == Results()
    with pytest.raises(SourceFailed, match="too large"):
        service.search("searxng")


def test_only_hosted_sources_use_the_proxy_and_none_the_environments(
    service, other_service, monkeypatch
):
    monkeypatch.setenv("HTTP_PROXY", NOWHERE)
    service.answer(NOTHING)
    other_service.answer(NOTHING)

    for source in ("openalex", "searxng"):
        service.connect(source, proxy=other_service.url).search(Query("heat"))

    assert [each.target.split("?")[0] for each in other_service.requests] == [
        f"{service.url}/works"
    ]
    assert [each.path for each in service.requests] == ["/search"]


def test_we_name_ourselves_and_sign_in_as_the_address_says(service):
    service.answer(NOTHING)
    access = Access(service.url.replace("//", "//ada:pw@"), user_agent="Nightbrief/1 (a@b.test)")

    connect("searxng", access).search(Query("heat"))

    assert service.requests[0].headers["User-Agent"] == "Nightbrief/1 (a@b.test)"
    assert service.requests[0].headers["Authorization"] == "Basic YWRhOnB3"
