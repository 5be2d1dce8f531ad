"""What the engine can be asked for. Each of these returns a report, or raises `GaveUp`.

plan → search → read → choose passages → look again → write → check
"""

from dataclasses import replace
from functools import partial

from language.turns import in_turns
from research.engine import choosing, planning, prompts, questions, tidying
from research.engine.assignment import QUICK, Assignment, GaveUp, Kit
from research.engine.calls import Calls, Material
from research.engine.composing import Composer, Finished
from research.engine.corpus import Corpus
from research.engine.gathering import Gathering
from research.engine.llm.contract import ModelFailed
from research.engine.passages import Passage
from research.engine.planning import Plan
from research.engine.writing import Unsupported
from research.reports.content import Content

REVIEW_TOKENS = 1200
NOTES_IN_AN_ANSWER = 4
NOT_REWORKED = "No model reworked the plan, so your words were added to it as a question."


def research(assignment: Assignment, kit: Kit, approved: str = "") -> Finished:
    """`approved` is the text of a plan to carry out."""
    assert kit.web
    calls = _calls(assignment, kit)
    plan = Plan.from_markdown(approved) if approved else planning.make_plan(assignment, calls)
    asked, find_gaps = plan.questions, None
    if calls and assignment.budget != QUICK:
        asked = tuple(replace(each, facets=each.searches[: planning.SEARCHES]) for each in asked)
        find_gaps = partial(planning.find_gaps, calls)
    gathering = Gathering(assignment, asked, kit.web, kit.journal)
    gathering.run(find_gaps)
    trail = gathering.trail
    composer = Composer(assignment, kit, gathering.questions, [gathering.corpus])
    if (finished := composer.compose(plan.title, calls)) is None:
        raise GaveUp("no_sources", trail.why_nothing())
    notices = (*finished.content.notices, *trail.notices)
    unread = tuple(trail.unread.values())
    content = replace(finished.content, notices=notices, trail=trail.as_markdown(), unread=unread)
    return replace(finished, content=content)


def plan(assignment: Assignment, kit: Kit, earlier: str = "", changes: str = "") -> Finished:
    """A plan to review, or a new version of an `earlier` one."""
    calls = _calls(assignment, kit)
    if not earlier:
        return Finished(Content(planning.make_plan(assignment, calls).as_markdown()))
    old = Plan.from_markdown(earlier)
    if reworked := planning.refine(old, changes, assignment, calls):
        return Finished(Content(reworked.as_markdown()))
    return Finished(Content(planning.extend(old, changes).as_markdown(), notices=(NOT_REWORKED,)))


def read_notes(assignment: Assignment, kit: Kit) -> Finished:
    """A report from the person's notes, and from the pages that an earlier job has saved."""
    calls = _calls(assignment, kit)
    plan = planning.make_plan(assignment, calls)
    notes = _notes(kit, assignment.topic)
    if not any(notes.rank(question) for question in plan.questions):
        raise GaveUp("no_notes")
    corpora = [
        notes,
        *([Corpus(kit.journal, assignment.documents)] if assignment.documents else []),
    ]
    finished = Composer(assignment, kit, plan.questions, corpora).compose(plan.title, calls)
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
        if corpora and (finished := Composer(assignment, kit, each, corpora).compose("", calls)):
            return finished
    raise GaveUp("no_answer_saved")


def answer_from_library(assignment: Assignment, kit: Kit, *, with_notes: bool) -> Finished:
    """Each of the assignment's documents is one passage, which the library has chosen."""
    asked = [questions.question(assignment.topic)]
    given = [Passage(each, 0, len(each.page.text)) for each in assignment.documents]
    if (calls := _calls(assignment, kit)) is None and given:
        raise GaveUp("model_failed", "No model is set up.")
    notes = _notes(kit, assignment.topic) if with_notes else Corpus(kit.journal)
    if calls is None:
        if quoted := Composer(assignment, kit, asked, [notes]).compose("", None):
            return quoted
        raise GaveUp("no_answer_found")
    noted = choosing.choose(
        notes, asked, each=NOTES_IN_AN_ANSWER, pages=NOTES_IN_AN_ANSWER, margin=1
    )
    if not (chosen := in_turns([given, *noted])):
        raise GaveUp("no_answer_found")
    try:
        return Composer(assignment, kit, asked, []).written("", [chosen], calls)
    except Unsupported:
        raise GaveUp("no_answer_found") from None
    except ModelFailed as cause:
        raise GaveUp("model_failed", str(cause)) from None


def review(assignment: Assignment, kit: Kit) -> Finished:
    """The model's JSON for a request that brings its own material and instructions."""
    if (calls := _calls(assignment, kit)) is None:
        raise GaveUp("model_failed", "No model is set up.")

    def fill(room: int) -> Material:
        return Material(prompts.shortened_inside(assignment.brief, room))

    try:
        answered, _ = calls.ask(prompts.FOLLOW_INSTRUCTIONS, fill, REVIEW_TOKENS)
    except ModelFailed as cause:
        raise GaveUp("model_failed", str(cause)) from None
    return Finished(Content(tidying.without_addresses(answered.text)))


def _calls(assignment: Assignment, kit: Kit) -> Calls | None:
    return Calls(kit.model, assignment, kit) if kit.model else None


def _notes(kit: Kit, words: str) -> Corpus:
    """Only the person's own `words` choose notes, so that they can see beforehand which go."""
    if kit.notes is None:
        return Corpus(kit.journal)
    kit.journal.say("Reading your notes", "Nothing is searched or fetched from here on.")
    return Corpus(kit.journal, kit.notes.find(words))
