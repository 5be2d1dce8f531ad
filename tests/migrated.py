"""A migrated database to copy, which is kept between runs until a migration changes."""

import fcntl
import hashlib
import sqlite3
import tempfile
from contextlib import closing
from functools import cache
from pathlib import Path

import psycopg

from tests import environment
from tests.real_site import RealSite

ROOT = Path(__file__).parents[1]
CACHE = environment.CACHE / "databases"
KEPT = 10  # for other branches and checkouts
IN_A_DATA_FOLDER = "data/nightbrief.sqlite3"


def install(site):
    """Spare a site its migrations. It still makes its own keys."""
    if site.postgres:
        site.copy_database(template(site.postgres))
    else:
        (site.folder / "data").mkdir(mode=0o700)
        (site.folder / IN_A_DATA_FOLDER).write_bytes(database())


@cache
def template(server):
    """The name of a migrated database on this PostgreSQL server."""
    name = f"nightbrief_migrated_{_fingerprint()[:16]}"
    with psycopg.connect(server, autocommit=True) as admin:
        admin.execute("SELECT pg_advisory_lock(1)")
        if not admin.execute("SELECT 1 FROM pg_database WHERE datname = %s", [name]).fetchone():
            with tempfile.TemporaryDirectory() as folder, RealSite(folder, server) as site:
                site.run("migrate", "--skip-checks")
                admin.execute(f"CREATE DATABASE {name} TEMPLATE {site.database}")
    return name


@cache
def database():
    """The bytes of a migrated SQLite file."""
    kept = CACHE / f"{_fingerprint()}.sqlite3"
    CACHE.mkdir(parents=True, exist_ok=True)
    with kept.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # one worker migrates, and the others wait for it
        if not kept.exists():
            _forget_the_oldest()
            with tempfile.TemporaryDirectory(dir=CACHE) as folder, RealSite(folder, "") as site:
                site.run("migrate", "--skip-checks")
                with closing(sqlite3.connect(site.folder / IN_A_DATA_FOLDER)) as file:
                    file.executescript("PRAGMA auto_vacuum=INCREMENTAL; VACUUM")  # as `serve` does
                (site.folder / IN_A_DATA_FOLDER).rename(kept)
        return kept.read_bytes()


def _forget_the_oldest():
    for file in sorted(CACHE.glob("*.sqlite3"), key=lambda each: each.stat().st_mtime)[:-KEPT]:
        file.unlink(missing_ok=True)
        file.with_suffix(".lock").unlink(missing_ok=True)


def _fingerprint():
    """The settings' list of apps and the pinned versions stand for the libraries' migrations."""
    digest, libraries = hashlib.sha256(), [ROOT / "config/settings.py", ROOT / "constraints.txt"]
    for file in sorted([*ROOT.glob("*/migrations/*.py"), *libraries]):
        digest.update(file.name.encode() + file.read_bytes())
    return digest.hexdigest()
