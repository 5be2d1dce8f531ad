"""Joining, signing in, credits from operators, and leaving."""

import io
import json
import re
import uuid
import zipfile

import pytest
from django.contrib.admin.models import LogEntry
from django.test import Client

from accounts.models import User
from credits import ledger
from missions.models import Mission
from operations import invitations, tasks
from operations.models import Invitation
from research.models import Job
from tests.support import PASSWORD, database_dump
from vault.models import Consent, Record, UserKey


def join(link, name):
    return Client().post(link, {"username": name, "password1": PASSWORD, "password2": PASSWORD})


def edit(operator, person, **fields):
    form = {"is_active": "on", "monthly_allowance": 0} | fields
    return operator.submit(f"/admin/accounts/user/{person.user.pk}/change/", **form)


def test_the_setup_link_makes_one_operator_with_opening_credits(work):
    first, second = (invitations.first_operator_link().split(":8000")[1] for _ in range(2))

    assert [
        join(link, name).status_code
        for link, name in [(first, "one"), (first, "two"), (second, "two")]
    ] == [302, 404, 404]
    user = User.objects.get()
    assert (
        user.is_superuser,
        ledger.balance(user).available,
        invitations.first_operator_link(),
    ) == (True, 5000, None)


def test_an_invitation_works_once_within_a_week_and_is_stored_hashed(operator, work):
    def invite():
        page = operator.submit(
            "/admin/operations/invitation/add/", note="Cleo", credits=70, monthly_allowance=30
        ).text
        return re.search(r"/invite/[\w-]+/", page)[0]

    used, late = invite(), invite()

    assert [
        join(used, "olga").status_code,
        join(used, "cleo").status_code,
        join(used, "dan").status_code,
    ] == [200, 302, 404]
    cleo = User.objects.get(username="cleo")
    assert (
        cleo.is_staff,
        ledger.balance(cleo).available,
        late.split("/")[2] in database_dump(),
    ) == (False, 100, False)
    work.wait(days=8)
    assert join(late, "dan").status_code == 404


def test_sign_in_is_throttled(ada, work):
    def sign_in(password, path="/accounts/login/"):
        return Client().post(path, {"username": "ada", "password": password}).status_code

    assert [sign_in("wrong") for _ in range(5)] == [200] * 4 + [429]
    assert (sign_in(PASSWORD), sign_in(PASSWORD, "/admin/login/")) == (429, 429)
    work.wait(minutes=16)
    assert sign_in(PASSWORD) == 302


def test_a_person_changes_their_password_and_time_zone(ada):
    ada.submit(
        "/accounts/password/",
        old_password=PASSWORD,
        new_password1="another phrase",
        new_password2="another phrase",
    )
    ada.submit("/accounts/", time_zone="Asia/Tokyo")

    assert User.objects.get().check_password("another phrase")
    assert "10 Mar 2027, 21:00" in ada.read("/credits/")


def test_a_top_up_is_audited_and_a_double_click_adds_it_once(ada, operator):
    form = {"add_credits": 250, "reason": "=Pilot", "once": uuid.uuid4()}
    edit(operator, ada, **form)
    edit(operator, ada, **form)
    assert "Only 5,250 credits" in edit(operator, ada, add_credits=-6000).text
    edit(operator, ada, add_credits=-50)

    assert ada.credits() == (5200, 0, 0)
    assert (
        LogEntry.objects.filter(user=operator.user, change_message__contains="+250 credits").count()
        == 1
    )
    assert '"ada","grant","250","","\'=Pilot","olga"' in operator.read("/admin/money/ledger.csv")


def test_an_allowance_is_granted_once_a_month_however_often_the_task_runs(ada, operator, work):
    edit(operator, ada, monthly_allowance=100)
    for days in (0, 0, 10, 15, 0):
        work.wait(days=days)
        tasks.housekeeping()

    assert ada.credits() == (5200, 0, 0)


def test_admin_cannot_set_a_password_or_email_mint_a_token_give_consent_or_name_a_callable(
    ada, operator
):
    edit(operator, ada, password="taken", email="eve@example.org")
    user = User.objects.get(pk=ada.user.pk)
    assert (user.check_password(PASSWORD), user.email) == (True, "ada@example.org")

    assert operator.browser.get("/admin/operations/invitation/add/").status_code == 200
    for path in (
        "accounts/user",
        "accounts/apitoken",
        "mcp_tokens/token",
        "vault/consent",
        "credits/entry",
        "missions/mission",
    ):
        assert operator.browser.get(f"/admin/{path}/add/").status_code == 403
    for path in ("schedule", "ormq", "failure", "success"):
        assert operator.browser.get(f"/admin/django_q/{path}/").status_code == 404
    assert "password" not in operator.read(f"/admin/accounts/user/{ada.user.pk}/password/").split(
        'id="content"'
    )[1].lower().replace("/password", "")


def test_deactivating_stops_schedules_and_revokes_tokens_and_consents(ada, operator, sim, work):
    ada.note("A", "note")
    ada.start_mission(repeat="daily", at="06:00", **ada.sharing())
    ada.ask()

    edit(operator, ada, is_active="")
    edit(operator, ada)
    work.wait(days=2)

    assert (Mission.objects.get().state, Consent.objects.live().count(), sim.creates) == (
        "paused",
        0,
        [],
    )
    assert (ada.api("GET", "/me/credits").status_code, ada.credits()) == (401, (5000, 0, 0))


@pytest.fixture
def settled_in(ada, ben, work):
    ada.note("Heat pump", "ZEBRAPLUM")
    ben.note("Heat pump", "BENSOWN")
    for person in (ada, ben):
        person.start_mission(**person.sharing())
    work.until_idle()


def test_a_person_downloads_all_their_data_and_nobody_elses(ada, settled_in):
    archive = zipfile.ZipFile(io.BytesIO(ada.browser.get("/accounts/data/").content))
    files = {name: archive.read(name).decode() for name in archive.namelist()}

    assert json.loads(files["missions.json"])[0]["objective"] == "Heat pump grants in Denmark"
    assert sorted(name.split("/")[0] for name, text in files.items() if "ZEBRAPLUM" in text) == [
        "notes",
        "receipts.csv",
        "reports",
        "runs.json",
    ]
    assert (sum(name.startswith("reports/") for name in files), "BENSOWN" in str(files)) == (
        2,
        False,
    )


def test_deleting_an_account_destroys_its_key_and_keeps_the_amounts(
    ada, ben, sim, work, settled_in
):
    key = bytes(UserKey.objects.get(user=ada.user).sealed)
    assert ada.submit("/accounts/delete/", username="ben").status_code == 422

    ada.submit("/accounts/delete/", username="ada")
    assert key not in [bytes(row.sealed) for row in UserKey.objects.all()]
    work.until_idle()
    tasks.housekeeping()

    assert [row.pk for row in UserKey.objects.all()] == [ben.user.pk]
    assert (Record.objects.get().owner, "ada@example.org" in database_dump()) == (ben.user, False)
    assert sorted(run.deleted for run in sim.runs if run.background) == [False, True]
    assert (ada.credits()[2], Job.objects.filter(owner=ada.user, erased_at=None).count()) == (
        310,
        0,
    )
    assert "BENSOWN" in ben.read("/receipts/")


def test_the_only_operator_cannot_leave_others_behind(ada, operator):
    assert operator.submit("/accounts/delete/", username="olga").status_code == 409


def test_signing_out_ends_the_session_on_the_server(ada):
    thief = Client()
    thief.cookies["sessionid"] = ada.browser.cookies["sessionid"].value
    assert thief.get("/").status_code == 200

    ada.submit("/accounts/logout/")

    assert thief.get("/").status_code == 302


def test_admin_does_not_filter_by_password_hash(operator):
    for path in ("accounts/user/?password", "research/job/?owner__password"):
        assert operator.browser.get(f"/admin/{path}__startswith=md5").status_code == 400


def test_a_demoted_operators_link_makes_no_operator(operator):
    link = invitations.issue(Invitation(note="Me", is_operator=True, invited_by=operator.user))
    assert Client().get(link).status_code == 200

    User.objects.update(is_superuser=False)

    assert Client().get(link).status_code == 404
