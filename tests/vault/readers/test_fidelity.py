"""What a document says is what its note says: each value in its place, and each loss listed."""

import pytest

from tests.vault.readers.builders import (
    WORD_XML,
    cause,
    docx,
    evernote,
    note,
    notebook,
    paragraph,
    read,
    zip_of,
)

MATHS = 'xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math"'
MERGED = """<table><tr><td>Yard<td>Job<td>Cost
<tr><td rowspan="2">Holm<td>Hull<td>700<tr><td>Mast | boom<td>90
<tr><td colspan="2">Sum<td>790</table>"""
MERGED_ROWS = [
    "| Yard | Job | Cost |",
    "| --- | --- | --- |",
    "| Holm | Hull | 700 |",
    r"| Holm | Mast \| boom | 90 |",
    "| Sum |  | 790 |",
]


def cell(text="", properties=""):
    return f"<w:tc><w:tcPr>{properties}</w:tcPr>{paragraph(text)}</w:tc>"


def row(*cells, properties=""):
    return f"<w:tr><w:trPr>{properties}</w:trPr>{''.join(cells)}</w:tr>"


def maths(text):
    return f"<m:r><m:t>{text}</m:t></m:r>"


MERGED_IN_WORD = (
    row(cell("Yard"), cell("Job"), cell("Cost"))
    + row(cell("Holm", '<w:vMerge w:val="restart"/>'), cell("Hull"), cell("700"))
    + row(cell("", "<w:vMerge/>"), cell("Mast | boom"), cell("90"))
    + row(cell("Sum", '<w:gridSpan w:val="2"/>'), cell("790"))
)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.html", MERGED),
        ("a.enex", notebook(evernote("Boat", MERGED))),
        ("a.docx", docx(f"<w:tbl>{MERGED_IN_WORD}</w:tbl>")),
    ],
    ids=["html", "enex", "docx"],
)
def test_merged_cells_leave_each_value_in_its_column(name, content):
    assert note(name, content).body.split("\n") == MERGED_ROWS


def test_a_word_row_that_starts_further_right_keeps_its_columns():
    rows = row(cell("Job"), cell("Cost")) + row(cell("90"), properties='<w:gridBefore w:val="1"/>')
    assert note("a.docx", docx(f"<w:tbl>{rows}</w:tbl>")).body.endswith("|  | 90 |")


def test_a_header_of_two_rows_names_each_column_in_full():
    html = """<table><caption>Berths</caption><tr><th rowspan=2>Port<th colspan=2>Fee
    <tr><th>2025<th>2026<tr><td>Holm<td>4<td>5</table>"""
    assert note("a.html", html).body.split("\n") == [
        *("Berths", "", "| Port | Fee 2025 | Fee 2026 |"),
        *("| --- | --- | --- |", "| Holm | 4 | 5 |"),
    ]


def test_a_table_inside_one_that_lays_out_the_page_stays_a_table():
    body = note(
        "a.html", f"<table><tr><td>Dear Sir</td></tr><tr><td>{MERGED}</td></tr></table>"
    ).body
    assert body.split("\n") == ["Dear Sir", "", *MERGED_ROWS]


def test_spans_cannot_make_a_small_file_huge():
    html = "<table>" + "<tr><td colspan=1000 rowspan=1000>x" * 1000
    assert "1,000,000 cells" in cause("a.html", html)


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("5 × 10<sup>-3</sup> m<sup>2</sup>, the 2<sup>nd</sup>", "5 × 10⁻³ m², the 2nd"),
        ("2<sup>x+1</sup> and 101<sub>2</sub>", "2^(x+1) and 101₂"),
        ('10<span style="vertical-align: super">6</span>', "10⁶"),
        (
            "<math><mfrac><mn>1</mn><mrow><mi>a</mi><mo>+</mo><mn>2</mn></mrow></mfrac></math>",
            "1/(a+2)",
        ),
        ("<input type=checkbox checked>Oil <input type=checkbox>Gas", "[x] Oil [ ] Gas"),
        ('<ul><li><div class="checkbox checkbox-off"></div> Sand</li></ul>', "- [ ] Sand"),
        ('<i class="selected-value">a</i><i class="selected-value">b</i>', "*a*, *b*"),
        ("Size <select><option>S<option selected>M</select>", "Size  M"),
        ("<pre>a\n\n\n\n    b</pre>", "```\na\n\n\n\n    b\n```"),
        (
            '<div style="-en-codeblock: true"><div># x</div><div><br/></div><p>\tgo()</p></div>',
            "```\n# x\n\n\tgo()\n```",
        ),
    ],
)
def test_markup_that_carries_meaning_is_kept(html, text):
    assert note("a.html", html).body == text


def test_a_word_equation_is_written_on_one_line():
    power = f"<m:sSup><m:e>{maths('v')}</m:e><m:sup>{maths('2')}</m:sup></m:sSup>"
    fraction = f"<m:f><m:num>{power}</m:num><m:den>{maths('2+g')}</m:den></m:f>"
    equation = f"<m:oMathPara {MATHS}><m:oMath>{maths('h=')}{fraction}</m:oMath></m:oMathPara>"
    assert note("a.docx", docx(f"<w:p>{equation}</w:p>")).body == "h=(v^2)/(2+g)"


def test_a_word_documents_comments_and_footer_are_kept_and_its_pictures_listed():
    def part(tag, inside):
        return f'<w:{tag} xmlns:w="{WORD_XML}">{inside}</w:{tag}>'

    text = '<w:p><w:r><w:t>It costs 450</w:t><w:commentReference w:id="0"/></w:r></w:p>'
    files = {
        "word/document.xml": part("document", f"<w:body>{text}</w:body>"),
        "word/comments.xml": part(
            "comments", f'<w:comment w:id="0">{paragraph("Too much")}</w:comment>'
        ),
        "word/footer1.xml": part("ftr", paragraph("Valid until May")),
        "word/footer2.xml": part("ftr", paragraph("Page 1 of 2")),
        "word/media/image1.png": "x",
    }

    found, listed = read("a.docx", zip_of(files))

    assert found.body.startswith("It costs 450[1]")
    assert "Too much" in found.body
    assert found.body.endswith("\n\nHeader or footer: Valid until May")
    assert listed.cause == "The text went in, without 1 picture."
