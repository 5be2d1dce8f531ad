"""Putting somebody else's text into a report's Markdown, so that it stays text."""

import re

# Entities rather than backslashes, because `\[` opens a formula and `\<` escapes nothing.
MARKUP = re.compile(r"[\\`*\[\]<>$|~#]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)|:(?=//)|^[-+=]")
STARTS_A_BLOCK = re.compile(r"^(?:(?=[#>+=:-])|\d+(?=[.)](?: |$)))")


def escape(text: str) -> str:
    """`text` is a single line."""
    text = MARKUP.sub(lambda match: f"&#{ord(match[0])};", text)
    return STARTS_A_BLOCK.sub(r"\g<0>\\", text)


def as_code(text: str) -> str:
    """A code span, which also keeps an address from becoming a link."""
    return f"`{' '.join(text.replace('`', ' ').replace('[cite:', '[cite').split())}`"
