"""Watched pages: what counts as a change on real ones, and how long many of them take."""

import random
import re
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from lxml import html

from benchmarks.engine.bench import JOB_SECONDS, Bench
from benchmarks.engine.load import LATENCY, long_page
from benchmarks.figures import Figure, require
from benchmarks.prose import Writer
from benchmarks.sites import Site
from filetext.pages import Unreadable
from filetext.web import documents
from filetext.web.whole import read_whole
from research.engine.documents import Document
from research.tracking import differences, walls
from tests.real_site import eventually
from tests.small_web import SmallWeb

URL = "https://shop.example/product"
PAGES, HOSTS = 500, 50
EDITS = 10  # of each kind, on each page

Tree = html.HtmlElement
Edit = Callable[[Tree, int], object]


def cosmetics(bench: Bench) -> Iterator[Figure]:
    """On pages that sell nothing, every cosmetic edit and some edits of their prose."""
    files = sorted((bench.data.folder.parent / "pages").glob("*.html"))
    require(files, f"there is no folder of HTML files named pages beside {bench.data.folder}")
    mailed, told = {}, {}
    for file in files:
        source = documents.decode(file.read_bytes(), "", is_html=True)
        mailed |= {f"{file.stem} {k}": is_mailed(source, edit) for k, edit in COSMETIC.items()}
        before = read(edited(source, lambda *_: None, 0))
        for number, altered in enumerate(_with_other_content(source)):
            told[f"{file.stem} {number}"] = is_told(before, read(altered))
    alerts, misses = [k for k in mailed if mailed[k]], [k for k in told if not told[k]]
    yield Figure(f"cosmetic edits mailed, of {len(mailed)} {alerts}", len(alerts), at_most=0)
    yield Figure(f"edits of the content missed, of {len(told)} {misses}", len(misses), at_most=0)


def read(source: str) -> Document | None:
    with suppress(Unreadable):
        return Document(read_whole(source, URL), datetime.now(UTC))
    return None


def is_told(old: Document | None, new: Document | None) -> bool:
    if not (old and new) or walls.is_a_wall(old.page, new.page):
        return False
    return bool(differences.between(old, new)[0])


def is_mailed(source: str, edit: Edit) -> bool:
    """A page that can no longer be read sends a message too."""
    old, new = (read(edited(source, edit, turn)) for turn in (1, 2))
    return not (old and new) or walls.is_a_wall(old.page, new.page) or is_told(old, new)


def unchanged(bench: Bench) -> Iterator[Figure]:
    """Their servers give no ETag, so each page is downloaded whole."""
    count, blocks = bench.setup.scaled(PAGES, at_least=2), long_page(Writer(0), "ferries")[:8]
    with SmallWeb(HOSTS, LATENCY) as web, bench.site(web) as site:
        urls = [
            web.publish(f"Page {n}", *blocks, host=n % HOSTS, listed=False) for n in range(count)
        ]
        mission, seconds = _watch(site, urls), []
        for _ in range(2):
            copies, started = (
                site.column("SELECT sealed_document FROM research_copy"),
                time.perf_counter(),
            )
            changes = _run(site, mission)
            seconds.append(time.perf_counter() - started)
        require(f"{count:,} unchanged" in changes["summary"], changes["summary"])
        now = site.column("SELECT sealed_document FROM research_copy")
        new = len({*map(bytes, now)} - {*map(bytes, copies)}) + len(
            site.column("SELECT id FROM research_snapshot")
        )
    yield Figure(f"the first look at {count} pages on {HOSTS} hosts", seconds[0], "s")
    yield Figure("the second, with none changed", seconds[1], "s", 60)
    yield Figure("new copies and snapshots", new, at_most=0)


def _watch(site: Site, urls: list[str]) -> str:
    return site.call("POST", "/missions", objective="Watch", depth="feeds", pages=urls)["id"]


def _run(site: Site, mission: str) -> dict[str, Any]:
    site.call("POST", f"/missions/{mission}/run")
    newest = lambda: site.call("GET", f"/missions/{mission}")["runs"][0]  # noqa: E731
    eventually(lambda: newest()["status"] != "running", JOB_SECONDS, 0.5)
    require(run_changes := newest()["changes"], f"the run failed: {newest()['remark']}")
    return run_changes


def edited(source: str, edit: Edit, turn: int) -> str:
    tree = html.document_fromstring(re.sub(r"^\s*<\?xml[^>]*>", "", source))
    edit(tree, turn)
    return html.tostring(tree, encoding="unicode", doctype="<!doctype html>")


def _prose(tree: Tree) -> list[Tree]:
    """Paragraphs and cells that are in the page's main text, as the engine reads it."""
    try:
        text = documents.read_html(html.tostring(tree, encoding="unicode"), "").text
    except Unreadable:
        return []
    own = ((each, " ".join((each.text or "").split())) for each in tree.iter("p", "td", "li"))
    return [
        each
        for each, words in own
        if len(words) > (1 if each.tag == "td" else 40) and words in text
    ]


def _with_other_content(source: str) -> Iterator[str]:
    chance, tree = random.Random(0), html.document_fromstring(edited(source, lambda *_: None, 0))
    prose = _prose(tree)
    with_digits = [each for each in prose if re.search(r"\d", each.text)]
    changes: list[tuple[list[Tree], Callable[[str], str]]] = [
        (with_digits, lambda text: re.sub(r"\d", lambda d: str(int(d[0]) % 9 + 1), text, count=1)),
        (
            [each for each in prose if each.tag == "p"],
            lambda text: f"The offer ends in spring. {text}",
        ),
        (
            [each for each in prose if each.tag == "p"],
            lambda text: re.sub(r" (?=[a-z])", " not ", text, count=1),
        ),
    ]
    for elements, change in changes:
        for element in chance.sample(elements, min(EDITS, len(elements))):
            original, element.text = element.text, change(element.text)
            if element.text != original:
                yield html.tostring(tree, encoding="unicode", doctype="<!doctype html>")
            element.text = original


def _put(markup: str, where: str) -> Edit:
    """At the start or end of the body, in the head, or after the headline or some prose."""

    def edit(tree: Tree, turn: int) -> None:
        new = html.fragment_fromstring(
            markup.format(n=turn + 2, word=("", "Garden", "Winter")[turn])
        )
        paragraphs = [each for each in _prose(tree) if each.tag == "p"] if where == "text" else []
        if where == "headline":
            paragraphs = tree.xpath("//h1")
        if paragraphs:
            paragraphs[0].addnext(new)
        else:
            parent = tree.head if where == "head" else tree.body
            parent.insert(0 if where == "start" else len(parent), new)

    return edit


def _each(path: str, change: Callable[[Tree], object]) -> Edit:
    return lambda tree, turn: [change(each) for each in tree.xpath(path) if turn == 2]


def _retyped(change: Callable[[str], str]) -> Edit:
    return _each("//p[text()]", lambda each: setattr(each, "text", change(each.text or "")))


COSMETIC: dict[str, Edit] = {
    "script": _put("<script>window.nonce = '{word}{n}'</script>", "head"),
    "meta": _put('<meta name="csrf-token" content="{word}{n}">', "head"),
    "comment": _put("<div><!-- built in {n} ms --></div>", "text"),
    "hidden": _put('<p style="display:none">{word} token {n}</p>', "text"),
    "menu": _put('<nav><a href="/a">{word} sale</a> <a href="/b">Top {n}</a></nav>', "start"),
    "cookies": _put(
        '<div class="cookie-banner"><p>We and our {n} partners use cookies.</p></div>', "start"
    ),
    "footer": _put("<footer><p>© 202{n} {word} Media. All rights reserved.</p></footer>", "end"),
    "related": _put(
        '<aside><h2>Most read</h2><p><a href="/c">{word} tips for {n} days</a></p></aside>', "end"
    ),
    "advert": _put(
        '<div class="ad-slot"><p>{word} furniture is {n}0% off until Sunday.</p></div>', "text"
    ),
    "age": _put("<p>Updated {n} minutes ago</p>", "text"),
    "age-in-german": _put("<p>vor {n} Stunden</p>", "text"),
    "timestamp": _put("<p>Last updated: 2026-05-0{n} 1{n}:30 UTC</p>", "text"),
    "counter": _put("<p>1,20{n} views</p>", "text"),
    "sponsored": _put(
        "<div><span>Sponsored</span><p>{word} chairs, only €{n}9.00</p></div>", "headline"
    ),
    "reviews": _put("<p>4.5 stars (12{n} reviews)</p>", "headline"),
    "countdown": _put("<p>The offer ends in 0{n}:14:5{n}</p>", "headline"),
    "suggestions": _put(
        '<section><h2>You may also like</h2><a href="/{n}">{word} lamp €{n}9</a></section>', "end"
    ),
    "tracking-links": _each(
        "//a[@href]", lambda each: each.set("href", f"{each.get('href')}?utm_id=2")
    ),
    "classes": _each(
        "//p | //td", lambda each: each.set("class", f"{each.get('class', '')} css-9x")
    ),
    "pictures": _each("//img", lambda each: each.set("src", "/other.png")),
    "spacing": _retyped(lambda text: text.replace(" ", " \n  ")),
    "hard-spaces": _retyped(lambda text: text.replace(" ", "\xa0")),
    "quotes": _retyped(lambda text: text.translate(str.maketrans("'’\"“”", '’\'”""'))),
    "wrappers": _each("//strong | //b | //em", lambda each: setattr(each, "tag", "span")),
}
