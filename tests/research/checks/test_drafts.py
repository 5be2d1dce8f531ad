"""Someone checks a draft, corrects it, checks it again and passes it on."""

import html
import io
import re
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from research.checks import pasted
from research.checks.claims import Claim, Verdict
from research.jobs import checking
from research.models import Job, Kind, Report
from research.reports import statements
from research.reports.content import Content, Source
from research.reports.marks import Mark, MarkKind
from research.reports.overlay import Overlay
from research.reports.render import render
from tests.research.checks.test_checks import check, verdicts
from tests.research.checks.test_marks import mark, text_of

COSTS = "The plan costs 49 EUR."
KEPT = "Backups are kept for 30 days."
STAFF = "Acme employs 120 people."
FOUNDED = "Acme was founded in 2014."
DEARER = COSTS.replace("49", "59")
FLAG = "[differs from its source]"
A = "https://a.example/"


@pytest.fixture
def page(web):
    return web.publish("Acme", COSTS, KEPT, STAFF, FOUNDED)


@pytest.fixture
def draft(ada, work, page):
    text = f"# Acme\n\n{DEARER} ({page}) {FOUNDED[:-1]} ({page}).\n\n{STAFF} {KEPT} ({page})"
    return Job.objects.get(pk=check(ada, work, text=text)["id"])


def again(ada, work, job):
    return check(ada, work, taskId=str(job.pk))


def flags(page):
    return re.findall(r'class="flag (\w+)"', page)


def exported(ada, job, format, query=""):
    return ada.browser.get(f"/research/{job.pk}/export/{format}{query}").content


def said(text):
    return [(s.text, s.sources) for s in statements.of_content(pasted.as_content(text))]


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        (
            "Acme employs 210 people (Acme, 2026).\n\nReferences\n\nAcme (2026). About us. {url}",
            ["differs"],
        ),
        (f"{DEARER} Source: [Prices]({{url}})", ["differs"]),
        (f"{DEARER}\nSource: {{url}}", ["differs"]),
        (f"{DEARER} See [Prices]({{url}}) for details.", ["differs"]),
        (
            f'<p>{DEARER}<sup><a href="#n">1</a></sup></p><ol><li id="n">{{url}}</li></ol>',
            ["differs"],
        ),
        (f"{DEARER} ([Prices]({{url}})) {FOUNDED} ([About]({{url}}))", ["differs", "matches"]),
        (f"{DEARER[:-1]} (1). {KEPT[:-1]} (1).\n\n1. {{url}}", ["differs", "matches"]),
        (f"{DEARER}\n\n- {KEPT}\n\n## Sources\n\n- [Acme]({{url}})", ["differs", "matches"]),
        (f"{DEARER} {KEPT} [1]\n\n[1] {{url}}", ["differs", "matches"]),
    ],
)
def test_citations_are_read_as_people_write_them(ada, work, page, text, wanted):
    found = check(ada, work, text=text.format(url=page))

    assert (verdicts(found), found["uncitedSentences"]) == (wanted, 0)


def test_a_source_under_a_table_or_a_list_is_for_all_of_it():
    text = (
        f"| Plan | EUR |\n|-|-|\n| A | 5 |\n| B | 6 |\nSource: {A}\n\n- One\n- Two\n\nSource: {A}"
    )

    assert said(text) == [(each, (1,)) for each in ("A · 5", "B · 6", "One", "Two")]


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("It is new. It is cheap [cite: 1]. It is red.", [(), (1,), ()]),
        ("It is new [cite: 2]. It is red. It is cheap [cite: 1].", [(2,), (), (1,)]),
        ("It is new. It is big.[cite: 2] It is red. It is cheap.[cite: 1]", [(), (2,), (1,), (1,)]),
        ("> It is new.\n>\n> It is cheap. [cite: 1]\n>\n> *Acme*", [(1,), (1,), ()]),
    ],
)
def test_what_a_citation_covers(text, wanted):
    content = Content(text, (Source(1, A, "A"), Source(2, f"{A}b", "B")))

    assert [each.sources for each in statements.of_content(content)] == wanted


@pytest.mark.parametrize(
    "text",
    [
        f"See [the list]({A}), where it costs 59 EUR.",
        f"It is cheap. [It costs 59 EUR]({A})",
        f"The plan ([59 EUR]({A})) is cheap.",
        f"Price: [59 EUR]({A})",
        f"## Notes\n\nIt costs [59 EUR]({A}).",
        f"It is cheap [1].\n\nSources:\n1. {A}\n\nIt costs [59 EUR]({A}).",
    ],
)
def test_a_claim_is_never_taken_for_a_mere_pointer(text):
    assert any("59 EUR" in words and sources for words, sources in said(text))


def test_a_result_is_not_all_green_while_sentences_went_unchecked(ada, work, page):
    loose = ["Backups are kept for 90 days.", "Acme employs 210 people."]
    found = check(ada, work, text=f"{COSTS} ({page})\n\n{' '.join(loose)} Table 3 shows Oslo.")

    path = f"/research/{found['id']}/"
    assert (found["uncitedFigures"], found["uncitedSentences"]) == (loose, 3)
    assert all(each in ada.read(f"{path}evidence/") for each in loose)
    assert "1 sentence matches 2 figures with no source 1 more sentence with" in text_of(
        ada.read(path)
    )


@pytest.mark.parametrize("format", ["docx", "html", "md"])
def test_an_export_marks_what_differs_and_is_judged_as_its_draft(ada, work, draft, format):
    mark(ada, draft, "120 people", "correction", text="210 people")
    wanted = [(each["text"], each["verdict"]) for each in again(ada, work, draft)["claims"]]
    data = exported(ada, draft, format, "?evidence" * (format == "html"))

    ada.submit("/check/", file=SimpleUploadedFile(f"draft.{format}", data))
    work.until_idle()

    assert checking.text_of_file(f"a.{format}", data).count(FLAG[1:-1]) == 2
    claims = Job.objects.filter(kind=Kind.TEXT).latest("created_at").report.claims
    assert [(each.text, each.verdict) for each in claims] == wanted
    assert [verdict for _, verdict in wanted] == ["differs", "matches", "differs", "matches"]


def test_a_correction_is_checked_and_exported_clean_until_it_is_removed(ada, work, draft):
    path = draft.get_absolute_url()
    mark(ada, draft, "59 EUR", "correction", text="49 EUR")
    assert flags(ada.read(path)) == ["unchecked"]

    first = again(ada, work, draft)["claims"][0]

    assert (first["text"], first["verdict"], first["movedFrom"]) == (COSTS, "matches", "differs")
    assert (flags(shown := ada.read(path)), "4 sentences match" in shown, "?clean" in shown) == (
        [],
        True,
        True,
    )
    word = zipfile.ZipFile(io.BytesIO(exported(ada, draft, "docx", "?clean")))
    files = [exported(ada, draft, each, "?clean") for each in ("md", "html")]
    for text in (text_of(each.decode()) for each in (*files, word.read("word/document.xml"))):
        assert (COSTS in text, re.search("59 EUR|reader.s corr|differs from", text)) == (True, None)
    ada.submit(f"{path}marks/{draft.annotations.get().pk}/remove/")
    assert flags(ada.read(path)) == ["differs"]
    assert FLAG in text_of(exported(ada, draft, "html").decode())


def test_a_correction_may_span_emphasis_and_cells():
    text = "It **costs 59** EUR [cite: 1].\n\n| Plan | EUR |\n|-|-|\n| Big one | 59 [cite: 1] |"
    content = Content(text, (Source(1, A, "A"),))
    made = (
        Mark(MarkKind.CORRECTION, "59 EUR", text="49 USD"),
        Mark(MarkKind.CORRECTION, "59", "Bigone", text="60"),
    )

    clean = text_of(render(content, overlay=Overlay(made, is_clean=True)).html)

    found = statements.of_content(content, made)
    assert [each.text for each in found] == ["It costs 49 USD.", "Big one · 60"]
    assert ("It costs 49 USD" in clean, "60" in clean, "59" in clean) == (True, True, False)


def test_a_changed_quote_of_an_evidence_brief_differs_and_both_copies_show(ada, work, web):
    web.publish("Acme", f"{COSTS} {KEPT}")
    job = ada.ask("What does the Acme plan cost?", provider="engine-quick")
    work.until_idle()
    job = Job.objects.get(pk=job)
    web.publish("Acme", f"{DEARER} {KEPT}")

    claims = {each["text"]: each for each in again(ada, work, job)["claims"]}

    assert (claims[COSTS]["verdict"], claims[COSTS]["movedFrom"]) == ("differs", "matches")
    link = re.search(r'class="flag differs" href="([^"]+)"', ada.read(job.get_absolute_url()))[1]
    panel = ada.read(link)
    assert f"It said then: {COSTS}" in text_of(panel)
    last, first = re.findall(r'href="(/research/[^"]+/sources/1/[^"#]*)', panel)[-2:]
    assert (COSTS in ada.read(first), DEARER in text_of(ada.read(html.unescape(last)))) == (
        True,
    ) * 2


def test_check_again_says_what_moved_and_keeps_the_last_copy(ada, work, web, page, draft):
    path = draft.get_absolute_url()
    again(ada, work, draft)
    assert "No verdict has moved" in ada.read(path)
    web.publish("Acme", DEARER, KEPT.replace("30", "14"), STAFF, FOUNDED)

    again(ada, work, draft)

    shown = text_of(ada.read(path))
    assert "2 verdicts moved" in shown
    assert f"{DEARER} From “differs” to “matches”." in shown
    assert f"{KEPT} From “matches” to “differs”." in shown
    web.serve(page, "Gone", status=404)
    again(ada, work, draft)
    assert flags(shown := ada.read(path)) == ["unreadable"] * 4
    assert "14 days" in ada.read(re.search(r'href="([^"]+)">saved copy', shown)[1])
    assert DEARER in shown.partition('id="source-1"')[2].partition("</li>")[0]


def test_a_link_marks_what_differs_in_the_corrected_text(ada, work, draft):
    mark(ada, draft, "2014", "correction", text="2004")
    again(ada, work, draft)

    link = ada.api("POST", f"/research/async/{draft.pk}/links", {}).json()["url"]

    assert flags(ada.read(link)) == ["differs", "differs"]


def test_a_cancelled_check_keeps_its_text(ada, ben, page):
    job = ada.api("POST", "/checks", {"text": f"{DEARER} ({page})"}).json()["id"]

    ended = ada.submit(f"/research/{job}/cancel/").text

    link = re.search(r'href="([^"]+)">Check this text again', ended)[1]
    assert f"{DEARER} ({page})</textarea>" in ada.read(link)
    assert ben.browser.get(link).status_code == 404


@pytest.mark.parametrize(
    ("stored", "wanted"),
    [
        ("VAT and costs 59 EUR.", ["differs", "unchecked"]),
        ("It is sold incl. VAT and costs 59 EUR. It is red.", ["differs", "differs"]),
    ],
)
def test_a_stored_claim_keeps_its_flag_when_sentences_are_cut_otherwise(
    ada, report, stored, wanted
):
    row = Report.objects.get(job=report)
    text = "It is sold incl. VAT and costs 59 EUR [cite: 1]. It is red [cite: 1]."
    row.content = Content(text, row.content.sources)
    row.claims = (Claim(stored, (1,), Verdict.DIFFERS, "The page says 49."),)
    row.save()

    assert flags(ada.read(report.get_absolute_url())) == wanted
    assert "The page says 49." in ada.read(f"{report.get_absolute_url()}sentences/0/")
