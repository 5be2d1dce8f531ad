"""No template shows words that the catalogue cannot reach."""

import re
from html.parser import HTMLParser

import pytest
from django.conf import settings
from django.template.base import Lexer, TokenType

TEMPLATES = settings.ASSETS / "templates"
NAMES = re.compile(
    r"\b(?:Nightbrief|Claude \w+|Markdown|Word|Excel|BibTeX|CSL-JSON|[A-Z][A-Z_\d]+)\b|\S+[@/]\S+"
)
READ_ATTRIBUTES = {"alt", "aria-label", "title", "placeholder", "hx-confirm", "data-confirm"}
AS_WRITTEN = {"code", "pre", "kbd", "script", "style"}
UNSEEN_BLOCKS = {"width", "bodyclass", "coltype"}
# Words in a tag or a filter: a capital or several words, unless `_()` is around them.
LITERAL = re.compile(r"""(?<!_\()(["'])((?:(?!\1).)*)\1|_\((["']).*?\3\)""")
PROSE = re.compile(r"^[A-Z][a-z]|,[A-Z][a-z]|[a-z] \w+ [a-z]|\bj [FM]\b")


class Words(HTMLParser):
    def __init__(self):
        super().__init__()
        self.found, self.depth = [], 0

    def handle_starttag(self, tag, attributes):
        self.depth += tag in AS_WRITTEN
        self.found += [value for name, value in attributes if name in READ_ATTRIBUTES and value]

    def handle_endtag(self, tag):
        self.depth -= tag in AS_WRITTEN

    def handle_data(self, data):
        if not self.depth:
            self.found.append(data)


def unmarked(source):
    html, in_tags, skip_to = [], [], None
    for token in Lexer(source).tokenize():
        command, *rest = token.contents.split() or [""]
        if skip_to:
            skip_to = None if command == skip_to else skip_to
        elif token.token_type == TokenType.TEXT:
            html.append(token.contents)
        elif token.token_type != TokenType.COMMENT:
            html.append(" ")
            if command in ("blocktranslate", "comment") or (
                command == "block" and rest[0] in UNSEEN_BLOCKS
            ):
                skip_to = f"end{command}"
            if command not in ("translate", "comment", "if", "elif"):
                literals = (found[2] or "" for found in LITERAL.finditer(token.contents))
                in_tags += filter(PROSE.search, literals)
                in_tags += re.findall(r"\|pluralize", token.contents)
    (words := Words()).feed("".join(html))
    words.close()
    texts = [" ".join(each.split()) for each in words.found]
    return in_tags + [each for each in texts if re.search(r"[^\W\d_]{2}", NAMES.sub("", each))]


def test_every_word_in_a_template_is_marked():
    found = {
        str(path.relative_to(TEMPLATES)): texts
        for path in sorted(TEMPLATES.rglob("*.html"))
        if (texts := unmarked(path.read_text()))
    }
    assert not found, "\n".join(f"{name}: {texts}" for name, texts in found.items())


@pytest.mark.parametrize(
    ("bare", "marked"),
    [
        ("<p>Save</p>", '<p>{% translate "Save" %}</p>'),
        ("{{ n }} notes", "{% blocktranslate %}{{ n }} notes{% endblocktranslate %}"),
        ('<nav aria-label="Site">', '<nav aria-label="{% translate "Site" %}">'),
        ('{% include "a.html" with label="Go" %}', '{% include "a.html" with label=_("Go") %}'),
        ('{{ on|yesno:"Stop,Start" }}', '{{ on|yesno:"open,closed" }}'),
        ('{{ at|date:"j M Y" }}', '{{ at|date:_("j M Y") }}'),
    ],
)
def test_words_are_found_wherever_they_stand(bare, marked):
    assert unmarked(bare)
    assert not unmarked(marked)
