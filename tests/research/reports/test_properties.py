import re

from hypothesis import given, settings
from hypothesis import strategies as st
from markdown import markdown
from markdown_it import MarkdownIt

from research.reports import tree
from research.reports.content import Content, Source
from research.reports.evidence import examine
from research.reports.export import Document, export
from research.reports.plain import plain_text
from research.reports.render import render

from .pages import SOURCES, active_content, soup

MARKUP = [
    *"*_`$[]()<>|\\#-!&~ \t\r\x00\x02\x0e",
    *("\n", "\n\n", "\n- ", "\n  - ", "\n    ", "\n1. ", "\n> ", "\n## ", "\n```", "\n---\n"),
    *("\n|-|-|\n", "**", "$$", "\\(", "\\)", "\\[", "\\]", "<br>", "[cite: 1]", "[cite: 2, 9]"),
    *("](", "![", "https://a.example/", "javascript:", "<script>", "<img src=x onerror=y>"),
    *('<cite url="', '">', "</cite>", "&lt;", "&#14;", "\\text{", "}", "ü", "語", "😀"),
]
WORD = None
markup = st.lists(st.sampled_from([*MARKUP, *[WORD] * 12]), max_size=40).map(
    lambda parts: "".join(f"Q{n}Z" if part is WORD else part for n, part in enumerate(parts))
)
anything = markup | st.text(max_size=80)
modest = settings(max_examples=80, deadline=None, database=None)


@modest
@given(anything, st.lists(st.integers(-5, 200), max_size=2))
def test_any_text_is_parsed_with_all_its_charts_and_without_the_fallback(text, positions):
    body = tree._parse(Content(text, SOURCES, tuple(positions)), len(positions))

    assert len(body.findall("figure")) == len(positions)
    assert not re.search("[\x02\x03\x0e\x0f]", "".join(body.itertext()))


@modest
@given(markup)
def test_no_word_is_lost(text):
    report = render(Content(f"Start {text}", SOURCES))
    shown = soup(report.html)
    kept = report.title + shown.get_text() + " ".join(str(n.attrs) for n in shown.find_all())

    assert [word for word in re.findall(r"Q\d+Z", text) if word not in kept] == []


@modest
@given(anything, anything, anything)
def test_nothing_active_survives_in_the_text_or_the_sources(text, url, title):
    report = render(Content(f"{text} [cite: 1]", (Source(1, url, title),)))

    assert active_content(soup(report.html + report.sources_html)) == []


@modest
@given(anything, anything)
def test_exported_markdown_is_inert_in_renderers_that_trust_it(text, title):
    content = Content(text, (Source(1, "https://a.example/", title), Source(2, None, title)))
    exported = export(Document(title, content, (), title, (title,)), "md").data.decode()
    # Without footnotes, these renderers would read a definition as that of a link.
    exported = re.sub(r"(?m)^\[\^\d\]: ", "Note: ", exported)

    assert active_content(soup(MarkdownIt().enable("table").render(exported))) == []
    assert active_content(soup(markdown(exported, extensions=["tables", "fenced_code"]))) == []


@modest
@given(anything, anything)
def test_any_text_can_be_examined_and_indexed(text, entry):
    evidence = examine(Content(text, SOURCES), [entry])

    assert tuple(cited.source for cited in evidence.sources) == SOURCES
    assert len(plain_text(text)) <= len(text)
