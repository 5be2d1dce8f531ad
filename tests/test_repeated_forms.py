"""A double click or a reload makes one thing, and a new page makes another."""

import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from accounts.models import ApiToken
from notices.models import Channel
from operations.models import Invitation
from tests.forms import OpenForm
from vault.models import Import, Record


def test_a_double_click_makes_one_note(ada):
    form = OpenForm(ada, "/notes/new/", "title")

    first, second = (form.send(title="Boiler").redirect_chain for _ in range(2))

    assert (Record.objects.count(), second) == (1, first)


def test_a_new_page_other_words_or_another_person_make_another_note(ada, ben):
    form = OpenForm(ada, "/notes/new/", "title")

    form.send(title="Boiler")
    form.send(title="Roof")
    OpenForm(ada, "/notes/new/", "title").send(title="Boiler")
    form.person = ben
    form.send(title="Boiler")

    assert [Record.objects.filter(owner=each.user).count() for each in (ada, ben)] == [3, 1]


def test_a_program_that_sends_no_key_makes_one_each_time(ada):
    for _ in range(2):
        ada.submit("/notes/new/", title="Boiler", kind="note", collection="Notes")
        ada.submit("/accounts/tokens/", name="script")

    assert (Record.objects.count(), ApiToken.objects.filter(name="script").count()) == (2, 2)


def test_a_double_click_shows_the_one_token_and_a_later_reload_shows_none(ada, work):
    form = OpenForm(ada, "/accounts/tokens/", "name")

    first, second = (set(re.findall(r"nb_api_[\w-]+", form.send(name="cli").text)) for _ in "12")
    work.wait(minutes=2)
    later = form.send(name="cli").text

    assert (first, ApiToken.objects.filter(name="cli").count()) == (second, 1)
    assert ada.api("GET", "/me/credits", token=second.pop()).status_code == 200
    assert ("nb_api_" in later, "is not shown again" in later) == (False, True)


def test_a_double_click_makes_one_import_and_another_file_a_second(ada):
    form = OpenForm(ada, "/notes/import/", "uploads")

    for text in (b"one", b"one", b"two"):
        form.send(uploads=SimpleUploadedFile("a.md", text))

    assert sorted(each.data for each in Import.objects.all()) == [b"one", b"two"]


def test_a_double_click_adds_an_address_without_complaint(ada, settings):
    settings.EMAIL_URL = "smtp://127.0.0.1:1"
    form = OpenForm(ada, "/accounts/notifications/", "address")

    pages = [form.send(address="ada@example.org").text for _ in range(2)]

    assert (Channel.objects.count(), "already have" in pages[1]) == (1, False)


def test_a_double_click_makes_one_invitation_and_shows_its_link(operator, client):
    form = OpenForm(operator, "/admin/operations/invitation/add/", "note")

    first, second = (re.findall(r"/invite/[\w-]+/", form.send(note="Cleo").text) for _ in "12")

    assert (Invitation.objects.count(), second) == (1, first)
    assert client.get(second[0]).status_code == 200


@pytest.mark.parametrize("amount", ["25", "-25"])
def test_a_double_click_changes_a_balance_once(operator, ada, amount):
    form = OpenForm(operator, f"/admin/accounts/user/{ada.user.pk}/change/", "add_credits")

    for _ in range(2):
        form.send(add_credits=amount)

    assert ada.credits()[0] == 5000 + int(amount)
