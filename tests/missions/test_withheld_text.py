"""Promise 14: the mark belongs to the text, so no copy of it leaves, by whichever route it came."""

import io
import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from mcp_tokens import calls, tokens
from missions import editing
from tests.missions.markers import SECRET
from tests.support import database_dump
from tests.vault.test_vault import zipped
from vault import consents, records
from vault.models import Collection, Record, WithheldText

SALARY = f"My salary at {SECRET} is 91,000 EUR."
MARKET = "The usual salary in Berlin is 75,000 EUR."
JOB = {"Job/salary.md": SALARY, "Job/market.md": MARKET}
QUESTION = "Which salary in EUR?"  # it finds every copy that is not kept back


@pytest.fixture
def bring(ada, work):
    def bring(zips, collection="Job"):
        files = {name: zipped(v) if isinstance(v, dict) else v for name, v in zips.items()}
        uploads = [SimpleUploadedFile(name, data) for name, data in files.items()]
        ada.submit("/notes/import/", uploads=uploads, collection=collection)
        work.once()

    return bring


def holding(words):
    return [each for each in Record.objects.order_by("created_at") if words in body(each)]


def body(record):
    return records.read(record).body


def mark(ada, record, value="yes"):
    return ada.submit(f"/notes/{record.pk}/mark/", never_share=value)


def everything_shared(ada, **fields):
    chosen = list(Collection.objects.values_list("pk", flat=True))
    return {"share_context": "on", "mode": "notes_only", "collections": chosen, **fields}


@pytest.fixture
def sent(ada, sim, work):
    """What a new mission that shares every collection sends."""

    def sent():
        before = len(sim.runs)
        ada.start_mission(QUESTION, **everything_shared(ada))
        work.until_idle()
        return "\n".join(run.text for run in sim.runs[before:])

    return sent


def exported(ada):
    return ada.browser.get("/notes/export/").getvalue()


def delete_and_import(ada, bring):
    ada.submit(f"/notes/{holding(SECRET)[0].pk}/delete/")
    bring({"Job.zip": JOB})


def restore_and_import(ada, bring):
    export = exported(ada)
    ada.submit(f"/collections/{Collection.objects.get().pk}/delete/")
    bring({"notes.zip": export})
    bring({"Job.zip": JOB})


def edit_and_import(ada, bring):
    fields = {"title": "salary", "kind": "note", "collection": "Job", "never_share": "on"}
    ada.submit(f"/notes/{holding(SECRET)[0].pk}/edit/", body="Ask the payroll office.", **fields)
    bring({"Job.zip": JOB}, "Old")


CHANGED = JOB | {"Job/salary.md": SALARY.replace("91,000", "93,000")}
ROUTES = {
    "moved in the zip": lambda ada, bring: bring({"Job.zip": {"Job/old/pay.md": SALARY}}),
    "a file beside it": lambda ada, bring: bring({"Job.zip": JOB | {"readme.txt": "Hello"}}),
    "another collection": lambda ada, bring: bring({"Job.zip": JOB}, "Imported"),
    "a second download": lambda ada, bring: bring({"Job.zip": JOB, "Job (1).zip": CHANGED}, "B"),
    "deleted": delete_and_import,
    "restored": restore_and_import,
    "edited": edit_and_import,
    "pasted": lambda ada, bring: ada.note("Pay", f"For the bank\n\n{SALARY}\n\nAsk on Monday."),
}


@pytest.mark.parametrize("route", ROUTES)
def test_no_copy_of_a_marked_note_leaves(ada, bring, sent, route):
    bring({"Job.zip": JOB})
    mark(ada, holding(SECRET)[0])

    ROUTES[route](ada, bring)

    assert holding(SECRET)
    assert (SECRET in (text := sent()), MARKET in text) == (False, True)


@pytest.mark.parametrize("change", ["moved and edited", "out and back", "conflicted copy"])
def test_nor_does_one_that_a_sync_makes(ada, tmp_path, sent, change):
    def sync():
        call_command("sync", "ada", str(tmp_path), "--collection=Job", stdout=io.StringIO())

    (tmp_path / "market.md").write_text(MARKET)
    (salary := tmp_path / "salary.md").write_text(SALARY)
    sync()
    mark(ada, holding(SECRET)[0])
    if change != "conflicted copy":
        salary.unlink()
    if change == "out and back":
        sync()
    (tmp_path / "pay (conflicted copy).md").write_text(SALARY.replace("91", "95"))
    sync()

    assert holding("95,000")
    assert (SECRET in (text := sent()), MARKET in text) == (False, True)


def test_a_mark_in_a_file_outlives_its_note_too(ada, bring, sent):
    bring({"a.zip": {"salary.md": f"---\nnever_share: yes\n---\n{SALARY}"}})
    delete_and_import(ada, bring)

    assert (SECRET in (text := sent()), MARKET in text) == (False, True)
    assert SECRET not in database_dump()


def test_the_owner_sees_why_a_copy_stays_and_can_lift_either_mark(ada, sent):
    original, copy = ada.note("Salary", SALARY), ada.note("Pay", SALARY.replace("91", "95"))
    mark(ada, original)

    assert "repeats text that you withheld" in (page := ada.read(copy.get_absolute_url()))
    assert original.get_absolute_url() in page
    assert ada.read("/notes/").count("Kept back") == 1

    ada.submit(f"/notes/{copy.pk}/allow/")
    assert ("95,000" in (text := sent()), "91,000" in text) == (True, False)
    ada.note("Salary again", SALARY)
    assert "91,000" not in sent()

    mark(ada, original, "no")
    assert "91,000" in sent()
    assert not WithheldText.objects.exists()


def test_unticking_a_note_keeps_its_copies_from_that_mission_alone(ada, sim, work, bring, sent):
    bring({"Job.zip": JOB})
    unticked = holding(SECRET)[0]
    mission = ada.start_mission(QUESTION, **everything_shared(ada, listed=[unticked.pk]))
    work.until_idle()

    def run():
        ada.submit(f"/missions/{mission.pk}/run/")
        work.until_idle()
        return "\n".join(each.text for each in sim.runs)

    bring({"Job (1).zip": {"Job/pay.md": SALARY}})
    assert SECRET not in run()
    ada.submit(f"/notes/{unticked.pk}/delete/")
    ada.submit(f"/missions/{mission.pk}/consent/", **everything_shared(ada, days=9))
    assert (SECRET in (text := run()), MARKET in text) == (False, True)
    assert SECRET in sent()

    editing.delete(mission)
    assert not WithheldText.objects.exists()


def test_ticking_it_again_frees_it_and_its_copies(ada, sim, work):
    note, _ = ada.note("Salary", SALARY), ada.note("Pay", SALARY)
    mission = ada.start_mission(QUESTION, **everything_shared(ada, listed=[note.pk]))
    work.until_idle()

    ada.submit(f"/missions/{mission.pk}/consent/", **everything_shared(ada))
    ada.submit(f"/missions/{mission.pk}/run/")
    work.until_idle()

    assert max(run.text.count(SECRET) for run in sim.runs) == 2


def test_a_token_that_is_out_already_loses_the_copies(ada, work):
    original, _, other = (ada.note("Salary", text) for text in (SALARY, SALARY, MARKET))
    mission = ada.start_mission(QUESTION, **everything_shared(ada))
    work.until_idle()
    token = calls.admit(tokens.issue(consents.current(mission.pk), ttl_seconds=3600).secret)

    def found():
        text = calls.call(token, "search_notes", {"query": "salary"})
        return sorted(each["passage"] for each in json.loads(text)["results"])

    def rewrite(text):
        fields = {"title": "Salary", "kind": "note", "collection": "Notes"}
        ada.submit(f"/notes/{other.pk}/edit/", body=text, **fields)

    assert found() == [SALARY, SALARY, MARKET]
    mark(ada, original)
    assert found() == [MARKET]
    rewrite(f"{MARKET} It rose.")
    assert found() == [f"{MARKET} It rose."]
    rewrite(f"{MARKET} {SALARY}")
    assert found() == []


def test_an_export_marks_the_copies_for_a_site_that_has_no_fingerprint(ada, ben, work):
    original, _ = ada.note("Salary", SALARY), ada.note("Pay", SALARY)
    mark(ada, original)
    ada.submit(f"/notes/{original.pk}/delete/")

    ben.submit("/notes/import/", uploads=SimpleUploadedFile("n.zip", exported(ada)), collection="N")
    work.once()

    assert Record.objects.get(owner=ben.user).never_share
