"""Every way to make an account or set a password has the rules of the sign-up page."""

import io

import pytest
from django.core.management import CommandError, call_command
from django.test import Client

from accounts.models import User
from operations import invitations
from tests.support import PASSWORD

WEAK = [
    ("cleopatra", "k3!x", "too short"),
    ("cleopatra", "password123", "too common"),
    ("cleopatra", "90417736251", "entirely numeric"),
    ("cleopatra", "cleopatra1", "too similar"),
]
BAD_NAMES = [
    ("Ada", PASSWORD, "already exists"),
    ("\N{FULLWIDTH LATIN SMALL LETTER A}da", PASSWORD, "already exists"),
    ("cleo patra", PASSWORD, "valid username"),
    ("c" * 151, PASSWORD, "at most 150"),
]


def adduser(monkeypatch, name, password):
    monkeypatch.setattr("sys.stdin", io.StringIO(f"{password}\n"))
    call_command("adduser", name, "--password-stdin")


@pytest.mark.parametrize(("name", "password", "reason"), WEAK + BAD_NAMES)
def test_adduser_refuses_what_the_sign_up_page_refuses(ada, monkeypatch, name, password, reason):
    fields = {"username": name, "password1": password, "password2": password}

    assert reason in Client().post(invitations.first_operator_link(), fields).text
    with pytest.raises(CommandError, match=reason):
        adduser(monkeypatch, name, password)
    assert list(User.objects.all()) == [ada.user]


def test_adduser_takes_a_good_password_or_none(db, monkeypatch):
    adduser(monkeypatch, "cleo", PASSWORD)
    call_command("adduser", "dan")

    assert User.objects.get(username="cleo").check_password(PASSWORD)
    assert not User.objects.get(username="dan").has_usable_password()
    with pytest.raises(CommandError, match="already exists"):
        call_command("adduser", "Dan")


@pytest.mark.parametrize(("name", "password", "reason"), WEAK)
def test_changepassword_refuses_it_too(db, monkeypatch, capsys, name, password, reason):
    adduser(monkeypatch, name, PASSWORD)
    monkeypatch.setattr("getpass.getpass", lambda prompt: password)

    with pytest.raises(CommandError):
        call_command("changepassword", name)

    assert reason in capsys.readouterr().err
    assert User.objects.get().check_password(PASSWORD)


def test_createsuperuser_is_no_way_round_them(db, monkeypatch):
    monkeypatch.setenv("DJANGO_SUPERUSER_PASSWORD", "123")

    with pytest.raises(CommandError, match="adduser NAME --operator"):
        call_command("createsuperuser", "--noinput", username="olga", email="olga@example.org")

    assert not User.objects.exists()
