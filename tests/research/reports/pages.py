"""Reading HTML back as a browser would."""

from bs4 import BeautifulSoup

from research.reports.content import Content, Source
from research.reports.render import render

NOTE = "/notes/0b9f6c1e-52d4-4c7a-9d3e-7a1f20c4e8b5/"
SOURCES = (
    Source(1, "https://www.tides.example/tables", "Tide tables"),
    Source(2, "https://vertexaisearch.cloud.google.com/grounding-api-redirect/abc", "kelp.example"),
    Source(3, NOTE, "Harbour diary"),
    Source(4, None, "A phone call"),
)
ACTIVE_TAGS = ["script", "style", "iframe", "object", "embed", "svg", "form", "link", "base", "img"]


def soup(html):
    return BeautifulSoup(html, "html.parser")


def page(text):
    return soup(render(Content(text, SOURCES)).html)


def texts(page, selector):
    return [" ".join(node.get_text().split()) for node in page.select(selector)]


def active_content(page):
    found = [node.name for node in page.find_all(ACTIVE_TAGS)]
    for node in page.find_all():
        found += [name for name in node.attrs if name.startswith("on") or name in ("style", "src")]
        if not node.get("href", "#").lower().startswith(("#", "http://", "https://")):
            found.append(node["href"])
    return found
