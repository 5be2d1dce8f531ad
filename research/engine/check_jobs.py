"""What a check can be asked for. Like the engine's loop, it may run again from the top."""

import threading
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from language.detection import language_of
from language.support import keys_of
from language.translation import gettext as _
from language.translation import gettext_noop, ngettext
from research.checks import calculations, claims
from research.checks.claims import Claim, Verdict
from research.checks.judging import Judge
from research.checks.limits import MAX_PAGES, why_not_opened
from research.checks.pages import CitedPage
from research.engine import opinions, questions
from research.engine.assignment import Assignment, GaveUp, Kit
from research.engine.calls import Calls
from research.engine.documents import Document
from research.engine.gathering import reading
from research.engine.gathering.notebook import Notebook, Section
from research.engine.gathering.turns import gather
from research.engine.llm.contract import ModelFailed
from research.engine.steps import Journal, Read, Result, Step, StepKind
from research.engine.writing.citing import described
from research.engine.writing.composing import Finished
from research.reports import statements
from research.reports.content import Content, Source, marker
from research.reports.escaping import escape
from research.reports.marks import Mark
from research.reports.plain import plain_text

SOURCES_SHOWN = 3
NEAR = 0.5  # the share of a sentence's words that makes a page worth showing as its source
SENTENCES_IN_A_STEP = 20
PAST_THE_LIMIT = gettext_noop(
    "A check opens the first %(most)s cited pages, and this one comes later."
)
NOT_KEPT = gettext_noop("No copy of this source was kept.")
VERDICT_LINES = {
    Verdict.MATCHES: gettext_noop("This matches."),
    Verdict.DIFFERS: gettext_noop("This differs."),
    Verdict.UNCLEAR: gettext_noop("This is near, but unclear."),
}

Checked = tuple[Finished, tuple[Claim, ...]]


@dataclass(frozen=True)
class Written:
    """What is known of how a report came about."""

    brief: str = field(default="", repr=False)
    own: Collection[str] = field(default=(), repr=False)  # its sentences that need no citation


@dataclass(frozen=True)
class Judged(Result):
    claims: tuple[Claim, ...] = ()


def check(
    content: Content,
    assignment: Assignment,
    kit: Kit,
    marks: Sequence[Mark] = (),
    written: Written | None = None,
) -> Checked:
    """Open the pages that `content` cites, and judge its sentences by them."""
    cited = statements.of_content(content, marks)
    documents, unread = _open(content.sources, {n for s in cited for n in s.sources}, kit)
    count = len(documents)
    kit.journal.say(
        _("Comparing"),
        ngettext("sentences with %d saved page", "sentences with %d saved pages", count) % count,
    )
    pages = {number: CitedPage(document.page) for number, document in documents.items()}
    written = written or Written()
    judge = Judge(pages, unread, _language(content), written.brief)
    wanted = [
        s
        for s in cited
        if s.text and (s.sources or s.text in written.own or _calculates(judge, s.text))
    ]
    judged = _in_steps(judge, wanted, written.own, kit.journal)
    notices = _ask_the_model(judged, judge, assignment, kit) if kit.model else ()
    sources = tuple(
        described(documents[each.number], each.number, url=each.url)
        if each.number in documents
        else each
        for each in content.sources
    )
    found = tuple(judged)
    result = Content(claims.summary(found), _with_quotes(sources, found), notices=notices)
    return Finished(result, documents=documents), found


def as_written(finished: Finished, brief: str = "") -> tuple[Claim, ...]:
    """Judge the engine's own report by the passages that it cited, and show those as its quotes."""
    content = finished.content
    cited = {s.number: s.quotes for s in content.sources if s.number in finished.documents}
    pages = {n: CitedPage(finished.documents[n].page, only) for n, only in cited.items()}
    unread = {source.number: _(NOT_KEPT) for source in content.sources}
    judge = Judge(pages, unread, _language(content), brief, of_these_copies=True)
    said = [s for s in statements.of_content(content) if s.text]
    return tuple(
        judge.with_quotes(
            _claim(judge, each, finished.own), [q for row, q in finished.cells if row == each.text]
        )
        for each in said
        if each.sources or each.text in finished.own
    )


def find_a_source(assignment: Assignment, kit: Kit) -> Checked:
    """Search for the sentence that is the assignment's topic, and quote the nearest pages."""
    sentence = assignment.topic
    notebook = Notebook(assignment, kit)
    notebook.sections.append(Section(questions.question(sentence)))
    gather(notebook)
    if notebook.trail.is_search_down:
        raise GaveUp("search_down", notebook.trail.search_trouble)
    found: list[tuple[bool, float, int, Claim, Document]] = []
    for document in notebook.corpus.documents:
        judge = Judge({1: CitedPage(document.page)}, {}, assignment.language_code or None)
        claim = judge.claim(sentence, (1,))
        quoted = " ".join([document.page.title, *(each.text for each in claim.quotes[:1])])
        share = judge.sentence(sentence).share(keys_of(quoted))
        if claim.quotes and (claim.verdict != Verdict.UNCLEAR or share >= NEAR):
            found.append((claim.verdict != Verdict.MATCHES, -share, len(found), claim, document))
    if not found:
        raise GaveUp("no_source_found", notebook.trail.why_nothing())
    documents, judged, blocks = {}, [], []
    for number, (*__, claim, document) in enumerate(sorted(found)[:SOURCES_SHOWN], 1):
        quotes = tuple(replace(quote, source=number) for quote in claim.quotes)
        documents[number] = document
        judged.append(replace(claim, sources=(number,), quotes=quotes))
        blocks += [
            f"**{_(VERDICT_LINES[claim.verdict])}** {escape(claim.reason)}",
            f"> {escape(' '.join(quotes[0].text.split()))} {marker([number])}",
        ]
    sources = tuple(described(document, number) for number, document in documents.items())
    content = Content(
        "\n\n".join(blocks), _with_quotes(sources, judged), trail=notebook.trail.as_markdown()
    )
    return Finished(content, documents=documents), ()


def _open(
    sources: Sequence[Source], cited: set[int], kit: Kit
) -> tuple[dict[int, Document], dict[int, str]]:
    assert kit.web
    unread = {s.number: why for s in sources if (why := why_not_opened(s))}
    wanted = [s for s in sources if s.number in cited and s.number not in unread]
    unread |= {each.number: _(PAST_THE_LIMIT) % {"most": MAX_PAGES} for each in wanted[MAX_PAGES:]}
    urls = {each.number: each.url or "" for each in wanted[:MAX_PAGES]}
    kit.journal.say(
        _("Reading"),
        ngettext("%(count)s cited page", "%(count)s cited pages", len(urls)) % {"count": len(urls)},
    )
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


def _language(content: Content) -> str | None:
    return language_of(plain_text(content.text[:8000]))


def _calculates(judge: Judge, text: str) -> bool:
    return not {"=", "≈"}.isdisjoint(text) and any(calculations.find(judge.sentence(text)))


def _claim(judge: Judge, said: statements.Statement, own: Collection[str]) -> Claim:
    """The citation that closes a paragraph does not speak for the writer's own sentences in it."""
    sources = () if said.text in own and not said.citations else said.sources
    return judge.remember(replace(judge.claim(said.text, sources), sources=said.sources))


def _in_steps(
    judge: Judge, said: Sequence[statements.Statement], own: Collection[str], journal: Journal
) -> list[Claim]:
    """Scores vary between machines, and what the model is asked depends on them."""

    def work(part: Sequence[statements.Statement], stop: threading.Event) -> Judged:
        wanted = (each for each in part if not stop.is_set())
        return Judged(claims=tuple(_claim(judge, each, own) for each in wanted))

    found: list[Claim] = []
    for start in range(0, len(said), SENTENCES_IN_A_STEP):
        part = said[start : start + SENTENCES_IN_A_STEP]
        key = repr((start, [(each.text, each.sources) for each in part]))
        [judged] = journal.run([Step(StepKind.JUDGE, key, Judged, partial(work, part))])
        if judged.failure:
            raise RuntimeError(judged.failure)
        found += map(judge.remember, judged.claims)  # after a crash, `work` has not run
    return found


def _ask_the_model(
    judged: list[Claim], judge: Judge, assignment: Assignment, kit: Kit
) -> tuple[str, ...]:
    """Changes `judged`, and returns notices on the sentences that it did not get to."""
    assert kit.model
    calls = Calls(kit.model, assignment, kit)
    unclear = [n for n, claim in enumerate(judged) if opinions.is_worth_asking(claim)]
    if count := len(unclear):
        kit.journal.say(
            _("Asking the model"),
            ngettext("about %d unclear sentence", "about %d unclear sentences", count) % count,
        )
    for done, n in enumerate(unclear):
        cause = _("It is asked about %(most)s at most.") % {"most": opinions.MOST_SENTENCES}
        try:
            if not done:
                opinions.try_out(calls)
            if done < opinions.MOST_SENTENCES:
                judged[n] = opinions.ask(calls, judged[n], judge)
                continue
        except ModelFailed as failure:
            cause = str(failure)
        return (
            _("The model did not judge %(count)s of the unclear sentences. %(cause)s")
            % {"count": len(unclear) - done, "cause": cause},
        )
    return ()


def _with_quotes(sources: Sequence[Source], found: Sequence[Claim]) -> tuple[Source, ...]:
    quotes: dict[int, set[tuple[int, str]]] = {source.number: set() for source in sources}
    for quote in (quote for claim in found for quote in claim.quotes[:1]):
        quotes[quote.source].add((quote.start, quote.text))
    return tuple(
        replace(each, quotes=tuple(text for __, text in sorted(quotes[each.number])))
        for each in sources
    )
