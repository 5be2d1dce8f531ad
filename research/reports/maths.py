"""TeX as MathML, and as plain words for places that cannot hold markup."""

import html
import re
import unicodedata
from xml.etree.ElementTree import Element

from research.reports.content import MARKER
from research.reports.spans import printable

MAX_LENGTH = 2000
MAX_NESTING = 40
# A few macros that call each other expand without bound.
DEFINITION = re.compile(r"\\(?:[egx]?def|let|(?:re)?new[a-z]+|provide[a-z]+|Declare[A-Za-z]+)\b")
COMMAND = re.compile(r"\\[a-zA-Z]+")
DECORATION = re.compile(r"\\(?:math[a-z]+|text[a-z]*|operatorname|left|right)\{?([^{}\\]*)\}?")
OPERANDS = {"mfrac": 2, "mroot": 2, "msub": 2, "msup": 2, "msubsup": 3}
ALPHABETS = {
    "bold": "BOLD",
    "bold-italic": "BOLD ITALIC",
    "double-struck": "DOUBLE-STRUCK",
    "fraktur": "FRAKTUR",
    "script": "SCRIPT",
    "sans-serif": "SANS-SERIF",
}


def typesettable(tex: str) -> str | None:
    """`tex` made ready for a converter, or None if it should be shown as it was typed."""
    braces = re.sub(r"\\.", "", tex)
    if len(tex) > MAX_LENGTH or DEFINITION.search(tex) or braces.count("{") != braces.count("}"):
        return None
    # Gemini rewrites an index such as A[2] into a marker. It cites nothing, but it stays visible.
    tex = MARKER.sub(lambda marker: rf"\text{{{marker[0]}}}", tex)
    # The converters drop an equation's number or fail on it, and the text may refer to it.
    tex = re.sub(r"\\tag\{([\w.]+)\}", r"\\qquad\\text{(\1)}", tex)
    # A report never means "%" as a comment, which would hide the rest of the line.
    return re.sub(r"(?<!\\)%", r"\\%", tex)


def to_mathml(tex: str, display: str) -> Element | None:
    """None for TeX that cannot be shown faithfully."""
    from latex2mathml.converter import convert_to_element  # its tables take 1 MB

    ready = typesettable(tex)
    if ready is None:
        return None
    # latex2mathml knows this layout only under its other name.
    ready = ready.replace("{aligned}", "{align*}")
    try:
        math = convert_to_element(ready, display=display)
    except Exception:  # It raises a dozen unrelated types, built-in ones among them.
        return None
    if _too_deep(math):
        return None
    for node in math.iter():
        node.text = printable(html.unescape(node.text or ""))
        if COMMAND.search(node.text) or len(node) != OPERANDS.get(node.tag, len(node)):
            return None
        if alphabet := ALPHABETS.get(node.get("mathvariant", "")):
            node.text = "".join(_styled(letter, alphabet) for letter in node.text)
    return math if any(node.text for node in math.iter()) else None


def spell_out(tex: str) -> str:
    """A formula for a table of contents or a quoted sentence: "\\pi r^2" gives "π r^2"."""
    return COMMAND.sub(_symbol, DECORATION.sub(r"\1", tex))


def _symbol(command: re.Match[str]) -> str:
    from latex2mathml.symbols_parser import convert_symbol

    code = convert_symbol(command[0])
    return chr(int(code, 16)) if code else command[0]


def _too_deep(math: Element) -> bool:
    level = [math]
    for _ in range(MAX_NESTING):
        level = [child for node in level for child in node]
    return bool(level)


def _styled(letter: str, alphabet: str) -> str:
    """Chromium ignores `mathvariant`, so the letter itself has to be the bold or script one."""
    name = unicodedata.name(letter, "").removeprefix("LATIN ").replace("LETTER ", "")
    name = name.removeprefix("GREEK ")
    for candidate in (f"MATHEMATICAL {alphabet} {name}", f"{alphabet} {name}"):
        try:
            return unicodedata.lookup(candidate)
        except KeyError:
            continue
    return letter
