"""A mission's forms say what will happen, keep what was chosen, and act once."""

from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from accounts.models import Site
from missions.models import Mission, Run
from research.models import Attachment
from tests.missions.pressing import button, reprice, words_of
from vault import consents
from vault.models import Consent

DAILY = {"repeat": "daily", "at": "06:00"}
PREVIEW = "/missions/new/preview/"


def switch(**switches):
    Site.objects.update_or_create(pk=1, defaults=switches)


def pdf():
    return SimpleUploadedFile("a.pdf", b"%PDF-1.7 text")


@pytest.mark.parametrize("ending", ["live", "expired", "edited"])
def test_renewing_a_consent_starts_from_its_present_terms(ada, work, ending):
    diary = ada.note("Heat pumps", "Ours is loud.", collection="Diary").collection
    ada.note("Gardening", "Tomatoes need sun.")
    mission = ada.start_mission(**DAILY, **ada.sharing("notes_only", "Diary", days=7))
    if ending == "expired":
        work.clock.shift(timedelta(days=8))
    elif ending == "edited":
        ada.api("PATCH", f"/missions/{mission.pk}", {"objective": "Another"})
    give = button(ada, f"/missions/{mission.pk}/consent/", "Give consent")
    assert "share_context" not in give.keywords

    give(share_context="on")

    consent = consents.current(mission.pk)
    assert (consent.mode, list(consent.collections.all())) == ("notes_only", [diary])
    assert (
        Consent.objects.count(),
        round((consent.expires_at - timezone.now()) / timedelta(1)),
    ) == (2, 7)


def test_a_double_click_gives_one_consent(ada):
    ada.note("Heat pumps", "Ours is loud.")
    give = button(ada, f"/missions/{ada.start_mission(**DAILY).pk}/consent/", "Give consent")

    answers = [give(**ada.sharing()).text for _ in range(2)]

    assert (Consent.objects.count(), "Your consent is recorded" in answers[1]) == (1, True)
    give(**ada.sharing("notes_only"))
    assert Consent.objects.get(revoked_at=None).mode == "notes_only"


def test_a_double_click_makes_one_duplicate(ada):
    page = ada.start_mission(**DAILY).get_absolute_url()
    duplicate = button(ada, page, "Duplicate")

    assert duplicate().redirect_chain == duplicate().redirect_chain
    assert Mission.objects.count() == 2
    button(ada, page, "Duplicate")()
    assert Mission.objects.count() == 3


def test_run_now_sent_again_after_its_run_has_ended_buys_no_second(ada, work):
    page = ada.start_mission(**DAILY).get_absolute_url()
    run_now = button(ada, page, "Run now")
    run_now()
    work.until_idle()

    run_now()

    assert "Run it again · 310 credits" in button(ada, page, "Run now")().text
    assert Run.objects.count() == 1
    work.wait(minutes=11)
    button(ada, page, "Run now")()
    assert Run.objects.count() == 2


def test_a_double_click_on_save_attaches_and_removes_a_file_once(ada):
    page = f"/missions/{ada.start_mission(**DAILY).pk}/edit/"
    save = button(ada, page, "Save")
    assert all(save(attachments=[pdf()]).redirect_chain for _ in range(2))
    attached = Attachment.objects.get()

    save = button(ada, page, "Save")
    assert all(save(detach=attached.pk).redirect_chain for _ in range(2))
    assert not Attachment.objects.exists()


@pytest.mark.parametrize(("title", "then"), [("", "Solar roofs"), ("My own", "My own")])
def test_a_title_taken_from_the_objective_follows_it(ada, title, then):
    mission = ada.start_mission(title=title, **DAILY)

    button(ada, f"/missions/{mission.pk}/edit/", "Save")(objective="Solar roofs\nin Spain")

    assert Mission.objects.get().title == then


def test_a_copy_that_gets_a_new_objective_gets_its_title(ada):
    copy = button(ada, ada.start_mission(**DAILY).get_absolute_url(), "Duplicate")()

    page = button(ada, copy.redirect_chain[-1][0], "Save")(objective="Solar roofs").text

    assert "<h1>Solar roofs</h1>" in page


def test_the_next_run_is_shown_in_the_schedules_zone(ada, operator):
    mission = ada.start_mission(time_zone="Asia/Tokyo", **DAILY)

    for path in (mission.get_absolute_url(), "/missions/", "/"):
        assert "Daily at 06:00 (Asia/Tokyo) · next Thu 11 Mar, 06:00 JST" in ada.read(path)
    assert "due on Thu 11 Mar, 06:00 JST" in ada.read(mission.get_absolute_url())
    assert "06:00 JST" in operator.read("/admin/missions/mission/")


def test_a_field_that_the_form_hides_cannot_stop_it(ada):
    ada.note("Heat pumps", "Ours is loud.")

    mission = ada.start_mission(every_hours=0, cron="x" * 101, days=999, **DAILY)

    assert str(mission.schedule) == "Daily at 06:00 (UTC)"


@pytest.mark.parametrize(
    ("prepare", "fields", "words"),
    [
        (lambda: switch(paused=True), {}, "has paused this site"),
        (lambda: switch(monthly_spend_cap=100), {}, "monthly cap leaves 100"),
        (lambda: reprice(paused_until=timezone.now() + timedelta(hours=1)), {}, "is paused for"),
        (lambda: reprice(price=6000), {}, "5,000 are available"),
        (None, {"repeat": "cron", "cron": "often"}, "five fields"),
        (None, {"repeat": "hours", "every_hours": 0}, "Hours between runs: Ensure"),
        (None, {"include_domains": "not a domain!"}, "Only these sites:"),
        (None, {"monthly_budget": 299}, "monthly budget"),
        (None, {"monthly_budget": 309, **DAILY}, "No run fits a monthly budget of 309"),
    ],
)
def test_the_preview_says_what_would_be_refused(ada, prepare, fields, words):
    assert "notice warning" not in ada.mission_form(path=PREVIEW).text
    if prepare:
        prepare()

    assert words in words_of(ada.mission_form(path=PREVIEW, **fields).text)


def test_a_schedule_that_is_not_valid_yet_is_not_offered_as_a_start(ada):
    ada.note("Heat pumps", "Ours is loud.")

    preview = ada.mission_form(path=PREVIEW, repeat="cron", cron="often").text

    assert "Save the schedule · 310 credits a run" in preview
    assert '<span class="price">320 a run' in preview


def test_every_form_says_when_private_context_is_switched_off(ada):
    ada.note("Heat pumps", "Ours is loud.")
    mission = ada.start_mission(**DAILY, **ada.sharing())
    pages = ["/missions/new/", *(f"/missions/{mission.pk}/{tab}/" for tab in ("edit", "consent"))]
    assert not any("switched off private context" in ada.read(page) for page in pages)

    switch(context_access_enabled=False)

    assert all("switched off private context" in ada.read(page) for page in pages)


def test_the_preview_says_when_a_mode_does_not_go_with_a_plan(ada):
    ada.note("Heat pumps", "Ours is loud.")

    preview = ada.mission_form(path=PREVIEW, plan_first="on", **ada.sharing("notes_only")).text

    assert "Plan review works only when the web comes first" in preview


def test_the_form_of_a_paused_mission_promises_no_next_runs(ada):
    mission = ada.start_mission(**DAILY)
    assert "Next runs" in ada.read(f"/missions/{mission.pk}/edit/")
    ada.submit(f"/missions/{mission.pk}/pause/")

    page = ada.read(f"/missions/{mission.pk}/edit/")

    assert ("Next runs" in page, "until you resume it" in page) == (False, True)


def test_an_edit_form_opened_earlier_undoes_no_later_change(ada):
    mission = ada.start_mission(provider="gemini-deep-research-max", monthly_budget=9000, **DAILY)
    page = f"/missions/{mission.pk}/edit/"
    stale = button(ada, page, "Save")
    later = {"repeat": "weekly", "weekday": 0, "monthly_budget": 900, "avoid": "forums"}
    button(ada, page, "Save")(provider="gemini-deep-research", **later)

    assert "it is now “forums”" in stale(avoid="blogs").text
    assert stale(scope="Homes").redirect_chain

    mission = Mission.objects.get()
    assert (mission.depth, mission.cron, mission.monthly_budget) == ("standard", "0 6 * * 0", 900)
    assert (mission.brief.scope, mission.brief.avoid) == ("Homes", "forums")


def test_the_preview_of_a_plan_is_what_is_sent(ada, sim, work):
    preview = ada.mission_form(path=PREVIEW, plan_first="on").text

    ada.start_mission(plan_first="on")
    work.once()

    assert f'tabindex="0">{sim.runs[0].text}</pre>' in preview
