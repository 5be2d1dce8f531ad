"""Europe PMC, an index of medicine and the life sciences that includes PubMed."""

import re
from urllib.parse import quote

from research.engine.sources import fields, words
from research.engine.sources.access import Access
from research.engine.sources.contract import Hit, Paper, Query, Results
from research.engine.sources.http import Params, Service, endpoint
from research.engine.sources.pacing import Pace
from research.providers.contract import Json
from research.providers.replies import mapping, objects, text

SECONDS_APART = 0.1
OPEN_OR_FREE = ("OA", "F")
_HEADING_END = re.compile(r"[:.]? ?</h4>")


class EuropePmc:
    id = "europepmc"
    name = "Europe PMC"
    is_scholarly = True

    def __init__(self, access: Access) -> None:
        self.url = endpoint(access.base_url, "/search")
        pace = Pace(at_once=4, seconds_apart=SECONDS_APART)
        self.service = Service(self.name, "EUROPEPMC_BASE_URL", access, pace)

    def search(self, query: Query) -> Results:
        if not (formula := " ".join(words.terms(query.words))):
            return Results()
        if since := query.filters.since:
            formula = f"({formula}) AND FIRST_PDATE:[{since.isoformat()} TO 2999-12-31]"
        params: Params = {"format": "json", "resultType": "core", "pageSize": fields.HITS}
        reply = self.service.get_json(self.url, {"query": formula, **params})
        records = self.service.listed(mapping(reply.get("resultList")).get("result"))
        return Results(fields.best(map(_hit, records)))


def _hit(record: Json) -> Hit | None:
    index, number = text(record.get("source")), text(record.get("id"))
    journal = mapping(mapping(record.get("journalInfo")).get("journal")).get("title")
    publisher = mapping(record.get("bookOrReportDetails")).get("publisher")
    abstract = _HEADING_END.sub(": ", text(record.get("abstractText")))
    types = {text(each).lower() for each in _listed(record, "pubType")}
    notices = {text(each.get("type")) for each in objects(_listed(record, "commentCorrection"))}
    paper = Paper(
        authors=fields.names(map(_name, objects(_listed(record, "author")))),
        doi=fields.doi(record.get("doi")),
        venue=fields.line(journal or publisher, fields.MAX_TITLE),
        abstract=fields.line(abstract, fields.MAX_ABSTRACT),
        full_text_url=_full_text_url(objects(_listed(record, "fullTextUrl"))),
        is_preprint=index == "PPR" or "preprint" in types,
        is_retracted="retracted publication" in types or "Retraction in" in notices,
    )
    page = f"https://europepmc.org/article/{quote(index)}/{quote(number)}"
    url = fields.doi_link(paper.doi) or (page if index and number else "")
    published = record.get("firstPublicationDate")
    return fields.hit(url, record.get("title"), paper.abstract, published, paper)


def _listed(record: Json, name: str) -> list[object]:
    """The replies are converted from XML, so authors are in `authorList.author`, and so on."""
    value = mapping(record.get(f"{name}List")).get(name)
    return value if isinstance(value, list) else [value]


def _name(author: Json) -> object:
    """`fullName` reads "Curie M", whereas every other index puts the surname last."""
    given = text(author.get("firstName")) or text(author.get("initials"))
    if surname := text(author.get("lastName")):
        return f"{given} {surname}"
    return author.get("collectiveName") or author.get("fullName")


def _full_text_url(copies: list[Json]) -> str:
    """A PDF is preferred, since Europe PMC's own pages load their text with a script."""
    urls = (
        fields.web_address(copy.get("url"))
        for style in ("pdf", "html", "doi")
        for copy in copies
        if copy.get("documentStyle") == style and copy.get("availabilityCode") in OPEN_OR_FREE
    )
    return next(filter(None, urls), "")
