"""The recovery code, from the first backup on."""

import io
import json
import re
import shutil
import zipfile

import pytest
from django.core.management import CommandError, call_command
from django.db import OperationalError

from operations import checkup, recovery_codes
from plumbing.errors import Refusal
from vault import keyring, recovery, rotation, site_keys

CODE = re.compile(r"(?:\w{4}-){6}[0-9A-Z]{4}\b")


class Terminal(io.StringIO):
    def isatty(self):
        return True


def run(*arguments, screen=Terminal):
    call_command(*arguments, stdout=(said := screen()), stderr=said)
    return said.getvalue()


def manifest(backup):
    with zipfile.ZipFile(backup) as archive:
        return json.loads(archive.read("manifest.json"))


def opened(backup, code):
    inside = manifest(backup)["recovery"]
    return recovery.Lock(**inside["lock"]).open(inside["keys"], code)


def keys_now():
    return {"master": site_keys.master_texts(), "context": site_keys.context_texts()}


@pytest.fixture(autouse=True)
def own_keys(db, settings, tmp_path, monkeypatch):
    keyring.ensure_keys()
    settings.KEYS_DIR = shutil.copytree(settings.KEYS_DIR, tmp_path / "keys")
    settings.MASTER_KEY_FILE = settings.KEYS_DIR / "master.key"
    settings.CONTEXT_KEY_FILE = settings.KEYS_DIR / "context.pem"
    recovery_codes.mark_seen()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(rotation, "GRACE_SECONDS", 0)


def test_one_code_is_shown_once_and_opens_backups_on_both_sides_of_a_rotation(settings):
    (code,) = CODE.findall(run("backup", "1.zip"))
    before = keys_now()
    run("rotate_keys")

    assert not CODE.search(run("backup", "2.zip"))
    assert opened("1.zip", code) == before != keys_now() == opened("2.zip", code)
    with pytest.raises(CommandError, match="--replace"):
        run("recovery_code")
    with zipfile.ZipFile("2.zip") as archive:
        stolen = "".join(archive.read(name).decode() for name in archive.namelist())
    for secret in (code, code.replace("-", ""), *site_keys.master_texts().values(), "PRIVATE KEY"):
        assert secret not in stolen
    assert not any(
        code in file.read_text() for file in settings.KEYS_DIR.glob("*") if file.is_file()
    )


@pytest.mark.parametrize("later", [["recovery_code"], ["backup", "3.zip"]])
def test_with_no_terminal_the_code_stays_out_of_the_log_and_waits_to_be_seen(later):
    for name in ("1.zip", "2.zip"):
        log = run("backup", name, screen=io.StringIO)
        assert (CODE.search(log), recovery_codes.UNSEEN in log) == (None, True)
    assert recovery_codes.UNSEEN in [each.text for each in checkup.examine(live=False)]

    (code,) = CODE.findall(run(*later))

    assert opened("1.zip", code) == opened("2.zip", code) == keys_now()
    assert "Nobody has seen" not in run("backup", "4.zip", screen=io.StringIO)


def test_a_replaced_code_opens_only_the_earlier_backups():
    (old,) = CODE.findall(run("backup", "1.zip"))
    (new,) = CODE.findall(run("recovery_code", "--replace"))
    run("backup", "2.zip")

    assert opened("1.zip", old) == opened("2.zip", new) == keys_now()
    with pytest.raises(Refusal, match=f"not the recovery code labelled {recovery.label_of(new)}"):
        opened("2.zip", old)


def test_a_sloppy_code_works_and_a_short_one_is_told_so(monkeypatch):
    monkeypatch.setattr(recovery, "new_code", lambda: "A0B1-C1D2-E3F4-G5H6-J7K8-M9NP-QRST")
    run("backup", "1.zip")

    assert opened("1.zip", ' "aobl cId2\N{EN DASH}e3f4g5h6\nj7k8-m9np-qrst".\r\n') == keys_now()
    with pytest.raises(Refusal, match="this has 24"):
        opened("1.zip", "A0B1-C1D2-E3F4-G5H6-J7K8-M9NP")


def test_a_refused_backup_makes_no_code():
    with pytest.raises(CommandError, match="cannot be written"):
        run("backup", "nowhere/1.zip")

    assert recovery_codes.current() is None


def test_a_master_key_from_the_environment_is_not_given_away_by_a_file(settings):
    settings.MASTER_KEY = settings.MASTER_KEY_FILE.read_text()
    settings.MASTER_KEY_FILE.unlink()

    assert recovery_codes.NONE in run("backup", "1.zip", screen=io.StringIO)
    assert not recovery_codes.unseen()
    (code,) = CODE.findall(run("recovery_code"))
    run("backup", "2.zip", screen=io.StringIO)
    assert opened("2.zip", code) == keys_now()


def test_a_backup_is_still_taken_where_the_keys_are_missing(settings):
    run("recovery_code")
    settings.CONTEXT_KEY_FILE.unlink()

    assert "no recovery code opens this backup" in run("backup", "1.zip")
    assert "recovery" not in manifest("1.zip")


def test_a_code_that_the_database_cannot_take_still_opens_its_backup(monkeypatch):
    def fail(lock):
        raise OperationalError

    monkeypatch.setattr(recovery_codes, "current", lambda: None)
    monkeypatch.setattr(recovery_codes, "adopt", fail)
    said = run("backup", "1.zip")

    assert "Later backups may need another" in said
    assert opened("1.zip", CODE.search(said)[0]) == keys_now()
