"""A report's words alone, for searching. Far quicker than parsing it, and a little rougher."""

import re

from research.reports.content import without_markers

LINE_MARKUP = re.compile(
    r"\n[ \t>]*+(?:(?:```|~~~).*|[-|:=*_ ]{3,}+(?=\n)|#{1,6} |[*+-] +|\d{1,3}[.)] +)?"
)
LINK = re.compile(r"\[([^\[\]]*+)\]\((?:[^\s()]|\([^\s()]*+\))*+\)")
TAG = re.compile(r"<(?:br ?/?|/?cite[^<>]*+)>")
UNDERSCORES = re.compile(r"_(?:(?<!\w_)_*+|_?(?!\w))")
ESCAPE = re.compile(r"\\([^\w\s])")
ESCAPED_SIGN = re.compile(r"&#(3[3-9]|[4-9]\d|1[01]\d|12[0-6]);")


def plain_text(markdown: str) -> str:
    """One line for each line of `markdown` that has words, without markers and markup."""
    text = LINE_MARKUP.sub("\n", without_markers(f"\n{markdown}\n"))
    text = LINK.sub(r"\1", text.replace("![", "["))
    text = UNDERSCORES.sub("", TAG.sub(" ", text))
    text = ESCAPE.sub(r"\1", text).replace("*", "").replace("`", "").replace("|", " ")
    text = ESCAPED_SIGN.sub(lambda found: chr(int(found[1])), text)
    lines = (" ".join(line.split()) if "  " in line else line.strip() for line in text.split("\n"))
    return "\n".join(filter(None, lines))
