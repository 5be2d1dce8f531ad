"""Putting a reworked section into the report that it is from."""

from dataclasses import replace

from research.engine.writing import charts
from research.engine.writing.citing import retractions
from research.engine.writing.composing import Finished
from research.reports import sections
from research.reports.content import MARKER, cited_numbers, marker


def with_section(old: Finished, number: int, new: Finished) -> Finished:
    """The other sections stay word for word, so the old sources keep their numbers."""
    sources, documents = {each.number: each for each in old.content.sources}, dict(old.documents)
    known = {(sources[n].title, each.page.text): n for n, each in documents.items()}
    renumbered = {}
    for source in new.content.sources:
        document = new.documents[source.number]
        n = known.get((source.title, document.page.text)) or max(sources, default=0) + 1
        quotes = (*sources[n].quotes, *source.quotes) if n in sources else source.quotes
        in_order = sorted(dict.fromkeys(quotes), key=document.page.text.find)
        sources[n] = replace(source, number=n, quotes=tuple(in_order))
        documents[n], renumbered[source.number] = document, n
    words = MARKER.sub(
        lambda cite: marker(sorted({renumbered[n] for n in cited_numbers(cite[0])})),
        new.content.text.strip(),
    )
    whole, section = old.content.text, sections.of(old.content.text)[number]
    parts = [whole[: section.start].rstrip(), words, whole[section.end :].strip()]
    text = "\n\n".join(filter(None, parts)) + "\n"
    cited, drawn = sorted(set(cited_numbers(text)) & sources.keys()), charts.draw(text)
    saved = {n: documents[n] for n in cited if n in documents}
    by_old_numbers = {*retractions(old.documents), *retractions(new.documents)}
    notices = (n for n in (*old.content.notices, *new.content.notices) if n not in by_old_numbers)
    content = replace(
        new.content,
        notices=(*retractions(saved), *dict.fromkeys(notices)),
        confided=tuple(dict.fromkeys([*old.content.confided, *new.content.confided])),
        text=text,
        sources=tuple(sources[n] for n in cited),
        chart_positions=tuple(position for position, _ in drawn),
        searched=tuple(dict.fromkeys([*old.content.searched, *new.content.searched])),
    )
    pictures = tuple(chart for _, chart in drawn)
    return Finished(content, pictures, saved, old.own | new.own, (*old.cells, *new.cells))
