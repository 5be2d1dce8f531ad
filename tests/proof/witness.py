"""What people did and what the simulator received, recorded apart from the product's books."""

import logging
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from uuid import UUID

from vault.disclosure import NOTICE

from .process import OUTAGE

STAMP = re.compile(r"\n\n\(attempt (\d+)\)")
PLANTED = re.compile(r"planted[a-z]+")
REFUSAL = "I cannot answer that."
NEWS = "The pools have dried up [cite: 1].\n\n**Sources:**\n1. [a.example](https://a.example/)"
WITHHELD = "plantedwithheld"


@dataclass(frozen=True)
class Attempt:
    job_id: UUID
    access_had_ended: bool
    withdrawn: frozenset[str]  # the planted words whose notes had been withdrawn by then


@dataclass(frozen=True)
class Received:
    """One create request, billed or refused."""

    attempt: Attempt
    text: str

    @property
    def passages(self):
        return [line for line in self.text.split("\n") if line.startswith(f'{{"notice": "{NOTICE}')]

    @property
    def other_words(self):
        """All but the passages and the closing number."""
        return "\n".join(
            line for line in STAMP.sub("", self.text).split("\n") if line not in self.passages
        )


class Witness(logging.Handler):
    def __init__(self, sim):
        super().__init__()
        self.sim = sim
        others = set(vars(self))
        self.attempts = []
        self.log, self.tracebacks = [], []
        self.granted = Counter()
        self.answers = defaultdict(set)  # the job ids that each Idempotency-Key was answered with
        self.cancelled_by_owner, self.cancelled_by_operator = set(), set()
        self.revoked = set()
        self.known = set()  # jobs whose run's id reached a process that lived to save it
        self.crashed_on = set()  # jobs that a dying process may have been reading notes for
        self.reads_at_closing = {}  # for each job that may read no more, how often it had read
        self.clicks = {}  # the button behind each run or job that a click bought
        self.withdrawn = {}  # for each withdrawn word, how often each job had read by then
        self.doomed = set()  # the missions and jobs whose deletion was asked for
        self.deleted = set()  # the jobs that a finished deletion named
        self.records = vars(self).keys() - others  # the names of all those

    def withdraw(self, word):
        reads = Counter({job_id: len(texts) for job_id, texts in self.reads_over_mcp().items()})
        self.withdrawn.setdefault(word, reads)

    def emit(self, record):
        self.log.append(self.format(record))
        # The context server tidies up on a real timer, even while no test allows the database.
        is_tidying = record.funcName == "_forget_ended_grants"
        # A task is only a hint, so an outage that keeps one from being queued is merely logged.
        is_lost_hint = "calling wake" in self.log[-1] and self.log[-1].endswith(OUTAGE)
        if record.exc_info and not (is_tidying or is_lost_hint):
            self.tracebacks.append(self.log[-1])

    def stamping(self, prepare):
        """The jobs of a mission share its brief, so each request also gets a closing number."""

        def stamped(job):
            number = len(self.attempts)
            self.attempts.append(
                Attempt(job.pk, job.pk in self.reads_at_closing, frozenset(self.withdrawn))
            )
            request = prepare(job)
            return replace(request, text=f"{request.text}\n\n(attempt {number})")

        return stamped

    def unstamping(self, run_pending_call):
        """A recovered run is known by the echo of its request, of which the number is no part."""

        def unstamped(*arguments):
            outcome = run_pending_call(*arguments)
            return outcome and replace(outcome, echo=STAMP.sub("", outcome.echo))

        return unstamped

    def attempt_of(self, text):
        return self.attempts[int(STAMP.findall(text)[-1])]

    def billed(self):
        """Each run that the simulator charged for, with its job's id."""
        return [(self.attempt_of(run.text).job_id, run) for run in self.sim.runs]

    def received(self):
        texts = (body.get("input") or body["messages"][0]["content"] for body in self.sim.creates)
        return [Received(self.attempt_of(text), text) for text in texts]

    def reads_over_mcp(self):
        reads = defaultdict(list)
        for job_id, run in self.billed():
            reads[job_id] += [call.text for call in run.mcp_calls if not call.is_error]
        return reads

    def disclosed(self):
        """The search results that reached a provider for each job, by either way."""
        texts = self.reads_over_mcp()
        for request in self.received():
            texts[request.attempt.job_id] += request.passages
        return texts
