"""Reference libraries in a synced or imported folder, and the files that a vault ignores."""

import io
import json

import pytest
from django.core.management import CommandError, call_command

from tests.vault.readers.builders import pdf
from tests.vault.readers.test_bibliographies import entry
from vault import records
from vault.models import Record


@pytest.fixture
def root(ada, tmp_path):
    (root := tmp_path / "Vault").mkdir()
    return root


def run(command, path):
    out = io.StringIO()
    call_command(command, "ada", str(path), "--collection=Vault", stdout=out, stderr=out)
    return out.getvalue()


def last_words():
    texts = map(records.read, Record.objects.all())
    return sorted((each.title, each.body.split()[-1]) for each in texts)


def write(root, *names, ignoring):
    settings = {".obsidian/app.json": json.dumps({"userIgnoreFilters": ignoring})}
    for name, text in ({name: f"About {name}" for name in names} | settings).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)


def test_sync_follows_entries_and_their_pdfs(root):
    (root / "my.bib").write_text(entry("Moss", "a.pdf"))
    assert "1 PDF that they name" in run("sync", root)
    (root / "a.pdf").write_bytes(pdf("Green."))
    run("sync", root)
    assert last_words() == [("Moss", "Green.")]
    assert run("sync", root) == "0 added, 0 updated, 0 renamed, 0 deleted, 2 unchanged.\n"

    (root / "my.bib").write_text(entry("Mosses", "a.pdf") + entry("Fern"))
    assert run("sync", root).startswith("1 added, 1 updated, 0 renamed, 0 deleted")
    assert last_words() == [("Fern", "k"), ("Mosses", "Green.")]
    (root / "a.pdf").unlink()
    run("sync", root)
    assert last_words() == [("Fern", "k"), ("Mosses", "k")]


def test_an_import_adds_a_pdf_to_its_entry_and_a_repeat_never_takes_it_away(root):
    (root / "my.bib").write_text(entry("Moss", "a.pdf") + entry("Fern"))
    (root / "a.pdf").write_bytes(pdf("Green."))

    assert "2 added" in run("import_notes", root / "my.bib")
    assert "0 added, 1 updated, 1 unchanged" in run("import_notes", root)
    for again in (root, root / "my.bib"):
        assert "0 added, 0 updated, 2 unchanged" in run("import_notes", again)
    assert "0 added, 0 updated" in run("sync", root)
    assert last_words() == [("Fern", "k"), ("Moss", "Green.")]


def test_sync_leaves_out_what_the_vault_ignores_and_names_what_it_skips(root):
    names = ("Roof.md", "Diary/May.md", "Work/Diary/June.md", "Work/Plan.draft.md", "film.mp4")
    write(root, *names, ignoring=["diary/", r"/\.DRAFT\./", " "])

    said = run("sync", root)

    assert [title for title, _ in last_words()] == ["June", "Roof"]
    assert "Skipped (excluded in Obsidian's settings): 'Diary/', 'Work/Plan.draft.md'\n" in said
    assert "Skipped (sync does not read this kind of file): 'film.mp4'\n" in said
    write(root, ignoring=["Diary/", "Work/"])
    assert "1 deleted" in run("sync", root)


def test_a_part_of_a_vault_follows_the_vaults_list(root):
    write(root, "Work/Plan.md", "Work/Diary/June.md", ignoring=["Work/Diary/"])

    run("sync", root / "Work")

    assert [title for title, _ in last_words()] == ["Plan"]


@pytest.mark.parametrize("ignoring", [["/(/"], "Diary/", [7]])
def test_a_list_that_cannot_be_read_stops_the_sync(root, ignoring):
    write(root, "Diary/May.md", ignoring=ignoring)

    with pytest.raises(CommandError, match="cannot be read"):
        run("sync", root)

    assert not Record.objects.exists()
