"""When missions come due, and a month of nights."""

from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest

from missions.models import Mission, Run
from missions.running.tick import tick
from missions.schedules import Schedule
from plumbing.errors import Refusal
from research.models import Job
from simulator import Fault
from tests.support import Person

BERLIN = ZoneInfo("Europe/Berlin")


def slots(schedule, start, count):
    return [f"{slot:%d %H:%M}" for slot in schedule.upcoming(datetime(*start, tzinfo=UTC), count)]


def test_a_time_that_the_clocks_skip_runs_an_hour_later():
    nightly = Schedule("30 2 * * *", None, "Europe/Berlin")
    assert slots(nightly, (2027, 3, 26, 12), 3) == ["27 01:30", "28 01:30", "29 00:30"]


def test_a_time_that_the_clocks_repeat_runs_once():
    nightly = Schedule("30 2 * * *", None, "Europe/Berlin")
    assert slots(nightly, (2027, 10, 29, 12), 3) == ["30 00:30", "31 00:30", "01 01:30"]
    assert slots(nightly, (2027, 10, 31, 1, 10), 1) == ["01 01:30"]


def test_every_n_hours_counts_real_hours_from_its_last_slot():
    slot = datetime(2027, 3, 27, 23, tzinfo=UTC)
    assert Schedule("", 6, "Europe/Berlin").next_after(
        slot + timedelta(hours=13), slot
    ) == slot + timedelta(hours=18)


@pytest.mark.parametrize(
    ("schedule", "runs"),
    [
        (Schedule("0 6 * * *"), 30),
        (Schedule("0 6 * * MON"), 4),
        (Schedule("* * * * *"), 43_200),
        (Schedule("", 12), 60),
        (Schedule(), 0),
    ],
)
def test_runs_in_a_month(schedule, runs):
    assert schedule.runs_in_a_month(datetime(2027, 3, 10, 12, tzinfo=UTC)) == runs


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("0 6-6 * * *", "0 6 * * *"),
        ("5-5 06-6 * * *", "5 6 * * *"),
        ("0 6-6/2,9-10 * * *", "0 6,9,10 * * *"),
        ("0 6 1-1 Mar-3 *", "0 6 1 3 *"),
        ("0 6 * * MON-mon", "0 6 * * 1"),
        ("0 6 * * 7-7", "0 6 * * 0"),
        ("0 6 * * 7-sun", "0 6 * * 0"),
        ("0 6 * * 0-7", "0 6 * * *"),
        ("0 6 * * 1-1#2", "0 6 * * 1#2"),
        ("0 6 */1 * 1", "0 6 * * 1"),
        ("0 6 1 * */1", "0 6 1 * *"),
        ("0 6,* * * *", "0 * * * *"),
    ],
)
def test_a_cron_expression_runs_no_more_often_than_it_says(written, meant):
    now = datetime(2027, 3, 10, 12, tzinfo=UTC)
    written, meant = Schedule(written), Schedule(meant)

    written.validate(now)

    assert written.upcoming(now, 12) == meant.upcoming(now, 12)
    assert written.runs_in_a_month(now) == meant.runs_in_a_month(now)


@pytest.mark.parametrize(
    "cron",
    [
        "0 99-99 * * *",
        "0 6-6/0 * * *",
        "0 6,R * * *",
        "0 mon-mon * * *",
        "daily",
        "* * * * * *",
        "61 * * * *",
        "0 0 30 2 *",
        "R R * * *",
        "*/0 * * * *",
    ],
)
def test_a_schedule_that_cannot_come_due_is_refused(cron):
    with pytest.raises(Refusal, match="five fields"):
        Schedule(cron).validate(datetime(2027, 1, 1, tzinfo=UTC))


def test_the_form_shows_the_next_three_runs_and_the_monthly_cost(ada):
    form = {"repeat": "weekly", "weekday": 0, "at": "2.30", "time_zone": "Europe/Berlin"}

    preview = ada.mission_form(path="/missions/new/preview/", **form).text

    assert (
        "Sun 14 Mar 2027, 02:30 CET<br>Sun 21 Mar 2027, 02:30 CET<br>Sun 28 Mar 2027, 03:30 CEST"
        in preview
    )
    assert ("1,240 a month" in preview, Mission.objects.count()) == (True, 0)


def test_a_slot_is_skipped_while_the_last_run_is_pending(ada, sim, work):
    sim.hold()
    mission = ada.start_mission(repeat="cron", cron="*/30 * * * *")

    work.wait(minutes=31)
    work.wait(minutes=30)

    assert list(mission.runs.order_by("slot").values_list("status", flat=True)) == [
        "running",
        "skipped",
    ]
    assert (sim.billed_runs, "The last run had not ended" in ada.read("/")) == (1, True)


def test_a_repeated_slot_makes_no_second_run(ada, work):
    mission = ada.start_mission(repeat="daily", at="13:00")
    work.wait(hours=1)
    work.until_idle()

    Mission.objects.update(next_run_at=mission.next_run_at)
    tick()

    assert Run.objects.count() == 1


def test_pausing_and_archiving_stop_a_schedule_and_resuming_does_not_catch_up(ada, work):
    mission = ada.start_mission(repeat="daily", at="13:00")
    for action in ("pause", "archive"):
        ada.submit(f"/missions/{mission.pk}/{action}/")
        work.wait(days=2)
        ada.submit(f"/missions/{mission.pk}/resume/")
        work.once()
    assert Run.objects.count() == 0

    work.wait(hours=1)
    assert Run.objects.count() == 1


@pytest.mark.slow
def test_thirty_nights_through_daylight_saving_an_outage_a_failure_and_an_expiry(sim, work, feed):
    """Consent is given on 10 March for 25 days, and the clocks change on the 28th."""
    ada = Person("ada", credits=20_000)
    ada.note("Heat pump", "Our heat pump is old.")
    schedule = {"repeat": "daily", "at": "02:30", "time_zone": "Europe/Berlin"}
    mission = ada.start_mission(**schedule, **ada.sharing(days=25))
    outage, failure, resumed = (
        [date(2027, 3, d) for d in (15, 16, 17)],
        date(2027, 3, 22),
        date(2027, 4, 7),
    )

    def live_through(day, at):
        work.clock.move_to(datetime.combine(day, at, BERLIN).astimezone(UTC))
        work.until_idle(timedelta(minutes=5))

    nights = [date(2027, 3, 11) + timedelta(days=n) for n in range(30)]
    for night in nights:
        if night == failure:
            sim.fail(Fault.RUN_FAILS)
            feed.publish("Heat pump grants doubled")
        if night not in outage:
            live_through(night, time(1, 45))
            live_through(night, time(3, 40))
        if night not in outage[:2]:
            live_through(night, time(14))
        if night == resumed:
            ada.sign_in()  # the session has run out
            assert "Your consent to share notes has expired" in ada.read("/")
            ada.submit(f"/missions/{mission.pk}/resume/")

    whole, web_only = ["research", "notes", "review"], ["research", "review"]
    expected = {
        night: whole for night in nights if night <= date(2027, 4, 4) and night not in outage[1:]
    }
    expected |= {
        failure: ["research", "research"],
        date(2027, 4, 8): web_only,
        date(2027, 4, 9): web_only,
    }
    runs = list(mission.runs.order_by("slot"))
    assert {
        run.slot.astimezone(BERLIN).date(): [job.kind for job in run.jobs()] for run in runs
    } == expected
    assert (len(runs), {run.status for run in runs}) == (25, {"completed"})
    assert [run.slot.astimezone(BERLIN).day for run in runs if run.fell_back] == [22]
    assert {
        f"{run.slot.astimezone(BERLIN):%d %H:%M}"
        for run in runs
        if run.slot.astimezone(BERLIN).hour != 2
    } == {"28 03:30"}
    assert (Job.objects.count(), sim.billed_runs) == (22 * 3 + 2 + 2 * 2, 22 * 3 + 1 + 2 * 2)
    assert ada.credits() == (20_000 - 7660, 0, 22 * 320 + 2 * 310)
