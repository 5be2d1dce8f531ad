"""Sets aside the parts of a paragraph that Markdown must not touch: code, TeX, links, markers.

Every pattern here gives up at the next opener of its own kind. That keeps a text of ten thousand
unclosed brackets linear, which Python-Markdown's own patterns for these things are not.
"""

import html
import re
from xml.etree.ElementTree import Element

from language.markdown import LINK
from research.reports.content import MARKER
from research.reports.links import host_of, is_web_url

UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
TICKET = re.compile(r"\x0e(\d+)\x0f")

SPAN = re.compile(
    rf"""(?=[`$\\\[!<&h \n])(?:
      (?<!`)(?P<ticks>`{{1,3}}+)(?!`)(?P<code>.+?)(?<!`)(?P=ticks)(?!`)
    | (?<!\$)\$\$(?P<dollars>(?>[^$\\]|\\.)++)\$\$(?!\$)
    | (?<!\$)(?!(?<=\d)\$[^\\^_])\$(?P<dollar>(?!\s)(?>[^$\\`]|\\.){{1,2000}}+)(?<!\s)\$(?![\d$])
    | \\\[(?P<brackets>(?>[^\\]|\\[^\[\]])++)\\\]
    | \\\((?P<parens>(?>[^\\]|\\[^()])++)\\\)
    | (?P<newline>(?:\\|[ ][ ])\n|\n(?=\*\*[^*\n]{{1,60}}(?::\*\*|\*\*:)|\(\d\d?\)[ ])
        | <(?i:br)[ ]?/?>)
    | \\(?P<escaped>[!-/:-@\[-`{{-~])
    | [ ]?(?P<marker>{MARKER.pattern.replace(" ", "[ ]")})
    | {LINK.pattern}
    | [ ]?<cite[ ]url=["'](?P<cited>[^\s"<>]+)["'][ ]?/?>
    | (?P<ignored></cite>)
    | <(?P<angled>https?://[^\s<>]++)>
    | (?P<bare>https?://(?>[^\s<>()\[\]"`*|\\\u3000-\u303f\uff00-\uffef]|\([^\s()<>]*+\))++)
    | (?P<entity>&\#?\w{{1,30}};)
    )""",
    re.VERBOSE | re.DOTALL,
)
PRICE = re.compile(
    r"[\d.,]++[kKmMbB]?\+?(?:[*_)]*[ /-](?:a )?[^\W\d]{2}|[*)]*[,.;:]?\s+[(|\[*]|\*\*)"
)


class Placeholders:
    """Holds finished pieces. A ticket stands in the text for each, and Markdown ignores it."""

    def __init__(self) -> None:
        self.pieces: list[Element | str] = []

    def put(self, piece: Element | str) -> str:
        self.pieces.append(piece)
        return f"\x0e{len(self.pieces) - 1}\x0f"


def element(tag: str, text: str = "", attributes: dict[str, str] | None = None) -> Element:
    made = Element(tag, attributes or {})
    made.text = text
    return made


def printable(text: str) -> str:
    """`text` without control characters, so that it can drive no terminal and forge no ticket."""
    return UNPRINTABLE.sub(" ", text)


def hide_spans(text: str, placeholders: Placeholders, *, in_table: bool = False) -> str:
    """One line, in which only emphasis is left for Markdown to find."""
    parts = []
    done = at = 0
    while match := SPAN.search(text, at):
        piece, at = _read(match, in_table)
        if piece is not None:
            parts += [text[done : match.start()], placeholders.put(piece)]
            done = at
    return "".join([*parts, text[done:]]).replace("\n", " ")


def _read(match: re.Match[str], in_table: bool) -> tuple[Element | str | None, int]:
    """The piece that `match` stands for, or None for a false alarm, and where to read on."""
    kind, end = match.lastgroup or "", match.end()
    found = match[kind]
    match kind:
        case "code":
            code = found.replace("\\|", "|") if in_table else found
            return element("code", code.replace("\n", " ").strip() or " "), end
        case "dollar" | "dollars" | "parens" | "brackets":
            if _is_tex(kind, found):
                display = "block" if kind in ("dollars", "brackets") else "inline"
                return element("tex", found.strip(), {"display": display}), end
            return ("[", match.start() + 2) if kind == "brackets" else (None, match.start() + 1)
        case "newline":
            return element("br"), end
        case "marker":
            return element("cite", found), end
        case "target" | "title" if is_web_url(match["target"]):
            # An image becomes a link too, since loading it would tell its host what was read.
            label = re.sub(r"\\(?=[^\w\s])|[*`]", "", match["label"]).replace("\n", " ").strip()
            link = _link(match["target"], printable(html.unescape(label)))
            if match["title"]:
                link.set("title", match["title"])
            return link, end
        case "cited" if is_web_url(found):
            return element("a", host_of(found), {"href": found, "class": "aside"}), end
        case "angled" if is_web_url(found):
            return _link(found), end
        case "bare":
            url = found.rstrip(".,;:!?'_’”“»")
            return (_link(url), match.start() + len(url)) if is_web_url(url) else (None, end)
        case "escaped":
            return found, end
        case "entity":
            return printable(html.unescape(found)), end
        case "ignored":
            return "", end
    return None, match.start() + 1


def _link(url: str, label: str = "") -> Element:
    return element("a", label or url, {"href": url})


def _is_tex(kind: str, tex: str) -> bool:
    """Dollar signs also mark prices, and a backslash before a bracket also just escapes it."""
    if kind == "parens" or re.search(r"\\[a-zA-Z]", tex):
        return bool(tex.strip())
    if kind == "dollar":
        return not PRICE.match(tex) and tex[-1] not in "/(-–:" and tex[0] not in "),/"
    if kind == "dollars" and tex.strip().isalnum() and tex == tex.strip():
        return True
    return any(sign in tex for sign in "^_={}+<>")
