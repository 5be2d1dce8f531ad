"""A mistaken setting stops the start with one line, which names it."""

import pytest

from tests.processes.support import refusal

pytestmark = pytest.mark.processes


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("KEEP_REPORTS_DAYS", "-1"),
        ("DAILY_SPEND_CAP", "10,000"),
        ("DEEP_RESEARCH_ENABLED", "ture"),
        ("PUBLIC_URL", "research.example.org"),
        ("DATABASE_URL", "nonsense"),
        ("DATABASE_URL", "postgres://ada:s3cret#w/x@127.0.0.1:9/nightbrief"),
        ("EMAIL_URL", "mail.example.org"),
        ("LOG_LEVEL", "verbose"),
        ("TIME_ZONE", "Europe/Copenhagn"),
        ("GEMINI_DEEP_RESEARCH_AGENT", "max"),
        ("OIDC_ISSUER", "http://127.0.0.1:9"),
        ("NIGHTBRIEF_ENV_FILE", "missing.env"),
        ("NIGHTBRIEF_DATA_DIR", __file__),
    ],
)
def test_a_bad_value_is_named_and_a_password_is_not(site, name, value):
    said = refusal(site, "cleanup", **{name: value})

    assert (name in said, "s3cret" in said, said.count("\n")) == (True, False, 1)


def test_empty_values_and_any_letter_case_are_understood(site):
    show = "from django.conf import settings as s; print(s.DEEP_RESEARCH_ENABLED, s.TIME_ZONE)"
    empty = dict.fromkeys(["DEEP_RESEARCH_ENABLED", "TIME_ZONE", "LOG_LEVEL", "EMAIL_URL"], "")

    def read(**variables):
        return site.run("shell", "--no-imports", "-c", show, **variables).stdout.split()

    assert read(**empty) == ["True", "UTC"]
    assert read(DEEP_RESEARCH_ENABLED="No", TIME_ZONE="europe/oslo") == ["False", "Europe/Oslo"]
