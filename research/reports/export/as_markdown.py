"""One Markdown file with footnotes and embedded charts.

Other renderers pass HTML through and load images, so the report is written afresh from its tree,
with everything escaped that they could take for either.

A notes app goes further. Its plug-ins run a fence by its language, code by how it starts, and
whatever follows "<%", both in the file and in each run of rendered text. Any plug-in can claim any
language, so no fence keeps its own, and code that could be a command is not marked as `code`.
"""

import re
from collections.abc import Sequence
from urllib.parse import quote
from xml.etree.ElementTree import Element

from research.reports.content import Source, cited_numbers
from research.reports.escaping import STARTS_A_BLOCK
from research.reports.export.document import Document, data_uri
from research.reports.links import is_web_url, name_of, telling_domain
from research.reports.maths import typesettable
from research.reports.references import details
from research.reports.tree import contents
from research.reports.wording import Wording

SPECIAL = re.compile(r"[\\`*\[\]{|$~]|(?<![^\W_])_|_(?![^\W_])|!$")
# A notes app's comments, fields and tags
NOTES_MARKUP = re.compile(r"(?<=%)%|(?<=:):|(?<=\s)#(?=[^\s\d])")
RISKY_CODE = re.compile(r"[<`|]|\]\(")
COMMAND_IN_A_SPAN = re.compile(r"\s*(?:[^\w\s./-]|[\w-]+(?:\[|:\s))")
COMMAND_IN_A_BLOCK = re.compile(r"\A\W*=|<%|```|~~~")
RISKY_TEX = re.compile(r"[`$]|\\(?:href|url|includegraphics|html|style|class|css|require|unicode)")
DIVIDERS = {"left": ":--", "center": ":-:", "right": "--:"}


def as_markdown(document: Document, chart_paths: Sequence[str] = ()) -> str:
    """Without `chart_paths`, the charts are embedded."""
    tree = document.tree()
    writer, wording = Writer(document, chart_paths), document.wording
    blocks = [
        f"# {_escape(tree.title or document.title)}",
        _paragraph(_escape(document.byline)),
        *(f"> **{_escape(notice)}**" for notice in document.notices),
        *(writer.block(node, nested=False) for node in tree.body),
    ]
    sources = document.content.sources
    if uncited := [source for source in sources if source.number not in writer.cited]:
        blocks += [
            f"## {wording.further_sources}",
            "\n".join(f"- {_source(source, wording)}" for source in uncited),
        ]
    blocks += [f"[^{s.number}]: {_source(s, wording)}" for s in sources if s.number in writer.cited]
    return "\n\n".join(filter(None, blocks)) + "\n"


class Writer:
    def __init__(self, document: Document, chart_paths: Sequence[str] = ()) -> None:
        self.charts = chart_paths or [data_uri(chart) for chart in document.charts]
        self.wording = document.wording
        self.listed = {source.number for source in document.content.sources}
        self.cited: set[int] = set()

    def block(self, node: Element, *, nested: bool = True) -> str:
        match node.tag:
            case "p":
                return _paragraph(self.inline(node))
            case "ul" | "ol":
                return self._list(node)
            case "blockquote":
                lines = "\n\n".join(map(self.block, node)).split("\n")
                return "\n".join(f"> {line}".rstrip() for line in lines)
            case "table":
                return self._table(node)
            case "pre":
                return _code_block(node.text or "", node.get("data-language", ""), nested)
            case "figure":
                n = int(node.attrib["n"])
                return f"![{self.wording.chart} {n + 1}]({self.charts[n]})"
            case "hr":
                return "***"
        return f"{'#' * int(node.tag[1])} {self.inline(node)}"

    def _list(self, node: Element) -> str:
        items = []
        for number, item in enumerate(node, int(node.get("start", 1))):
            bullet = (f"{number}. " if node.tag == "ol" else "- ").ljust(4)
            first, *rest = "\n\n".join(map(self.block, item)).split("\n")
            indented = (line and " " * len(bullet) + line for line in rest)
            items.append("\n".join([bullet + first, *indented]))
        return ("\n\n" if any("\n" in item for item in items) else "\n").join(items)

    def _table(self, node: Element) -> str:
        rows = [[self.inline(cell, in_table=True) for cell in row] for row in node.iter("tr")]
        rows.insert(1, [DIVIDERS.get(cell.get("align", ""), "---") for cell in node.iter("th")])
        return "\n".join(f"| {' | '.join(row)} |" for row in rows)

    def inline(self, node: Element, *, in_table: bool = False) -> str:
        written = [""]
        for part in contents(node):
            text = _escape(part) if isinstance(part, str) else self._span(part, in_table)
            # Side by side, "[^1]" and "(x)" would be a link, and two code spans would be one.
            seam = written[-1][-1:] + text[:1]
            if seam in ("](", "``", "$$") or (seam == "]:" and node.tag == "p" and not node.text):
                written.append("&#8288;")
            written.append(text)
        return _without_templates("".join(written))

    def _span(self, node: Element, in_table: bool) -> str:
        text = node.text or ""
        match node.tag:
            case "em" | "strong":
                mark = "*" if node.tag == "em" else "**"
                inner = self.inline(node, in_table=in_table)
                return f"{' ' if inner.startswith(' ') else ''}{mark}{inner.lstrip(' ')}{mark}"
            case "mark":
                return self.inline(node, in_table=in_table)
            case "del":
                return f"~~{self.inline(node, in_table=in_table)}~~"
            case "a":
                link = _link(text, node.attrib["href"])
                return f" ({link})" if node.get("class") == "aside" else link
            case "cite":
                numbers = cited_numbers(text)
                self.cited.update(numbers)
                return "".join(
                    f"[^{n}]" if n in self.listed else rf" \[cite: {n}\]" for n in numbers
                )
            case "tex":
                return _formula(text, node.attrib["display"], in_table)
            case "code":
                return _code(text)
        return "<br>"


def _escape(text: str) -> str:
    text = re.sub(r"&(?=#?\w+;)", "&amp;", text.replace("\n", " ")).replace("<", "&lt;")
    text = NOTES_MARKUP.sub(lambda found: f"&#{ord(found[0])};", SPECIAL.sub(r"\\\g<0>", text))
    return _without_templates(text)


def _without_templates(text: str) -> str:
    return text.replace("&lt;%", "&lt;&#8288;%")


def _paragraph(text: str) -> str:
    return STARTS_A_BLOCK.sub(r"\g<0>\\", text.strip())


def _entities(text: str) -> str:
    text = re.sub(r"[\n&<>\\`*_\[\]{|$~%=:]", lambda found: f"&#{ord(found[0])};", text)
    return text.replace("&#60;&#37;", "&#60;<wbr>&#37;")  # which copying leaves out


def _code(code: str) -> str:
    """Renderers disagree on where a code span ends, so risky code does not rely on being one."""
    code = code.replace("\n", " ")
    is_risky = RISKY_CODE.search(code) or COMMAND_IN_A_SPAN.match(code)
    return f"<samp>{_entities(code)}</samp>" if is_risky else f"`{code}`"


def _code_block(code: str, language: str, nested: bool) -> str:
    if COMMAND_IN_A_BLOCK.search(code) or (nested and RISKY_CODE.search(code)):
        return f"<pre>{_entities(code)}</pre>"
    return f"```{language and f'text ({language})'}\n{code}\n```"


def _formula(tex: str, display: str, in_table: bool) -> str:
    ready = typesettable(tex)
    if ready is None or RISKY_TEX.search(ready):
        return _code(tex)
    # A renderer that knows no maths reads this as ordinary Markdown.
    ready = " ".join(ready.split()).replace("<", r"\lt ")
    ready = re.sub(r"\](?=\()|\[(?=\[)", r"\g<0> ", ready)
    if in_table:
        ready = ready.replace(r"\|", r"\Vert ").replace("|", r"\vert ")
    dollars = "$$" if display == "block" else "$"
    return f"{dollars}{ready.strip()}{dollars}"


def _link(label: str, url: str) -> str:
    return f"[{_escape(label)}]({quoted(url)})"


def quoted(url: str) -> str:
    return quote(re.sub(r"%(?![0-9A-Fa-f]{2})", "%25", url), safe=":/?#@!&+,;=%")


def _source(source: Source, wording: Wording) -> str:
    name, domain = name_of(source), telling_domain(source)
    if not is_web_url(source.url):
        return _paragraph(_escape(name))
    more = "".join(f", {_escape(each)}" for each in (domain, details(source, wording)) if each)
    return _link(name, source.url or "") + more
