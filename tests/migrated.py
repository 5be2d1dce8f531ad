"""A migrated SQLite file, which is kept between runs until a migration changes."""

import fcntl
import hashlib
import shutil
from contextlib import closing
from pathlib import Path

from django.core.management import call_command
from django.db import connection

ROOT = Path(__file__).parents[1]
CACHE = ROOT / ".pytest_cache" / "database"


def create_database():
    template = CACHE / f"{_fingerprint()}.sqlite3"
    CACHE.mkdir(parents=True, exist_ok=True)
    with (CACHE / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if template.exists():
            shutil.copy(template, connection.settings_dict["NAME"])
            return
        with closing(connection):  # closing moves the write-ahead log into the file
            call_command("migrate", verbosity=0, skip_checks=True)
        for outdated in CACHE.glob("*.sqlite3"):
            outdated.unlink()
        shutil.copy(connection.settings_dict["NAME"], CACHE / "partial").rename(template)


def _fingerprint():
    """The pinned versions and the list of apps stand for the libraries' migrations."""
    files = [*ROOT.glob("*/migrations/*.py"), ROOT / "constraints.txt", ROOT / "config/settings.py"]
    digest = hashlib.sha256()
    for file in sorted(files):
        digest.update(file.name.encode() + file.read_bytes())
    return digest.hexdigest()
