import html
import io
import re
import zipfile

import frontmatter
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pypdf import PdfReader

from research.models import Annotation, Job
from research.reports import marks, statements
from research.reports.content import Content, Source
from research.reports.marks import Mark, MarkKind
from research.reports.overlay import Overlay
from research.reports.render import render
from research.reports.tree import parse
from tests.research.checks.conftest import PRICE, TEXT, rewrite

SOURCES = (Source(1, "https://tides.example/", "Tides"),)
RICH = (
    "Tides **turn at 5% [cite: 1]. Kelp** grows `x[cite: 1]` by $a^2$ in "
    '[the bay](https://b.example) <cite url="https://c.example/">. It will grow 31%. [cite: 9] '
    "Boats cost $5.\n\n| Bay | Depth |\n|-|-|\n| North | 7 km |\n| South | 9 km [cite: 1] |\n\n"
    "- One & two\n\n```\n5%\n```"
)


def mark(person, job, words, kind="highlight", **fields):
    return person.submit(f"/research/{job.pk}/marks/", words=words, kind=kind, **fields)


def text_of(page):
    return " ".join(html.unescape(re.sub(r"<[^>]+>", "", page)).split())


def test_each_statement_knows_exactly_where_it_stands():
    content = Content(RICH, SOURCES)
    letters = marks.letters(parse(content).body)

    found = statements.of_content(content)

    assert [each.sources for each in found] == [(1,), (), (), (), (), (1,), ()]
    for each in found:
        words = each.text.replace(" · ", "").replace(" [cite: 9]", "")
        assert letters[each.start : each.end] == marks.squeezed(words)
    uncited = [each.text for each in found if each.has_an_uncited_figure]
    assert uncited == ["It will grow 31%. [cite: 9]", "Boats cost $5.", "North · 7 km"]


@settings(max_examples=40, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 110), st.integers(1, 40)), max_size=5))
def test_marks_that_overlap_change_no_word(spans):
    content = Content(RICH, SOURCES)
    letters = marks.letters(parse(content).body)
    chosen = (Mark(MarkKind.HIGHLIGHT, letters[at : at + n], letters[:at]) for at, n in spans)

    marked = render(content, overlay=Overlay(tuple(chosen))).html

    assert re.sub("</?mark[^>]*>", "", marked) == render(content).html


def test_the_same_words_are_told_apart_by_what_comes_before(ada, report):
    mark(ada, report, "plan", before="490 EUR a month. Each")

    assert re.search(r"Each <mark[^>]*>plan</mark> includes", ada.read(report.get_absolute_url()))


def test_a_correction_keeps_the_original_and_is_in_every_export(ada, work, report):
    mark(ada, report, "490 EUR", "correction", text="94 EUR")
    mark(ada, report, "490 EUR", "correction", text="49 <b>EUR</b>")
    mark(ada, report, "three seats", "comment", text="Ask Zebraplum")

    def export(format):
        return ada.browser.get(f"/research/{report.pk}/export/{format}").content

    word = zipfile.ZipFile(io.BytesIO(export("docx"))).read("word/document.xml").decode()
    pdf = PdfReader(io.BytesIO(export("pdf"))).pages[0].extract_text()
    markdown = re.sub(r"\\|\*\*|~~", "", export("md").decode())
    texts = [*map(text_of, (export("html").decode(), word, markdown)), " ".join(pdf.split())]
    for text in [text_of(ada.read(report.get_absolute_url())), *texts]:
        assert re.search(r"490 EUR \[the reader.s correction: 49 <b>EUR</b>\] a month", text)
    assert not any("Zebraplum" in text or "94 EUR" in text for text in texts)
    result = ada.job(report.pk)["result"]
    assert "costs 490 EUR a month" in result["answer"]["answer"]
    assert [each["original"] for each in result["corrections"]] == ["490 EUR"]


def test_a_mark_is_made_once_and_can_be_removed_twice(ada, report):
    for _ in range(2):
        mark(ada, report, "three seats", "comment", text="Too few")
    row = Annotation.objects.get()
    assert "Too few" in ada.read(report.get_absolute_url())

    for _ in range(2):
        page = ada.submit(f"/research/{report.pk}/marks/{row.pk}/remove/", next="//other.example/")

    assert ("Too few" in page.text, page.redirect_chain[0][0]) == (False, report.get_absolute_url())


@pytest.mark.parametrize(
    ("words", "fields", "cause"),
    [
        ("four seats", {}, "not found in the report"),
        ("", {}, "not found in the report"),
        ("490", {"kind": "correction"}, "Write your correction first"),
        ("490", {"kind": "comment", "text": "a" * 1001}, "1,000 characters"),
        ("490", {"kind": "like"}, "Choose to highlight"),
    ],
)
def test_a_mark_that_cannot_be_made_says_why(ada, report, words, fields, cause):
    assert cause in mark(ada, report, words, **fields).text
    assert not Annotation.objects.exists()


def test_a_correction_reaches_the_next_run_until_it_is_removed(ada, work, plans):
    mission = ada.start_mission("What do the plans cost?")
    work.until_idle()
    job = rewrite(mission.runs.get().report_job_id, TEXT, plans.price)
    mark(ada, job, "490 EUR", "correction", text="49 EUR")

    def next_brief():
        ada.submit(f"/missions/{mission.pk}/run/")
        work.until_idle()
        return Job.objects.filter(kind="research").latest("created_at").order.brief

    assert "costs 490 EUR a month.”, “490 EUR” should be “49 EUR”." in next_brief()
    ada.submit(f"/research/{job.pk}/marks/{Annotation.objects.get().pk}/remove/")
    assert "should be" not in next_brief()


def test_a_correction_of_a_private_report_reaches_only_the_pass_over_notes(ada, work, plans):
    note = ada.note("Our plan", "We pay for the Basic plan.")
    mission = ada.start_mission("Basic plan", **ada.sharing())
    work.until_idle()
    job = rewrite(mission.runs.get().report_job_id, TEXT, plans.price)
    mark(ada, job, "490 EUR", "correction", text="Zebraplum")

    def told():
        ada.submit(f"/missions/{mission.pk}/run/")
        work.until_idle()
        jobs = mission.runs.latest("created_at").jobs()
        return [each.kind for each in jobs if "Zebraplum" in each.order.brief]

    assert told() == ["notes"]
    ada.submit(f"/notes/{note.pk}/delete/")
    assert told() == []


def test_an_export_can_carry_the_verdicts_and_quotes(ada, work, report):
    path = f"/research/async/{report.pk}/export?format=html"
    assert ada.api("GET", f"{path}&evidence=true").status_code == 409
    ada.submit(f"/research/{report.pk}/check/")
    work.until_idle()

    text = text_of(ada.api("GET", f"{path}&evidence=true").text)

    reason = "The page says “49 EUR a month” where this says “490 EUR a month”."
    assert f"Differs: The Basic plan costs 490 EUR a month. {reason} {PRICE}" in text
    assert "A match is not proof." in text
    assert "Differs" not in ada.api("GET", path).text


def test_the_zip_has_front_matter_and_each_chart_as_a_file(ada, work):
    job = ada.ask('Grants: "who" gets them?')
    work.until_idle()

    archive = zipfile.ZipFile(io.BytesIO(ada.browser.get(f"/research/{job}/export/zip").content))

    note = frontmatter.loads(archive.read("report.md").decode())
    pictures = re.findall(r"!\[[^]]*\]\((.*)\)", note.content)
    assert pictures
    assert all(archive.read(path).startswith(b"\x89PNG") for path in pictures)
    assert (note["title"], str(note["date"])) == (Job.objects.get().title, "2027-03-10")
    assert note["sources"] == [
        each["url"] for each in ada.job(job)["result"]["answer"]["citations"]
    ]
