"""What any released version stored still opens, whole. The keys in `stored/` are test keys."""

import json
import shutil
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import pytest
from packaging.version import Version

from tests.real_site import RealSite
from tests.stored.contents import sealed_attributes, within

pytestmark = pytest.mark.processes

CHECKOUT = Path(__file__).parents[1]
VERSIONS = sorted(
    (path.parent for path in (CHECKOUT / "tests/stored").glob("*/contents.json")),
    key=lambda folder: Version(folder.name),
)
OPEN_EVERYTHING = "import json, tests.stored.contents as c; print(json.dumps(c.everything()))"
IN_ONE_FORMAT = """
from missions.models import Run
from research.jobs.library import store_words
from research.models import Job
store_words(60)
assert all(run.verdict == run.judge() for run in Run.objects.all())
assert all(job.upstream_digest for job in Job.objects.all() if job.upstream_id)
assert any(job.order.draws_on for job in Job.objects.all())
"""


def check(site, version, *, apart_from=()):
    stored = json.loads((version / "contents.json").read_text())
    said = site.run("shell", "--no-imports", "-c", IN_ONE_FORMAT + OPEN_EVERYTHING)
    opened = json.loads(said.stdout)
    # A migration may have a report's words counted afresh.
    assert stored.pop("Report.words", {}).keys() <= opened["Report.words"].keys()
    lost = {kind for kind in stored if not within(stored[kind], opened[kind])}
    assert lost == stored.keys() & apart_from
    site.run("reconcile")


def test_the_newest_stored_site_has_one_of_everything():
    stored = json.loads((VERSIONS[-1] / "contents.json").read_text())

    kinds = [getattr(model, name).purpose for model, name in sealed_attributes()]
    assert [kind for kind in [*kinds, "Record", "AuditRow", "Grant"] if not stored.get(kind)] == []


@pytest.mark.parametrize("version", VERSIONS, ids=lambda path: path.name)
def test_a_stored_data_folder_opens_after_migration(tmp_path, version):
    with RealSite(tmp_path, postgres="") as site:
        (tmp_path / "data").mkdir(mode=0o700)
        with closing(sqlite3.connect(tmp_path / "data/nightbrief.sqlite3")) as database:
            database.executescript((version / "database.sql").read_text())
        if version == VERSIONS[0]:
            assert "lacks the master key" in site.run("migrate", check=False).stderr
        shutil.copytree(version / "keys", tmp_path / "data/keys", dirs_exist_ok=True)

        site.run("migrate")

        check(site, version)


@pytest.mark.parametrize("version", VERSIONS, ids=lambda path: path.name)
@pytest.mark.database
def test_a_stored_backup_restores(tmp_path, version):
    with RealSite(tmp_path) as site:
        shutil.copytree(version / "keys", tmp_path / "data/keys")
        with zipfile.ZipFile(tmp_path / "backup.zip", "w") as backup:
            for name, text in json.loads((version / "backup.json").read_text()).items():
                backup.writestr(name, text)

        site.run("restore", "backup.zip")

        # A restore ends all access to notes, and every link.
        check(site, version, apart_from=["Grant", "Link.page"])
