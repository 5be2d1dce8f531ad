"""Stores a site of this version as text, for later versions to open.

    .venv/bin/pytest tests/stored/make.py

Run it when a release changes what is stored. It never overwrites a version's folder, so to
store a version again before its release, delete that folder first.
"""

import json
import shutil
import sqlite3
import tomllib
import zipfile
from contextlib import closing
from pathlib import Path

from django.conf import settings
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.db import connection

from accounts.models import User
from operations import backups, invitations
from operations.models import Invitation
from research.jobs import library
from research.models import FileStore
from research.providers.contract import Thought
from research.worker import streams
from simulator import Fault
from tests.stored.contents import everything
from tests.world import furnish, interrupt_the_engine
from vault import uploads


def test_store_a_site(operator, sim, work, feed, tmp_path, monkeypatch, request):
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    folder = Path(__file__).with_name(project["version"])  # an editable install's may be older
    (folder / "keys").mkdir(parents=True)
    furnish(operator, work)
    feed.publish("Heat pump grants doubled")
    operator.start_mission("Heat pump news", provider="feeds")
    offers = [SimpleUploadedFile(f"Offer {n}.txt", f"Price: {n}00 EUR".encode()) for n in (1, 2)]
    operator.submit("/tables/files/", uploads=offers, objective="Price and date", agreed="on")
    sim.fail(Fault.CREATE_500)
    operator.ask("A lost job")
    work.until_idle()
    sim.hold()
    running = operator.ask("A running job")
    work.once()
    streams._save(running, [Thought("A thought", "event-1")])
    interrupt_the_engine(operator, work)
    monkeypatch.setattr(uploads, "CHUNK_BYTES", 3)  # so that a small upload has parts
    for name in ("photo.heic", "Waiting.md"):
        work.once()
        operator.submit(
            "/notes/import/", uploads=SimpleUploadedFile(name, b"Text"), collection="Later"
        )
    library.store_words(60)
    request.getfixturevalue("small_models")
    call_command("index")
    invitations.issue(Invitation(note="Cleo", invited_by=User.objects.get()))
    call_command("apitoken", operator.user.username)
    FileStore.objects.create(label="Policies", name="fileSearchStores/policies")

    for key in (settings.MASTER_KEY_FILE, settings.CONTEXT_KEY_FILE):
        shutil.copy(key, folder / "keys")
    with closing(sqlite3.connect(connection.settings_dict["NAME"])) as database:
        (folder / "database.sql").write_text("\n".join(database.iterdump()) + "\n")
    backups.back_up(tmp_path / "backup.zip")
    with zipfile.ZipFile(tmp_path / "backup.zip") as backup:
        files = {name: backup.read(name).decode() for name in backup.namelist()}
    for name, value in {"backup": files, "contents": everything()}.items():
        (folder / f"{name}.json").write_text(json.dumps(value, indent=1, ensure_ascii=False) + "\n")
    assert len(list(folder.iterdir())) == 4
