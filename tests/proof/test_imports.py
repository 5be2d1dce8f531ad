"""Promise 22, over random histories of imports, syncs, edits, undos, restores and deletions.

A witness reads every text before and after each step, through what the owner's pages read.
"""

import io
import tempfile
import zipfile
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

import pytest
from django.db import transaction
from hypothesis import Phase, given, seed, settings
from hypothesis import strategies as st

from library import folder
from library.syncing import Sync
from plumbing.errors import Refusal
from vault import importing, keyring, readers, records, removals, undoing, versions
from vault.models import Import, Record, RemovedNote, Version

from . import promises, search
from .promises import BrokenPromiseError

LONG = "The same long start of a text. " * 20
TEXTS = ["Red", "Blue", "Red and green", f"{LONG}One", f"{LONG}Two", f"{LONG}Two more"]
NAMES = ["a.md", "b.md", "In/a.md", "In/c.md", "2027-03-01.md"]

texts, nth = st.sampled_from(TEXTS), st.integers(0, 5)
files = st.dictionaries(st.sampled_from(NAMES), texts, min_size=1, max_size=4)
places = st.sampled_from(["work/Notes", "home/Notes"])
steps = st.one_of(
    st.tuples(st.just("upload"), st.sampled_from(["x.zip", "y.zip"]), files, st.booleans()),
    st.tuples(st.just("import_folder"), places, files, st.booleans()),
    st.tuples(st.just("sync"), places, files, st.booleans()),
    st.tuples(st.just("edit"), nth, texts),
    st.tuples(st.sampled_from(["undo", "restore", "bring_back", "delete"]), nth),
    st.tuples(st.just("undo"), nth),
)


class Seen(NamedTuple):
    live: dict  # each record's content, by its id
    kept: set  # the id and content of every record, removed note and version


@keyring.read_once()  # within a transaction, no key is cached
def look():
    live = {
        each.pk: versions.content_of(each, keyring.user_key(each.owner_id))
        for each in Record.objects.all()
    }
    removed = {(each.pk, each.content) for each in RemovedNote.objects.all()}
    old = {(v.record_id or v.removed_id, versions.read(v)) for v in Version.objects.all()}
    return Seen(live, {*live.items(), *removed, *old})


require = partial(promises.require, 22)


def pick(rows, n):
    rows = list(rows.order_by("created_at"))
    return rows[n % len(rows)] if rows else None


class History:
    """Each step returns the texts that the person chose to give up in it."""

    def __init__(self, owner, root):
        self.owner, self.root = owner, root
        self.collection = records.collection_named(owner, "Notes")
        self.seen = look()
        self.around = {}  # the records before and after each import

    def play(self, name, *arguments):
        self.before = self.seen
        given_up = getattr(self, name)(*arguments) or set()
        self.seen = look()
        lost = self.before.kept - self.seen.kept - given_up
        require(not lost, f"{name} destroyed a text")

    def upload(self, name, files, replaces):
        data = io.BytesIO()
        with zipfile.ZipFile(data, "w") as archive:
            for path, text in files.items():
                archive.writestr(path, text)
        self._import(readers.open_uploads([(name, data.getvalue())]), replaces)

    def import_folder(self, place, files, replaces):
        self._import(readers.open_path(self._write(place, files)), replaces)

    def sync(self, place, files, force):
        with suppress(Refusal):
            Sync(self.collection).run(folder.look(self._write(place, files)), force=force)

    def edit(self, n, text):
        if record := pick(Record.objects.all(), n):
            records.write(record, records.Text("Typed", text))
            record.save()
            return {(record.pk, self.before.live[record.pk])}
        return None

    def undo(self, n):
        if not (job := pick(Import.objects.all(), n)):
            return
        was, left = self.around.pop(job.pk, ({}, {}))
        undoing.undo(job)
        now = look().live
        for id, content in self.before.live.items():
            if left.get(id) != content or was.get(id) == content:
                require(now.get(id) == content, "an undo changed what its import had not left")
            else:
                require(now.get(id) == was.get(id), "an undo left some of its import")

    def restore(self, n):
        if version := pick(Version.objects.exclude(record=None), n):
            wanted = versions.read(version)
            versions.restore(self.owner, version.pk)
            require(look().live[version.record_id] == wanted, "a version did not come back")

    def bring_back(self, n):
        if note := pick(RemovedNote.objects.all(), n):
            removals.restore(self.owner.pk, RemovedNote.objects.filter(pk=note.pk))
            require(look().live.get(note.pk) == note.content, "a removed note did not come back")

    def delete(self, n):
        if not (record := pick(Record.objects.all(), n)):
            return None
        own = {each for each in self.before.kept if each[0] == record.pk}
        records.delete(record)
        require(not own & look().kept, "a deleted note left a version")
        return own

    def _import(self, batch, replaces):
        job = Import(owner=self.owner, collection=self.collection, replaces=replaces)
        importing.read_into(job, batch, lambda job: None)
        left = look().live
        self.around[job.pk] = self.before.live, left
        require(self.before.live.keys() <= left.keys(), "an import removed a note")

    def _write(self, place, files):
        root = self.root / place
        for old in list(root.rglob("*.md")):
            old.unlink()
        for name, text in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(text)
        return root


def play(owner, history):
    with tempfile.TemporaryDirectory() as root, transaction.atomic():
        world = History(owner, Path(root))
        for step in history:
            world.play(*step)
        transaction.set_rollback(True)


def explore(owner, **changes):
    @seed(search.SEED)
    @settings(search.effort(times=2), **changes)
    @given(st.lists(steps, min_size=6, max_size=16))
    def any_history(history):
        play(owner, history)

    any_history()


def test_no_history_destroys_a_text(ada):
    explore(ada.user, phases=[Phase.generate])  # shrinking takes minutes, and a history is short


@pytest.mark.parametrize("text", ["Red", "Blue"], ids=["added", "replaced"])
@pytest.mark.parametrize(
    "last", [("bring_back", "undo"), ("undo", "bring_back")], ids=" then ".join
)
def test_an_undo_knows_a_note_that_a_sync_has_removed_since(ada, text, last):
    imports = [{"a.md": "Red", "b.md": each} for each in dict.fromkeys(["Red", text])]
    play(
        ada.user,
        [
            *(("upload", "x.zip", files, True) for files in imports),
            ("sync", "work/Notes", imports[-1], False),
            ("sync", "work/Notes", {"a.md": "Red"}, False),
            *((name, -1) for name in (*last, "undo")),
        ],
    )


def overwrite_without_a_version(patch):
    patch.setattr(versions, "_keep", lambda *given: None)


def delete_in_place_of_removing(patch):
    patch.setattr(removals, "remove", lambda gone, *rest: [records.delete(r) for r in gone])


def undo_whatever_happened_since(patch):
    patch.setattr(undoing, "state_of", lambda record, key: "")


@pytest.mark.parametrize(
    "sabotage",
    [overwrite_without_a_version, delete_in_place_of_removing, undo_whatever_happened_since],
)
def test_the_search_finds_a_broken_safeguard(ada, monkeypatch, sabotage):
    sabotage(monkeypatch)

    with pytest.raises(BrokenPromiseError, match="22"):
        explore(ada.user, phases=[Phase.generate], max_examples=500)
