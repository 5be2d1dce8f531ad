"""The plan: which questions to answer and what to search for, by the model or without it."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from html import unescape

from pydantic import BaseModel

from language.words import terms
from research.engine import choosing, phrases, prompts, questions, schemas, words
from research.engine.assignment import QUICK, Assignment
from research.engine.calls import Calls, Material
from research.engine.corpus import Corpus
from research.engine.llm import tokens
from research.engine.llm.contract import ModelFailed
from research.engine.questions import Question
from research.engine.searching import Search
from research.reports.escaping import as_code, escape

SEARCHES = 3  # for each question
MAX_TITLE = 160
QUICK_BRIEF_TOKENS = 350
GAP_PASSAGES = 4  # for each question
GAP_TOKENS = 6000

_ITEM = re.compile(r"^\d+\. \*\*(.+)\*\*(?:\n +(.*))?$", re.MULTILINE)


@dataclass(frozen=True)
class Plan:
    title: str
    questions: tuple[Question, ...]

    def as_markdown(self) -> str:
        items = (
            f"{number}. **{escape(each.text)}**\n    {' · '.join(map(as_code, each.searches))}"
            for number, each in enumerate(self.questions, 1)
        )
        return f"# {escape(self.title)}\n\n" + "\n".join(items)

    @classmethod
    def from_markdown(cls, text: str) -> "Plan":
        """The plan that is carried out is read from the very text that was approved."""
        found = (
            Question(_unescaped(asked), tuple(re.findall(r"`([^`]+)`", searches)))
            for asked, searches in _ITEM.findall(text)
        )
        return cls(_unescaped(text.partition("\n")[0].removeprefix("# ")), tuple(found))


class _Planned(BaseModel):
    question: str
    searches: list[str]


class _Plan(BaseModel):
    title: str = ""
    questions: list[_Planned]


class _Gap(BaseModel):
    question: int
    words: str


class _Gaps(BaseModel):
    searches: list[_Gap]


def plain_plan(assignment: Assignment) -> Plan:
    asked = questions.in_brief(assignment.topic, assignment.subject, assignment.budget.questions)
    line = words.without_addresses(assignment.topic.strip().partition("\n")[0]).rstrip(":")
    if len(line) > MAX_TITLE:
        line = f"{line[:MAX_TITLE].rsplit(' ', 1)[0]}…"
    return Plan(line or phrases.of(assignment).untitled, tuple(asked))


def make_plan(assignment: Assignment, calls: Calls | None) -> Plan:
    """The brief's own words are always searched too, so a poor model cannot make things worse."""
    plain = plain_plan(assignment)
    planned = _by_model(assignment, calls, assignment.brief) if calls else None
    if planned is None or not (assignment.language or _is_about(planned, assignment)):
        return plain
    is_one_question = assignment.budget == QUICK and len(plain.questions) == 1
    title = plain.title if is_one_question and not assignment.language else planned.title
    if is_one_question:
        own = plain.questions[0]
        theirs = [each for question in planned.questions for each in question.searches][:SEARCHES]
        searches = dict.fromkeys([*own.searches[:1], *theirs, *own.searches[1:]])
        return Plan(title or plain.title, (Question(own.text, tuple(searches)),))
    found = list(planned.questions)
    for own in plain.questions:
        shared = [len(set(terms(own.text)) & set(terms(each.text))) for each in found]
        nearest = shared.index(max(shared))
        searches = dict.fromkeys([*found[nearest].searches, *own.searches[:1]])
        found[nearest] = Question(found[nearest].text, tuple(searches))
    return Plan(title or plain.title, tuple(found))


def refine(plan: Plan, changes: str, assignment: Assignment, calls: Calls | None) -> Plan | None:
    """None where no model could rework it."""
    request = f"Change this plan as follows: {changes}\n\n{plan.as_markdown()}\n\n"
    planned = _by_model(assignment, calls, f"{request}{assignment.brief}") if calls else None
    return planned and Plan(planned.title or plan.title, planned.questions)


def extend(plan: Plan, changes: str) -> Plan:
    added = questions.in_brief(changes, plan.title)
    return Plan(plan.title, tuple(dict.fromkeys([*plan.questions, *added])))


def find_gaps(calls: Calls, corpus: Corpus, asked: Sequence[Question]) -> list[Search]:
    if calls.has_failed:
        return []
    calls.kit.journal.say("Looking for gaps", f"in {len(corpus.documents)} pages")
    chosen = choosing.choose(corpus, asked, each=GAP_PASSAGES, pages=1000, margin=0.1)

    def fill(room: int) -> Material:
        share = min(room, GAP_TOKENS) // len(asked) - 2
        parts = (
            f"Question {number}: {question.text}\nSearched: {'; '.join(question.searches)}\n"
            + ("\n".join(f"- {prompts.describe(each)}" for each in passages) or "Nothing found.")
            for number, (question, passages) in enumerate(zip(asked, chosen, strict=True), 1)
        )
        return Material("\n\n".join(tokens.shorten(part, share) for part in parts))

    limit = 2 * len(asked)
    schema = schemas.record(
        searches=schemas.array(
            schemas.record(question={"type": "integer"}, words=schemas.TEXT), limit
        )
    )
    with suppress(ModelFailed):
        answer, _ = calls.ask(prompts.GAPS.format(searches=limit), fill, 40 + 30 * limit, schema)
        gaps = found.searches[:limit] if (found := schemas.parse(_Gaps, answer.text)) else []
        return [
            Search(text, gap.question - 1, is_main=True)
            for gap in gaps
            if 1 <= gap.question <= len(asked) and (text := words.search_words(gap.words[:300]))
        ]
    return []


def _is_about(plan: Plan, assignment: Assignment) -> bool:
    asked = set(terms(f"{assignment.topic} {assignment.subject}"))
    return any(asked.intersection(terms(each.text)) for each in plan.questions)


def _by_model(assignment: Assignment, calls: Calls, brief: str) -> Plan | None:
    calls.kit.journal.say("Planning", "The model turns the brief into questions and searches.")
    is_quick = assignment.budget == QUICK
    limit = len(plain_plan(assignment).questions) if is_quick else assignment.budget.questions
    instructions = prompts.PLAN.format(
        questions=limit, searches=SEARCHES, language=phrases.language_name(assignment)
    )

    def fill(room: int) -> Material:
        room = min(room, QUICK_BRIEF_TOKENS * limit) if is_quick else room
        text = prompts.part("brief", brief, room)
        left = min(room - tokens.estimate(text), 2000)
        return Material(prompts.part("earlier", assignment.earlier, left) + text)

    planned = schemas.record(question=schemas.TEXT, searches=schemas.array(schemas.TEXT, SEARCHES))
    schema = schemas.record(title=schemas.TEXT, questions=schemas.array(planned, limit))
    try:
        answer, _ = calls.ask(instructions, fill, 60 + 110 * limit, schema)
    except ModelFailed:
        return None
    if (plan := schemas.parse(_Plan, answer.text)) is None:
        return None
    found = {_line(each.question): each.searches for each in plan.questions[:limit]}
    asked = tuple(_question(text, searches) for text, searches in found.items() if terms(text))
    return Plan(_line(plan.title)[:MAX_TITLE], asked) if asked else None


def _question(text: str, searches: list[str]) -> Question:
    usable = filter(None, (words.search_words(each[:300]) for each in searches[:SEARCHES]))
    return Question(text, tuple(dict.fromkeys(usable)) or questions.question(text).searches[:1])


def _line(text: str) -> str:
    return words.without_addresses(text[: questions.MAX_LENGTH]).strip("#* ")


def _unescaped(text: str) -> str:
    return unescape(re.sub(r"^(\d+)\\", r"\1", text))
