"""What people, operators, providers and workers can do. `nth` counts back from the newest row."""

from functools import partial

from accounts.models import Site
from credits import ledger
from mcp_tokens import calls
from missions import editing, sharing
from missions.briefs import Brief
from missions.models import Mission, Run
from missions.running import runs
from missions.running.tick import tick
from research.jobs import follow_ups, intake, recovery
from research.models import LIVE, Job, ProviderSettings
from research.providers.registry import PROVIDERS
from research.worker import sweep
from simulator.runs import McpCall
from vault import records
from vault.models import Record

from . import tabs
from .process import Meanwhile


def pick(rows, nth):
    """A list of at most one row, so that a step with nothing to act on does nothing."""
    rows = list(rows.order_by("-created_at"))
    return [rows[nth % len(rows)]] if rows else []


class Steps:
    def __init__(self, world):
        self.world = world
        self.witness = world.witness
        self.requests, self.buttons = [], []
        self.top_ups = 0

    # Over REST

    def ask(self, who, provider, plan=False):
        self._request(self.world.people[who], provider=provider, planOnly=plan)

    def build_on(self, nth, plan=False):
        """Approve or refine a plan, or research a report further."""
        for job in pick(Job.objects.filter(state="completed").exclude(kind="review"), nth):
            self._request(self.world.owner_of(job), previousTaskId=str(job.pk), planOnly=plan)

    def replay(self, nth):
        if self.requests:
            self.world.act(self.requests[-1 - nth % len(self.requests)])

    def _request(self, person, **body):
        key = f"request{len(self.requests)}"
        body["query"] = f"{key} about tide pools"

        def send():
            response = person.api("POST", "/research/async", body, Idempotency_Key=key)
            if response.status_code == 202:
                self.witness.answers[key].add(response.json()["taskId"])

        self.requests.append(send)
        self.world.act(send)

    # In the browser

    def start_mission(self, who, mode, hours=1, days=1, **fields):
        owner = self.world.people[who].user
        mission = Mission(owner=owner, every_hours=hours, **fields)
        mission.brief = Brief("What lives in tide pools?")
        editing.save(mission)
        if mode:
            self.share(0, mode, days)

    def share(self, nth, mode, days=1):
        for mission in pick(Mission.objects, nth):
            notes = [records.collection_named(mission.owner, "Notes")]
            self.world.act(partial(sharing.share, mission, collections=notes, mode=mode, days=days))

    def run_now(self, nth):
        for mission in pick(Mission.objects, nth):
            self.world.act(partial(runs.run_now, mission))

    def open_tab(self, nth):
        for mission in pick(Mission.objects, nth):
            person = self.world.owner_of(mission)
            person.sign_in()
            found = tabs.spending_buttons(person.read(mission.get_absolute_url()))
            self.buttons += [(person, button) for button in found]

    def press(self, nth):
        """A button in any tab, however old. No mishap follows, so all that is new is its doing."""
        if not self.buttons:
            return
        person, button = self.buttons[-1 - nth % len(self.buttons)]
        self.world.process.expect(None)
        jobs, runs_before = (set(m.objects.values_list("pk", flat=True)) for m in (Job, Run))
        person.sign_in()
        person.browser.post(button.action, button.fields)
        bought = [*Run.objects.exclude(pk__in=runs_before)] or Job.objects.exclude(pk__in=jobs)
        self.witness.clicks |= {each.pk: button for each in bought}
        self.world.check()

    def press_after_a_rise(self, nth):
        self.open_tab(nth)
        self.raise_prices()
        self.press(nth)

    def withdraw(self, who, how):
        person = self.world.people[who]
        shared = Record.objects.filter(collection=records.collection_named(person.user, "Notes"))
        if how == "delete":
            shared.delete()
        else:
            shared.update(never_share=True)
        self.witness.withdraw(f"planted{person.user.username}")
        self.world.check()

    def set_state(self, nth, state):
        for mission in pick(Mission.objects, nth):
            self.world.act(partial(editing.set_state, mission, state))

    def question(self, nth):
        for job in pick(Job.objects.filter(state="completed", erased_at=None), nth):
            self.world.act(
                lambda job=job: intake.accept(job.owner, follow_ups.question(job, "Why?"))
            )

    def question_after_a_withdrawal(self, nth, how):
        self.withdraw(0, how)
        self.question(nth)

    def cancel(self, nth, by):
        for job in pick(Job.objects.filter(state__in=LIVE), nth):
            self.world.act(partial(self.world.cancel, job, by))

    def cancel_run(self, nth, by):
        for run in pick(Run.objects.filter(status="running"), nth):
            self.world.act(partial(self.world.cancel_run, run, by))

    def revoke(self, nth, by="owner"):
        for mission in pick(Mission.objects, nth):
            self.world.act(partial(self.world.revoke, mission, by))

    def delete_mission(self, nth):
        for mission in pick(Mission.objects, nth):
            self.world.act(partial(self.world.delete, mission))

    def delete_report(self, nth):
        for job in pick(Job.objects.filter(erased_at=None), nth):
            self.world.act(partial(self.world.delete_report, job))

    # Operators

    def flip(self, switch):
        Site.objects.update(**{switch: not getattr(Site.get(), switch)})
        self.world.check()

    def raise_prices(self):
        for provider in PROVIDERS.values():
            stored = ProviderSettings.of(provider)
            for name in ("price", "plan_price", "answer_price"):
                setattr(stored, name, getattr(stored, name) * 11 // 10)
            stored.save()

    def top_up(self, who, amount):
        """Sent twice, as by someone who cannot tell whether the first one arrived."""
        user = self.world.people[who].user
        self.top_ups += 1
        grant = partial(ledger.grant, user, amount, note="Top-up", once_key=f"n{self.top_ups}")
        if not isinstance(self.world.process.mishap, Meanwhile):  # it would check the books midway
            self.world.process.run(grant)
        grant()
        self.witness.granted[user.pk] += amount
        self.world.check()

    def recover(self, nth):
        bought = dict(self.witness.billed())
        for job in pick(Job.objects.filter(state="lost", pk__in=bought), nth):
            self.world.act(partial(recovery.attach_upstream_id, job, bought[job.pk].id))

    # Providers

    def fail(self, fault, times=1):
        if isinstance(fault, int):
            self.world.sim.refuse(fault, times=times)
        else:
            self.world.sim.fail(fault, times)

    def say(self, text):
        self.world.sim.say(text)

    def set_pace(self, seconds):
        self.world.sim.run_seconds = seconds

    def set_offline(self, is_offline):
        self.world.process.is_offline = is_offline

    def read_notes(self, nth):
        """An agent uses its token again. The server's side runs here, so that it can crash too."""
        holders = [(job_id, run) for job_id, run in self.witness.billed() if run.mcp_server]
        if not holders:
            return
        job_id, run = holders[-1 - nth % len(holders)]
        secret = run.mcp_server.headers["Authorization"].removeprefix("Bearer ")

        def read():
            if token := calls.admit(secret):
                text = calls.call(token, "search_notes", {"query": "tide"})
                run.mcp_calls.append(McpCall("search_notes", {}, 200, False, text))

        if not self.world.act(read):
            self.witness.crashed_on.add(job_id)

    # Workers and the clock

    def tick(self):
        self.world.act(tick)

    def launch(self, worker):
        self._as_worker(worker, self.world.launch)

    def land(self, worker):
        self._as_worker(worker, self.world.land)

    def _as_worker(self, worker, action):
        if not self.world.act(partial(action, self.world.workers[worker]), again=self.world.work):
            self.world.workers[worker] = sweep.Sweep()

    def wait(self, seconds):
        self.world.wait(seconds)
