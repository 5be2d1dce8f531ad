import os
import subprocess
import sys
import unicodedata
import zipfile
from pathlib import Path

import pytest

from tests.vault.readers.builders import cause, outcomes, read, with_first_entry, zip_of
from vault.readers import (
    MAX_UNPACKED_BYTES,
    ImportRefused,
    Note,
    Skipped,
    limits,
    open_path,
    open_uploads,
)

NOTES = {"Café.md": "Beans", "home/todo.md": "Paint", "work/todo.md": "Write"}
CLUTTER = [".DS_Store", "__MACOSX/._Café.md", ".obsidian/app.json", "home/Thumbs.db", "~$a.docx"]


@pytest.fixture
def folder(tmp_path):
    root = tmp_path / "Notes"
    for name, text in (NOTES | dict.fromkeys(CLUTTER, "clutter")).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return root


def test_a_folder_gives_each_note_its_own_identity_and_drops_clutter(folder):
    batch = open_path(folder)
    assert batch.total == 3
    assert [note.body for note in outcomes(batch)] == ["Beans", "Paint", "Write"]
    assert len({note.identity for note in outcomes(batch)}) == 3


@pytest.mark.parametrize(
    "rename",
    [
        lambda name: name,
        lambda name: f"Notes/{name}",
        lambda name: f"./Notes/{name}",
        lambda name: f"Notes/{name}".replace("/", "\\"),
        lambda name: f"../{name}",
        lambda name: unicodedata.normalize("NFD", name),
    ],
)
def test_a_zip_or_an_upload_of_a_folder_gives_the_same_notes(folder, rename):
    files = {rename(name): text.encode() for name, text in NOTES.items()}
    files["__MACOSX/Notes/._x.md"] = b"\0"
    expected = outcomes(open_path(folder))
    assert read("backup.ZIP", zip_of(files)) == expected
    assert outcomes(open_uploads(list(files.items()))) == expected


def test_names_that_macos_did_not_flag_as_utf8_keep_their_accents():
    (found,) = read("a.zip", with_first_entry(zip_of({"Café.md": "Beans"}), flags=0))
    assert found.title == "Café"


def test_a_name_in_an_older_encoding_is_skipped_and_the_rest_goes_in():
    packed = zip_of({"Plan.md": "Beans", "A.md": "Peas"}).replace(b"Plan", "План".encode("cp866"))
    found, skipped = read("a.zip", packed)
    assert found.body == "Peas"
    assert "older encoding" in skipped.cause


def test_identities_survive_edits_and_new_files(folder):
    before = {note.identity for note in outcomes(open_path(folder))}
    (folder / "home/todo.md").write_text("---\ntitle: Other\n---\nSand first")
    (folder / "todo.md").write_text("New")
    after = {note.identity for note in outcomes(open_path(folder)) if note.body != "New"}
    assert after == before


def test_the_only_subfolder_of_a_vault_is_not_taken_for_a_wrapper():
    vault = {".obsidian/app.json": "{}", "home/todo.md": "Paint"}
    assert read("a.zip", zip_of(vault))[0] in read("a.zip", zip_of(vault | {"new.md": "New"}))


def test_uploads_with_one_name_stay_apart_unless_they_are_copies():
    first, second, copy = outcomes(open_uploads([("a.md", b"1"), ("a.md", b"2"), ("a.md", b"1")]))
    assert first.identity != second.identity
    assert "twice" in copy.cause


def test_a_file_or_a_zip_can_be_given_by_path(folder, tmp_path):
    (tmp_path / "a.zip").write_bytes(zip_of(NOTES))
    assert outcomes(open_path(tmp_path / "a.zip"))[:1] == outcomes(open_path(folder / "Café.md"))


def test_what_cannot_be_read_is_listed_and_the_rest_goes_in():
    files = {"a.gif": "x", "b.doc": "x", "c.zip": zip_of({"e.zip": zip_of(NOTES)}), "d.md": "Text"}
    picture, old, nested, found = read("a.zip", zip_of(files))
    assert (picture.name, found.body) == ("a.gif", "Text")
    assert ".docx" in old.cause
    assert "by itself" in nested.cause


def test_files_are_read_only_as_the_batch_is_iterated(folder):
    batch = iter(open_path(folder))
    next(batch)
    (folder / "home/todo.md").unlink()
    assert "could not be opened" in next(batch)[0].cause


def test_links_and_pipes_are_not_followed(folder, tmp_path):
    (tmp_path / "secret.md").write_text("Secret")
    (folder / "link.md").symlink_to(tmp_path / "secret.md")
    (folder / "up").symlink_to(tmp_path)
    os.mkfifo(folder / "pipe.md")
    skipped = [found.name for found in outcomes(open_path(folder)) if isinstance(found, Skipped)]
    assert skipped == ["link.md", "pipe.md", "up"]


def test_a_link_in_a_zip_is_skipped():
    link = zipfile.ZipInfo("link.md")
    link.external_attr = 0o120777 << 16
    assert "link" in cause("a.zip", zip_of({link: "../secret.md"}))


@pytest.mark.parametrize(
    ("packed", "why"),
    [
        (with_first_entry(zip_of({"a.md": "x"}), flags=1), "password"),
        (with_first_entry(zip_of({"a.md": "x" * 100_000}), size=10), "damaged"),
        (with_first_entry(zip_of({"a.md": "x" * 100_000}), size=0), "damaged"),
        (zip_of({"a.md": "x"}, zipfile.ZIP_BZIP2), "compression"),
    ],
    ids=["encrypted", "understated", "said to be empty", "bzip2"],
)
def test_a_member_that_cannot_be_unpacked_safely_is_skipped(packed, why):
    assert why in cause("a.zip", packed)


def test_a_damaged_zip_is_refused_alone_and_skipped_among_others():
    with pytest.raises(ImportRefused, match="damaged"):
        open_uploads([("a.zip", b"PK")])
    found = outcomes(open_uploads([("a.zip", b"PK"), ("b.md", b"Text")]))
    assert list(map(type, found)) == [Skipped, Note]


def test_too_many_bytes_are_refused_before_reading(folder):
    half = with_first_entry(zip_of({"a.md": "x"}), size=MAX_UNPACKED_BYTES // 2 + 1)
    assert open_uploads([("a.zip", half)]).total == 1
    with pytest.raises(ImportRefused, match="200 MB"):
        open_uploads([("a.zip", half), ("b.zip", half)])
    os.truncate(folder / "Café.md", MAX_UNPACKED_BYTES + 1)
    with pytest.raises(ImportRefused, match="200 MB"):
        open_path(folder)


def test_too_many_files_are_refused(folder, monkeypatch):
    monkeypatch.setattr(limits, "MAX_FILES", 3)
    assert open_path(folder).total == 3
    (folder / "more.md").touch()
    with pytest.raises(ImportRefused, match="files"):
        open_path(folder)
    with pytest.raises(ImportRefused, match="files"):
        open_uploads([("a.zip", zip_of(NOTES)), ("more.md", b"")])


def test_text_that_outgrows_the_import_stops_it(monkeypatch):
    batch = open_uploads([("a.md", b"long text"), ("b.md", b"more")])
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 5)
    assert "separately" in outcomes(batch)[1].cause


def test_a_missing_or_empty_folder_is_refused(tmp_path):
    with pytest.raises(ImportRefused, match="exists"):
        open_path(tmp_path / "missing")
    with pytest.raises(ImportRefused, match="no files"):
        open_path(tmp_path)


def test_importing_the_package_loads_no_format_library():
    heavy = "{'bs4', 'django', 'mammoth', 'pypdf', 'yaml'}"
    code = f"import sys, vault.readers; print({heavy} & set(sys.modules))"
    root = Path(__file__).parents[3]
    assert subprocess.check_output([sys.executable, "-c", code], cwd=root) == b"set()\n"
