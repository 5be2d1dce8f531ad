"""OpenAlex, an index of scholarly works in every field."""

from research.engine.sources import fields, words
from research.engine.sources.access import Access
from research.engine.sources.contract import Hit, Paper, Query, Results
from research.engine.sources.http import Service, endpoint
from research.engine.sources.pacing import Pace
from research.providers.contract import Json
from research.providers.replies import mapping, objects

SECONDS_APART = 0.1
SELECTED = (
    "id,doi,title,type,publication_date,authorships,primary_location,best_oa_location,"
    "open_access,abstract_inverted_index,is_retracted"
)
_BAD_KEY = ("OpenAlex refused the request.", "Check OPENALEX_API_KEY.")
REFUSALS = {
    401: _BAD_KEY,
    403: _BAD_KEY,
    429: (
        "OpenAlex is limiting our requests.",
        "Its daily allowance is tiny without a key. Set OPENALEX_API_KEY to a free one.",
    ),
}


class OpenAlex:
    id = "openalex"
    name = "OpenAlex"
    is_scholarly = True

    def __init__(self, access: Access) -> None:
        self.url = endpoint(access.base_url, "/works")
        pace = Pace(access, at_once=4, seconds=SECONDS_APART)
        self.service = Service(self.name, "OPENALEX_BASE_URL", access, pace, REFUSALS)

    def search(self, query: Query) -> Results:
        if not (plain := " ".join(words.plain(query.words))):
            return Results()
        params = {"search": plain, "per-page": str(fields.HITS), "select": SELECTED}
        if since := query.filters.since:
            params["filter"] = f"from_publication_date:{since.isoformat()}"
        if key := self.service.access.key:
            params["api_key"] = key
        reply = self.service.get_json(self.url, params, query.stop)
        return Results(fields.best(map(_hit, self.service.listed(reply.get("results")))))


def _hit(work: Json) -> Hit | None:
    location = mapping(work.get("primary_location"))
    authors = (mapping(each.get("author")) for each in objects(work.get("authorships")))
    paper = Paper(
        authors=fields.names(author.get("display_name") for author in authors),
        doi=fields.doi(work.get("doi")),
        venue=fields.line(mapping(location.get("source")).get("display_name"), fields.MAX_TITLE),
        abstract=_abstract(mapping(work.get("abstract_inverted_index"))),
        full_text_url=_full_text_url(work),
        is_preprint=work.get("type") == "preprint",
        is_retracted=work.get("is_retracted") is True,
    )
    landing_page = fields.web_address(location.get("landing_page_url"))
    url = fields.doi_link(paper.doi) or landing_page or work.get("id")
    return fields.hit(url, work.get("title"), paper.abstract, work.get("publication_date"), paper)


def _abstract(index: Json) -> str:
    """The index gives the positions at which each word stands."""
    placed = {
        position: word
        for word, positions in index.items()
        for position in (positions if isinstance(positions, list) else [])
        if isinstance(position, int) and 0 <= position < fields.MAX_ABSTRACT
    }
    in_order = (placed[position][: fields.MAX_TITLE] for position in sorted(placed))
    return fields.line(" ".join(in_order), fields.MAX_ABSTRACT)


def _full_text_url(work: Json) -> str:
    pdf = fields.web_address(mapping(work.get("best_oa_location")).get("pdf_url"))
    page = fields.web_address(mapping(work.get("open_access")).get("oa_url"))
    return pdf or page.replace("://arxiv.org/abs/", "://arxiv.org/pdf/")  # that page is an abstract
