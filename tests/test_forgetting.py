"""What is deleted also leaves the memory of every process, and the operators' records."""

import gc
import time
from importlib import import_module

import pytest
from django.apps import apps
from django.contrib.admin.models import LogEntry
from django.test import Client

from accounts.models import User
from language.index.postings import Postings
from operations import people
from operations.models import Invitation
from research.jobs import library
from research.models import Job
from research.reports.render import Rendered
from tests.forms import OpenForm
from tests.support import PASSWORD, database_dump
from vault import keyring, memory, profile


def held(word):
    """The kinds of object in this process that hold the word."""
    gc.collect()
    return {
        type(each).__name__
        for each in gc.get_objects()
        if (type(each) is Postings and word in set(each))
        or (type(each) is Rendered and word in each.html.lower())
    }


def test_a_deleted_report_leaves_the_render_cache_and_the_index(ada, work, monkeypatch):
    gone, kept = (ada.ask(f"Grants for {word}") for word in ("quokkafarm", "wombatfarm"))
    work.until_idle()
    for path in (f"/research/{gone}/", "/library/?q=grants"):
        ada.read(path)
    assert held("quokkafarm") == {"Postings", "Rendered"}

    ada.submit(f"/research/{gone}/delete/")
    memory.forget_deleted()

    assert held("quokkafarm") == set()
    monkeypatch.setattr(library, "_documents", None)  # the rest need not be indexed again
    assert library.search(ada.user, "grants", Job.objects.all()) == [Job.objects.get(pk=kept).pk]


@pytest.mark.parametrize("what", ["record", "collection", "answer", "account", "idle"])
def test_a_deleted_note_leaves_the_index(ada, work, what):
    word = f"numbat{what}"
    for n in range(3):
        ada.note(f"Other {n}", "Kept", collection="Others")
    if what == "answer":
        profile.save_answers(ada.user, {"work.role": word})
    else:
        note = ada.note("Title", word)
    ada.read("/notes/", q="kept")
    memory.forget_deleted()
    assert held(word) == {"Postings"}

    {
        "record": lambda: ada.submit(f"/notes/{note.pk}/delete/"),
        "collection": lambda: ada.submit(f"/collections/{note.collection_id}/delete/"),
        "answer": lambda: ada.submit("/notes/profile/"),
        "account": lambda: ada.submit("/accounts/delete/", username="ada"),
        "idle": lambda: work.wait(minutes=31),
    }[what]()
    memory.forget_deleted()

    assert held(word) == set()


def test_an_idle_process_lets_go_of_a_key(ada, monkeypatch):
    monkeypatch.setattr(keyring, "CACHE_SECONDS", 0.5)
    keyring.forget_keys()
    keyring.user_key(ada.user.pk)
    assert ada.user.pk in keyring._cache

    for _ in range(600):
        if keyring._cache:
            time.sleep(0.05)

    assert keyring._cache == {}


def erase_in_another_process(user):
    """This one still has the old key."""
    keyring.user_key(user.pk)
    cached = dict(keyring._cache)
    people.erase(user)
    keyring._cache.update(cached)


def test_a_deleted_accounts_job_is_cancelled_at_once(ada, sim, work, caplog):
    sim.run_seconds = 600
    ada.ask()
    work.once()

    erase_in_another_process(ada.user)
    work.once()

    assert ([run.cancelled for run in sim.runs], "CannotDecrypt" in caplog.text) == ([True], False)


def test_nothing_is_sealed_under_a_destroyed_key(ada):
    job = Job.objects.get(pk=ada.ask())

    erase_in_another_process(ada.user)
    job.upstream_id = "the answer to a create that was in flight"
    keyring.forget_keys()

    assert job.upstream_id == "the answer to a create that was in flight"


@pytest.mark.parametrize("is_linked", [True, False], ids=["new", "used with 0.1.0"])
def test_a_deleted_accounts_name_is_nowhere(operator, is_linked):
    def invite(note):
        page = OpenForm(operator, "/admin/operations/invitation/add/", "note").send(note=note).text
        return "/invite/" + page.split("/invite/")[1].split("/")[0] + "/"

    link, _, _ = invite("Zenobia Quist"), invite("Zenobia"), invite("Yusuf")
    browser, fields = Client(), {"password1": PASSWORD, "password2": PASSWORD}
    browser.post(link, {"username": "zenobia", "email": "zenobia@example.org", **fields})
    user = User.objects.get(username="zenobia")
    Client().post("/accounts/login/", {"username": "zenobia", "password": "wrong"})
    OpenForm(operator, f"/admin/accounts/user/{user.pk}/change/", "reason").send(add_credits=5)
    if not is_linked:
        Invitation.objects.update(used_by=None)
        for each in Invitation.objects.all():
            entries = LogEntry.objects.filter(content_type__model="invitation", object_id=each.pk)
            entries.update(object_repr=f"Invitation for {each.note}")
        import_module("operations.migrations.0004_nameless_log").adopt(apps, None)

    browser.post("/accounts/delete/", {"username": "zenobia"})

    dump = database_dump().lower()
    assert ("zenobia" in dump, "yusuf" in dump) == (False, True)
