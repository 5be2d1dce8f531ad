"""What a check can be asked for. Like the engine's loop, it may run again from the top."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from research.checks import claims, opinions
from research.checks.claims import Claim, Verdict
from research.checks.facts import Facts
from research.checks.judging import judge
from research.checks.limits import MAX_PAGES, MAX_SENTENCE, why_not_opened
from research.checks.pages import CitedPage
from research.engine import questions, reading, words
from research.engine.assignment import Assignment, GaveUp, Kit
from research.engine.calls import Calls
from research.engine.citing import described
from research.engine.composing import Finished
from research.engine.documents import Document
from research.engine.gathering import Gathering
from research.engine.llm.contract import ModelFailed
from research.engine.steps import Read, Step, StepKind
from research.reports import statements
from research.reports.content import Content, Source, marker
from research.reports.escaping import escape
from research.reports.marks import Mark
from research.reports.plain import plain_text

SOURCES_SHOWN = 3
PAST_THE_LIMIT = f"A check opens the first {MAX_PAGES} cited pages, and this one comes later."
NOT_KEPT = "No copy of this source was kept."
VERDICT_LINES = {
    Verdict.MATCHES: "This matches.",
    Verdict.DIFFERS: "This differs.",
    Verdict.UNCLEAR: "This is near, but unclear.",
}

Checked = tuple[Finished, tuple[Claim, ...]]


def check(
    content: Content, assignment: Assignment, kit: Kit, marks: Sequence[Mark] = ()
) -> Checked:
    """Open the pages that `content` cites, and judge its sentences by them."""
    cited = statements.of_content(content, marks)
    documents, unread = _open(content.sources, {n for s in cited for n in s.sources}, kit)
    kit.journal.say("Comparing", f"sentences with {len(documents)} saved pages")
    pages = {number: CitedPage(document.page) for number, document in documents.items()}
    judged = _judged(content, cited, pages, unread)
    notices = _ask_the_model(judged, pages, assignment, kit) if kit.model else ()
    sources = tuple(
        described(documents[each.number], each.number, url=each.url)
        if each.number in documents
        else each
        for each in content.sources
    )
    found = tuple(claim for claim, _ in judged)
    result = Content(claims.summary(found), _with_quotes(sources, found), notices=notices)
    return Finished(result, documents=documents), found


def as_written(finished: Finished) -> tuple[Claim, ...]:
    """Judge the engine's own report by the passages that it cited, and show those as its quotes."""
    content = finished.content
    cited = {s.number: s.quotes for s in content.sources if s.number in finished.documents}
    pages = {n: CitedPage(finished.documents[n].page, only) for n, only in cited.items()}
    unread = {source.number: NOT_KEPT for source in content.sources}
    judged = _judged(content, statements.of_content(content), pages, unread)
    return tuple(claim for claim, _ in judged)


def find_a_source(assignment: Assignment, kit: Kit) -> Checked:
    """Search for the sentence that is the assignment's topic, and quote the nearest pages."""
    assert kit.web
    sentence = assignment.topic
    gathering = Gathering(assignment, [questions.question(sentence)], kit.web, kit.journal)
    gathering.run()
    said = Facts.of(sentence, assignment.language_code or words.language_of(sentence))
    found: list[tuple[bool, float, int, Claim, Document]] = []
    for document in gathering.corpus.documents:
        page = CitedPage(document.page)
        claim = judge(said, (1,), {1: page}, {})
        quoted = page.terms(claim.quotes[0].text) | page.own_terms if claim.quotes else set()
        share = len(quoted & said.terms) / (len(said.terms) or 1)
        # A page that merely lacks the figure is on something else, and says nothing against it.
        if claim.verdict == Verdict.DIFFERS and not claim.conflict and share < 0.6:
            continue
        if claim.quotes and (claim.verdict == Verdict.MATCHES or share >= 0.5):
            found.append((claim.verdict != Verdict.MATCHES, -share, len(found), claim, document))
    if not found:
        raise GaveUp("no_source_found", gathering.trail.why_nothing())
    documents, judged, blocks = {}, [], []
    for number, (*_, claim, document) in enumerate(sorted(found)[:SOURCES_SHOWN], 1):
        quotes = tuple(replace(quote, source=number) for quote in claim.quotes)
        documents[number] = document
        judged.append(replace(claim, sources=(number,), quotes=quotes))
        blocks += [
            f"**{VERDICT_LINES[claim.verdict]}** {escape(claim.reason)}",
            f"> {escape(' '.join(quotes[0].text.split()))} {marker([number])}",
        ]
    sources = tuple(described(document, number) for number, document in documents.items())
    content = Content(
        "\n\n".join(blocks), _with_quotes(sources, judged), trail=gathering.trail.as_markdown()
    )
    return Finished(content, documents=documents), ()


def _open(
    sources: Sequence[Source], cited: set[int], kit: Kit
) -> tuple[dict[int, Document], dict[int, str]]:
    assert kit.web
    unread = {s.number: why for s in sources if (why := why_not_opened(s))}
    wanted = [s for s in sources if s.number in cited and s.number not in unread]
    unread |= {each.number: PAST_THE_LIMIT for each in wanted[MAX_PAGES:]}
    urls = {each.number: each.url or "" for each in wanted[:MAX_PAGES]}
    kit.journal.say("Reading", f"{len(urls)} cited page{'s' * (len(urls) != 1)}")
    steps = [
        Step(StepKind.READ, url, Read, partial(reading.read, kit.web.reader, url))
        for url in urls.values()
    ]
    documents = {}
    for number, result in zip(urls, kit.journal.run(steps), strict=True):
        if result.page and result.at:
            documents[number] = Document(result.page, result.at)
        else:
            unread[number] = result.failure
    return documents, unread


def _judged(
    content: Content,
    found: Sequence[statements.Statement],
    pages: Mapping[int, CitedPage],
    unread: Mapping[int, str],
) -> list[tuple[Claim, Facts]]:
    language = words.language_of(plain_text(content.text[:8000]))
    judged = []
    for each in found:
        if each.sources and each.text:
            said = Facts.of(each.text[:MAX_SENTENCE], language)
            judged.append((replace(judge(said, each.sources, pages, unread), text=each.text), said))
    return judged


def _ask_the_model(
    judged: list[tuple[Claim, Facts]],
    pages: Mapping[int, CitedPage],
    assignment: Assignment,
    kit: Kit,
) -> tuple[str, ...]:
    """Changes `judged`, and returns notices on the sentences that it did not get to."""
    assert kit.model
    calls = Calls(kit.model, assignment, kit)
    unclear = [n for n, (claim, _) in enumerate(judged) if opinions.is_worth_asking(claim)]
    if unclear:
        kit.journal.say("Asking the model", f"about {len(unclear)} unclear sentences")
    for done, n in enumerate(unclear):
        cause = f"It is asked about {opinions.MOST_SENTENCES} at most."
        try:
            if done < opinions.MOST_SENTENCES:
                judged[n] = opinions.ask(calls, *judged[n], pages), judged[n][1]
                continue
        except ModelFailed as failure:
            cause = str(failure)
        return (f"The model did not judge {len(unclear) - done} of the unclear sentences. {cause}",)
    return ()


def _with_quotes(sources: Sequence[Source], found: Sequence[Claim]) -> tuple[Source, ...]:
    quotes: dict[int, set[tuple[int, str]]] = {source.number: set() for source in sources}
    for quote in (quote for claim in found for quote in claim.quotes[:1]):
        quotes[quote.source].add((quote.start, quote.text))
    return tuple(
        replace(each, quotes=tuple(text for _, text in sorted(quotes[each.number])))
        for each in sources
    )
