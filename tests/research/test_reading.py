"""The report page, the evidence beside it, the library and exports, through the site."""

import re

import pytest

from research.reports import export
from simulator import Fault
from tests.support import SAMPLES, needs_samples

HOSTILE = """# <img src=x onerror=alert(1)> Title

<script>alert(1)</script> ![pixel](https://evil.example/p.png) [click](javascript:alert(1))
It costs $5 or $10, and $x^2$ is maths [cite: 1].

**Sources:**
1. [<script>alert(2)</script>](javascript:alert(3))
"""


@pytest.fixture
def report(ada, sim, work):
    def make(text=None, brief="A brief", **body):
        if text:
            sim.say(text)
        job = ada.ask(brief, **body)
        work.until_idle()
        return job

    return make


def test_a_hostile_report_runs_no_script_and_loads_nothing(ada, report):
    job = report(HOSTILE, "<script>alert(4)</script>")

    for path in (
        f"/research/{job}/",
        f"/research/{job}/evidence/",
        f"/research/{job}/export/html",
        "/",
        "/library/?q=alert",
    ):
        page = ada.read(path)
        assert not re.search(r"<script>|<img src=x|src=.https://evil|href=.javascript", page), path
    response = ada.browser.get(f"/research/{job}/")
    assert ("$5 or $10" in response.text, "<math" in response.text) == (True, True)
    assert "default-src 'none'" in response["Content-Security-Policy"]
    assert "unsafe" not in response["Content-Security-Policy"]
    assert "no-store" in response["Cache-Control"]
    assert ada.job(job)["result"]["answer"]["citations"][0]["url"] is None


def test_a_report_without_sources_says_so(ada, sim, report):
    assert "cites no sources" not in ada.read(f"/research/{report()}/")
    sim.fail(Fault.NO_SOURCES)
    assert "cites no sources" in ada.read(f"/research/{report()}/")


@needs_samples
@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("cite-inside-code", "shape[cite: 11]*shape[cite: 6]"),
        ("cite-inside-math", "<math"),
        ("plain-comparison", 'href="#source-25"'),
        ("table-after-paragraph", "<table>"),
    ],
)
def test_the_recorded_texts_reach_the_page(ada, report, name, expected):
    page = ada.read(f"/research/{report((SAMPLES / f'gemini/report-text/{name}.md').read_text())}/")

    assert (expected in page, "**" in page.split("<article>")[1].split("</article>")[0]) == (
        True,
        False,
    )


def test_the_evidence_points_out_what_to_check_and_calls_nothing_verified(ada, sim, work):
    sim.say(
        "Sales rose [cite: 1].\n\nMargins hit 40%. See [this](https://other.example/x).\n\n"
        "**Sources:**\n1. [reddit.com](https://vertexaisearch.cloud.google.com/grounding-api-redirect/a)"
    )
    mission = ada.start_mission(avoid="Reddit.com")
    work.until_idle()

    page = ada.read(f"/research/{mission.runs.get().report_job_id}/evidence/")

    for words in (
        "falls under “Reddit.com”",
        "Margins hit 40%",
        "https://other.example/x",
        "Sales rose",
    ):
        assert words in page
    assert "verif" not in page.lower()


def test_the_library_searches_briefs_and_reports_with_snippets_and_filters(
    ada, ben, sim, work, report
):
    first = report("Die Wärmepumpen sind gefragt.", "Heizung")
    work.wait(days=2)
    sim.fail(Fault.RUN_FAILS)
    second = report(brief="Wärmepumpe im Altbau", provider="gemini-deep-research-max")
    ben.ask("Wärmepumpe")

    def found(**query):
        return set(
            re.findall(r'class="title" href="/research/([\w-]+)/', ada.read("/library/", **query))
        )

    assert found(q="waermepumpe") == found() == {first, second}
    assert "Die <mark>Wärmepumpen</mark> sind" in ada.read("/library/", q="waermepumpe")
    assert (
        found(q="heizung gefragt")
        == found(state="completed")
        == found(until="2027-03-10")
        == {first}
    )
    assert (
        found(provider="gemini-deep-research-max")
        == found(q="wärmepumpe", since="2027-03-11")
        == {second}
    )
    ada.submit(f"/research/{first}/delete/")
    assert found(q="gefragt") == set()


@pytest.mark.parametrize(
    ("format", "start"), [("md", b"# "), ("html", b"<!"), ("docx", b"PK"), ("pdf", b"%P")]
)
def test_each_format_is_the_same_in_the_browser_and_over_rest(ada, report, format, start):
    job = report(brief='Größe "x"\r\nSet-Cookie: a')

    for response in (
        ada.browser.get(f"/research/{job}/export/{format}"),
        ada.api("GET", f"/research/async/{job}/export?format={format}"),
    ):
        assert response.content.startswith(start)
        assert (
            response["Content-Disposition"]
            == f"attachment; filename*=utf-8''gr%C3%B6%C3%9Fe-x.{format}"
        )


def test_an_export_that_cannot_be_made_says_why(ada, report, monkeypatch):
    monkeypatch.setattr(export, "documents_installed", lambda: False)
    done, waiting = report(), ada.ask("Waiting")

    def error(job, format):
        return ada.api("GET", f"/research/async/{job}/export?format={format}").json()["error"][
            "message"
        ]

    assert ".[documents]" in error(done, "pdf")
    assert "no report" in error(waiting, "md")
    assert "'md', 'html', 'docx', 'pdf', 'bib', 'ris', 'csl' or 'zip'" in error(done, "rtf")
