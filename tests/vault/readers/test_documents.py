import logging

import pytest

from tests.vault.readers.builders import cause, docx, note, paragraph, pdf, read, with_first_entry


def test_a_page_becomes_markdown_without_scripts_or_pictures():
    found, listed = read(
        "a.html",
        """<!DOCTYPE html><head><title>Boat</title><style>p {}</style><script>x()</script>
        <body><h1>Jobs</h1><p>See <a href="https://example.org">the yard</a>
        <a href="javascript:x()">now</a><img src="data:image/png;base64,AAAA"></p>
        <ol start=3><li>Sand</li><li>Paint</li></ol>
        <table><tr><th>Part</th><th>€</th></tr><tr><td>Oar</td><td>9</td></tr></table>""",
    )
    assert (found.title, listed.cause) == ("Boat", "The text went in, without 1 picture.")
    assert found.body == (
        "# Jobs\n\nSee [the yard](https://example.org) now\n\n3. Sand\n4. Paint\n\n"
        "| Part | € |\n| --- | --- |\n| Oar | 9 |"
    )


@pytest.mark.parametrize(
    ("text", "declared", "saved"),
    [
        ("京都", "Shift_JIS", "shift_jis"),
        ("Купить молоко", "windows-1251", "cp1251"),
        ("“Größe” – 5 €", "ISO-8859-1", "cp1252"),
        ("“Größe” – 5 €", "windows-1252", "cp1252"),
        ("“Größe” – 5 €", "windows-1252", "utf-8"),
    ],
)
def test_a_page_that_is_not_utf8_is_read_in_the_encoding_it_declares(text, declared, saved):
    assert note("a.htm", f'<meta charset="{declared}"><p>{text}</p>'.encode(saved)).body == text


def test_a_page_that_wrongly_declares_utf8_is_refused():
    assert "UTF-8" in cause("a.htm", '<meta charset="utf-8"><p>Größe</p>'.encode("cp1252"))


@pytest.mark.parametrize("tag", ["p", "div"])
def test_a_page_that_never_closes_its_tags_keeps_its_text(tag):
    assert note("a.html", f"<{tag}>Line" * 2000).body.split() == ["Line"] * 2000


def test_list_items_need_no_end_tags():
    assert note("a.html", "<ul><li>Oar<ul><li>Left</ul><li>Sail").body == "- Oar\n  - Left\n- Sail"


@pytest.mark.parametrize(
    ("piece", "times", "why"),
    [("<!--", 5000, "damaged"), ("<br>", 200_001, "too large"), ("<p></p>", 1, "no text")],
)
def test_a_page_that_cannot_be_read_says_why(piece, times, why):
    assert why in cause("a.html", piece * times)


def test_a_word_document_keeps_its_headings():
    found = note("Plan.docx", docx(paragraph("Roof", "Heading1") + paragraph("Größe &lt; 5")))
    assert (found.title, found.body) == ("Plan", "# Roof\n\nGröße < 5")


@pytest.mark.parametrize(
    ("content", "why"),
    [
        (b"text", "damaged"),
        (docx("<w:p>"), "damaged"),
        (docx(""), "no text"),
        (b"\xd0\xcf\x11\xe0", "password"),
        (docx(paragraph("&a;"), '<!DOCTYPE d [<!ENTITY a "x">]>'), "entities"),
        (with_first_entry(docx(""), size=2**30), "too large"),
        (with_first_entry(docx(paragraph("x" * 100_000)), size=10), "damaged"),
        (docx("<w:p>" * 3000 + "</w:p>" * 3000), "nested"),
    ],
    ids=["no zip", "bad xml", "empty", "encrypted", "entities", "bomb", "understated", "deep"],
)
def test_a_word_document_that_cannot_be_read_says_why(content, why):
    assert why in cause("a.docx", content)


def test_a_pdf_gives_the_text_of_its_pages():
    found = note("Lease.PDF", pdf("First page", "Second page"))
    assert (found.title, found.body) == (
        "Lease",
        "[Page 1]\n\nFirst page\n\n[Page 2]\n\nSecond page",
    )


def test_a_pdf_is_skipped_only_if_opening_it_needs_a_password():
    assert note("a.pdf", pdf("Text", password="")).body == "Text"
    assert "password" in cause("a.pdf", pdf("Text", password="secret"))


def test_pages_whose_pictures_hold_no_text_are_reported():
    assert "No text" in cause("a.pdf", pdf(None))
    found, skipped = read("a.pdf", pdf("Cover", None, None))
    assert found.body == "Cover"
    assert "2 of its pages" in skipped.cause


def test_a_pdf_that_takes_too_long_is_skipped(monkeypatch):
    monkeypatch.setattr("vault.readers.pdf.MAX_CPU_SECONDS", 0.001)
    assert "too large" in cause("a.pdf", pdf("Text"))


def test_a_damaged_pdf_leaves_none_of_its_content_in_the_log():
    records = []
    handler = logging.Handler()
    handler.emit = records.append
    logging.getLogger().addHandler(handler)
    try:
        assert "damaged" in cause("a.pdf", "My diagnosis")
    finally:
        logging.getLogger().removeHandler(handler)
    assert records == []
