"""What a site that has set nothing tells browsers and other sites."""

import pytest

from tests.processes.support import refusal

pytestmark = pytest.mark.processes

HTTPS = "https://research.example.org"
SHOW_HSTS = f"""
from django.test import Client
answer = Client().get("/accounts/login/", secure=True, HTTP_HOST="{HTTPS.partition("//")[2]}")
print(answer["Strict-Transport-Security"])
"""
SHOW_OUTWARD = """
from django.conf import settings
print(settings.DEFAULT_FEEDS, repr(settings.ENGINE_CONTACT))
"""


def shell(site, program, **variables):
    return site.run("shell", "--no-imports", "-c", program, PUBLIC_URL=HTTPS, **variables).stdout


def test_hsts_claims_subdomains_and_preloading_only_when_asked(site):
    both = {"HSTS_INCLUDE_SUBDOMAINS": "true", "HSTS_PRELOAD": "true"}

    assert shell(site, SHOW_HSTS) == "max-age=31536000\n"
    assert shell(site, SHOW_HSTS, **both) == "max-age=31536000; includeSubDomains; preload\n"
    assert "needs HSTS_INCLUDE_SUBDOMAINS" in refusal(site, "cleanup", HSTS_PRELOAD="true")


def test_there_is_no_feed_and_no_contact_unless_the_operator_gives_one(site):
    del site.env["DEFAULT_FEEDS"]

    assert shell(site, SHOW_OUTWARD) == "[] ''\n"
