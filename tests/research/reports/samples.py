"""Recorded reports. They are not ours to publish, so tests that read them skip without them."""

import base64
import json
import re
from pathlib import Path

import pytest

from research.reports.content import Chart, Content, Source

FOLDER = Path(__file__).parents[4] / "shared" / "samples" / "gemini"
TEXTS = ("cite-inside-code", "cite-inside-math", "plain-comparison", "table-after-paragraph")

needs_samples = pytest.mark.skipif(not FOLDER.is_dir(), reason="no recorded reports here")


def recorded_text(name):
    return _content((FOLDER / "report-text" / f"{name}.md").read_text())


def recorded_with_charts():
    steps = json.loads((FOLDER / "dr-steps-2charts-derived.json").read_text())["steps"]
    text, positions, charts = "", [], []
    for part in (p for step in steps if step["type"] == "model_output" for p in step["content"]):
        if part["type"] == "image":
            positions.append(len(text))
            charts.append(Chart(part["mime_type"], base64.b64decode(part["data"])))
        else:
            text += part["text"]
    return _content(text, positions), tuple(charts)


def _content(text, positions=()):
    body, _, listing = text.partition("**Sources:**")
    entries = re.findall(r"(\d+)\. \[(.*?)\]\((\S+)\)", listing)
    sources = tuple(Source(int(number), url, title) for number, title, url in entries)
    return Content(body, sources, tuple(positions))
