"""Promise 21: whatever people do, the services that bill see no more than the daily limits allow.

The witness is what those services received. It never looks at Nightbrief's own counts.
"""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from unittest import mock
from unittest.mock import Mock

import pytest
from django.db import connection
from django.db.models import Q
from django.utils import timezone
from hypothesis import example, given, seed
from hypothesis import strategies as st

from operations import cleanup, people
from research.engine.sources import tavily
from research.jobs import daily_limits, erasure, lifecycle
from research.models import LIVE, Job, ProviderSettings, Usage
from research.providers import gemini
from research.worker import engine_jobs, journal, sweep
from tests.model_server import faithful
from tests.support import Person, empty_database, run_an_engine_job

from . import search
from .process import Killed
from .promises import BrokenPromiseError, require

LIMITS = {"TOKENS": (500, 900), "SEARCHES": (3, 5), "FREE_JOBS": (1, 2)}  # a person's, the site's
NAMES = ("ada", "ben", "cai")
FACT = "The Borealis heat pump costs 9,400 EUR with installation."
ORDERS = {
    "quick": {"provider": "engine-quick"},
    "plan": {"provider": "engine", "planOnly": True},
    "vendor": {"provider": gemini.GROUNDING.id},
}
TROUBLES = ("none", "crash", "cancel", "delete", "error", "no usage", "side by side")

names = st.sampled_from(NAMES)
bursts = st.tuples(st.just("ask"), names, st.sampled_from(list(ORDERS)), st.integers(1, 4))
events = st.one_of(
    bursts,
    st.tuples(st.just("work"), st.sampled_from(TROUBLES)),
    st.tuples(st.just("delete_account"), names),
    st.tuples(st.just("wait"), st.sampled_from([7, 25])),
)
# Each begins with work to do, and ends with all of it done.
histories = st.tuples(bursts, st.lists(events, max_size=8)).map(lambda h: [h[0], *h[1]])


@dataclass(frozen=True)
class Bill:
    meter: str
    owner_id: int
    at: datetime
    amount: int


class Story:
    def __init__(self, work, web, model, sim):
        self.clock, self.web, self.model, self.sim = work.clock, web, model, sim
        empty_database()
        ProviderSettings.of(gemini.GROUNDING)
        ProviderSettings.objects.update(price=0)
        self.people = {name: Person(name, credits=0) for name in NAMES}
        self.bills, self.running, self.trouble = [], [], "none"
        model.script = dict.fromkeys(("plan", "write"), self._answer)
        web.paid_queries.clear(), sim.reset()

    def ask(self, name, order, times):
        for _ in range(times):
            body = {"query": "How much does the Borealis heat pump cost?"} | ORDERS[order]
            response = self.people[name].api("POST", "/research/async", body)
            assert response.status_code in (202, 429)
            if order == "vendor" and response.status_code == 202:
                sent = len(self.sim.creates)
                sweep.run_once(Q(pk=response.json()["taskId"]))
                self._bill("FREE_JOBS", self.people[name].user.pk, len(self.sim.creates) - sent)

    def work(self, trouble):
        """Each waiting job gets one try, and meets this trouble at each call of the model."""
        self.trouble = trouble
        for job in self._waiting():
            with suppress(Killed), mock.patch.object(journal.Journal, "_keep", self._keeping()):
                self._run(job)
        self.clock.shift(timedelta(seconds=30))  # past any lease

    def delete_account(self, name):
        people.erase(self.people[name].user)
        self.people[name] = Person(name, credits=0)

    def wait(self, hours):
        self.clock.shift(timedelta(hours=hours))
        cleanup.clean()

    def check(self):
        """Nothing was sent once a limit had been reached."""
        for n, bill in enumerate(self.bills):
            since = bill.at - timedelta(hours=24)
            earlier = [b for b in self.bills[:n] if b.meter == bill.meter and b.at > since]
            own = [b for b in earlier if b.owner_id == bill.owner_id]
            for bills, limit in zip((own, earlier), LIMITS[bill.meter], strict=True):
                used = sum(each.amount for each in bills)
                require(21, used < limit, f"{bill} came after the limit of {limit}")

    def _waiting(self):
        return list(Job.objects.filter(state__in=LIVE).order_by("created_at"))

    def _run(self, job):
        self._bill_searches()
        self.running.append(job)
        try:
            run_an_engine_job(Q(pk=job.pk))
        finally:
            self._bill_searches()
            self.running.pop()

    def _bill_searches(self):
        while self.web.paid_queries:
            self.web.paid_queries.pop()
            self._bill("SEARCHES", self.running[-1].owner_id, 1)

    def _bill(self, meter, owner_id, amount):
        if amount:
            self.bills.append(Bill(meter, owner_id, timezone.now(), amount))

    def _keeping(self):
        keep = journal.Journal._keep

        def keep_or_die(journal, step, *arguments):
            if self.trouble == "crash" and step.kind == "model":
                raise Killed
            keep(journal, step, *arguments)

        return keep_or_die

    def _answer(self, call):
        """In the model server's thread, while the job waits."""
        job = self.running[-1]
        self._bill("TOKENS", job.owner_id, len(call.instructions + call.material) // 3 + 20)
        try:
            if self.trouble == "cancel":
                lifecycle.cancel_job(job, by=Job.Canceller.OWNER)
            elif self.trouble == "delete":
                erasure.erase([job.pk])
            elif self.trouble == "side by side" and len(self.running) == 1:
                for other in self._waiting():
                    self._run(other)
        finally:
            connection.close()
        text = faithful(call)
        without_usage = 200, {"choices": [{"message": {"content": text}}]}
        return {"error": (500, {}), "no usage": without_usage}.get(self.trouble, text)


@pytest.fixture
def play(work, web, model, sim, settings, monkeypatch):
    monkeypatch.setattr(tavily, "SECONDS_APART", 0)
    web.publish("Borealis heat pump", FACT)
    web.stand_in_for_tavily(settings)
    for meter, (per_user, per_site) in LIMITS.items():
        setattr(settings, f"DAILY_{meter}_PER_USER", per_user)
        setattr(settings, f"DAILY_{meter}_PER_SITE", per_site)

    def play(history):
        story = Story(work, web, model, sim)
        for action, *arguments in [*history, ("work", "none")]:
            getattr(story, action)(*arguments)
        story.check()
        return Counter(bill.meter for bill in story.bills)

    return play


def test_no_history_gets_round_a_daily_limit(play):
    seen = Counter()

    @seed(search.SEED)
    @search.effort()
    @example([("ask", "ada", "vendor", 2), ("ask", "ada", "quick", 2)])
    @given(histories)
    def explore(history):
        seen.update(play(history))

    explore()
    assert seen.keys() == LIMITS.keys()


def check_only_at_intake(patch):
    def take(owner_id, meter, amount):
        return Usage.objects.create(owner_id=owner_id, meter=meter, amount=amount)

    patch.setattr(daily_limits, "take", take)
    patch.setattr(engine_jobs, "daily_limits", Mock(LimitReached=daily_limits.LimitReached))


def count_only_what_is_answered(patch):
    take = daily_limits.take
    patch.setattr(daily_limits, "take", lambda owner_id, meter, amount: take(owner_id, meter, 0))


def forget_a_deleted_account(patch):
    def forget(user, sign_in):
        Usage.objects.filter(owner=user).delete()

    patch.setattr(daily_limits, "disown", forget)


PLANS = ("ask", "ada", "plan", 4)


@pytest.mark.parametrize(
    ("sabotage", "history"),
    [
        (check_only_at_intake, [PLANS, ("work", "error")]),
        (count_only_what_is_answered, [PLANS, ("work", "crash")]),
        (count_only_what_is_answered, [PLANS, ("work", "delete")]),
        (forget_a_deleted_account, [("ask", "ada", "vendor", 1), ("delete_account", "ada")] * 3),
    ],
)
def test_it_can_fail(play, monkeypatch, sabotage, history):
    play(history)
    sabotage(monkeypatch)

    with pytest.raises(BrokenPromiseError, match="21"):
        play(history)
