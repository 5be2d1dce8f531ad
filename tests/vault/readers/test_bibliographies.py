"""BibTeX, RIS and CSL-JSON: a note for each entry, with its PDF."""

import json

import pytest

from tests.vault.readers.builders import as_bytes, cause, note, outcomes, pdf, read, zip_of
from vault.readers import open_path, open_uploads

BIB = r"""% Encoding: UTF-8
@String{bry = "Bryology"}
@Article{moss,
  Title = {{Moss} on \emph{cold} walls},
  author = {M{\"u}ller, J{\"o}rg and Ada van Berg and {Food and Soil Agency}},
  % journal = {An earlier choice},
  journal = bry # { \& Lichens}, year = 2020, volume = "6", number = {2}, pages = {10--19},
  doi = {10.1000/a\_b}, keywords = {moss, walls},
  abstract = {It grew 50% at $\alpha$ = 2, for $5 or $6
    in R&D, at ~4 mm {\textless} 1\,cm.},
}
"""
RIS = """Provider: A publisher

TY  - JOUR

TI  - Moss on <i>cold</i> walls
AU  - Müller, Jörg
AU  - van Berg,Ada
AU  - Food and Soil Agency
T2  - Bryology & Lichens
PY  - 2020///
VL  - 6
IS  - 2
SP  - 10
EP  - 19
DO  - https://doi.org/10.1000/A_B
KW  - moss
walls
ID  - moss
AB  - It grew 50% at α = 2, for $5 or $6
in R&D, at ~4 mm < 1 cm.
ER  -
"""
ITEM = {
    "type": "article-journal",
    "citation-key": "moss",
    "title": "Moss on <i>cold</i> walls",
    "author": [
        {"family": "Müller", "given": "Jörg"},
        {"family": "Berg", "given": "Ada", "non-dropping-particle": "van"},
        {"literal": "Food and Soil Agency"},
    ],
    "container-title": ["Bryology &amp; Lichens"],
    "issued": {"date-parts": [[2020, 3]]},
    "volume": 6,
    "issue": "2",
    "page": "10-19",
    "DOI": "10.1000/a_b",
    "keyword": "moss, walls",
    "abstract": "<jats:p>It grew 50% at α = 2, for $5 or $6 in R&D, at ~4 mm < 1 cm.</jats:p>",
}
BODY = """authors: Müller, Jörg; van Berg, Ada; Food and Soil Agency
year: 2020
published in: Bryology & Lichens
volume: 6
issue: 2
pages: 10–19
doi: 10.1000/a_b
tags: moss, walls
citation key: moss

It grew 50% at α = 2, for $5 or $6 in R&D, at ~4 mm < 1 cm."""


def entry(title, file=""):
    return f"@book{{k, title={{{title}}}, author={{Doe, A.}}, year=2020, file={{{file}}}}}\n"


def uploaded(files):
    return outcomes(open_uploads([(name, as_bytes(data)) for name, data in files.items()]))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.bib", BIB),
        ("a.bib", BIB.replace("\n", "\r\n").encode("utf-16")),
        ("a.bib", BIB.replace("% journal = {An earlier choice},", "% Check this")),
        ("a.ris", RIS),
        ("a.ris", RIS.replace("AB  - ", "AB\xa0 –\xa0")),
        ("a.ris", RIS.replace("  -", " -").encode("utf-8-sig")),
        ("a.ris", RIS.removesuffix("ER  -\n")),
        ("a.json", json.dumps([ITEM])),
        ("a.json", json.dumps(ITEM | {"volume": 6.0})),
    ],
    ids=["bib", "windows", "stray words", "ris", "retyped", "loose", "no end", "csl", "one item"],
)
def test_every_format_gives_the_same_note(name, content):
    found = note(name, content)

    assert (found.title, found.body) == ("Moss on cold walls", BODY)
    assert found.identity == note("other.bib", BIB).identity


def test_a_damaged_entry_costs_only_itself_and_stays_out_of_the_log(caplog):
    found = read("a.bib", f"{entry('One')}@book{{bad, title={{Secret,\n{entry('Two')}")

    assert [each.title for each in found[1:]] == ["One", "Two"]
    assert "line 2 is damaged" in found[0].cause
    assert not caplog.records


def test_long_plain_words_between_macros_stay_as_they_are():
    words = "Mosses grow on the north side of walls, as a rule."

    assert note("a.bib", entry(rf"\emph{{{words}}} \"Ol {words}")).title == f"{words} Öl {words}"


def test_html_goes_from_a_note_and_what_only_looks_like_it_stays():
    text = "<table><tr><td>List<T></td></tr></table><code>10<sup>6</sup></code> ?a=1&copy=2"

    found = note("a.ris", f"TY  - BOOK\nTI  - Moss\nN1  - {text}\nER  - ")

    assert found.body == "List<T>\n\n10^6 ?a=1&copy=2"


def test_a_chapter_takes_its_books_details():
    text = "@inbook{a, title={Moss}, crossref={b}}\n@book{b, title={Walls}, year={1999}}"

    assert read("a.bib", text)[0].body == "year: 1999\npublished in: Walls\ncitation key: a"


@pytest.mark.parametrize("name", ["a.bib", "a.ris"])
def test_a_file_without_entries_says_so(name):
    assert "holds no entries" in cause(name, "Only words.")


@pytest.mark.parametrize(
    "listed",
    [
        entry("Moss", "Snapshot:files/7/a.html:text/html;PDF:files/7/Mü_1.pdf:application/pdf"),
        entry("Moss", r":files/7/Mü\_1.pdf:PDF"),
        entry("Moss", "/Users/ada/Zotero/storage/7/Mü_1.pdf"),
        entry("Moss", r"C\:\\Users\\ada\\7\\Mü_1.PDF"),
        entry("Moss", r":C$\backslash$:/Papers/7/M{\"{u}}{\_}1.pdf:pdf"),
        "TY  - BOOK\nTI  - Moss\nL1  - files/7/Mü_1.pdf\nER  - ",
        "TY  - BOOK\nTI  - Moss\nL1  - internal-pdf://7/M%C3%BC_1.pdf\nER  - ",
    ],
    ids=["zotero", "jabref", "better bibtex", "windows", "mendeley", "ris", "endnote"],
)
def test_an_entry_and_its_pdf_are_one_note(listed):
    name = "Library/My.ris" if listed.startswith("TY") else "Library/My.bib"
    packed = zip_of({name: listed, "Library/files/7/Mü_1.pdf": pdf("It is green.")})

    found = note("Library.zip", packed)

    assert found.title == "Moss"
    assert found.body.endswith("It is green.")


def test_files_chosen_without_their_folders_are_matched_by_name():
    listed = entry("Moss", "files/1/a.pdf;files/1/b.pdf")

    found = uploaded({"my.bib": listed, "a.pdf": pdf("Main."), "b.pdf": pdf("Annex.")})

    assert [(each.title, each.body.split()[-1]) for each in found] == [
        ("Moss", "Main."),
        ("Moss (b.pdf)", "Annex."),
    ]


@pytest.mark.parametrize("name", ["text.pdf", "files/3/text.pdf"])
def test_a_pdf_that_may_be_another_entrys_is_given_to_none(name):
    listed = entry("Moss", "files/1/text.pdf") + entry("Fern", "files/2/text.pdf")

    *notes, remark = sorted(
        uploaded({"my.bib": listed, name: pdf("Green.")}), key=lambda e: hasattr(e, "cause")
    )

    assert [each.title for each in notes if "Green." in each.body] == ["text"]
    assert "2 PDFs that they name are not among these files" in remark.cause


def test_no_file_outside_the_import_is_read(tmp_path):
    (outside := tmp_path / "a.pdf").write_bytes(pdf("Private."))
    (folder := tmp_path / "Library").mkdir()
    (folder / "link.pdf").symlink_to(outside)
    (folder / "my.bib").write_text(entry("Moss", f"{outside};../a.pdf;link.pdf"))

    found = outcomes(open_path(folder))

    assert "Private." not in repr(found)
    assert "3 PDFs" in found[-1].cause


def test_an_entry_outlasts_its_damaged_pdf():
    found, remark = uploaded({"my.bib": entry("Moss", "a.pdf"), "a.pdf": b"%PDF-1.4 nothing"})

    assert found.title == "Moss"
    assert remark.cause.startswith("Its entry went in without its text. It is damaged")
