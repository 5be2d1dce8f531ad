"""What a report's own text shows about its sourcing. Nothing is fetched, so nothing is verified."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import urlsplit

from research.reports import statements
from research.reports.content import Content, Source
from research.reports.links import DOMAIN, domain_of, is_redirect, page_of
from research.reports.tree import parse


class CitedSource(NamedTuple):
    source: Source
    domain: str
    sentences: tuple[str, ...]


class Avoided(NamedTuple):
    source: Source
    entry: str


@dataclass(frozen=True)
class Evidence:
    sources: tuple[CitedSource, ...]
    domains: tuple[tuple[str, int], ...]  # each with the number of its sources
    uncited_figures: tuple[str, ...]
    uncited_links: tuple[str, ...]
    avoided: tuple[Avoided, ...]


def examine(content: Content, avoid: Sequence[str] = ()) -> Evidence:
    body = parse(content).body
    said = statements.in_tree(body, content)
    citing: dict[int, dict[str, None]] = defaultdict(dict)
    for statement in said:
        for number in statement.sources if statement.text else ():
            citing[number][statement.text] = None
    sources = tuple(
        CitedSource(source, domain_of(source), tuple(citing.get(source.number, ())))
        for source in content.sources
    )
    domains = Counter(cited.domain for cited in sources if cited.domain)
    listed = {page_of(source.url or "") for source in content.sources}
    links = dict.fromkeys(link.attrib["href"] for link in body.iter("a"))
    return Evidence(
        sources=sources,
        domains=tuple(domains.most_common()),
        uncited_figures=tuple(each.text for each in said if each.has_an_uncited_figure),
        uncited_links=tuple(url for url in links if page_of(url) not in listed),
        avoided=tuple(
            Avoided(source, entry)
            for source in content.sources
            if (entry := next((entry for entry in avoid if _breaks(source, entry)), None))
        ),
    )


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
    if is_redirect(source):
        return True
    section = re.split("[?#]", path)[0].strip("/")
    return not section or f"{urlsplit(source.url or '').path.lower()}/".startswith(f"/{section}/")


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name))
