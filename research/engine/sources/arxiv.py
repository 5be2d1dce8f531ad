"""arXiv, the preprint server, which answers with an Atom feed."""

import re
from xml.etree.ElementTree import Element, ParseError

from defusedxml import ElementTree

from language.translation import gettext as _
from language.translation import gettext_noop
from research.engine.sources import fields, words
from research.engine.sources.access import Access
from research.engine.sources.contract import Hit, Paper, Query, Results, SourceFailed
from research.engine.sources.http import Params, Service, endpoint
from research.engine.sources.pacing import Pace
from research.reports.names import split_name

SECONDS_APART = 3.0
MAX_WAIT_SECONDS = 90
ATOM = "{http://www.w3.org/2005/Atom}"
ARXIV = "{http://arxiv.org/schemas/atom}"
REJECTED = (
    gettext_noop("arXiv rejected the search."),
    gettext_noop("Check that ARXIV_BASE_URL is right."),
)
_WITHDRAWN = re.compile(r"^withdrawn\b|\b(?:has been|is) withdrawn\b", re.I)


class Arxiv:
    id = "arxiv"
    name = "arXiv"
    is_scholarly = True

    def __init__(self, access: Access) -> None:
        self.url = endpoint(access.base_url, "/query")
        pace = Pace(access, at_once=1, seconds=SECONDS_APART, max_wait=MAX_WAIT_SECONDS)
        self.service = Service(self.name, "ARXIV_BASE_URL", access, pace, {400: REJECTED})

    def search(self, query: Query) -> Results:
        if not (terms := [f"all:{term}" for term in words.terms(query.words)]):
            return Results()
        if since := query.filters.since:
            terms.append(f"submittedDate:[{since:%Y%m%d}0000 TO 299912312359]")
        params: Params = {"search_query": " AND ".join(terms), "max_results": fields.HITS}
        data = self.service.get(self.url, {**params, "sortBy": "relevance"}, query.stop)
        try:
            feed = ElementTree.fromstring(data)
        except (ParseError, ValueError, LookupError):
            raise self.service.unreadable() from None
        if feed.tag != f"{ATOM}feed":
            raise self.service.unreadable()
        entries = feed.findall(f"{ATOM}entry")
        if any("/api/errors" in entry.findtext(f"{ATOM}id", "") for entry in entries):
            raise SourceFailed(*map(_, REJECTED))
        return Results(fields.best(map(_hit, entries)))


def _hit(entry: Element) -> Hit | None:
    """It stays a preprint when it has a journal's DOI, because arXiv's copy is what gets read."""
    links = {
        link.get("title") or link.get("rel"): fields.web_address(link.get("href"))
        for link in entry.findall(f"{ATOM}link")
    }
    url = links.get("alternate") or fields.web_address(entry.findtext(f"{ATOM}id"))
    number = fields.IDS["arxiv"].search(url.lower())
    own_doi = f"10.48550/arxiv.{number[1]}" if number else ""
    dois = [*entry.findtext(f"{ARXIV}doi", "").split(), own_doi]
    doi = next(filter(None, map(fields.doi, dois)), "")
    authors = fields.names(name.text for name in entry.iterfind(f"{ATOM}author/{ATOM}name"))
    title, published = entry.findtext(f"{ATOM}title"), entry.findtext(f"{ATOM}published")
    paper = Paper(
        authors=authors,
        doi=doi,
        venue=fields.line(entry.findtext(f"{ARXIV}journal_ref"), fields.MAX_TITLE) or "arXiv",
        abstract=fields.line(entry.findtext(f"{ATOM}summary"), fields.MAX_ABSTRACT),
        full_text_url=links.get("pdf", ""),
        is_preprint=True,
        is_retracted=bool(_WITHDRAWN.search(entry.findtext(f"{ARXIV}comment", ""))),
        names=tuple(map(split_name, authors)),
        year=fields.year(published),
        # Any further DOI may be an erratum's, which is another work.
        ids=fields.ids([own_doi], doi),
    )
    return fields.hit(url, title, paper.abstract, published, paper)
