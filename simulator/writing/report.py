"""The deep report. It is a newcomer's first, so it shows each feature and asserts no facts."""

from simulator.runs import Run
from simulator.writing.draft import OVERVIEW, PRICES, SURVEY, Chart, Claim, Draft, quote_notes

OPTIONS = (
    ("I", "Change nothing", 0, 32),
    ("II", "Run a small trial", 40, 58),
    ("III", "Adopt in stages", 120, 86),
    ("IV", "Switch all at once", 300, 71),
)


def write_report(run: Run) -> Draft:
    return [*_summary(run), *_comparison(run), *_costs(), *_notes(run), *_closing()]


def _summary(run: Run) -> Draft:
    return [
        f"# {run.topic}\n\n"
        "> Every finding, figure and source below is a placeholder from the **simulator** — there "
        "to show what a real report looks like.\n\n"
        "## Summary\n\n"
        f"You asked about “{run.topic}”. A real report opens with its answer, and ",
        Claim("ties each claim to the page that it came from", (OVERVIEW,)),
        ". Where sources agree, ",
        Claim("one sentence may rest on several of them", (OVERVIEW, PRICES)),
        ".\n\nThree points would usually follow:\n- **What is settled.** ",
        Claim("The findings on which the sources agree", (OVERVIEW,)),
        ".\n- **What is disputed.** ",
        Claim("Where they differ, and which has the better evidence", (SURVEY,)),
        ".\n- **What is missing.** The questions that nobody seems to have answered.\n\n",
    ]


def _comparison(run: Run) -> Draft:
    draft: Draft = [
        "## The options compared\n\n"
        "When a question has several answers, they are set side by side. These four are made up.\n"
        "\n| Option | Approach | Monthly cost | Score |\n|---|---|--:|--:|\n"
    ]
    for numeral, approach, cost, score in OPTIONS:
        draft += [f"| {numeral} | ", Claim(approach, (SURVEY,)), f" | ${cost} | {score} |\n"]
    draft.append("\n")
    if run.charts:
        draft += [
            Chart(tuple(score for *_, score in OPTIONS)),
            "*Made-up scores for the four options. The lines are 20 points apart.*\n\n",
        ]
    return draft


def _costs() -> Draft:
    return [
        "## What it would cost\n\nIn this example, ",
        Claim("the best-scoring option costs $120 a month and the dearest $300", (PRICES,)),
        ". With a monthly cost $c$ and a set-up fee $f$, the average over $n$ months is:\n\n"
        "$$\\bar{c} = c + \\frac{f}{n}$$\n\n",
    ]


def _notes(run: Run) -> Draft:
    if not run.notes:
        return []
    opening = "## From your notes\n\nThis part is real. The run read these notes of yours:"
    return [opening, *quote_notes(run.notes), "\n\n"]


def _closing() -> Draft:
    return [
        "## Getting a real report\n\n"
        "1. Give Nightbrief a provider’s API key.\n"
        "2. Send the same brief to that provider.\n"
        "3. Come back when it is done: real research takes minutes, and you can close the page."
    ]
