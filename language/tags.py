"""The tags that part a prompt's material from its instructions."""

import re

# The engine's own, which a small model heeds wherever they stand.
_PARTS = "brief|doubts|draft|earlier|notebook|passages|results|run|sections|sentence"


def tagged(tag: str, text: str) -> str:
    """A tag within the text leaves a mark, or what stands around it could join into another."""
    inside = re.sub(rf"(?i)<\s*+/?\s*+(?:{tag}|{_PARTS})\s*+>", "…", text)
    return f"<{tag}>\n{inside}\n</{tag}>"
