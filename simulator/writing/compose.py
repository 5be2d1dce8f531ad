"""Chooses what a run says, and writes the short texts: plans, answers and reviews."""

import json
from dataclasses import replace

from simulator.faults import Fault
from simulator.runs import Run, RunKind
from simulator.writing.draft import OVERVIEW, PRICES, Claim, Draft, quote_notes
from simulator.writing.report import write_report
from simulator.writing.topics import topic_of

LIBRARY_CUE = '{"library": ['
REVIEW_CUE = "Answer with one JSON object and nothing else."


def compose(run: Run) -> Draft:
    if isinstance(run.script, str):
        return [run.script]
    draft = _write(run)
    if run.faults & {Fault.INCOMPLETE, Fault.BUDGET_EXCEEDED}:
        draft = _cut_short(draft)
    uncited = bool(run.faults & {Fault.NO_SOURCES, Fault.SEARCH_ERROR})
    return [
        _keep_sources(piece, notes=not uncited, web=run.web_enabled and not uncited)
        if isinstance(piece, Claim)
        else piece
        for piece in draft
    ]


def _write(run: Run) -> Draft:
    if run.kind is RunKind.RESEARCH:
        return write_report(run)
    if run.kind is RunKind.PLAN:
        return [_plan(run)]
    if run.kind is RunKind.ANSWER and REVIEW_CUE in map(str.strip, run.text.splitlines()):
        return [_review()]
    return _answer(run)


def _cut_short(draft: Draft) -> Draft:
    if isinstance(draft[0], str) and len(draft) == 1:
        return [draft[0][: len(draft[0]) // 2]]
    return draft[: len(draft) // 2]


def _keep_sources(claim: Claim, *, notes: bool, web: bool) -> Claim:
    kept = tuple(source for source in claim.sources if (web if source.url else notes))
    return replace(claim, sources=kept)


def _plan(run: Run) -> str:
    steps = [
        f"Establish the background to “{run.topic}”.",
        "Find the main options and what each costs.",
        "Note where the sources disagree.",
        "Write a cited report. This plan is simulated, and the report will be too.",
    ]
    if run.parent_id:
        steps.insert(-1, f"Take in your change: “{topic_of(run.text)}”.")
    numbered = "\n".join(f"({number}) {step}" for number, step in enumerate(steps, 1))
    return f"**Title:** {run.topic}\n\n**Input:** {run.text}\n\n**Research Plan:**\n{numbered}"


def _answer(run: Run) -> Draft:
    given = [line for line in run.text.splitlines() if line.startswith(LIBRARY_CUE)]
    if given:
        passages = json.loads(given[0])["library"][:3]
        quoted = (
            f"- {e['date']}: “{' '.join(e['passage'].split())}” [cite: {e['number']}]"
            for e in passages
        )
        return [
            "\n".join(
                ["This answer is simulated. A real one would be written from these:\n", *quoted]
            )
        ]
    draft: Draft = [
        f"This answer to “{run.topic}” is simulated — nothing was looked up. ",
        Claim("A real one would begin with the main finding", (OVERVIEW,)),
        ". ",
        Claim("It would then give the figures behind it, such as a price in €", (PRICES,)),
        ".",
    ]
    if run.notes:
        draft += ["\n\nThese notes of yours were read:", *quote_notes(run.notes)]
    return draft


def _review() -> str:
    def findings(text: str) -> list[dict[str, object]]:
        return [{"text": text, "sources": [1]}]

    review = {
        "summary": "This review is simulated. A real one says what moved since the last report.",
        "new": findings("A placeholder finding appears for the first time."),
        "changed": findings("A placeholder price differs from the one given before."),
        "dropped": findings("A placeholder option is no longer mentioned."),
        "next_steps": [
            {
                "title": "Look closer at the leading option",
                "brief": "Find independent evidence for and against the best-scoring option.",
            },
            {
                "title": "Check the costs",
                "brief": "Collect current prices for each option, including set-up fees.",
            },
        ],
    }
    return json.dumps(review)
