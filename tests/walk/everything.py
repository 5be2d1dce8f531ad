"""The furnished world, and beside it every other state that a person's things can be in."""

import json
import uuid
from dataclasses import replace
from datetime import timedelta
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib.auth.models import Group
from django.contrib.auth.tokens import default_token_generator as reset_tokens
from django.core import signing
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from django.utils import timezone
from django.utils.http import urlsafe_base64_encode

from accounts import tokens
from accounts.models import ApiToken, CommandEntry, User
from assistants import addresses
from missions.models import Mission, Run
from missions.running.tick import tick
from notices import channels
from notices.models import Channel, Delivery
from operations import invitations, people
from operations.models import Invitation
from research.jobs import lifecycle
from research.models import LIVE, FileStore, Job, Kind, ProviderSettings, State
from research.worker import sweep
from sharing import links
from sharing.models import Link
from sharing.page import Choices
from simulator import Fault
from tests.environment import NOWHERE
from tests.missions.pressing import button
from tests.support import Person
from tests.world import QUOTE, SECRET, furnish
from vault import audit, keyring, removals, versions
from vault.models import AuditRow, Consent, Import, Receipt
from vault.models.history import Cause

YEARLY = {"repeat": "cron", "cron": "0 6 1 1 *", "run_now": "on", "review": "never"}
ASKING = "/library/?q=What+has+the+installer+quoted%3F"
SOURCES = f"\n\n**Sources:**\n1. [A shop]({NOWHERE}/shop)"
REPORT = f"# Pumps in {SECRET}\n\nA heat pump costs 9,400 EUR [cite: 1].{SOURCES}"
TABLE = (
    "| Name | Price (EUR) |\n|---|---|\n| Aira | 9,400 [cite: 1] |\n| Cirrus | 7,900 [cite: 1] |"
)


class Everything:
    """`shared` has the owner's links, and `by_message` the addresses that people are sent.

    `starts` has pages that look like others to a walker, but offer more.
    """

    def __init__(self, owner, operator, work, sim, web, feed):
        self.owner, self.operator, self.work, self.sim = owner, operator, work, sim
        self.web, self.feed = web, feed
        self.page = web.publish(f"Heat pumps in {SECRET}", QUOTE)
        self.ids = furnish(owner, work)
        hook = Channel.objects.get(pk=self.ids.channel)
        hook.address = feed.url
        hook.save()
        self.shared = [self.ids.shared]
        runs = "&".join(f"run={each}" for each in self.ids.runs[:2])
        self.starts = [ASKING, f"/missions/{self.ids.mission}/compare/?{runs}"]
        changed = Mission.objects.get(pk=self.ids.watch).runs.latest("created_at")
        self.starts += [changed.get_absolute_url(), f"/missions/{self.ids.watch}/pages/"]
        self._finished_jobs()
        self._runs()
        self._tables_and_feeds()
        self._consents()
        self._links()
        self._reworked()
        self._half_deleted()
        self._waiting_jobs()
        self._imports_notices_and_tokens()
        self._history_of_notes()
        self._for_operators()
        self.by_message = self._messages()

    def _mission(self, name, *answers, **fields):
        for answer in answers:
            self.sim.say(answer)
        return self.owner.start_mission(f"Heat pump {name} in {SECRET}", **fields)

    def _finish(self, name, *answers, **fields):
        mission = self._mission(name, *answers, **fields)
        self.work.until_idle()
        return mission

    def _again(self, mission, *answers):
        for answer in answers:
            self.sim.say(answer)
        self.owner.submit(f"/missions/{mission.pk}/run/")
        self.work.until_idle()

    def _ask(self, name, **body):
        return self.owner.ask(f"Heat pump {name} in {SECRET}", **body)

    def _send(self, path, **fields):
        response = self.owner.browser.post(path, fields)
        assert response.status_code == 302, (path, response.text)
        return response["Location"]

    def _follow_ups(self):
        """One job of each kind that belongs to no run."""
        report = f"/research/{self.ids.engine_job}"
        self._send(f"{report}/ask/", text=f"What does a heat pump cost in {SECRET}?")
        self._send(f"{report}/check/")
        self._send(f"{report}/find-a-source/", words="9,400")
        self._send("/check/", text=f"{QUOTE[:-1]} ([{uuid.uuid4().hex}]({self.page})).")

    def _finished_jobs(self):
        self._ask("charts", provider="demo")
        self._follow_ups()
        self._send("/library/answer/?q=heat+pump+cost")
        button(self.owner, ASKING, "Ask these notes")()
        plans = [self._ask(f"plan {number}", planOnly=True) for number in range(3)]
        self.work.until_idle()
        for plan, action in zip(plans, ("approve", "discard", "refine"), strict=True):
            self._send(f"/research/{plan}/{action}/", text="Shorter")
        self.work.until_idle()
        for fault in (Fault.UNKNOWN_SHAPE, Fault.INCOMPLETE, Fault.CANCELLED_BY_PROVIDER):
            self.sim.fail(fault)
            self._ask(fault)
            self.work.until_idle()

    def _runs(self):
        quiet = self._finish("quiet", REPORT, **YEARLY)
        self._again(quiet, REPORT)
        self._send(f"/missions/{quiet.pk}/pause/")
        self._send(f"/missions/{self._finish('doubt', 'Perhaps it is so.').pk}/archive/")
        step = {"title": SECRET, "brief": "Installers"}
        review = {"summary": SECRET, "new": [], "changed": [], "dropped": [], "next_steps": [step]}
        self._finish("steps", REPORT, json.dumps(review), review="always")
        self._finish("plan", plan_first="on")
        self._mission("later", **YEARLY | {"run_now": ""})
        self.sim.fail(Fault.RUN_FAILS)
        self._finish("fallback", **YEARLY)
        skipped = self._mission("skipped", **YEARLY | {"run_now": ""})
        now = timezone.now()
        ended = {"status": Run.Status.SKIPPED, "slot": now, "finished_at": now}
        skipped.runs.create(owner=skipped.owner, remark="The site was paused.", **ended)

    def _tables_and_feeds(self):
        self.table = self._finish("table", f"{TABLE}{SOURCES}", table="Name, Price (EUR)\nAira")
        self.feed.publish(f"Heat pump news in {SECRET}")
        feeds = f"{self.feed.url}\n{self.page}"
        self._again(self._finish("news", provider="feeds", feeds=feeds, **YEARLY))
        short = self._mission("short page", provider="feeds", pages=self.page)
        self.work.until_idle()
        self.starts += [short.get_absolute_url()]

    def _consents(self):
        owner = self.owner
        self.cited = owner.note(
            "Heat pump loan", f"The heat pump loan in {SECRET} is 4,000 EUR.", "Bank"
        )
        self.private = self._finish(
            "loan", provider="engine", **owner.sharing("notes_only", "Bank")
        )
        owner.note("Heat pump diary", SECRET, never_share=True)
        every = f"Compare every heat pump offer in {SECRET}"
        owner.start_mission(every, provider="engine", **owner.sharing())
        self.work.until_idle()
        for number in range(4):
            owner.note(f"Bid {number} in {SECRET}", f"Price: {number + 1}00 EUR", "Bids")
        bids = owner.sharing("notes_only", "Bids") | {"read_everything": "on"}
        self.starts += [owner.start_mission("Price", provider="engine", **bids).get_absolute_url()]
        self.work.until_idle()
        revoked = self._mission("revoked", **YEARLY | owner.sharing("notes_only"))
        self._send(f"/missions/{revoked.pk}/consent/revoke/")
        self.starts += [f"/missions/{self.private.pk}/audit/", f"/missions/{revoked.pk}/consent/"]
        expired = self._mission("expired", **YEARLY | owner.sharing() | {"run_now": ""})
        Consent.objects.filter(mission_id=expired.pk).update(
            mode=Consent.Mode.TOGETHER, expires_at=timezone.now() + timedelta(seconds=1)
        )
        self.work.wait(seconds=2)

    def _links(self):
        charted = Job.objects.filter(provider_id="demo", state=State.COMPLETED).get()
        for shared in (charted, Mission.objects.get(pk=self.ids.watch)):
            page = links.approved(shared, Choices())
            for audience in Link.Audience:
                self.shared.append(links.path_of(links.make(shared, page, audience=audience)[1]))
            links.revoke(links.make(shared, page)[0])
        # A link shows a chart only if it is ticked.
        ticked = frozenset(each.id for each in links.preview(charted, Choices()).passages)
        link, secret = links.make(charted, links.preview(charted, Choices(show=ticked)))
        self.shared.append(links.path_of(secret))
        self.starts.append(reverse("share_report", args=[charted.pk], query={"link": link.pk}))

    def _reworked(self):
        """The engine's revision, and its job that met a broken search."""
        path = f"/research/{self.ids.engine_job}/revise/"
        self._send(path, text=f"What does it cost in {SECRET}?", section="0")
        self.work.until_idle()
        revision = Job.objects.latest("created_at")
        self.web.search_status = 500
        failed = self.owner.ask(f"Boilers in {SECRET}", provider="engine")
        self.work.until_idle()
        self.web.search_status = 200
        self.starts += [revision.get_absolute_url(), f"/research/{failed}/"]

    def _half_deleted(self):
        latest = self._finish("deleted", REPORT, **YEARLY)
        self._again(latest, REPORT)
        gone = self._finish("gone", REPORT)
        first = self._ask("first")
        self.work.until_idle()
        self._send(f"/research/{first}/further/", text=f"More on {SECRET}")
        self._send("/compare/", text=SECRET, providers=["gemini-grounding", "perplexity-sonar"])
        self._send("/library/answer/?q=heat+pump+costs")
        self.work.until_idle()
        compared = Job.objects.exclude(comparison_id=None).latest("created_at").pk
        for job in (latest.runs.latest("created_at").report_job_id, first, compared):
            self._send(f"/research/{job}/delete/")
        self._send(f"/missions/{gone.pk}/delete/")
        self._send(f"/notes/{self.cited.pk}/delete/")
        people.erase(Person("gone").user)
        self.work.until_idle()

    def _waiting_jobs(self):
        """One of each kind stays in the queue, for `move_waiting_jobs`."""
        later = {
            Kind.REVIEW: self._mission("review", review="always"),
            Kind.NOTES: self._mission("notes", **self.owner.sharing()),
        }
        for kind, mission in later.items():
            while not Job.objects.filter(kind=kind, mission_id=mission.pk).exists():
                self.work.clock.shift(timedelta(seconds=settings.POLL_SECONDS))
                sweep.run_once()
                tick()
                Job.objects.filter(kind__in=later, state=State.QUEUED).update(
                    due_at=timezone.now() + timedelta(hours=1)
                )
        self._follow_ups()
        self._mission("waiting")
        self._mission("waiting plan", plan_first="on")
        self._mission("scan", provider="feeds")
        self._send(f"/missions/{self.ids.watch}/run/")
        self._send("/compare/", text=f"{SECRET}?", providers=["gemini-grounding", "engine"])

    def _imports_notices_and_tokens(self):
        owner = self.owner
        for state in Import.State:
            file = SimpleUploadedFile(f"{SECRET} {state}.md", b"Text")
            page = self._send("/notes/import/", uploads=file, collection="Money")
            if state != Import.State.DONE:
                Import.objects.filter(pk=page.split("/")[-2]).update(state=state)
        self._send("/accounts/notifications/", address="ada@example.org", daily="on")
        gone = channels.add_channel(owner.user, f"{self.feed.url}/gone")
        Channel.objects.filter(pk=gone.pk).update(is_off=True)
        deliveries = Delivery.objects.order_by("-pk").values_list("pk", flat=True)
        for pk, state in zip(deliveries, Delivery.State, strict=False):
            Delivery.objects.filter(pk=pk).update(state=state)
        tokens.issue_api_token(owner.user, name=SECRET)
        tokens.revoke_api_tokens(
            ApiToken.objects.filter(pk=ApiToken.objects.latest("created_at").pk)
        )
        receipt = Receipt.objects.filter(owner=owner.user).earliest("created_at")
        for outcome in AuditRow.Outcome:
            audit.record(
                receipt.pk, owner_id=owner.user.pk, key=None, tool="connect", outcome=outcome
            )

    def _history_of_notes(self):
        key = keyring.user_key(self.owner.user.pk)
        kept, gone = (self.owner.note(name, f"{name} in {SECRET}") for name in ("Roof", "Shed"))
        for record in (kept, gone):
            newer = replace(versions.content_of(record, key), body="It was mended.")
            versions.overwrite(record, newer, Cause.IMPORT, key)
            record.save()
        removals.remove([gone], Cause.SYNC, timezone.now(), key)
        self.owner.note("A copy of Debts", f"We owe {SECRET} 40,000 euros.")

    def _for_operators(self):
        Group.objects.create(name="Researchers")
        FileStore.objects.create(label="Manuals", name="fileSearchStores/manuals")
        CommandEntry.objects.create(command="backup", login="root", what="Made a backup.")
        paused = {"paused_until": timezone.now() + timedelta(hours=1)}
        ProviderSettings.objects.update_or_create(pk="claude-web-search", defaults=paused)

    def _messages(self):
        user = User.objects.get(pk=self.owner.user.pk)
        reset = [urlsafe_base64_encode(str(user.pk).encode()), reset_tokens.make_token(user)]
        asked = {"client_id": f"client-{user.pk}", "redirect_uri": f"{NOWHERE}/back", "state": "s"}
        return {
            "invitation": urlsplit(
                invitations.issue(Invitation(invited_by=self.operator.user))
            ).path,
            "reset": reverse("password_reset_confirm", args=reset),
            "connect": reverse(
                "connect", query={"request": signing.dumps(asked, salt=addresses.SALT)}
            ),
        }


def move_waiting_jobs(state):
    """Take each waiting job to this state if it can be in it, and return the pages that show it."""
    pages = {}
    for waiting in Job.objects.filter(state__in=LIVE).order_by("created_at"):
        if waiting.provider.runs_here and state in (State.SUBMITTING, State.LOST):
            continue
        with lifecycle.locked(waiting.pk) as job:
            job.submitted_at = timezone.now()
            if state in LIVE:
                job.state = state
            elif state == State.CANCELLED:
                lifecycle.cancel(job, by=Job.Canceller.OWNER)
            else:
                lifecycle.end(job, state, "deadline" if state == State.TIMED_OUT else "run_failed")
        pages[job.kind, job.provider.runs_here] = job.get_absolute_url()
        if job.run_id:
            pages[job.kind] = reverse("mission", args=[job.mission_id])
    tick()
    return list(pages.values())
