import pytest
from markdown_it import MarkdownIt

from research.reports import tree
from research.reports.content import Content, Source
from research.reports.links import is_web_url
from research.reports.plain import plain_text
from research.reports.render import Heading, render
from tests.support import needs_samples

from .pages import NOTE, SOURCES, active_content, page, soup, texts
from .samples import TEXTS, recorded_text, recorded_with_charts


def test_a_leading_heading_is_the_title_and_the_rest_start_at_level_two():
    report = render(Content("# On *tides* [cite: 1]\n# Ebb\n## In C#\n# Ebb"), prefix="a-")

    assert report.title == "On tides"
    assert report.headings == (
        Heading(2, "a-section-ebb", "Ebb"),
        Heading(3, "a-section-in-c", "In C#"),
        Heading(2, "a-section-ebb_2", "Ebb"),
    )
    assert [node["id"] for node in soup(report.html).select("[id]")] == [
        heading.id for heading in report.headings
    ]
    assert "tides" not in report.html


def test_a_heading_cannot_take_the_id_of_a_source_or_of_the_page():
    report = render(Content("Intro\n\n## Source 1\n\n## Main", SOURCES))

    assert report.title == ""
    assert [heading.id for heading in report.headings] == ["section-source-1", "section-main"]


def test_a_marker_links_to_its_sources_and_names_them():
    report = render(Content("Tides turn [cite: 1, 2].", SOURCES), prefix="a-")

    assert [(a["href"], a["aria-label"]) for a in soup(report.html).select(".cite a")] == [
        ("#a-source-1", "Source 1: Tide tables · tides.example"),
        ("#a-source-2", "Source 2: kelp.example"),
    ]
    assert soup(report.sources_html).select_one("ol.sources > #a-source-2")


def test_a_marker_without_a_source_stays_readable():
    assert texts(page("Odd [cite: 9]. Half [cite: 1, 9]."), "p") == ["Odd [cite: 9]. Half1,9."]


def test_sources_link_only_to_the_web_and_to_notes():
    odd = (Source(7, "javascript:alert(1)", "<b>Odd</b>"), Source(8, "//host.example/", ""))
    listing = soup(render(Content("", SOURCES + odd)).sources_html)

    assert [a["href"] for a in listing.select("a")] == [SOURCES[0].url, SOURCES[1].url, NOTE]
    assert texts(listing, ".domain") == ["tides.example"]
    assert texts(listing, "li[value='7'], li[value='8']") == ["<b>Odd</b>", "Untitled source"]
    assert render(Content("No sources")).sources_html == ""


@pytest.mark.parametrize(
    ("position", "order"),
    [
        (0, "figure h2 p pre"),
        (9, "h2 figure p pre"),
        (12, "h2 p figure pre"),
        (25, "h2 p pre figure"),
    ],
)
def test_a_chart_goes_into_the_next_gap_between_blocks(position, order):
    content = Content("## Höhe\n\nUp\nhigh\n\n```\na\n\nb\n```", (), (position,))
    shown = soup(render(content, ("/charts/0",)).html)

    assert " ".join(node.name for node in shown.find_all(recursive=False)) == order
    assert shown.img["src"] == "/charts/0"
    assert shown.img["alt"].startswith("Chart 1")


def test_a_chart_without_a_position_comes_last():
    assert render(Content("Text"), ("/charts/0",)).html.endswith("</figure>")


@pytest.mark.parametrize(
    "text",
    [
        "`a[cite: 1] $x$ <b>`",
        "```py\na[cite: 1] $x$ <b>\n```",
        "~~~\na[cite: 1] $x$ <b>",
        "Code:\n\n    a[cite: 1] $x$ <b>",
        "1. Run\n   ```\n   a[cite: 1] $x$ <b>\n   ```",
        "> ```\n> a[cite: 1] $x$ <b>\n> ```",
    ],
)
def test_code_is_left_alone(text):
    assert texts(page(text), "code") == ["a[cite: 1] $x$ <b>"]


@pytest.mark.parametrize("indent", ["  ", "   ", "    ", "\t"])
def test_a_list_may_follow_a_line_directly_and_nest_by_any_indent(indent):
    shown = page(f"Boats:\n1. Sail\n{indent}- Sloop\n{indent * 2}* Small\n2) Row\n\nEnd")

    assert texts(shown, "ol > li > p") == ["Sail", "Row"]
    assert texts(shown, "ol ul ul li") == ["Small"]
    assert [node.name for node in shown.find_all(recursive=False)] == ["p", "ol", "p"]


def test_a_list_that_resumes_keeps_its_numbers():
    assert page("1. One\n\nAside\n\n2. Two").select("ol")[1]["start"] == "2"


def test_a_table_scrolls_by_keyboard_and_aligns_without_styles():
    shown = page("**Depths**\n| Bay | m |\n|:--|--:|\n| North<br>side | $|x|$ |\nAfter")

    assert shown.select_one(".table-scroll[tabindex='0'] td br")
    assert [cell["align"] for cell in shown.select("td")] == ["left", "right"]
    assert texts(shown, "p") == ["Depths", "After"]
    assert active_content(shown) == []


def test_a_table_keeps_the_cells_that_its_header_has_no_column_for():
    assert texts(page("| a | b |\n|-|-|\n| 1 | 2 | 3 |\n"), "td") == ["1", "2", "3"]


def test_labelled_lines_stay_on_lines_of_their_own():
    assert len(page("**Aim:** one\nwrapped\n**Plan:**\n(1) Read").select("br")) == 2


@pytest.mark.parametrize(
    ("text", "display"),
    [
        ("so $a_1 * b_2$ holds", "inline"),
        (r"so \( a < b \) holds", "inline"),
        (r"3$\times$ as deep", "inline"),
        ("the $n$th of $5", "inline"),
        (r"$A[cite: 1] \cong B$", "inline"),
        (r"\[ \frac{a}{b} \]", "block"),
        ("Sum:\n$$\na\n+ b\n$$", "block"),
        (r"$$\begin{aligned} a &= 1 \\ b &= 2 \end{aligned}$$", "block"),
    ],
)
def test_tex_becomes_mathml(text, display):
    assert [math["display"] for math in page(text).select("math")] == [display]


@pytest.mark.parametrize(
    "text",
    [
        "From $5 to $10, or $5-$10, or $3/$4.",
        "US$5 million, about 4$ each, or 5 $ and 6 $.",
        "$20/month (A$ 31) or $9 a day in NZ$.",
        "Cheap ($), fair ($$) or dear ($$$), and $$ or $$.",
        "Set $HOME/$USER first.",
    ],
)
def test_prices_stay_prices(text):
    assert texts(page(text), "p") == [text]


@pytest.mark.parametrize("tex", [r"\frac{a", r"\frac{a}", r"\nosuch{x}", r"\def\a{\a\a}\a"])
def test_bad_tex_shows_its_source(tex):
    assert texts(page(f"${tex}$"), "code.tex") == [tex]


@pytest.mark.parametrize(
    "text",
    [
        "<script>evil()</script>",
        '<img src="https://host.example/evil" onerror="x()">',
        "<!-- evil -->",
        "![](https://host.example/evil.png)",
        "[click](javascript:evil())",
        "[click](data:text/html,evil)",
        "[a]\n\n[a]: javascript:evil()",
        "&lt;script&gt;evil",
        r"$\text{<script>evil</script>}$",
        r"$\href{javascript:x}{evil} \style{position:fixed}{y}$",
        '```"><script>evil\n```',
    ],
)
def test_untrusted_markup_is_shown_and_never_run(text):
    shown = page(text)

    assert active_content(shown) == []
    assert "evil" in shown.get_text()


def test_every_kind_of_web_link_keeps_its_address():
    shown = page(
        'A <cite url="https://a.example/x_y">. [B](https://b.example/p_(q) "Tip"), '
        "<https://c.example> and (https://d.example/a_b_c)."
    )

    assert [a["href"] for a in shown.select("a[rel~=noreferrer]")] == [
        "https://a.example/x_y",
        "https://b.example/p_(q)",
        "https://c.example",
        "https://d.example/a_b_c",
    ]


@pytest.mark.parametrize("unit", ["[", "[a](", "*a ", "$", "`a``", "> ", "- ", "\\(", "**a *b "])
def test_thousands_of_openers_lose_nothing(unit):
    assert "end" in page(unit * 3000 + "end").get_text()


def test_a_failing_parser_leaves_plain_paragraphs_and_no_words_in_the_log(monkeypatch, caplog):
    def fail(content, charts):
        raise ValueError(content.text)

    monkeypatch.setattr(tree, "_parse", fail)

    assert texts(page("# Secret\n\n<b>two</b>"), "p") == ["# Secret", "<b>two</b>"]
    assert "ValueError" in caplog.text
    assert "Secret" not in caplog.text


def test_plain_text_drops_markers_and_markup():
    text = (
        "# Tides\n\n- **High** at _six_ [cite: 1, 2], see [the log](https://a.example/(x)).\n"
        "| low_water | `5` |\n|:--|--|\n> \\$3<br>each"
    )

    assert plain_text(text) == "Tides\nHigh at six, see the log.\nlow_water 5\n$3 each"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (r"max\_wal\_size", "max_wal_size"),
        ("R&amp;D, &#38;amp; and ?a=1&copy=2", "R&D, &amp; and ?a=1&copy=2"),
        ('[The log [PDF]](https://a.test/log "Log")', "The log [PDF]"),
    ],
)
def test_plain_text_reads_escapes_and_links_as_the_page_does(text, words):
    assert plain_text(text) == words


def test_only_http_addresses_with_a_host_are_web_urls():
    others = [None, "", "ftp://a.example", "//a.example", "https://", "http://[", " http://a", NOTE]

    assert is_web_url("HTTPS://a.example/ü?q=1")
    assert not any(map(is_web_url, others))


@needs_samples
@pytest.mark.parametrize("name", TEXTS)
def test_a_recorded_report_has_the_blocks_that_commonmark_finds(name):
    content = recorded_text(name)
    ours = render(content).html
    theirs = MarkdownIt("commonmark").enable("table").render(content.text)

    for tag in ("<ul", "<ol", "<li", "<table", "<tr", "<pre", "<strong"):
        assert ours.count(tag) == theirs.count(tag), tag
    assert 'class="tex"' not in ours


@needs_samples
def test_a_recorded_report_has_both_charts_and_every_source_linked():
    content, _ = recorded_with_charts()
    report = render(content, ("/0", "/1"))
    shown, listing = soup(report.html), soup(report.sources_html)

    assert [figure.find_next_sibling().name for figure in shown.select("figure")] == ["h2", "h3"]
    cited = {a["href"] for a in shown.select(".cite a")}
    assert cited == {f"#{a.parent['id']}" for a in listing.select("a")}
    assert len(cited) == len(content.sources)


def test_a_blank_line_separates_two_quotes():
    html = render(Content("> One\n>\n> more\n\n> Two")).html

    assert (html.count("<blockquote>"), html.count("<p>")) == (2, 3)
