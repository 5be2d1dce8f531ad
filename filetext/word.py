"""Word documents. mammoth reads them, once what it would drop has been written as ordinary text."""

import re

import mammoth
from lxml import etree

from filetext import equations, limits, markup, zips
from filetext.converters import Converted, left_out
from filetext.pages import Unreadable
from language.translation import gettext_noop

MOST_TAGS = 500_000
MOST_COLUMNS = 63  # as in Word
W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
STYLES = "\n".join(
    [
        "comment-reference => span",
        *(
            f"p[style-name='{name}'] => pre:separator('\\n')"
            for name in ("Code", "Code Block", "Source Code", "HTML Preformatted", "Macro Text")
        ),
    ]
)
DAMAGED = gettext_noop("It is damaged or not a Word document. Open it and save it again as .docx.")

_WITH_TEXT = ("word/document", "word/footnotes", "word/endnotes", "word/comments.")
_MARGINS = ("word/header", "word/footer")
_TO_MEND = (b"oMath", b"gridBefore", b"fldSimple", b"NOTEREF")


def read(data: bytes) -> Converted:
    with zips.office_file(data, damaged=DAMAGED, suffix=".docx", most_tags=MOST_TAGS) as parts:
        mended = {
            name: _mended(xml)
            for name, xml in parts.items()
            if name.startswith(_WITH_TEXT) and any(word in xml for word in _TO_MEND)
        }
        html = mammoth.convert_to_html(
            zips.packed(parts | mended),
            style_map=STYLES,
            convert_image=lambda image: [],
            include_embedded_style_map=False,
        ).value
        margins = [
            _margin(xml) for name, xml in sorted(parts.items()) if xml and name.startswith(_MARGINS)
        ]
    lines = (f"Header or footer: {text}" for text in dict.fromkeys(filter(None, margins)))
    text = "\n\n".join([markup.convert(html).markdown, *lines]).strip()
    return Converted("", text, left_out(zips.unread_in(parts)))


def _mended(xml: bytes) -> bytes:
    try:
        root = etree.fromstring(xml)
    except etree.XMLSyntaxError as error:
        if "depth" in str(error):
            raise Unreadable(limits.TOO_COMPLEX) from None
        raise
    for equation in equations.outermost(root):
        run = etree.Element(f"{W}r")
        etree.SubElement(run, f"{W}t").text = equations.as_text(equation)
        equation.getparent().replace(equation, run)
    for skipped in list(root.iter(f"{W}gridBefore")):  # a row that starts further right
        properties = skipped.getparent()
        for _ in range(min(int(skipped.get(f"{W}val", 0)), MOST_COLUMNS)):
            properties.addnext(etree.Element(f"{W}tc"))
    etree.strip_tags(root, f"{W}fldSimple")  # or else the field's words would be dropped
    for style in root.iterfind(f".//{W}r/{W}rPr/{W}rStyle[@{W}val='FootnoteReference']"):
        for text in style.getparent().itersiblings(f"{W}t"):  # a second reference to a note
            text.text = re.sub(r"\d+", r"[\g<0>]", text.text or "")
    return etree.tostring(root)


def _margin(xml: bytes) -> str:
    """Empty if it holds no more than a page number."""
    lines = ("".join(t.text or "" for t in p.iter(f"{W}t")) for p in etree.XML(xml).iter(f"{W}p"))
    text = " ".join(" ".join(lines).split())
    return "" if re.fullmatch(r"(?i)(?:page|seite|of|von|[\W\d])*", text) else text
