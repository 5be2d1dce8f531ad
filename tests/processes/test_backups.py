import itertools
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from tests import environment, migrated
from tests.processes import support
from tests.processes.support import BRIEF, NOTE, ended, refusal, search, start, statuses
from tests.real_site import RealSite, eventually

pytestmark = pytest.mark.processes


@contextmanager
def steady_load(site, caller):
    is_over = threading.Event()

    def keep_asking():
        for n in itertools.takewhile(lambda _: not is_over.wait(0.1), range(150)):
            start(site, caller, f"Question {n}.")

    with ThreadPoolExecutor(1) as thread:
        asking = thread.submit(keep_asking)
        try:
            yield
        finally:
            is_over.set()
        asking.result()


def recovery_code(site):
    return site.run("recovery_code").stdout.splitlines()[2].strip()


def unpacked(backup):
    with zipfile.ZipFile(backup) as archive:
        return "".join(archive.read(name).decode() for name in archive.namelist())


@pytest.mark.database
def test_a_backup_under_load_restores_a_paused_site_that_repeats_nothing(site, sim, tmp_path):
    backup = tmp_path / "backup.zip"
    shared_settings = ("GEMINI_API_KEY", "GEMINI_BASE_URL", "POLL_SECONDS")
    site.env["DAILY_SPEND_CAP"] = "100000"
    variables = {name: site.env[name] for name in (*shared_settings, "DAILY_SPEND_CAP")}
    with RealSite(tmp_path / "old", MAX_RUNNING_JOBS="3", **variables) as old:
        migrated.install(old)
        ada = old.add_user("ada", 100_000, "--operator")
        code = recovery_code(old)
        old.serve()
        shared = support.share_a_note(old, ada)
        assert NOTE in search(old.http, shared.token).text
        first = ended(old, ada, start(old, ada))
        sim.run_seconds = 1  # slower than the load, so that jobs are queued as well
        with steady_load(old, ada):
            eventually(lambda: list(statuses(old, ada).values()).count("queued") > 3)
            assert "recovery code" in old.run("backup", backup).stdout
        with support.signed_in(old.url, "ada") as browser:
            support.submit(browser, f"/missions/{shared.mission}/consent/revoke/")
    billed = sim.billed_runs

    key_lines = "".join(support.key_files(old).values()).splitlines()
    text = unpacked(backup)
    assert first["taskId"] in text
    for secret in [NOTE, BRIEF, shared.token, ada["Authorization"].split()[1], *key_lines]:
        assert secret not in text

    assert code not in text
    assert "paused" in site.run("restore", backup, "--code-stdin", input=code).stdout
    site.serve()

    assert site.api(ada, "POST", "/research/async", {"query": "Tidal power"}).status_code == 503
    assert search(site.http, shared.token).status_code == 401
    wanted = {"missionId": shared.mission}
    assert site.api(ada, "POST", "/me/ai-mission-mcp-token", wanted).status_code == 403
    assert support.job(site, ada, first["taskId"]) == first
    eventually(lambda: set(statuses(site, ada).values()) == {"completed", "lost"})
    opened = support.everything(site)
    completed = {id for id, status in statuses(site, ada).items() if status == "completed"}
    assert opened["reports"].keys() == completed
    assert list(opened["notes"].values()) == [NOTE]

    with support.signed_in(site.url, "ada") as browser:
        support.submit(browser, "/admin/accounts/site/1/change/", deep_research_enabled="on")
    assert ended(site, ada, start(site, ada, "Tidal power"))["status"] == "completed"
    assert sim.billed_runs == billed + 1
    site.run("reconcile")


@pytest.mark.database
@pytest.mark.skipif(not environment.DATABASE_URL, reason="it needs PostgreSQL")
def test_a_site_moves_from_sqlite_to_postgresql_and_goes_on(site, tmp_path):
    gemini = {
        name: site.env[name] for name in ("GEMINI_API_KEY", "GEMINI_BASE_URL", "POLL_SECONDS")
    }
    with RealSite(tmp_path / "old", postgres="", **gemini) as old:
        migrated.install(old)
        ada = old.add_user("ada", 1000, "--operator")
        old.serve()
        support.share_a_note(old, ada)
        first = ended(old, ada, start(old, ada))
        old.run("backup", backup := tmp_path / "backup.zip")
        contents = support.everything(old)
    support.copy_keys(old, site)

    site.run("restore", backup)
    site.serve()

    assert support.everything(site) == contents | {"grants": {}}
    assert support.job(site, ada, first["taskId"]) == first
    with support.signed_in(site.url, "ada") as browser:
        support.submit(browser, "/admin/accounts/site/1/change/", deep_research_enabled="on")
    assert ended(site, ada, start(site, ada, "Tidal power"))["status"] == "completed"
    site.run("reconcile")


@pytest.mark.database
def test_a_restore_that_cannot_work_says_why_and_loses_nothing(site, ada, tmp_path):
    backup, damaged = tmp_path / "backup.zip", tmp_path / "damaged.zip"
    site.run("ask", BRIEF)
    site.run("backup", backup)
    whole = backup.read_bytes()
    site.run("ask", "Tidal power")

    assert "exists already" in refusal(site, "backup", backup)
    assert "not empty" in refusal(site, "restore", backup)
    assert len(support.everything(site)["reports"]) == 2

    with RealSite(tmp_path / "new") as new:
        migrated.install(new)
        assert "needs the recovery code" in refusal(new, "restore", backup)
        wrong = refusal(new, "restore", backup, "--code-stdin", input="ABCD" * 7)
        assert "not the recovery code" in wrong
        assert not (support.keys(new) / "master.key").exists()

        support.copy_keys(site, new)
        report = whole.index(b"research.report.jsonl") + 100
        for data in (whole[: len(whole) // 2], whole[:report] + bytes(50) + whole[report + 50 :]):
            damaged.write_bytes(data)
            assert "not a whole Nightbrief backup" in refusal(new, "restore", damaged)

        new.run("restore", backup)
        assert len(support.everything(new)["reports"]) == 1


def test_a_code_restores_where_other_keys_are_and_loses_none_of_them(site, ada, tmp_path):
    site.run("ask", BRIEF)
    site.run("backup", backup := tmp_path / "backup.zip")
    code, contents = recovery_code(site), support.everything(site)
    restore = ("restore", backup, "--code-stdin")

    with RealSite(tmp_path / "new") as new:
        migrated.install(new)
        other = "A" * 43 + "="
        assert "Unset it" in refusal(new, *restore, input=code, NIGHTBRIEF_MASTER_KEY=other)
        support.keys(new).joinpath("master.key").write_text(other)

        assert "Other keys were here" in new.run(*restore, input=code).stdout

        assert support.key_files(new)["master.key"].split()[0] == other
        new.run("rotate_keys")
        assert support.everything(new) == contents
        label = site.run("backup", tmp_path / "2.zip").stdout.split()[-3]
        assert f"labelled {label} opens it" in new.run("backup", tmp_path / "3.zip").stdout
