"""Promise 22 under `nightbrief sync`."""

import io
import shutil

import pytest
from django.core.management import CommandError, call_command

from library import folder
from library.models import SyncedFile
from library.syncing import Sync
from tests.library.test_sync import bodies, notes, sync, vault  # noqa: F401
from tests.vault.test_history import earlier, removed_together
from vault import importing, records
from vault.models import Collection, RemovedNote, Version


def write(root, files):
    root.mkdir(exist_ok=True)
    for name, text in files.items():
        (root / name).write_text(text)
    return root


def run(root, *flags):
    out = io.StringIO()
    call_command("sync", "ada", str(root), "--collection=Vault", *flags, stdout=out, stderr=out)
    return out.getvalue()


EIGHT = {f"{n}.md": f"Text {n}" for n in range(8)}


@pytest.mark.parametrize(
    "other", [{"a.md": "New"}, {"0.md": "Text 0", "a.md": "New"}, EIGHT | {"0.md": "Other"}]
)
def test_another_folder_stops_it_until_it_is_told_to_go_on(ada, tmp_path, other):
    run(write(tmp_path / "One", EIGHT))

    with pytest.raises(CommandError, match=r"follows another folder.*--force"):
        run(write(tmp_path / "Two", other))

    assert bodies() == sorted(EIGHT.values())
    run(tmp_path / "Two", "--force")
    assert bodies() == sorted(other.values())
    assert "1 updated" in run(
        write(tmp_path / "Two", {"0.md": "Again"} if "0.md" in other else {"a.md": "Again"})
    )


@pytest.mark.parametrize("how", ["at the same path", "after an upgrade"])
def test_other_files_stop_it_even_if_the_path_cannot_tell(ada, tmp_path, how):
    run(write(root := tmp_path / "One", EIGHT))
    shutil.rmtree(root)
    if how == "after an upgrade":
        SyncedFile.objects.update(folder="")
        write(root := tmp_path / "Two", {"0.md": "Text 0"})

    with pytest.raises(CommandError, match="Nothing was deleted"):
        run(write(root, {"a.md": "New"}))


def test_a_folder_that_has_only_moved_is_followed(ada, tmp_path):
    run(write(tmp_path / "One", EIGHT))
    moved = shutil.copytree(tmp_path / "One", tmp_path / "Two")

    assert "8 unchanged" in run(moved)
    assert "1 updated" in run(write(moved, {"0.md": "Edited"}))


def test_what_it_replaces_and_deletes_can_be_restored(ada, vault, sync):  # noqa: F811
    sync()
    loan = notes()["Loan"].pk
    write(vault, {"Loan.md": "Six years."})
    sync()
    (vault / "Loan.md").unlink()
    sync()
    page = ada.read(f"/notes/removed/{loan}/")
    assert ("Six years." in page, "Ten years." in page) == (True, True)

    ada.submit("/notes/removed/restore/", note=loan, **removed_together(ada))
    sync()

    assert (notes()["Loan"].pk, earlier("Loan")) == (loan, ["Ten years."])
    write(vault, {"Loan.md": "Six years."})
    assert "0 added" in sync()


def test_a_file_that_comes_and_goes_or_flips_piles_nothing_up(vault, sync):  # noqa: F811
    for text in ["Ten years.", "Six years."] * 3:
        write(vault, {"Loan.md": text})
        sync()
    for _ in range(3):
        (vault / "Loan.md").unlink()
        sync()
        write(vault, {"Loan.md": "Six years."})
        sync()

    assert (Version.objects.count(), RemovedNote.objects.count()) == (2, 0)
    assert earlier("Loan") == ["Ten years."]


def test_watching_keeps_each_draft_that_lost_text_in_little_room(ada, tmp_path):
    start, end = "A long start. " * 2000, "A long end. " * 2000 + "Done"
    run(root := write(tmp_path / "One", {"Book.md": start + end}))
    typed = []
    for n in range(10):
        for draft in (f"Try {n}", f"Try {n} and", f"Try {n} and more"):
            write(root, {"Book.md": start + draft + end})
            Sync(Collection.objects.get(), is_watching=True).run(folder.look(root))
        typed.append(start + draft + end)

    assert earlier("Book") == typed[-2::-1]
    assert sum(len(each.sealed_part) for each in Version.objects.all()) < 1.1 * len(start + end)


def test_it_does_not_take_over_another_folders_note_by_its_name(ada, vault, sync, tmp_path):  # noqa: F811
    other = write(tmp_path / "Other", {"Loan.md": "A friend owes me."})
    call_command("import_notes", "ada", other, "--collection=Vault")

    sync()

    assert {"A friend owes me.", "Ten years."} < set(bodies())


def test_a_restored_collection_is_not_doubled(ada, work, sync):  # noqa: F811
    sync()
    export = ada.browser.get("/notes/export/").content
    records.delete(Collection.objects.get())
    importing.queue_import(ada.user, "Notes", [("notes.zip", export)])
    work.once()

    assert ("0 added" in sync(), len(bodies())) == (True, 2)
