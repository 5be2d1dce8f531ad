"""One person with one of everything, for tests that walk the whole site."""

import uuid
from datetime import date
from types import SimpleNamespace

from django.core.files.uploadedfile import SimpleUploadedFile

from accounts.models import ApiToken
from mcp_tokens.models import Token
from notices.models import Channel
from research.models import Job
from vault import profile
from vault.models import Import

SECRET = "Zebraplum"


def furnish(person, work):
    record = person.note(
        f"Our heat pump in {SECRET}", "The installer quoted 9,000 euros for a heat pump."
    )
    person.note("Monday", "Visited the heat pump installer.", kind="journal", date=date(2027, 3, 1))
    profile.save_answers(person.user, {"work.role": "Architect"})
    person.submit(
        "/notes/import/",
        uploads=SimpleUploadedFile("Loan.md", b"The loan runs for ten years."),
        collection="Money",
    )
    person.submit(
        "/accounts/notifications/",
        address="json://127.0.0.1:9/hook",
        daily="on",
        names_missions="on",
    )
    work.once()
    mission = person.start_mission(
        f"Heat pump grants in {SECRET}",
        attachments=[SimpleUploadedFile("quote.pdf", b"%PDF-1.7")],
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
    person.submit(f"/research/{report.pk}/ask/", text="Which option is best?", key=uuid.uuid4())
    plan = person.ask(f"Solar panels in {SECRET}", planOnly=True)
    person.submit(
        "/compare/",
        text=f"Boilers in {SECRET}",
        providers=["gemini-grounding", "gemini-deep-research"],
        key=uuid.uuid4(),
    )
    work.until_idle()
    token = person.api("POST", "/me/ai-mission-mcp-token", {"missionId": str(mission.pk)}).json()
    mine = {"owner": person.user}
    return SimpleNamespace(
        mission=mission.pk,
        run=run.pk,
        runs=list(mission.runs.values_list("pk", flat=True)),
        job=report.pk,
        private_job=run.report_job_id,
        plan=plan,
        comparison=Job.objects.exclude(comparison_id=None).filter(**mine)[0].comparison_id,
        record=record.pk,
        collection=record.collection_id,
        import_=Import.objects.get(**mine).pk,
        channel=Channel.objects.get(**mine).pk,
        api_token=ApiToken.objects.get(**mine).pk,
        mission_token=Token.objects.get(pk=token["id"]).pk,
        mission_secret=token["token"],
    )
