"""A report's words alone, for searching. Far quicker than parsing it, and a little rougher."""

import re

from language.markdown import ESCAPE, LINK, without_entities
from research.reports.content import without_markers

LINE_MARKUP = re.compile(
    r"\n[ \t>]*+(?:(?:```|~~~).*|[-|:=*_ ]{3,}+(?=\n)|#{1,6} |[*+-] +|\d{1,3}[.)] +)?"
)
TAG = re.compile(r"<(?:br ?/?|/?cite[^<>]*+)>")
UNDERSCORES = re.compile(r"_(?:(?<!\w_)_*+|_?(?!\w))")


def plain_text(markdown: str) -> str:
    """One line for each line of `markdown` that has words, without markers and markup."""
    text = LINE_MARKUP.sub("\n", without_markers(f"\n{markdown}\n"))
    text = TAG.sub(" ", LINK.sub(r"\g<label>", text))
    text = UNDERSCORES.sub("", ESCAPE.sub(r"\1", text))
    text = without_entities(text.replace("*", "").replace("`", "").replace("|", " "))
    lines = (" ".join(line.split()) if "  " in line else line.strip() for line in text.split("\n"))
    return "\n".join(filter(None, lines))
