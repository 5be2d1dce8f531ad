"""What is known about a source beyond its name, in words."""

from research.reports.content import Source
from research.reports.wording import Wording, for_reader

NAMED_AUTHORS = 3


def details(source: Source, wording: Wording | None = None) -> str:
    """Empty for a vendor's source, of which we know no more."""
    wording = wording or for_reader()
    published = source.published.strftime(wording.short_day) if source.published else ""
    if source.is_note:
        return " · ".join(filter(None, [wording.own_note, published]))
    if source.retrieved_at is None:
        return ""
    more = " et al." if source.authors[NAMED_AUTHORS:] else ""
    facts = [
        ", ".join(source.authors[:NAMED_AUTHORS]) + more,
        wording.published.format(published) if published else wording.undated,
        f"doi:{source.doi}" if source.doi else "",
        *map(wording.remark, source.remarks),
        wording.read.format(source.retrieved_at.strftime(wording.short_day)),
    ]
    return " · ".join(filter(None, facts))
