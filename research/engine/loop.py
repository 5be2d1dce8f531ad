"""What the engine can be asked for. Each of these returns a report, or raises `GaveUp`.

ask if unclear → outline → [search → open → read on → keep] … → write → check → repair once
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from language.translation import gettext as _
from language.translation import gettext_noop
from language.turns import in_turns
from research.engine import omissions, planning, prompts, questions
from research.engine.assignment import QUICK, Assignment, GaveUp, Kit
from research.engine.calls import Calls, Material
from research.engine.corpus import Corpus
from research.engine.gathering import model_driver
from research.engine.gathering.notebook import Notebook, Section
from research.engine.gathering.turns import TAKEN_OVER, gather
from research.engine.llm.contract import ModelFailed
from research.engine.passages import Passage
from research.engine.planning import Plan
from research.engine.questions import Question
from research.engine.writing import choosing, revising, tidying
from research.engine.writing.composing import Composer, Finished
from research.engine.writing.writer import Unsupported
from research.reports import sections
from research.reports.content import Content, cited_numbers

REVIEW_TOKENS = 1200
NOTES_IN_AN_ANSWER = 4
NOT_REWORKED = gettext_noop(
    "No model reworked the plan, so your words were added to it as a question."
)
NOT_PLANNED = gettext_noop(
    "The model did not plan this, so the brief's own words are the plan. {cause}"
)
ASSUMED = gettext_noop("The brief left this open: {question} Assumed: {assumption}")


def research(assignment: Assignment, kit: Kit, approved: str = "") -> Finished:
    """`approved` is the text of a plan to carry out."""
    notebook, calls = Notebook(assignment, kit), _calls(assignment, kit)
    is_capable = _is_capable(calls)
    plan = Plan.from_markdown(approved) if approved else _outline(notebook, calls, is_capable)
    notebook.sections = _sections(plan.questions)
    return _carry_out(notebook, kit, calls, plan.title, is_capable=is_capable)


def revise(assignment: Assignment, kit: Kit, old: Finished, number: int, wish: str) -> Finished:
    """A new version of the `old` report, in which one section follows the person's `wish`."""
    calls = _calls(assignment, kit)
    is_capable = _is_capable(calls)
    if unwanted := [] if is_capable else omissions.topics_in(wish):
        heading = sections.of(old.content.text)[number].heading
        assignment = replace(assignment, topic=heading or assignment.subject)
    notebook = Notebook(assignment, kit)
    plan = planning.make_plan(assignment, calls, is_capable=is_capable)
    cited = cited_numbers(sections.words_of(old.content.text, number))
    quotes = {quote for s in old.content.sources if s.number in cited for quote in s.quotes}
    kept = [each for each in notebook.corpus.passages if quotes.issuperset(each.quotes)]
    searches = tuple(words for each in plan.questions for words in each.searches)
    notebook.sections = [Section(Question(assignment.topic, searches), kept)]
    notebook.leave_out(unwanted)
    new = _carry_out(notebook, kit, calls, "", is_capable=is_capable, is_a_part=True)
    return revising.with_section(old, number, new)


def plan(assignment: Assignment, kit: Kit, earlier: str = "", changes: str = "") -> Finished:
    """A plan to review, or a new version of an `earlier` one."""
    calls = _calls(assignment, kit)
    if not earlier:
        made = planning.make_plan(assignment, calls)
        notices = (_(NOT_PLANNED).format(cause=made.setback),) if made.setback else ()
        return Finished(Content(made.as_markdown(), notices=notices))
    old = Plan.from_markdown(earlier)
    if calls is None:
        extended = planning.extend(old, changes)
        return Finished(Content(extended.as_markdown(), notices=(_(NOT_REWORKED),)))
    try:
        return Finished(Content(planning.refine(old, changes, assignment, calls).as_markdown()))
    except ModelFailed as cause:
        raise GaveUp("model_failed", cause.with_cure) from None


def read_notes(assignment: Assignment, kit: Kit) -> Finished:
    """A report from the person's notes, and from the pages that an earlier job has saved."""
    calls = _calls(assignment, kit)
    plan = planning.make_plan(assignment, calls)
    notes = _notes(kit, assignment.topic)
    if not any(notes.rank(question) for question in plan.questions):
        raise GaveUp("no_notes")
    others = (*assignment.attachments, *assignment.documents)
    corpora = [notes, *([Corpus(kit.journal, others)] if others else [])]
    composer = Composer(assignment, kit, _sections(plan.questions), corpora)
    finished = composer.compose(plan.title, calls)
    assert finished
    return finished


def answer(assignment: Assignment, kit: Kit) -> Finished:
    """A question about a report, answered from its saved pages without a new search."""
    calls = _calls(assignment, kit)
    asked = questions.in_brief(assignment.topic, limit=QUICK.questions)
    # "Sum it up" matches no passage, but a model can do it from those on the report's subject.
    attempts = [asked, questions.in_brief(assignment.subject)] if calls else [asked]
    pages = Corpus(kit.journal, assignment.documents)
    for each in attempts:
        notes = _notes(kit, "\n".join(question.text for question in each))
        corpora = [c for c in (notes, pages) if c.passages]
        composer = Composer(assignment, kit, _sections(each), corpora)
        if corpora and (finished := composer.compose("", calls)):
            return finished
    raise GaveUp("no_answer_saved")


def answer_from_library(assignment: Assignment, kit: Kit, *, with_notes: bool) -> Finished:
    """Each of the assignment's documents is one passage, which the library has chosen."""
    asked = [questions.question(assignment.topic)]
    given = [Passage(each, 0, len(each.page.text)) for each in assignment.documents]
    if (calls := _calls(assignment, kit)) is None and given:
        raise GaveUp("model_failed", _("No model is set up."))
    notes = _notes(kit, assignment.topic) if with_notes else Corpus(kit.journal)
    if calls is None:
        if quoted := Composer(assignment, kit, _sections(asked), [notes]).compose("", None):
            return quoted
        raise GaveUp("no_answer_found")
    noted = choosing.choose(
        notes, asked, each=NOTES_IN_AN_ANSWER, pages=NOTES_IN_AN_ANSWER, margin=1
    )
    if not (chosen := in_turns([given, *noted])):
        raise GaveUp("no_answer_found")
    try:
        return Composer(assignment, kit, _sections(asked), []).written("", [chosen], calls)
    except Unsupported:
        raise GaveUp("no_answer_found") from None
    except ModelFailed as cause:
        raise GaveUp("model_failed", cause.with_cure) from None


def review(assignment: Assignment, kit: Kit) -> Finished:
    """The model's JSON for a request that brings its own material and instructions."""
    if (calls := _calls(assignment, kit)) is None:
        raise GaveUp("model_failed", _("No model is set up."))

    def fill(room: int) -> Material:
        return Material(prompts.shortened_inside(assignment.brief, room))

    try:
        answered, __ = calls.ask(prompts.FOLLOW_INSTRUCTIONS, fill, REVIEW_TOKENS)
    except ModelFailed as cause:
        raise GaveUp("model_failed", cause.with_cure) from None
    return Finished(Content(tidying.without_addresses(answered.text)))


def _is_capable(calls: Calls | None) -> bool:
    with suppress(ModelFailed):  # its cause is told when the model is asked to write
        return calls is not None and model_driver.can_drive(calls)
    return False


def _outline(notebook: Notebook, calls: Calls | None, is_capable: bool) -> Plan:
    """Where the brief is unclear, its owner is asked. Without an answer, the report assumes one."""
    assignment, trail = notebook.assignment, notebook.trail
    plan = planning.make_plan(assignment, calls, is_capable=is_capable)
    asks = tuple(question for question, __ in plan.unclear)
    if asks and notebook.confer(asks=asks):
        brief = f"{assignment.brief}\n\nThe brief's author was asked: {' '.join(asks)}"
        notebook.assignment = replace(assignment, brief=brief)
        answered = replace(assignment, brief=notebook.brief)
        plan = planning.make_plan(answered, calls, is_capable=True)
        trail.remarks += [
            _("You answered: “%(words)s”") % {"words": words} for words in notebook.standing.said
        ]
    assumed = [_(ASSUMED).format(question=q, assumption=a) for q, a in plan.unclear]
    brief = "\n".join([notebook.assignment.brief, *assumed])
    notebook.assignment = replace(notebook.assignment, brief=brief)
    trail.warnings += assumed
    trail.remarks += [_(NOT_PLANNED).format(cause=plan.setback)] if plan.setback else []
    return plan


def _carry_out(
    notebook: Notebook,
    kit: Kit,
    calls: Calls | None,
    title: str,
    *,
    is_capable: bool,
    is_a_part: bool = False,
) -> Finished:
    if calls and notebook.budget != QUICK:
        for each in notebook.sections:
            each.question = replace(
                each.question, facets=each.question.searches[: planning.SEARCHES]
            )
    are_complete, trail = gather(notebook, calls if is_capable else None), notebook.trail
    composer = Composer(
        replace(notebook.assignment, brief=notebook.brief),
        kit,
        notebook.sections,
        [notebook.corpus],
        are_complete=are_complete,
        is_a_part=is_a_part,
    )
    has_notes = notebook.notes and len(notebook.sections) == 1  # a section gets only its own
    facts = trail.facts() + (f" The researcher's notes: {notebook.notes}" if has_notes else "")
    finished = composer.compose(title, calls, facts, is_capable=is_capable)
    if trail.is_search_down and (finished is None or is_a_part):
        raise GaveUp("search_down", trail.search_trouble)
    if finished is None:
        raise GaveUp("no_sources", trail.why_nothing())
    content, notices = finished.content, trail.notices
    if trail.is_search_down and not content.setback:
        content = replace(
            content, setback=_("The search is not working.") + f" {trail.search_trouble}"
        )
        notices = notices[len(trail.troubles) :]
    if content.setback:  # which has the same cause
        notices = tuple(each for each in notices if not each.startswith(_(TAKEN_OVER)[:30]))
    has_files = any(each.is_attached for each in notebook.corpus.documents)
    content = replace(
        content,
        confided=(*content.confided, *notebook.standing.said, notebook.notes if has_files else ""),
        notices=(*content.notices, *notices),
        trail=trail.as_markdown(),
        unread=tuple(trail.unread.values()),
        searched=tuple(dict.fromkeys([*notebook.assignment.searched, *trail.answered])),
    )
    return replace(finished, content=content)


def _sections(asked: Sequence[Question]) -> list[Section]:
    return [Section(each) for each in asked]


def _calls(assignment: Assignment, kit: Kit) -> Calls | None:
    return Calls(kit.model, assignment, kit) if kit.model else None


def _notes(kit: Kit, words: str) -> Corpus:
    """Only the person's own `words` choose notes, so that they can see beforehand which go."""
    if kit.notes is None:
        return Corpus(kit.journal)
    kit.journal.say(_("Reading your notes"), _("Nothing is searched or fetched from here on."))
    return Corpus(kit.journal, kit.notes.find(words))
