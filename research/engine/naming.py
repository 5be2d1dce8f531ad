"""Whether a text names a page."""

import re

from language import spelling, words
from research.engine.documents import Document

_QUALIFIER = re.compile(r"\s*\([^()]*\)$|\s+[-–—|:]\s.*|,\s.*")


def names_page(text: str, document: Document) -> bool:
    return is_named(text, document.page.title)


def is_named(text: str, title: str) -> bool:
    """Whether the text has this title as a name, leaving aside a site's name or a "(film)"."""
    name = _QUALIFIER.sub("", title).removeprefix("The ")
    if len(name) < 3 or (words.is_stop_word(name) and " " not in name):
        return False
    if " " not in name:  # in lower case it would be an ordinary word
        is_ordinary = name.isalpha() and name.islower()
        return not is_ordinary and bool(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text))
    return spelling.spaced(name) in spelling.spaced(text)
