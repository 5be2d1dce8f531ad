"""The pieces of Markdown that are the same in notes, reports and whatever else a person types."""

import html
import re

# The two halves of a link, for use in other patterns
LABEL = r"\[(?P<label>(?>[^\[\]]++|\[[^\[\]]*+\])*+)\]"
TARGET = r"""\(<?(?P<target>(?>[^\s()<>]|\([^\s()]*+\))++)>?(?:[ ]"(?P<title>[^"\n]{0,300})")?\)"""
LINK = re.compile(f"!?{LABEL}{TARGET}")
ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~])")
# A bar that is escaped or in code parts no cells.
CELL = re.compile(r"\|(?!\s*$)((?>\\.?|`[^`]*`|[^|])*+)")
# As people type it, which is looser than what a renderer takes for a list
BULLET = re.compile(r"^\s*(?:[•·◦▪]\s*|(?:[-*+–—]|\(?(?:\d{1,3}|[a-z])[.)])\s+)")
_ENTITY = re.compile(r"&#?\w{1,32};")  # without its semicolon, "&copy=2" is part of an address


def without_entities(text: str) -> str:
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
