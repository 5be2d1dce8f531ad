"""Every table that leads to a person is covered by deletion, retention, takeout, backup and key
rotation. Tables are found by their foreign keys, so a new one fails here until it is covered, or
is listed below with a reason.
"""

import io
import json
import shutil
import zipfile
from functools import cache

import pytest
from django import conf
from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext

from accounts.models import User
from operations import backups, cleanup
from plumbing.models import Owned
from research.jobs import library
from research.models import Job, Step
from tests import migrated
from tests.real_site import RealSite
from tests.stored.contents import everything, sealed_attributes, within
from tests.world import QUOTE, furnish, interrupt_the_engine
from vault import keyring, rotation

OPERATORS_RECORDS = {"accounts.CommandEntry", "admin.LogEntry", "operations.Invitation"}
# The ledger names jobs, which name consents. None of them keeps any content.
KEPT_AFTER_DELETION = {"credits.Account", "credits.Entry", "research.Job", "vault.Consent"}
KEPT_UNTIL_THE_PERSON_DELETES_THEM = KEPT_AFTER_DELETION | {
    *("accounts.ApiToken", "notices.Channel", "vault.UserKey"),
    *("missions.Mission", "missions.Run", "research.Attachment"),
    *("missions.Cell", "missions.Observation", "research.Copy"),
    *("vault.Collection", "vault.Consent_collections", "vault.Record", "library.SyncedFile"),
    *("vault.Pictures", "vault.RemovedNote", "vault.Version", "vault.WithheldText"),
}
LEFT_OUT_OF_TAKEOUT = {
    "plumbing.Submission": "only a fingerprint of a form, for a day",
    "assistants.Connection": "a credential, which api_tokens.json lists",
    "library.SyncedFile": "only fingerprints of the files that became notes",
    "credits.Account": "its balance is the sum of the ledger",
    "mcp_tokens.Token": "a credential",
    "notices.Delivery": "it only says whether a notice was sent",
    "notices.Notice": "it only points to a report or a mission",
    "research.Reply": "the report as the provider sent it",
    "research.Usage": "only amounts, for a day, which Account shows",
    "vault.Grant": "a credential",
    "vault.Import": "its files become notes",
    "vault.ImportChange": "it only says which notes an import made or replaced",
    "vault.ImportPart": "its files become notes",
    "vault.UserKey": "a credential",
    "vault.WithheldText": "only fingerprints, and the notes carry their marks",
}
# A restore ends all access to notes, and every link.
LEFT_OUT_OF_BACKUPS = {"mcp_tokens.Token", "sharing.Link", "vault.Grant"}
READ_BACK = """
import json
from django.apps import apps
from tests.stored.contents import everything

models = apps.get_models(include_auto_created=True)
print(json.dumps([{m._meta.label: m._base_manager.count() for m in models}, everything()]))
"""


@cache
def ways_to_the_person():
    """For each such model, the lookup from its rows to the user."""
    ways, queue = {}, [(User, "pk")]
    for target, onward in queue:
        for model in apps.get_models(include_auto_created=True):
            fields = [f for f in model._meta.concrete_fields if f.related_model is target]
            fields = [f for f in fields if f.name != "actor"]  # who did it, and not whose it is
            if fields and model not in ways and model._meta.auto_created is not User:
                ways[model] = f"{fields[0].name}__{onward}"
                queue.append((model, ways[model]))
    return {m: way for m, way in ways.items() if m._meta.label not in OPERATORS_RECORDS}


def rows_of(person):
    """How many the person has, in each table where they have any."""
    counts = {
        model._meta.label: model._base_manager.filter(**{way: person.user.pk}).count()
        for model, way in ways_to_the_person().items()
    }
    return {label: count for label, count in counts.items() if count}


def sealed_on_jobs(person):
    jobs = Job.objects.filter(owner=person.user)
    names = [name for model, name in sealed_attributes() if model is Job]
    return {n for n in names for job in jobs if getattr(job, n) != getattr(Job(), n)}


@pytest.fixture
def world(ada, work, feed):
    world = furnish(ada, work)
    world.interrupted = interrupt_the_engine(ada, work)
    long_note = SimpleUploadedFile("Later.md", b"Text " * 250_000)
    ada.submit("/notes/import/", uploads=long_note, collection="New")
    library.store_words(60)
    return world


def test_the_world_has_a_row_in_every_table_that_leads_to_a_person(ada, world):
    models = ways_to_the_person().keys()

    assert {model for model in apps.get_models() if issubclass(model, Owned)} <= models
    assert {model for model, _ in sealed_attributes()} <= models
    assert set(rows_of(ada)) == {model._meta.label for model in models}, "add it to tests/world.py"


def test_deleting_an_account_leaves_only_the_ledger_and_touches_nobody_else(ada, ben, work, world):
    furnish(ben, work)
    interrupt_the_engine(ada, work)  # the clock has passed the first one's lease
    interrupt_the_engine(ben, work)
    bens = rows_of(ben)

    ada.submit("/accounts/delete/", username="ada")

    # A new key guards the provider's ids, until the provider has been told to delete them.
    assert set(rows_of(ada)) == KEPT_AFTER_DELETION | {"vault.UserKey"}
    assert (sealed_on_jobs(ada), rows_of(ben)) == ({"upstream_id"}, bens)
    work.until_idle()
    cleanup.clean()
    assert (set(rows_of(ada)), sealed_on_jobs(ada)) == (KEPT_AFTER_DELETION, set())


def test_retention_leaves_only_what_a_person_keeps_on_purpose(ada, work, world, settings):
    for name in [name for name in dir(conf.settings) if name.startswith("KEEP_")]:
        setattr(settings, name, 30)
    before = rows_of(ada)
    cleanup.clean()
    assert rows_of(ada).keys() == before.keys()

    work.clock.shift(400 * 24 * 3600)
    cleanup.clean()

    assert set(rows_of(ada)) == KEPT_UNTIL_THE_PERSON_DELETES_THEM | {"research.Step"}
    assert {step.result for step in Step.objects.all()} == {b""}
    ada.api("POST", f"/research/async/{world.interrupted}/cancel")
    assert set(rows_of(ada)) == KEPT_UNTIL_THE_PERSON_DELETES_THEM


def test_takeout_reads_every_table_and_holds_saved_copies_and_steps(ada, ben, world):
    with CaptureQueriesContext(connection) as queries:
        archive = zipfile.ZipFile(io.BytesIO(ada.browser.get("/accounts/data/").content))

    read = " ".join(query["sql"] for query in queries)
    unread = {m._meta.label for m in ways_to_the_person() if f'"{m._meta.db_table}"' not in read}
    assert unread - LEFT_OUT_OF_TAKEOUT.keys() == set()
    pages = [f"snapshots/{world.engine_job}/1.json", f"steps/{world.interrupted}/read-"]
    for start in pages:
        (name,) = [name for name in archive.namelist() if name.startswith(start)]
        assert QUOTE in json.loads(archive.read(name))["page"]["text"]
    bens = zipfile.ZipFile(io.BytesIO(ben.browser.get("/accounts/data/").content))
    assert not [name for name in bens.namelist() if "/" in name]


@pytest.mark.processes
def test_a_backup_brings_back_every_row_and_all_that_is_sealed(ada, world, settings, tmp_path):
    backups.back_up(tmp_path / "backup.zip")

    with RealSite(tmp_path) as site:
        migrated.install(site)
        shutil.copytree(settings.KEYS_DIR, tmp_path / "data/keys")
        site.run("restore", "backup.zip")
        said = site.run("shell", "--no-imports", "-c", READ_BACK)

    counts, opened = json.loads(said.stdout)
    short = {label for label, count in rows_of(ada).items() if counts[label] < count}
    assert short == LEFT_OUT_OF_BACKUPS
    lost = {kind for kind, was in everything().items() if not within(was, opened[kind])}
    assert lost == {"Grant", "Link.page"}


def test_everything_opens_with_the_new_keys_alone(world, settings, tmp_path, monkeypatch):
    monkeypatch.setattr(rotation, "GRACE_SECONDS", 0)
    settings.KEYS_DIR = shutil.copytree(settings.KEYS_DIR, tmp_path / "keys")
    settings.MASTER_KEY_FILE = settings.KEYS_DIR / settings.MASTER_KEY_FILE.name
    settings.CONTEXT_KEY_FILE = settings.KEYS_DIR / settings.CONTEXT_KEY_FILE.name
    before = everything()

    master_and_context = rotation.rotate()
    shutil.rmtree(settings.KEYS_DIR / "retired")
    keyring.forget_keys()

    assert (len(master_and_context), everything()) == (2, before)
    assert before["Snapshot.document"]
    assert before["Step.result"]
