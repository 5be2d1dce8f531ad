"""The REST API keeps to its own schema, whatever it is sent."""

import subprocess
import sys

import httpx
import pytest

pytestmark = pytest.mark.processes

CONFORMANCES = ("status_code", "content_type", "response_schema")
CHECKS = ",".join(["not_a_server_error", *(f"{each}_conformance" for each in CONFORMANCES)])


def test_schemathesis_finds_no_server_error_or_mismatch(site):
    caller = site.add_user("ada", 10**9)
    site.serve(SERVICE_KEY="key", DAILY_SPEND_CAP=str(10**9))
    headers = caller | {"X-Service-Key": "key", "X-User-Id": "ada"}

    result = subprocess.run(
        [
            *(sys.executable, "-m", "schemathesis.cli", "run", f"{site.url}/api/v1/openapi.json"),
            *("--checks", CHECKS, "--max-examples", "15", "--seed", "1", "--no-color"),
            *("--request-timeout", "150", "--suppress-health-check", "all"),
            *(part for name, value in headers.items() for part in ("--header", f"{name}: {value}")),
        ],
        cwd=site.folder,
        capture_output=True,
        text=True,
    )

    assert result.returncode == 0, result.stdout[-8000:] + result.stderr
    assert site.api(caller, "GET", "/research/async").json()["count"] > 0
    site.run("reconcile")


@pytest.mark.parametrize("streamed", [False, True])
def test_an_oversized_body_is_refused_before_anyone_is_asked_who_they_are(server, streamed):
    body = bytes(2**20 + 1)

    response = httpx.post(
        f"{server}/api/v1/research/async",
        content=iter([body]) if streamed else body,
        trust_env=False,
    )

    assert (response.status_code, response.json()["error"]["code"]) == (413, "too_large")


def test_only_someone_signed_in_may_send_a_large_upload(ada, server):
    token = "x" * 32

    def upload(session):
        return httpx.post(
            f"{server}/notes/import/",
            data={"collection": "Notes", "csrfmiddlewaretoken": token},
            files={"uploads": ("big.md", b"word " * 300_000)},
            headers={"Cookie": f"csrftoken={token}; sessionid={session}"},
            trust_env=False,
            timeout=60,
        )

    assert "Sign in before" in upload("y" * 32).text
    assert (
        upload(ada.browser.cookies["sessionid"].value)
        .headers["Location"]
        .startswith("/notes/import/")
    )


def test_a_wrong_method_is_an_error_like_any_other(ada):
    response = ada.api("PUT", "/me/credits")

    assert (response.status_code, response["Allow"]) == (405, "GET")
    assert response.json()["error"]["code"] == "method_not_allowed"
