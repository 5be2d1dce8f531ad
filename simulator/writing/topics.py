"""What a run is about, and what it claims to be thinking."""

from simulator.faults import Fault
from simulator.runs import Run

TOPIC_LENGTH = 80
THOUGHTS = (
    "**Reading the brief**\n\nWorking out what is being asked about “{topic}”.",
    "**Planning the search**\n\nSplitting the question into background, options and costs.",
    "**Gathering sources**\n\nA real run would be reading now. This one is simulated.",
    "**Comparing findings**\n\nSetting the placeholder options side by side.",
    "**Checking the figures**\n\nMaking sure that each example number is marked as one.",
    "**Writing up**\n\nPutting the answer in order and adding citations.",
)


def topic_of(text: str) -> str:
    line = " ".join(text.strip().partition("\n")[0].lstrip("# ").split())
    if len(line) > TOPIC_LENGTH:
        return line[:TOPIC_LENGTH].rsplit(" ", 1)[0].rstrip(",;:.") + "…"
    return line.rstrip(".:") or "Your question"


def thoughts_so_far(run: Run) -> list[str]:
    if not run.thinks_aloud or Fault.NO_PROGRESS in run.faults:
        return []
    count = 1 + int(run.progress * len(THOUGHTS))
    return [thought.format(topic=run.topic) for thought in THOUGHTS[:count]]
