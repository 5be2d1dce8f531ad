"""Markdown with front matter, beside its charts as files, as a notes app would keep it."""

import io
import re
import zipfile

from research.reports.export.as_markdown import as_markdown, quoted
from research.reports.export.document import Document
from research.reports.links import is_web_url

# A notes app renders a property as Markdown in some places and as it stands in others.
OPENS_MARKUP = re.compile(r"<(?=\S)|\[(?=\[)|\](?=[(\[])|~(?=~~)|&(?=#?\w+;)")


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
        "title": _plain(document.tree().title or document.title),
        "date": document.day,
        **more_facts,
        "byline": _plain(document.byline),
        "lang": document.language,
        "sources": [quoted(s.url) for s in document.content.sources if s.url and is_web_url(s.url)],
    }
    known = {name: value for name, value in facts.items() if value}
    front = yaml.safe_dump(known, allow_unicode=True, sort_keys=False, width=10_000)
    text = f"---\n{front}---\n\n{as_markdown(document, list(pictures))}"
    return {name: text.encode(), **pictures}


def _plain(text: str) -> str:
    return OPENS_MARKUP.sub("\\g<0>\N{WORD JOINER}", text.replace("`", "'"))
