"""One HTML file that needs nothing else, and is allowed to load nothing else."""

import base64
import hashlib
from dataclasses import replace
from html import escape

from research.reports.export.document import Document, data_uri
from research.reports.links import is_note_url
from research.reports.render import render

PAGE_STYLE = """
body { background: var(--paper, #fff); color: var(--ink, #111); margin: 0; }
main { margin: 0 auto; max-width: 46rem; padding: 3rem 1.1rem 5rem; }
h1 { font: 650 clamp(1.6rem, 5vw, 2.2rem) / 1.2 var(--serif, serif); margin: 0 0 0.6rem; }
header { margin-bottom: 2.2rem; overflow-wrap: break-word; }
header p { color: var(--muted, #555); font: 0.95rem / 1.5 var(--sans, sans-serif); }
header .notice {
  background: var(--warn-soft, #fdf1dc); border-radius: var(--radius, 0);
  color: var(--warn, #8a5200); font-weight: 600; padding: 0.7rem 1rem;
}
@media print { body { background: none; color: #000; } main { max-width: none; padding: 0; } }
"""


def as_html(document: Document, stylesheet: str) -> str:
    # A link to one of the person's notes leads nowhere outside the site.
    listed = (replace(s, url=None) if is_note_url(s.url) else s for s in document.content.sources)
    content = replace(document.content, sources=tuple(listed))
    charts = tuple(map(data_uri, document.charts))
    report = render(content, charts, wording=document.wording, overlay=document.overlay)
    language = f' lang="{escape(document.language)}"' if document.language else ""
    title = escape(report.title or document.title)
    notices = "".join(f'<p class="notice">{escape(notice)}</p>' for notice in document.notices)
    sources = (
        f"<h2>{document.wording.sources}</h2>\n{report.sources_html}" if report.sources_html else ""
    )
    # A browser hashes the style after it has normalised the line ends.
    style = "\n".join((PAGE_STYLE + stylesheet).splitlines()).replace("</", "<\\/")
    digest = base64.b64encode(hashlib.sha256(style.encode()).digest()).decode()
    policy = (
        f"default-src 'none'; img-src data:; style-src 'sha256-{digest}'; "
        "base-uri 'none'; form-action 'none'"
    )
    return f"""<!doctype html>
<html{language}>
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta http-equiv="x-dns-prefetch-control" content="off">
<meta name="referrer" content="no-referrer">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>{style}</style>
</head>
<body>
<main>
<header><h1>{title}</h1><p>{escape(document.byline)}</p>{notices}</header>
<article class="report">
{report.html}
{sources}
</article>
</main>
</body>
</html>
"""
