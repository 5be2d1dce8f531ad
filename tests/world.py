"""One person with one of everything, for tests that walk the whole site."""

import tempfile
import uuid
from contextlib import contextmanager, suppress
from datetime import date
from pathlib import Path
from types import SimpleNamespace
from unittest import mock
from urllib.parse import urlsplit

from django.conf import settings
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import override_settings

from accounts.models import ApiToken
from assistants import connections
from assistants.models import Client
from filetext.scans import Scan, Spot
from library import folder
from library.syncing import Sync
from mcp_tokens.models import Token
from missions.tracking import cells
from notices.models import Channel
from openweb.reader import Reader
from research.models import Annotation, Copy, Job, Usage
from research.worker import engine_jobs
from tests.small_web import SmallWeb
from vault import pictures, profile
from vault.models import Import, Version

SECRET = "Zebraplum"
WEBP = "UklGRhoAAABXRUJQVlA4TA0AAAAvAAAAEAcQERGIiP4HAA=="  # one pixel
QUOTE = f"A heat pump in {SECRET} costs 9,400 EUR with installation."


def furnish(person, work):
    record = person.note(
        f"Our heat pump in {SECRET}", "The installer quoted 9,000 euros for a heat pump."
    )
    person.note("Monday", "Visited the heat pump installer.", kind="journal", date=date(2027, 3, 1))
    person.note("Debts", f"We owe {SECRET} 40,000 euros.", never_share=True)
    profile.save_answers(person.user, {"work.role": "Architect"})
    person.submit(
        "/notes/import/",
        uploads=SimpleUploadedFile("Loan.md", b"The loan runs for ten years."),
        collection="Money",
    )
    person.submit(
        "/accounts/notifications/",
        name="Home server",
        with_findings="on",
        address="json://127.0.0.1:9/hook",
        daily="on",
        names_missions="on",
    )
    work.once()
    mission = person.start_mission(
        f"Heat pump grants in {SECRET}",
        attachments=[SimpleUploadedFile("quote.pdf", b"%PDF-1.7")],
        tags=f"Home, {SECRET}",
        repeat="daily",
        at="06:00",
        run_now="on",
        **person.sharing(),
    )
    work.until_idle()
    person.submit(f"/missions/{mission.pk}/run/")
    work.until_idle()
    run = mission.runs.latest("created_at")
    person.submit(f"/runs/{run.pk}/feedback/", feedback="More on installers")
    report = run.jobs()[0]
    person.submit(f"/research/{report.pk}/ask/", text="Which option is best?", once=uuid.uuid4())
    plan = person.ask(f"Solar panels in {SECRET}", planOnly=True)
    person.submit(
        "/compare/",
        text=f"Boilers in {SECRET}",
        providers=["gemini-grounding", "gemini-deep-research"],
        key=uuid.uuid4(),
    )
    work.until_idle()
    engine_job = research_with_the_engine(person, work)
    mark = {"words": "9,400", "kind": "correction", "text": f"9,500 in {SECRET}"}
    person.submit(f"/research/{engine_job}/marks/", **mark)
    watch = watch_a_page(person, work)
    person.submit("/accounts/notifications/", address="https://hooks.example/a", daily="on")
    token = person.api("POST", "/me/ai-mission-mcp-token", {"missionId": str(mission.pk)}).json()
    link = person.api("POST", f"/research/async/{engine_job}/links", {}).json()
    connections.register(client := f"client-{person.user.pk}", {"client_name": "An assistant"})
    allowed = {"daily_limit": 300, "reads_private": False}
    connections.redeem(connections.allow(person.user, Client.objects.get(pk=client), {}, **allowed))
    with tempfile.TemporaryDirectory() as vault:
        Path(vault, "Plan.md").write_text(f"We insulate the cellar in {SECRET}.")
        Path(vault, "Gone.md").write_text(f"The shed in {SECRET} is sold.")
        Sync(record.collection).run(folder.look(Path(vault)))
        Path(vault, "Plan.md").write_text(f"We insulate the roof in {SECRET} first.")
        Path(vault, "Gone.md").unlink()
        Sync(record.collection).run(folder.look(Path(vault)))
    pictures.keep(record, [Scan(1, 1, 1, WEBP, (Spot(SECRET, 0, 0, 1, 1),))])
    person.note("Safe", "The safe is behind the clock.", "Money", never_share=True)
    copy = person.note("For the heirs", "The safe is behind the clock.", "Money")
    person.submit(f"/notes/{copy.pk}/allow/")
    Usage.objects.create(owner=person.user, meter=Usage.Meter.TOKENS, amount=100)
    mine = {"owner": person.user}
    return SimpleNamespace(
        mission=mission.pk,
        run=run.pk,
        runs=list(mission.runs.values_list("pk", flat=True)),
        job=report.pk,
        private_job=run.report_job_id,
        plan=plan,
        engine_job=engine_job,
        link=link["id"],
        shared=urlsplit(link["url"]).path,
        watch=watch.pk,
        copy=Copy.objects.get(**mine).pk,
        row=cells.token(watch, "heat pump"),
        column=cells.token(watch, "price"),
        annotation=Annotation.objects.get(**mine).pk,
        comparison=Job.objects.exclude(comparison_id=None).filter(**mine)[0].comparison_id,
        record=record.pk,
        collection=record.collection_id,
        version=Version.objects.get(**mine).pk,
        import_=Import.objects.get(**mine).pk,
        channel=Channel.objects.get(kind="webhook", **mine).pk,
        api_token=ApiToken.objects.get(expires_at=None, **mine).pk,
        mission_token=Token.objects.get(pk=token["id"]).pk,
        mission_secret=token["token"],
    )


def research_with_the_engine(person, work):
    """The id of an evidence brief, whose one source has a saved copy."""
    with _web_of_one_page():
        job = person.ask(f"What does a heat pump cost in {SECRET}?", provider="engine")
        work.once()
        person.submit(f"/research/{job}/check/")
        work.once()
    assert person.job(job)["result"]["answer"]["citations"][0]["quotes"]
    return job


def watch_a_page(person, work):
    """A mission whose table has a value that has changed on its one watched page."""
    with _web_of_one_page() as web:
        (url,) = web.pages
        table = "Name, Price (EUR)\nHeat pump"
        mission = person.start_mission(f"Watch {SECRET}", provider="feeds", pages=url, table=table)
        work.once()
        web.publish(f"Heat pumps in {SECRET}", QUOTE.replace("9,400", "8,900"), "12 reviews")
        person.submit(f"/missions/{mission.pk}/run/")
        work.once()
    run = mission.runs.latest("created_at")
    counter = run.findings.minor[0]
    person.submit(f"/runs/{run.pk}/part/", page=counter.page, place=counter.place, tell="")
    return mission


def interrupt_the_engine(person, work):
    """The id of a job whose worker died just before delivering, so that it has all its steps.

    It is taken up again once the clock has passed its lease.
    """
    death = mock.patch.object(engine_jobs, "_deliver", side_effect=SystemExit)
    with _web_of_one_page(), death, suppress(SystemExit):
        job = person.ask(f"What does installation cost in {SECRET}?", provider="engine")
        work.once()
    assert person.status(job) == "running"
    return job


@contextmanager
def _web_of_one_page():
    with SmallWeb(hosts=1) as web, mock.patch.dict(Reader.__init__.__kwdefaults__, pace_seconds=0):
        web.publish(f"Heat pumps in {SECRET}", QUOTE, published="2027-01-15")
        urls = settings.SOURCE_URLS | {"searxng": web.url}
        with override_settings(
            SOURCE_URLS=urls, SEARCH_SOURCES=["searxng"], ALLOW_PRIVATE_URLS=True
        ):
            yield web
