"""Europe PMC, an index of medicine and the life sciences that includes PubMed."""

import re
from urllib.parse import quote

from filetext.pages import Page, Unreadable
from filetext.text import within_limit
from language.translation import gettext_noop
from research.engine.sources import fields, jats, words
from research.engine.sources.access import Access
from research.engine.sources.contract import Hit, Paper, Query, Results, SourceFailed
from research.engine.sources.http import Params, Service, Stop, endpoint
from research.engine.sources.pacing import Pace
from research.providers.contract import Json
from research.providers.replies import mapping, objects, text
from research.reports.names import Name

SECONDS_APART = 0.1
OPEN_OR_FREE = ("OA", "F")
# Its pages and PDFs are closed to programs, and so are PubMed Central's, whose papers it has too.
_ARTICLE = re.compile(
    r"https?://(?:\w+\.)?(?:europepmc\.org|ncbi\.nlm\.nih\.gov)(?:/pmc)?/articles/(?:PMC)?(\d+)\b",
    re.IGNORECASE,
)
_OTHER_VERSIONS = ("Preprint of", "Preprint in")
_HEADING_END = re.compile(r"[:.]? ?</h4>")


class EuropePmc:
    id = "europepmc"
    name = "Europe PMC"
    is_scholarly = True
    slowness = ""

    def __init__(self, access: Access) -> None:
        self.url = endpoint(access.base_url, "/search")
        pace = Pace(access, at_once=4, seconds=SECONDS_APART)
        self.service = Service(self.name, "EUROPEPMC_BASE_URL", access, pace)

    def search(self, query: Query) -> Results:
        if not (formula := " ".join(words.terms(query.words))):
            return Results()
        if since := query.filters.since:
            formula = f"({formula}) AND FIRST_PDATE:[{since.isoformat()} TO 2999-12-31]"
        params: Params = {"format": "json", "resultType": "core", "pageSize": fields.HITS}
        reply = self.service.get_json(self.url, {"query": formula, **params}, query.stop)
        records = self.service.listed(mapping(reply.get("resultList")).get("result"))
        return Results(fields.best(map(_hit, records)))

    def serves(self, url: str) -> bool:
        return _ARTICLE.match(url) is not None

    def open(self, hit: Hit, stop: Stop = None) -> Page:
        if not (address := _ARTICLE.match(hit.paper.full_text_url if hit.paper else hit.url)):
            raise Unreadable(gettext_noop("It is not a paper in Europe PMC."))
        url = f"{self.url.removesuffix('/search')}/PMC{address[1]}/fullTextXML"
        try:
            blocks, is_cut = within_limit(jats.blocks(self.service.get(url, {}, stop)))
        except SourceFailed as failure:
            raise Unreadable(str(failure)) from None
        if not blocks:
            raise Unreadable(gettext_noop("Europe PMC has no open text of this paper."))
        cited = f"https://europepmc.org/articles/PMC{address[1]}"
        return Page(cited, hit.title, "\n\n".join(blocks), is_cut=is_cut)


def _hit(record: Json) -> Hit | None:
    issue = mapping(record.get("journalInfo"))
    journal = mapping(issue.get("journal")).get("title")
    publisher = mapping(record.get("bookOrReportDetails")).get("publisher")
    abstract = _HEADING_END.sub(": ", text(record.get("abstractText")))
    types = {text(each).lower() for each in _listed(record, "pubType")}
    related = objects(_listed(record, "commentCorrection"))
    notices = {text(each.get("type")) for each in related}
    versions = [record, *(each for each in related if each.get("type") in _OTHER_VERSIONS)]
    names = [*filter(None, map(_name, objects(_listed(record, "author"))))][: fields.MAX_AUTHORS]
    doi = fields.doi(record.get("doi"))
    paper = Paper(
        authors=fields.names(f"{name.given} {name.family}" for name in names),
        doi=doi,
        venue=fields.line(journal or publisher, fields.MAX_TITLE),
        abstract=fields.line(abstract, fields.MAX_ABSTRACT),
        full_text_url=_full_text_url(record),
        is_preprint=record.get("source") == "PPR" or "preprint" in types,
        is_retracted="retracted publication" in types or "Retraction in" in notices,
        names=tuple(names),
        year=fields.year(record.get("pubYear"), record.get("firstPublicationDate")),
        volume=fields.line(issue.get("volume"), fields.MAX_NAME),
        issue=fields.line(issue.get("issue"), fields.MAX_NAME),
        pages=fields.line(record.get("pageInfo"), fields.MAX_NAME),
        ids=fields.ids([*map(_page, versions), *(v.get("reference") for v in versions)], doi),
    )
    url = fields.doi_link(doi) or _page(record)
    published = record.get("firstPublicationDate")
    return fields.hit(url, record.get("title"), paper.abstract, published, paper)


def _page(record: Json) -> str:
    index, number = quote(text(record.get("source"))), quote(text(record.get("id")))
    return f"https://europepmc.org/article/{index}/{number}" if index and number else ""


def _listed(record: Json, name: str) -> list[object]:
    """The replies are converted from XML, so authors are in `authorList.author`, and so on."""
    value = mapping(record.get(f"{name}List")).get(name)
    return value if isinstance(value, list) else [value]


def _name(author: Json) -> Name | None:
    """`fullName` reads "Curie M", whereas every other index puts the surname last."""
    given = text(author.get("firstName")) or text(author.get("initials"))
    if family := fields.line(author.get("lastName"), fields.MAX_NAME):
        return Name(family, fields.line(given, fields.MAX_NAME))
    whole = fields.line(author.get("collectiveName") or author.get("fullName"), fields.MAX_NAME)
    return Name(whole) if whole else None


def _full_text_url(record: Json) -> str:
    """It serves the text of open-access papers. Of other free ones, a publisher's copy is read."""
    own = f"https://europepmc.org/articles/{quote(text(record.get('pmcid')))}"
    if record.get("isOpenAccess") == "Y" and _ARTICLE.fullmatch(own):
        return own
    copies = objects(_listed(record, "fullTextUrl"))
    urls = (
        fields.web_address(copy.get("url"))
        for style in ("pdf", "html", "doi")
        for copy in copies
        if copy.get("documentStyle") == style and copy.get("availabilityCode") in OPEN_OR_FREE
    )
    return next((url for url in urls if url and not _ARTICLE.match(url)), "")
