"""Titles and abstracts, which are plain text with some HTML in it."""

import re

from language.markdown import without_entities

_BLOCKS = {"p", "br", "div", "li", "ul", "ol", "td", "tr", "blockquote", "title", "sec"}
_BLOCKS |= {f"h{level}" for level in range(1, 7)}
_STYLES = {"i", "b", "u", "em", "strong", "sub", "sup", "span", "wbr"}
# An attribute must have a value, so that "x<y and z>3" is not taken for a tag.
_TAG = re.compile(
    r"""<(/?)([a-z][\w:-]*)((?:\s+[\w:-]+=(?:"[^"<]*"|'[^'<]*'|[^\s"'<>]+))*\s*/?)>""", re.I
)
_EXPONENT = re.compile(r"(?<=\d)<sup>(?=[-−+–]?\d)")


def without_markup(marked: str) -> str:
    """A blank line stands for the edge of a block."""
    known = _STYLES | {name.lower() for is_end, name, __ in _TAG.findall(marked) if is_end}

    def blank(tag: re.Match[str]) -> str:
        if (name := tag[2].lower()).rpartition(":")[2] in _BLOCKS:
            return "\n\n"
        return "" if name in known or tag[3] else tag[0]  # as in List<T>

    marked = _EXPONENT.sub("^", marked)  # or ten to the sixth would read as 106
    return without_entities(_TAG.sub(blank, marked))
