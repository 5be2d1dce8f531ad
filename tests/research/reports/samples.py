"""Recorded reports. They are not ours to publish, so tests that read them skip without them."""

import json

from research.providers import gemini_replies
from research.reports.citations import split_source_list
from research.reports.content import Content
from tests.support import SAMPLES

FOLDER = SAMPLES / "gemini"
TEXTS = ("cite-inside-code", "cite-inside-math", "plain-comparison", "table-after-paragraph")


def recorded_text(name):
    body, sources = split_source_list((FOLDER / "report-text" / f"{name}.md").read_text())
    return Content(body, tuple(sources))


def recorded_with_charts():
    raw = json.loads((FOLDER / "dr-steps-2charts-derived.json").read_text())
    outcome = gemini_replies.parse(raw)
    return outcome.content, outcome.charts
