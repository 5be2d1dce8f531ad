"""Promise 22: a name alone never makes one file replace another, and a repeat doubles nothing."""

import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from tests.vault.test_reimporting import bodies, bring, within  # noqa: F401
from vault import records
from vault.models import Collection, Record

TERMS = "Please pay within the usual time to our account, and name the number above. " * 5
JOB = {"salary.md": "I earn well", "market.md": "Others earn more"}


@pytest.fixture(params=["browser", "command"])
def import_(request, ada, work, tmp_path):
    """Write these files, and import the file or folder at `chosen`."""

    def import_(chosen, files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
        if request.param == "command":
            call_command("import_notes", "ada", tmp_path / chosen, "--collection=Notes")
            return
        start = len(chosen.rpartition("/")[0])
        listed = json.dumps([[name[start:].strip("/"), len(files[name])] for name in files])
        folder = SimpleUploadedFile("folder", "".join(files.values()).encode())
        ada.submit("/notes/import/", folder=folder, folder_list=listed, collection="Notes")
        work.once()

    return import_


@pytest.mark.parametrize("is_the_folder", [True, False])
@pytest.mark.parametrize(
    "files",
    [
        {"work/Notes/todo.md": "Send the offer", "home/Notes/todo.md": "Mow the lawn"},
        {"2025/Taxes/summary.md": f"{TERMS}Due: 810", "2026/Taxes/summary.md": f"{TERMS}Due: 9"},
        {"a/In/invoice.txt": f"Invoice 1\n{TERMS}", "b/In/invoice.txt": f"Invoice 2\n{TERMS}"},
    ],
)
def test_another_file_of_the_same_name_is_kept_beside_the_first(import_, files, is_the_folder):
    for name in [*files, *files]:
        import_(name.rpartition("/")[0] if is_the_folder else name, {name: files[name]})

    assert bodies() == sorted(text.strip() for text in files.values())


def test_two_folders_of_one_name_each_update_their_own_notes(import_):
    work = {"todo.md": "Send the offer", "boss.md": "Kind", "desk.md": "Tidy"}
    home = {"todo.md": "Mow the lawn", "cat.md": "Hungry"}
    import_("work/Notes", within("work/Notes", work))
    import_("home/Notes", within("home/Notes", home))

    import_("work/Notes", within("work/Notes", work | {"todo.md": "Resign"}))
    import_("home/Notes", within("home/Notes", home | {"todo.md": "Rest"}))

    assert bodies() == ["Hungry", "Kind", "Resign", "Rest", "Tidy"]


def test_one_common_file_does_not_make_two_folders_one(import_):
    work = {"about.md": "My notes", "todo.md": "Send the offer", "boss.md": "Kind"}
    import_("work/Notes", within("work/Notes", work))

    import_("home/Notes", within("home/Notes", {"about.md": "My notes", "todo.md": "Mow"}))

    assert bodies() == ["Kind", "Mow", "My notes", "Send the offer"]


def test_a_file_that_was_added_to_or_touched_up_is_updated(import_):
    texts = [f"{TERMS}Teh end", f"{TERMS}The end", f"{TERMS}The end. Paid 30."]
    for text in texts:
        import_("a/letter.md", {"a/letter.md": text})

    assert bodies() == texts[-1:]


def test_a_second_zip_of_the_same_name_is_kept_beside_the_first(bring):  # noqa: F811
    bring({"Export.zip": JOB})

    page = bring({"Export.zip": {"salary.md": "Unpaid", "market.md": "On Saturdays"}})

    assert ("2 added beside" in page, len(bodies())) == (True, 4)


@pytest.mark.parametrize("name", ["Job.zip", "Archive.zip"])
def test_a_file_that_comes_or_goes_at_a_zips_top_doubles_nothing(bring, name):  # noqa: F811
    readme, job = {"readme.txt": "Read this"}, JOB | {"boss.md": "Kind"}
    bring({name: within("Job", job)})

    assert "1 added, 0 updated, 3 unchanged" in bring({name: within("Job", job) | readme})
    for text, top in (("A rise", readme), ("A cut", {}), ("A bonus", readme)):
        page = bring({name: within("Job", job | {"salary.md": text}) | top})
        assert "0 added, 1 updated" in page
    assert bodies() == ["A bonus", "Kind", "Others earn more", "Read this"]


def test_a_moved_file_is_not_doubled_but_a_copy_is_a_note(bring):  # noqa: F811
    bring({"Job.zip": JOB})
    moved = {"Old/salary.md": JOB["salary.md"], "market.md": JOB["market.md"]}

    assert "0 added, 0 updated, 2 unchanged" in bring({"Job.zip": moved})
    assert "1 added, 0 updated, 2 unchanged" in bring({"Job.zip": moved | JOB})


@pytest.mark.parametrize("order", [("notes.zip", "Job.zip"), ("Job.zip", "notes.zip")])
def test_restoring_a_deleted_collection_doubles_nothing(ada, bring, order):  # noqa: F811
    bring({"Job.zip": within("Job", JOB)}, collection="Job")
    Record.objects.update(never_share=True)
    zips = {"Job.zip": within("Job", JOB), "notes.zip": ada.browser.get("/notes/export/").content}
    records.delete(Collection.objects.get())

    for name in order * 2:
        bring({name: zips[name]}, collection="Job")

    assert bodies() == sorted(JOB.values())
    changed = within("Job", JOB | {"salary.md": "A rise"})
    assert "0 added, 1 updated" in bring({"Job.zip": changed}, collection="Job")


def test_an_entry_with_an_id_of_its_own_is_updated_whatever_it_says(bring):  # noqa: F811
    for text in ("Rain", "Sun"):
        entry = {"uuid": "A1", "creationDate": "2027-03-01T10:00:00Z", "text": text}
        bring({"Journal.json": json.dumps({"entries": [entry]}).encode()})

    assert bodies() == ["Sun"]
