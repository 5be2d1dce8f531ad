"""OpenAlex, an index of scholarly works in every field."""

from language.translation import gettext_noop
from research.engine.sources import fields, words
from research.engine.sources.access import Access
from research.engine.sources.contract import Hit, Paper, Query, Results
from research.engine.sources.http import Service, endpoint
from research.engine.sources.pacing import Pace
from research.providers.contract import Json
from research.providers.replies import mapping, objects
from research.reports.names import Name, split_name

SECONDS_APART = 0.1
SELECTED = (
    "id,doi,title,type,publication_date,authorships,primary_location,best_oa_location,"
    "open_access,abstract_inverted_index,is_retracted,publication_year,biblio,locations"
)
_BAD_KEY = (gettext_noop("OpenAlex refused the request."), gettext_noop("Check OPENALEX_API_KEY."))
REFUSALS = {
    401: _BAD_KEY,
    403: _BAD_KEY,
    429: (
        gettext_noop("OpenAlex is limiting our requests."),
        gettext_noop(
            "Its daily allowance is tiny without a key. Set OPENALEX_API_KEY to a free one."
        ),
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
    authors = [*filter(None, map(_author, objects(work.get("authorships"))))][: fields.MAX_AUTHORS]
    doi = fields.doi(work.get("doi"))
    biblio = mapping(work.get("biblio"))
    pages = (fields.line(biblio.get(end), fields.MAX_NAME) for end in ("first_page", "last_page"))
    paper = Paper(
        authors=tuple(written for written, name in authors),
        doi=doi,
        venue=fields.line(mapping(location.get("source")).get("display_name"), fields.MAX_TITLE),
        abstract=_abstract(mapping(work.get("abstract_inverted_index"))),
        full_text_url=_full_text_url(work),
        is_preprint=work.get("type") == "preprint",
        is_retracted=work.get("is_retracted") is True,
        names=tuple(name for written, name in authors),
        year=fields.year(work.get("publication_year"), work.get("publication_date")),
        volume=fields.line(biblio.get("volume"), fields.MAX_NAME),
        issue=fields.line(biblio.get("issue"), fields.MAX_NAME),
        pages="-".join(dict.fromkeys(filter(None, pages))),
        ids=fields.ids((c.get("landing_page_url") for c in objects(work.get("locations"))), doi),
    )
    landing_page = fields.web_address(location.get("landing_page_url"))
    url = fields.doi_link(paper.doi) or landing_page or work.get("id")
    return fields.hit(url, work.get("title"), paper.abstract, work.get("publication_date"), paper)


def _author(authorship: Json) -> tuple[str, Name] | None:
    """Only the name as it was printed can tell where a family name of several words starts."""
    written = fields.line(mapping(authorship.get("author")).get("display_name"), fields.MAX_NAME)
    printed = fields.line(authorship.get("raw_author_name"), fields.MAX_NAME)
    family = printed.partition(",")[0]
    if "," in printed and written.endswith(f" {family}"):
        return written, Name(family, written.removesuffix(f" {family}"))
    return (shown, split_name(shown)) if (shown := written or printed) else None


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
