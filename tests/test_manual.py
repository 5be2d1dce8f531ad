"""The manual's Python programs run as they are printed."""

import re
from pathlib import Path
from textwrap import dedent

from research.providers.contract import Status
from research.providers.description import Connection

ROOT = Path(__file__).parents[1]
PROGRAMS = [
    dedent(program)
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]
    for program in re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL)
]


def test_every_program_runs_and_the_example_provider_reads_an_answer():
    names = {}
    for program in PROGRAMS:
        exec(program, names)
    raw = {"text": "Yes.", "sources": [{"url": "https://a.example/", "title": "A"}]}

    outcome = names["SEARCH"].connect(Connection("http://127.0.0.1:9", "key")).parse(raw)

    assert (outcome.status, outcome.content.text) == (Status.FINISHED, "Yes.")
    assert [source.title for source in outcome.content.sources] == ["A"]
