import re

import pytest

from research.checks import pasted
from research.jobs import checking
from research.reports import statements

A, B = "https://a.example/prices", "https://b.example/faq_(new)"
WANTED = [("Basic costs 49 EUR.", [A]), ("It has three seats.", ["https://b.example/faq"])]


def cited(markdown):
    content = pasted.as_content(markdown)
    urls = {source.number: source.url for source in content.sources}
    found = statements.of_content(content)
    return [(each.text, [urls[n] for n in each.sources]) for each in found if each.sources]


@pytest.mark.parametrize(
    "text",
    [
        'Basic costs [49 EUR]({a}). It has [three seats]({b} "FAQ").',
        "Basic costs 49 EUR ([a.example]({a})). It has three seats. ([Source]({b}))",
        "Basic costs 49 EUR [1]({a}). It has three seats.[[2]]({b})",
        "Basic costs 49 EUR [7]({a}). It has three seats. [8]({b})",
        "Basic costs 49 EUR [a.example]({a}). It has three seats[12]({b}).",
        "Basic costs 49 EUR ({a}). It has three seats <{b}>.",
        "Basic costs [49 EUR][p]. It has [three seats][].\n\n[P]: {a}\n[three seats]: <{b}> 'FAQ'",
        "Basic costs 49 EUR.[^1] It has three seats[^faq].\n\n[^1]: {a}\n[^faq]: See [it]({b}).",
        "Basic costs 49 EUR [1]. It has three seats [2].\n\n[1]: {a}\n[2]: {b}",
        "Basic costs 49 EUR.[1] It has three seats.[2]\n\n1. *Acme*, <{a}>.\n2. See {b} too.",
        "Basic costs 49 EUR [1]. It has three seats [2].\n\n## Notes\n[1] {a}\n\n[2] FAQ\n{b}",
        "Basic costs 49 EUR.¹ It has three seats.²\n\n---\n\n1. Acme {a}↩︎\n2. [FAQ]({b})",
        "Basic costs 49 EUR.^([7]({a})) It has three seats.^([8]({b}))",
        "Basic costs 49 EUR [cite: 4]. It has three seats [cite: 9].\n\n**Sources:**\n4. [A]({a})\n"
        "9. [B]({b})",
        "Basic costs 49 EUR.\nSource: {a}\nIt has three seats.\n\n**Source:** [The FAQ]({b}).",
        "Basic costs 49 EUR. Source: [Prices]({a}). It has three seats. See [FAQ]({b}) for more.",
        "Basic costs 49 EUR.\n\nSources:\n- {a}\n\nIt has three seats.\n\nSources:\n- {b}",
        "Basic costs 49 EUR. ([Prices]({a})) It has three seats. [FAQ]({b})",
        "- Basic costs 49 EUR.\n  Source: Acme, {a} (read 3 May)\n- It has three seats.\n\n  {b}",
        "Basic costs 49 EUR (1). It has three seats (2).\n\n(1) {a}\n(2) {b}",
        "Basic costs 49 EUR.1 It has three seats.2\n\n1. {a}\n2. {b}",
        "Basic costs 49 EUR.[1](https://w.example/#n1) It has three seats.[2](https://w.example/#n2)"
        "\n\n1. [^](https://w.example/#r1) [Prices]({a})\n2. {b}",
        "Basic costs 49 EUR (Acme, 2026). It has three seats (Lee et al. 2025, p. 4).\n\n"
        "## References\n\nAcme. (2024). Old. https://c.example/\n\nAcme. (2026). Prices. {a}\n\n"
        "Lee, A., & Kim, B. (2025). *FAQ*.\n{b}",
        "---\ntitle: Plans\n---\nBasic costs [49 EUR]({a}).\nIt has [three seats]({b}).",
        "---\r\ntitle: Plans\r\n---\r\nBasic costs [49 EUR]({a}).\r\nIt has [three seats]({b}).",
    ],
)
def test_each_way_of_citing_gives_the_same_sentences_and_pages(text):
    assert cited(text.format(a=A, b="https://b.example/faq")) == WANTED


@pytest.mark.parametrize(
    "text",
    [
        "It listens on port [5433]{} by default.",
        "The limit is [25]{}.",
        "The limit is **[1]{}**.",
        "Seats: [12]{}.",
        "It has [1]{} seat.",
        "It costs $[49]{}.",
        "It grew by [7]{}% in May.",
        "[40]{} people came.",
        "It holds [1 000]{} rows.",
        "It is done by [os.path]{} alone.",
    ],
)
@pytest.mark.parametrize("target", [f"({A})", "[p]"])
def test_a_linked_figure_or_name_stays_in_its_sentence(text, target):
    [(said, pages)] = cited(f"{text.format(target)}\n\n[p]: {A}")

    assert (said.replace(" %", "%"), pages) == (re.sub(r"[][{}*]", "", text), [A])


def test_a_small_figure_is_no_mark_although_the_text_numbers_its_links():
    text = f"Basic costs 49 EUR [1]({A}). It has [2]({A}) seats."

    assert cited(text) == [("Basic costs 49 EUR.", [A]), ("It has 2 seats.", [A])]


@pytest.mark.parametrize("marks", ["[1][2]", "[1, 2]", "[1-2]", "[^1][^2]", "[1], [2]", "^(1,2)"])
def test_a_sentence_may_cite_several_pages(marks):
    text = f"Both are cheap {marks}.\n\nSources:\n1. [A]({A})\n2. [B]({B})"

    assert cited(text) == [("Both are cheap.", [A, B])]


def test_code_pictures_powers_and_other_brackets_cite_nothing():
    text = (
        f"Run `curl {A}` on 10³ m² [sic] of rows[1] ![a chart]({B}) [cite: 1]. "
        f"It costs [49 EUR]({A}#plans) or [59 EUR]({A}?utm_source=x)."
    )

    assert cited(text) == [("It costs 49 EUR or 59 EUR.", [f"{A}#plans"])]
    assert "10³ m² [sic] of rows[1]" in pasted.as_content(text).text


def test_addresses_that_differ_only_in_a_bare_parameter_are_two_pages():
    text = f"It costs [49 EUR]({A}?12), [59 EUR]({A}?34) or [69 EUR]({A}?12&fbclid=x)."

    assert cited(text) == [("It costs 49 EUR, 59 EUR or 69 EUR.", [f"{A}?12", f"{A}?34"])]


@pytest.mark.parametrize("code", ["~~~\nIt prints.\n\n~~~", "````\n```\nIt prints.\n\n````"])
def test_a_list_that_no_sentence_refers_to_is_cited_by_all_but_code(code):
    text = f"{code}\n\nBasic costs 49 EUR.\n\nSources:\n- {A}"

    assert code in pasted.as_content(text).text
    assert cited(text) == WANTED[:1]


def test_a_numbered_list_of_claims_is_not_taken_for_the_sources():
    text = f"1. Basic costs [49 EUR]({A}).\n2. It has [three seats](https://b.example/faq)."

    assert cited(text) == WANTED


def test_a_footnote_without_an_address_is_a_source_that_cannot_be_opened():
    (source,) = pasted.as_content("Tides turn.[^1]\n\n[^1]: *Tide tables*, 1998.").sources

    assert (source.url, source.title) == (None, "Tide tables, 1998")


@pytest.mark.parametrize("format", ["docx", "html"])
def test_footnotes_and_links_survive_word_and_html(format, tmp_path):
    import pypandoc

    draft = f"Basic costs 49 EUR.[^a] It has [three seats](https://b.example/faq).\n\n[^a]: <{A}>"
    pypandoc.convert_text(draft, format, "md", outputfile=tmp_path / f"draft.{format}")

    data = (tmp_path / f"draft.{format}").read_bytes()

    assert cited(checking.text_of_file(f"Draft.{format.upper()}", data)) == WANTED


@pytest.mark.parametrize("gap", ["\n", "\n\n"])
@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("work", ["PostgreSQL (2024).", "PostgreSQL. 2024.", "PostgreSQL. (2024)"])
def test_a_list_of_references_may_mix_its_styles(gap, order, work):
    entries = [f"[1] SQLite. Implementation Limits. {A}", f"{work} VACUUM. {A}/2"][::order]
    text = "A join has 128 tables [1]. VACUUM can run (PostgreSQL, 2024).\n\n## References\n\n"
    after = f"\n\nIt was shown by Lee (2019). It is so ({A}/3)."

    found = cited(text + gap.join(entries) + after)

    assert found[:2] == [("A join has 128 tables.", [A]), ("VACUUM can run.", [f"{A}/2"])]
    assert [text for text, _ in found[2:]] == ["It was shown by Lee (2019).", "It is so."]
