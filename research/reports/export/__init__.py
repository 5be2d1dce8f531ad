"""A report as a file to keep or hand on.

No converter is ever given the report's Markdown. Each format is written from the parsed tree, which
has no way to name a file or to embed an address, and the converters are sandboxed besides.
"""

from collections.abc import Sequence
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

from language.translation import gettext as _
from research.reports.content import Source, chart_from
from research.reports.export.as_html import as_html
from research.reports.export.as_markdown import as_markdown
from research.reports.export.as_pdf import as_pdf
from research.reports.export.as_references import as_bibtex, as_csl, as_ris
from research.reports.export.as_word import as_word
from research.reports.export.as_zip import as_zip, with_pictures
from research.reports.export.document import Document, Exported, ExportError
from research.reports.spans import printable

__all__ = [
    "FORMATS",
    "Document",
    "ExportError",
    "Exported",
    "as_files",
    "documents_installed",
    "export",
]

FORMATS = ("md", "html", "docx", "pdf", "bib", "ris", "csl", "zip")
REFERENCE_LISTS = {
    "bib": ("application/x-bibtex; charset=utf-8", ".bib", as_bibtex),
    "ris": ("application/x-research-info-systems; charset=utf-8", ".ris", as_ris),
    "csl": ("application/vnd.citationstyles.csl+json", ".json", as_csl),
}
WORD = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"


def documents_installed() -> bool:
    return all(find_spec(name) for name in ("pypandoc", "typst", "fontTools"))


def export(
    document: Document, format: str, *, stylesheet: str = "", font_dirs: Sequence[Path] = ()
) -> Exported:
    if format not in FORMATS:
        raise ExportError(
            _("Choose one of these formats: %(formats)s.") % {"formats": ", ".join(FORMATS)}
        )
    document = _cleaned(document)
    if format == "md":
        return Exported("text/markdown; charset=utf-8", ".md", as_markdown(document).encode())
    if format == "zip":
        return Exported("application/zip", ".zip", as_zip(document))
    if format == "html":
        return Exported("text/html; charset=utf-8", ".html", as_html(document, stylesheet).encode())
    if format in REFERENCE_LISTS:
        mime, suffix, write = REFERENCE_LISTS[format]
        return Exported(mime, suffix, write(document.content.sources).encode())
    if not documents_installed():
        raise ExportError(
            _(
                "Word and PDF need the optional extra “documents”. Ask the operator to run "
                'pip install ".[documents]" in Nightbrief’s folder, or export as HTML or Markdown.'
            )
        )
    if format == "docx":
        return Exported(WORD, ".docx", as_word(document))
    return Exported("application/pdf", ".pdf", as_pdf(document, font_dirs))


def as_files(document: Document, name: str, prefix: str, facts: dict[str, str]) -> dict[str, bytes]:
    """Markdown with `facts` in its front matter, and its charts, by their paths."""
    return with_pictures(_cleaned(document), name, prefix, facts)


def _cleaned(document: Document) -> Document:
    """Without control characters, and with only those charts that are plain pictures."""
    pictures = (chart_from(chart.data) for chart in document.charts)
    kept = {n: chart for n, chart in enumerate(pictures) if chart}
    notices = tuple(map(_line, document.notices))
    if len(kept) < len(document.charts):
        notices += (_("A chart was left out, because it is not a picture that can be exported."),)
    positions = document.content.chart_positions
    content = replace(
        document.content,
        chart_positions=tuple(positions[n] for n in kept if n < len(positions)),
        sources=tuple(map(_cleaned_source, document.content.sources)),
        text=document.content.with_trail_under(document.wording.trail),
    )
    title = _line(document.title) or document.wording.report
    charts, byline = tuple(kept.values()), _line(document.byline)
    return replace(
        document, title=title, content=content, charts=charts, byline=byline, notices=notices
    )


def _cleaned_source(source: Source) -> Source:
    return replace(
        source,
        title=_line(source.title),
        url=source.url and printable(source.url),
        authors=tuple(map(_line, source.authors)),
        doi=_line(source.doi),
        venue=_line(source.venue),
    )


def _line(text: str) -> str:
    return " ".join(printable(text).split())
