"""The plan: which questions to answer and what to search for, by the model or without it."""

import re
from dataclasses import dataclass, replace
from html import unescape

from pydantic import BaseModel

from language.markdown import ESCAPE
from language.sentences import shortened
from language.translation import gettext as _
from language.translation import gettext_noop
from language.words import terms
from research.engine import phrases, prompts, questions, schemas, words
from research.engine.assignment import QUICK, Assignment
from research.engine.calls import Calls, Material
from research.engine.llm import tokens
from research.engine.llm.contract import ModelFailed
from research.engine.questions import Question
from research.reports.escaping import as_code, escape

SEARCHES = 3  # for each question
MAX_TITLE = 160
QUICK_BRIEF_TOKENS = 350
MOST_ASKED = 3
NONSENSE = gettext_noop("The model's answer was not a plan for this brief.")

_ITEM = re.compile(r"^\d+\. \*\*(.+)\*\*(?:\n +(.*))?$", re.MULTILINE)


@dataclass(frozen=True)
class Plan:
    title: str
    questions: tuple[Question, ...]
    unclear: tuple[tuple[str, str], ...] = ()  # questions for the person, each with an assumption
    setback: str = ""  # why the model did not make it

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


class _Unclear(BaseModel):
    question: str
    assumption: str


class _Plan(BaseModel):
    title: str = ""
    questions: list[_Planned]
    unclear: list[_Unclear] = []


def plain_plan(assignment: Assignment) -> Plan:
    asked = questions.in_brief(assignment.topic, assignment.subject, assignment.budget.questions)
    line = words.without_addresses(assignment.topic.strip().partition("\n")[0]).rstrip(":")
    return Plan(shortened(line, MAX_TITLE) or phrases.of(assignment).untitled, tuple(asked))


def make_plan(assignment: Assignment, calls: Calls | None, *, is_capable: bool = False) -> Plan:
    """The brief's own words are searched too, so a poor model cannot make things worse."""
    plain = plain_plan(assignment)
    if calls is None:
        return plain
    try:
        planned = _by_model(assignment, calls, assignment.brief, is_capable=is_capable)
    except ModelFailed as failure:
        return replace(plain, setback=failure.with_cure)
    if is_capable:
        return replace(planned, title=planned.title or plain.title)
    if not (assignment.language or _is_about(planned, assignment)):
        return replace(plain, setback=_(NONSENSE))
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


def refine(plan: Plan, changes: str, assignment: Assignment, calls: Calls) -> Plan:
    """Raises `ModelFailed`."""
    request = f"Change this plan as follows: {changes}\n\n{plan.as_markdown()}\n\n"
    planned = _by_model(assignment, calls, f"{request}{assignment.brief}")
    return Plan(planned.title or plan.title, planned.questions)


def extend(plan: Plan, changes: str) -> Plan:
    added = questions.in_brief(changes, plan.title)
    return Plan(plan.title, tuple(dict.fromkeys([*plan.questions, *added])))


def _is_about(plan: Plan, assignment: Assignment) -> bool:
    asked = set(terms(f"{assignment.topic} {assignment.subject}"))
    return any(asked.intersection(terms(each.text)) for each in plan.questions)


def _by_model(
    assignment: Assignment, calls: Calls, brief: str, *, is_capable: bool = False
) -> Plan:
    calls.kit.journal.say(
        _("Planning"), _("The model turns the brief into questions and searches.")
    )
    is_quick = assignment.budget == QUICK and not is_capable
    limit = len(plain_plan(assignment).questions) if is_quick else assignment.budget.questions
    instructions = (prompts.OUTLINE if is_capable else prompts.PLAN).format(
        questions=limit, searches=SEARCHES, language=phrases.language_name(assignment)
    )

    def fill(room: int) -> Material:
        room = min(room, QUICK_BRIEF_TOKENS * limit) if is_quick else room
        text = prompts.part("brief", brief, room)
        left = min(room - tokens.estimate(text), 2000)
        return Material(prompts.part("earlier", assignment.earlier, left) + text)

    planned = schemas.record(question=schemas.TEXT, searches=schemas.array(schemas.TEXT, SEARCHES))
    fields = {"title": schemas.TEXT, "questions": schemas.array(planned, limit)}
    if is_capable:
        unclear = schemas.record(question=schemas.TEXT, assumption=schemas.TEXT)
        fields["unclear"] = schemas.array(unclear, MOST_ASKED)
    most = (400 if is_capable else 60) + 110 * limit
    answer, __ = calls.ask(instructions, fill, most, schemas.record(**fields))
    plan = schemas.parse(_Plan, answer.text) or _Plan(questions=[])
    found = {_line(each.question): each.searches for each in plan.questions[:limit]}
    asked = tuple(_question(text, searches) for text, searches in found.items() if terms(text))
    if not asked:
        raise ModelFailed(_(NONSENSE))
    asks = ((_line(each.question), _line(each.assumption)) for each in plan.unclear[:MOST_ASKED])
    return Plan(_line(plan.title)[:MAX_TITLE], asked, tuple(filter(all, asks)))


def _question(text: str, searches: list[str]) -> Question:
    usable = filter(None, (words.search_words(each[:300]) for each in searches[:SEARCHES]))
    return Question(text, tuple(dict.fromkeys(usable)) or questions.question(text).searches[:1])


def _line(text: str) -> str:
    return words.without_addresses(text[: questions.MAX_LENGTH]).strip("#* ")


def _unescaped(text: str) -> str:
    return unescape(ESCAPE.sub(r"\1", text))
