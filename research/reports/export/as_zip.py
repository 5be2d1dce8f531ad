"""Markdown with front matter, beside its charts as files, as a notes app would keep it."""

import io
import zipfile

from research.reports.export.as_markdown import as_markdown
from research.reports.export.document import Document
from research.reports.links import is_web_url


def as_zip(document: Document) -> bytes:
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, content in with_pictures(document, "report.md", "charts/", {}).items():
            archive.writestr(path, content)
    return data.getvalue()


def with_pictures(
    document: Document, name: str, prefix: str, more_facts: dict[str, str]
) -> dict[str, bytes]:
    """By path. Each picture's starts with `prefix`."""
    import yaml

    pictures = {
        f"{prefix}chart-{n}.{chart.mime.removeprefix('image/')}": chart.data
        for n, chart in enumerate(document.charts, 1)
    }
    facts = {
        "title": document.tree().title or document.title,
        "date": document.day,
        **more_facts,
        "byline": document.byline,
        "lang": document.language,
        "sources": [each.url for each in document.content.sources if is_web_url(each.url)],
    }
    known = {name: value for name, value in facts.items() if value}
    front = yaml.safe_dump(known, allow_unicode=True, sort_keys=False, width=10_000)
    text = f"---\n{front}---\n\n{as_markdown(document, list(pictures))}"
    return {name: text.encode(), **pictures}
