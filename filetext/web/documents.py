"""Reads HTML, Markdown and plain text."""

import re
from contextlib import suppress
from dataclasses import replace
from datetime import date
from itertools import accumulate, islice
from urllib.parse import urldefrag, urljoin, urlsplit

from lxml.html import HtmlElement

from filetext import causes, datelines, decoding, text
from filetext.converters import Converted
from filetext.pages import Ending, Link, Page, Unreadable
from filetext.web import cleaning
from filetext.web.blocks import Block, write_blocks
from filetext.web.cents import join_cents
from filetext.web.main_text import choose_main_text
from filetext.web.menus import menus_among
from filetext.web.metadata import read_metadata
from filetext.web.stubs import NOTICE, Signs
from filetext.web.teasers import Promise

MAX_LINKS, MAX_CONTENTS = 200, 1000
MAX_URL = 2000
BULLET = re.compile(r"\s*[-*•] +")


def decode(data: bytes, charset: str, *, is_html: bool) -> str:
    source = decoding.as_text(data, charset, is_html=is_html)[0]
    if len(re.findall("[\x00-\x08]", source[:2000])) > 2:
        raise Unreadable(causes.UNSUPPORTED)
    return source


def read_html(source: str, url: str, *, is_all_text: bool = False) -> Page:
    tree = cleaning.parse(source)
    base = _absolute(url, tree.xpath("string(//base/@href)")) or url
    promise = Promise.of(tree)
    signs = Signs.of(tree, is_paid=promise.is_paid)
    language = tree.get("lang", "").partition("-")[0].lower()
    metadata = read_metadata(tree, url)
    cleaning.remove_unseen(tree)
    join_cents(tree)
    cleaning.spell_out(tree)
    blocks = write_blocks(tree)
    labels = {link: link.text_content() for block in blocks for link in block.links}
    ending = Ending() if is_all_text else promise.held_against(tree, blocks)
    main = blocks if is_all_text else choose_main_text(tree, blocks)
    written, is_cut = text.within_limit(block.text for block in main)
    signs.refuse_stub(written)
    starts = dict(
        zip(main, accumulate((len(each) + 2 for each in written), initial=0), strict=False)
    )
    menus = list(menus_among(main[: len(written)]))
    return Page(
        url=url,
        title=metadata.title or text.file_name(url),
        text="\n\n".join(written),
        published=metadata.published or _byline_date(blocks, main, language),
        authors=metadata.authors,
        doi=metadata.doi,
        venue=metadata.venue,
        links=_links(main[: len(written)], labels, base=base, url=url),
        is_cut=is_cut,
        menu_starts=tuple(starts[block] for block in menus),
        contents=_contents(menus, base=base, url=url),
        ending=ending,
    )


def _byline_date(blocks: list[Block], main: list[Block], language: str) -> date | None:
    """From the title on, since a date above it is often today's. The main text may lack it."""
    titles = (n for n, block in enumerate(blocks) if block.element.tag == "h1")
    start = blocks.index(main[0]) if main and main[0] in blocks else 0
    start = min(titles, key=lambda n: abs(n - start), default=start)
    near = [*blocks[start : start + datelines.BLOCKS], *main[-1:]]
    own = (block.text for block in near if block.linked_size < block.size)
    return datelines.dateline(own, language if language.isalpha() else None)


def read_markdown(source: str, url: str) -> Page:
    import markdown

    source = re.sub(r"\A---\r?\n(?:\w[^\n]*:.*?\n)---\r?\n", "", source, flags=re.DOTALL)
    html = markdown.markdown(source, extensions=["tables", "fenced_code"])
    return read_html(f"<body>{html}</body>", url, is_all_text=True)


def read_converted(document: Converted, url: str) -> Page:
    page = read_markdown(document.markdown, url)
    return replace(page, title=text.one_line(document.title)[: text.MAX_TITLE] or page.title)


def read_plain(source: str, url: str) -> Page:
    chunks = re.split(r"\n\s*\n", "\n".join(source.splitlines()))
    written, is_cut = text.within_limit(filter(None, map(_plain_block, chunks)))
    Signs().refuse_stub(written)
    first_line = text.one_line(source.lstrip().partition("\n")[0]).lstrip("# ")
    title = first_line if 0 < len(first_line) <= 120 else text.file_name(url)
    published = datelines.dateline(written[: datelines.BLOCKS])
    ending = Ending(is_early=len(source) < NOTICE)
    return Page(url, title, "\n\n".join(written), published, is_cut=is_cut, ending=ending)


def _plain_block(chunk: str) -> str:
    if BULLET.match(chunk):
        items = map(text.one_line, re.split(rf"(?m)^{BULLET.pattern}", chunk))
        return "\n".join(f"- {item}" for item in items if item)
    if len(re.findall(r"(?m)^.*\S(?: {3,}|\t+)\S", chunk)) > 1:  # columns that are lined up
        return text.code(chunk)
    return text.paragraph(text.one_line(chunk))


def _links(
    blocks: list[Block], labels: dict[HtmlElement, str], *, base: str, url: str
) -> tuple[Link, ...]:
    links: dict[str, Link] = {}
    for element in dict.fromkeys(link for block in blocks for link in block.links):
        target = _absolute(base, element.get("href"))
        if target and target != url and target not in links:
            links[target] = Link(text.one_line(labels[element])[: text.MAX_TITLE], target)
            if len(links) == MAX_LINKS:
                break
    return tuple(links.values())


def _contents(menus: list[Block], *, base: str, url: str) -> tuple[Link, ...]:
    lines = islice((line for block in menus for line in block.linked_lines), MAX_CONTENTS)
    links = (Link(e.text[: text.MAX_TITLE], _absolute(base, e.link.get("href"))) for e in lines)
    return tuple(dict.fromkeys(each for each in links if each.url not in ("", url)))


def _absolute(base: str, reference: str) -> str:
    """Empty unless it is a web address without credentials."""
    with suppress(ValueError):
        target = urldefrag(urljoin(base, reference.strip())).url.replace(" ", "%20")
        parts = urlsplit(target)
        is_web = parts.scheme in ("http", "https") and parts.hostname and "@" not in parts.netloc
        if is_web and len(target) <= MAX_URL:
            return target
    return ""
