"""A report that lands in a notes app stays text, whichever plug-ins that app has."""

import io
import re
from zipfile import ZipFile

import frontmatter
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from research.reports.content import Content, Source
from research.reports.export import Document, as_files, export

from .pages import soup

COMMANDS = [
    "```dataviewjs\nrun()\n```",
    "~~~ DataviewJS\nrun()\n~~~",
    "> ```js-engine\n> run()\n> ```",
    "- item\n\n    ```run-python\n    run()\n    ```",
    "````\n```dataviewjs\nrun()\n```\n````",
    "```\n  $= run()\n```",
    "```\n= run()\n```",
    "```\n<%* run() %>\n```",
    "See `$= run()`.",
    "See ` = run()`.",
    "See `$= run() < 1`.",
    "See `VIEW[run()]` and `dice: run()`.",
    "| A |\n|---|\n| `$= run()` |",
    "## `= run()`",
    "See <%* run() %> and <%+ run() %>.",
    "See `<%+ run() %>`.",
    "See &lt;%+ run() %>.",
    "See $<%+ run() %>$ and $![[run()]]$.",
    "See ![[run()]] and [[run()]].",
    "See ![run()](https://a.example/pixel.png).",
    '<iframe src="https://a.example/">run()</iframe>',
    "---\ncssclasses: run()\n---",
    "Text %% run() %% #tag (due:: now)",
]


def files(text, title="Title"):
    sources = (Source(1, "https://a.example/<%+x%>[[y]]`z`", title), Source(2, None, title))
    document = Document(title, Content(f"Start [cite: 1]\n\n{text}", sources), (), title, (title,))
    return [
        export(document, "md").data.decode(),
        ZipFile(io.BytesIO(export(document, "zip").data)).read("report.md").decode(),
        as_files(document, "a.md", "images/", {})["a.md"].decode(),
    ]


def rendered(text):
    return soup(MarkdownIt().enable("table").render(re.sub(r"(?m)^\[\^\d\]: ", "Note: ", text)))


def what_would_run(file):
    """By the rules of Dataview, Templater and Obsidian itself."""
    post = frontmatter.loads(file) if file.startswith("---") else frontmatter.Post(file)
    found = re.findall(r"<%", file) + re.findall(r"(?m)^[ >-]*(?:```|~~~)(?!text |$).*", file)
    properties = [post.get("title", ""), post.get("byline", ""), *post.get("sources", [])]
    for text in (post.content, *properties):
        page = rendered(text)
        found += [run for run in page.find_all(string=True) if "<%" in run]
        found += [c for c in page.find_all("code") if c.text.strip().startswith(("=", "$="))]
        found += page.find_all(["img", "iframe", "script"])
        found += re.findall(r"(?<!\\)\[\[", re.sub(r"(?s)```.*?```|`.*?`", "", text))
    return found


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_is_shown_and_not_run(command):
    for file in files(command):
        assert what_would_run(file) == []
        assert "run()" in rendered(file).text
        assert not re.search(r"%%|::|\s#tag|`VIEW|`dice", file)


@pytest.mark.parametrize("command", COMMANDS)
def test_nor_is_it_run_from_a_title_or_a_property(command):
    assert [what_would_run(file) for file in files("Text", command)] == [[], [], []]


@settings(max_examples=60, deadline=None, database=None, derandomize=True)
@given(st.lists(st.sampled_from([*COMMANDS, *"`<%=$[]*\\\n ", "\n\n", "```"]), max_size=8))
def test_nor_is_any_mixture(parts):
    assert what_would_run(files("".join(parts))[-1]) == []


@pytest.mark.parametrize("code", ["=SUM(A1:A9)", "<% if a %>\n  b\n<% end %>", "a = [1, 2]"])
def test_code_can_still_be_copied_as_it_was(code):
    page = rendered(files(f"```erb\n{code}\n```")[0])

    assert page.pre.text.strip() == code


def test_ordinary_code_stays_ordinary_markdown():
    file = files("Run `pip install x`.\n\n```python\nprint(1)\n```")[0]

    assert "Run `pip install x`.\n\n```text (python)\nprint(1)\n```" in file
