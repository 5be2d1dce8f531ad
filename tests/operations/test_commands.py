import os

import pytest
from django.core.management import CommandError, call_command
from django.test import Client

from accounts.models import CommandEntry, User
from credits import ledger
from operations import invitations
from research.reports import export
from tests.support import PASSWORD
from vault import secret_files


@pytest.fixture
def ask(db, sim, settings):
    settings.POLL_SECONDS = 0
    return lambda *options: call_command("ask", "Heat pump grants", *map(str, options))


def test_operators_see_which_commands_were_run_for_whom(operator, ada, tmp_path, monkeypatch):
    monkeypatch.setenv("SUDO_USER", "olga-at-the-shell")
    monkeypatch.setattr("getpass.getpass", lambda prompt: "a new long password")
    (tmp_path / "note.md").write_text("Text")
    commands = [
        ("adduser", "cleo"),
        ("apitoken", "ada", "--private"),
        ("changepassword", "ada"),
        ("import_notes", "ada", tmp_path / "note.md", "--collection", "Notes"),
        ("backup", tmp_path / "backup.zip"),
        ("cleanup",),
    ]

    for command in [*commands, ("cleanup", "--dry-run"), ("jobs",)]:
        call_command(*command)

    entries = CommandEntry.objects.order_by("pk").values_list("command", "person__username")
    people = ["cleo", "ada", "ada", "ada", None, None]
    assert list(entries) == [(each[0], who) for each, who in zip(commands, people, strict=True)]
    page = operator.read("/admin/accounts/commandentry/")
    assert ("olga-at-the-shell" in page, "token for private reports" in page) == (True, True)
    assert User.objects.get(username="ada").check_password("a new long password")


def test_the_first_operator_keeps_what_they_asked_for_before_signing_up(ask):
    ask()
    browser, link = Client(), invitations.first_operator_link()

    browser.post(link, {"username": "olga", "password1": PASSWORD, "password2": PASSWORD})

    olga = User.objects.get()
    assert (olga.username, olga.is_superuser) == ("olga", True)
    assert ledger.balance(olga).available == 5000 - 300
    assert "Heat pump grants" in browser.get("/library/").text


@pytest.mark.parametrize(("name", "start"), [("a.PDF", b"%PDF"), ("a.txt", b"# ")])
def test_ask_writes_the_format_that_the_name_asks_for(ask, tmp_path, name, start):
    ask("-o", tmp_path / name)

    assert (tmp_path / name).read_bytes().startswith(start)


def test_ask_buys_nothing_that_it_could_not_write(ask, sim, tmp_path, monkeypatch):
    monkeypatch.setattr(export, "documents_installed", lambda: False)

    for output in (tmp_path / "a.pdf", tmp_path / "missing/a.md", tmp_path):
        with pytest.raises(CommandError, match="Nothing was started"):
            ask("-o", output)

    assert sim.creates == []


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_keys_that_root_writes_still_belong_to_the_service(tmp_path):
    os.chown(tmp_path, 1234, 1234)
    key, retired = tmp_path / "master.key", tmp_path / "retired/old.key"

    secret_files.replace_secret(key, "new")
    secret_files.create_secret(retired, "old")

    assert {each.stat().st_uid for each in (key, retired, retired.parent)} == {1234}
