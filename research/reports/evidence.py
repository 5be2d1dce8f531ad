"""What a report's own text shows about its sourcing. Nothing is fetched, so nothing is verified."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit
from xml.etree.ElementTree import Element

from research.reports.content import MARKER, Content, Source, cited_numbers
from research.reports.links import DOMAIN, REDIRECT_HOST, domain_of, host_of
from research.reports.sentences import passage_text, passages, sentences_of
from research.reports.tree import HEADINGS, contents, parse

# Amounts, shares and measurements. Years, versions and the numbers of sections are not figures.
FIGURE = re.compile(
    r"[$€£¥₹] ?\d|\b(?:USD|EUR|GBP|CHF|DKK|SEK|NOK|JPY) ?\d"
    r"|\d ?(?:[%％‰$€£¥₽°×万億亿円元]|(?:x|bn|[kKMB]|[kMGT]Wh?|[KMGT]B|kg|km|mg|ms|Mio|Mrd|млн|млрд"
    r"|USD|EUR|GBP|CHF|DKK|SEK|NOK|Euros?|[Dd]ollars?|Milli(?:on|ard)en|thousand)\b)"
    r"|(?<![\w.,])\d{1,3}(?:[,.\u202f]\d{3}){1,5}(?![.,]?\d)"
    r"|\b(?:per ?cent|Prozent|(?:m|b|tr)illion)\b"
)


class CitedSource(NamedTuple):
    source: Source
    domain: str
    sentences: tuple[str, ...]


class DomainCount(NamedTuple):
    domain: str
    count: int  # type: ignore[assignment]  # hides tuple.count, which nobody needs here


class Avoided(NamedTuple):
    source: Source
    entry: str


@dataclass(frozen=True)
class Evidence:
    sources: tuple[CitedSource, ...]
    domains: tuple[DomainCount, ...]
    uncited_figures: tuple[str, ...]
    uncited_links: tuple[str, ...]
    avoided: tuple[Avoided, ...]


def examine(content: Content, avoid: Sequence[str] = ()) -> Evidence:
    body = parse(content).body
    citing = _citing_sentences(body)
    sources = tuple(
        CitedSource(source, domain_of(source), tuple(citing.get(source.number, ())))
        for source in content.sources
    )
    domains = Counter(cited.domain for cited in sources if cited.domain)
    listed = {_page(source.url or "") for source in content.sources}
    links = dict.fromkeys(link.attrib["href"] for link in body.iter("a"))
    return Evidence(
        sources=sources,
        domains=tuple(DomainCount(*pair) for pair in domains.most_common()),
        uncited_figures=_uncited_figures(body, content.sources, listed),
        uncited_links=tuple(url for url in links if _page(url) not in listed),
        avoided=tuple(
            Avoided(source, entry)
            for source in content.sources
            if (entry := next((entry for entry in avoid if _breaks(source, entry)), None))
        ),
    )


def _citing_sentences(body: Element) -> dict[int, dict[str, None]]:
    """For each source number, its sentences in order and without repeats."""
    citing: dict[int, dict[str, None]] = defaultdict(dict)
    for passage in [*passages(body), *(node for node in body if node.tag in HEADINGS)]:
        # A marker inside code or maths is an index that the provider mangled, and cites nothing.
        real = {cite.text for cite in passage.iter("cite")}
        for sentence in sentences_of(passage) if real else ():
            markers = "".join(found[0] for found in MARKER.finditer(sentence) if found[0] in real)
            words = _without_markers(sentence)
            for number in cited_numbers(markers) if words else ():
                citing[number][words] = None
    return citing


def _without_markers(text: str) -> str:
    return re.sub(f" ?{MARKER.pattern}", "", text).strip()


def _uncited_figures(body: Element, sources: Sequence[Source], listed: set[str]) -> tuple[str, ...]:
    numbers = {source.number for source in sources}

    def is_cited(passage: Element) -> bool:
        cited = cited_numbers("".join(cite.text or "" for cite in passage.iter("cite")))
        linked = (_page(link.attrib["href"]) in listed for link in passage.iter("a"))
        return not numbers.isdisjoint(cited) or any(linked)

    return tuple(
        passage_text(passage)
        for passage in passages(body)
        if FIGURE.search(_prose(passage)) and not is_cited(passage)
    )


def _prose(node: Element) -> str:
    parts = (part for part in contents(node) if isinstance(part, str) or _is_prose(part))
    return " ".join(part if isinstance(part, str) else _prose(part) for part in parts)


def _is_prose(node: Element) -> bool:
    return node.tag not in ("code", "tex", "cite") and node.text != node.get("href", "-")


def _page(url: str) -> str:
    """An address without what differs between two links to the same page."""
    if not (host := host_of(url)):
        return ""
    parts = urlsplit(url)
    query = [pair for pair in parse_qsl(parts.query) if not pair[0].startswith("utm_")]
    return f"{host}{parts.path.rstrip('/')}{query or ''}"


def _breaks(source: Source, entry: str) -> bool:
    """Whether `source` falls under a domain, an address or a site's name that a person typed."""
    domain = domain_of(source)
    typed = entry.strip(" \t\r\n,;\"'<>").lower().split("://")[-1].lstrip("*.")
    host, _, path = typed.partition("/")
    host = host.removeprefix("www.").partition(":")[0].rstrip(".")
    if not domain or not host:
        return False
    if not DOMAIN.fullmatch(host):
        if entry.strip().startswith((".", "*.")):
            return domain.endswith(f".{host}")
        names = {_letters(typed), _letters(typed.removeprefix("the "))}
        return not names.isdisjoint(map(_letters, domain.split(".")[:-1]))
    if domain != host and not domain.endswith(f".{host}"):
        return False
    # Behind Google's redirect the path is unknown, so the whole site is pointed out.
    if host_of(source.url) == REDIRECT_HOST:
        return True
    section = re.split("[?#]", path)[0].strip("/")
    return not section or f"{urlsplit(source.url or '').path.lower()}/".startswith(f"/{section}/")


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name))
