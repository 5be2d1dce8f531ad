"""A Word file in which each source is one real footnote, and is cross-referenced after that."""

import io
import re
from importlib.resources import files
from zipfile import ZIP_DEFLATED, ZipFile

from research.reports.content import Source
from research.reports.export.document import Document, data_uri
from research.reports.export.pandoc_tree import (
    PLAIN,
    Node,
    PandocTree,
    describe,
    has_long_cells,
    node,
    numbered,
    words,
)
from research.reports.export.programs import pandoc

STYLE = re.compile(r'<w:style [^>]*w:styleId="(\w+)".*?</w:style>', re.DOTALL)
DRAWING_SIZE = re.compile(r'(<(?:wp:extent|a:ext)) cx="(\d+)" cy="(\d+)"')
DRAWN_RULE = re.compile(r"<w:r>\s*<w:pict>.*?</w:pict>\s*</w:r>", re.DOTALL)
# A chart that does not fit moves to the next page, and leaves a gap of up to its own height.
MAX_CHART_HEIGHT = 12 * 360_000  # half a page: 12 cm, in the units that Word measures in
RAISED = '<w:rPr><w:rStyle w:val="FootnoteReference"/></w:rPr>'
OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
A4_WITH_FOOTER = (
    f'<w:sectPr><w:footerReference xmlns:r="{OFFICE}" w:type="default" r:id="footer"/>'
    '<w:pgSz w:w="11906" w:h="16838"/><w:pgMar w:top="1360" w:right="1360" w:bottom="1360" '
    'w:left="1360" w:header="680" w:footer="680" w:gutter="0"/></w:sectPr>'
)
FOOTER = (
    '<w:ftr xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main">'
    '<w:p><w:pPr><w:pStyle w:val="Footer"/></w:pPr>'
    '<w:fldSimple w:instr="PAGE"><w:r><w:t>1</w:t></w:r></w:fldSimple></w:p></w:ftr>'
)
FOOTER_RELATION = f'<Relationship Id="footer" Type="{OFFICE}/footer" Target="footer.xml"/>'
FOOTER_TYPE = (
    '<Override PartName="/word/footer.xml" ContentType='
    '"application/vnd.openxmlformats-officedocument.wordprocessingml.footer+xml"/>'
)


def as_word(document: Document) -> bytes:
    tree = document.tree()
    writer = WordTree(document)
    blocks = [
        _styled("Subtitle", [node("Para", words(document.byline))]),
        _styled("Notice", [node("Para", words(notice)) for notice in document.notices]),
        *writer.blocks(tree.body),
    ]
    # Word numbers footnotes by first appearance, so the list must follow that order too.
    if order := dict.fromkeys([*writer.footnotes, *writer.sources]):
        entries = (
            node("Para", describe(writer.sources[n], document.wording, with_url=True))
            for n in order
        )
        blocks += [
            node("Header", [1, PLAIN, words(document.wording.sources)]),
            _styled("Bibliography", [numbered([[entry] for entry in entries])]),
        ]
    title = node("MetaInlines", words(tree.title or document.title))
    language = {"lang": node("MetaString", document.language)} if document.language else {}
    return _restyled(
        pandoc(blocks, "docx", {"title": title} | language),
        whole_rows=not has_long_cells(tree.body),
    )


class WordTree(PandocTree):
    def __init__(self, document: Document) -> None:
        super().__init__(document.content.sources, document.wording)
        self.charts = document.charts
        self.footnotes: dict[int, int] = {}

    def citation(self, sources: list[Source]) -> list[Node]:
        comma = _xml(f"<w:r>{RAISED}<w:t>,</w:t></w:r>")
        return [part for source in sources for part in (comma, *self._reference(source))][1:]

    def _reference(self, source: Source) -> list[Node]:
        bookmark = 900_000 + source.number
        if number := self.footnotes.get(source.number):
            field = f'<w:fldSimple w:instr="NOTEREF _Ref{bookmark} \\f \\h">'
            return [_xml(f"{field}<w:r>{RAISED}<w:t>{number}</w:t></w:r></w:fldSimple>")]
        self.footnotes[source.number] = len(self.footnotes) + 1
        return [
            _xml(f'<w:bookmarkStart w:id="{bookmark}" w:name="_Ref{bookmark}"/>'),
            node("Note", [node("Para", describe(source, self.wording))]),
            _xml(f'<w:bookmarkEnd w:id="{bookmark}"/>'),
        ]

    def formula(self, math: Node, tex: str) -> Node:
        return math

    def chart(self, n: int) -> Node:
        image = node(
            "Image", [PLAIN, words(f"{self.wording.chart} {n + 1}"), [data_uri(self.charts[n]), ""]]
        )
        return _styled("Figure", [node("Para", [image])])


def _xml(markup: str) -> Node:
    return node("RawInline", ["openxml", markup])


def _styled(style: str, blocks: list[Node]) -> Node:
    return node("Div", [["", [], [["custom-style", style]]], blocks])


def _restyled(docx: bytes, *, whole_rows: bool) -> bytes:
    """Give pandoc's file our styles, an A4 page and page numbers, without a binary template."""
    with ZipFile(io.BytesIO(docx)) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    edits = {
        "word/styles.xml": _with_our_styles,
        "word/document.xml": lambda xml: _laid_out(xml, whole_rows),
        "word/_rels/document.xml.rels": lambda xml: _appended(xml, FOOTER_RELATION),
        "[Content_Types].xml": lambda xml: _appended(xml, FOOTER_TYPE),
    }
    parts |= {name: edit(parts[name].decode()).encode() for name, edit in edits.items()}
    parts["word/footer.xml"] = FOOTER.encode()
    restyled = io.BytesIO()
    with ZipFile(restyled, "w", ZIP_DEFLATED) as archive:
        for name, data in parts.items():
            archive.writestr(name, data)
    return restyled.getvalue()


def _appended(xml: str, child: str) -> str:
    end = xml.rindex("</")
    return xml[:end] + child + xml[end:]


def _with_our_styles(xml: str) -> str:
    sheet = files("research.reports.export").joinpath("word_styles.xml").read_text("utf-8")
    ours = {style[1]: style[0] for style in STYLE.finditer(sheet)}
    kept = STYLE.sub(lambda style: "" if style[1] in ours else style[0], xml)
    return _appended(kept, "".join(ours.values()))


def _laid_out(xml: str, whole_rows: bool) -> str:
    xml = re.sub(r"<w:sectPr\b.*</w:sectPr>|<w:sectPr ?/>", A4_WITH_FOOTER, xml, flags=re.DOTALL)
    # Word sets a paragraph that follows a table hard against it.
    gap = '<w:p><w:pPr><w:pStyle w:val="AfterTable"/></w:pPr></w:p>'
    xml = xml.replace("</w:tbl>", f"</w:tbl>{gap}")
    xml = DRAWN_RULE.sub('<w:pPr><w:pStyle w:val="Rule"/></w:pPr>', xml)
    if whole_rows:
        xml = re.sub(r"<w:tr>(?=\s*<w:tc>)", "<w:tr><w:trPr><w:cantSplit/></w:trPr>", xml)
    return DRAWING_SIZE.sub(_capped, xml)


def _capped(size: re.Match[str]) -> str:
    width, height = int(size[2]), int(size[3])
    scale = MAX_CHART_HEIGHT / max(height, MAX_CHART_HEIGHT)
    return f'{size[1]} cx="{round(width * scale)}" cy="{round(height * scale)}"'
