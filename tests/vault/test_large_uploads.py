"""Uploads and downloads pass through in pieces, and never lie on the disk in the clear."""

import io
import json
import os
import random
import tracemalloc
import zipfile

from django.core.files.uploadedfile import SimpleUploadedFile

from plumbing import downloads, scratch
from plumbing.scratch import CHUNK_BYTES, Scratch
from vault import importing, memory, records
from vault.models import Import, ImportPart, Record


def archive_of(photos):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr("First.md", "The boiler dates from 1987.")
        for number in range(photos):
            archive.writestr(f"{number}.mp4", random.randbytes(CHUNK_BYTES))
        archive.writestr("Last.md", "The roof is new.")
    return data


def bodies():
    return sorted(records.read(record).body for record in Record.objects.all())


def test_scratch_gives_back_any_part_and_keeps_no_clear_text():
    text, room = b"QUOKKAFIG " * 300_000, Scratch()
    for at in range(0, len(text), 70_001):
        room.write(text[at : at + 70_001])
    room.flush()

    assert room.open().read() == text
    assert room.open(1_000_003, 17).read() == text[1_000_003:1_000_020]
    on_disk = os.pread(room._file.fileno(), len(text), 0)
    assert (len(on_disk), b"QUOKKAFIG" in on_disk) == (len(text), False)


def test_a_large_zip_is_imported_without_being_held_in_memory(ada, work):
    archive = archive_of(photos=40)
    importing.queue_import(ada.user, "Notes", [("Warm-up.md", b"It loads the readers.")])
    work.once()

    tracemalloc.start()
    importing.queue_import(ada.user, "Notes", [("House.zip", archive)])
    work.once()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()

    assert bodies() == ["It loads the readers.", "The boiler dates from 1987.", "The roof is new."]
    assert peak < 15 * CHUNK_BYTES
    assert not ImportPart.objects.exists()


def test_files_that_cross_the_parts_edges_arrive_whole(ada, work):
    texts = [letter * size for letter, size in zip("abc", [CHUNK_BYTES, 1_500_000, 7], strict=True)]
    files = [SimpleUploadedFile(f"{text[0]}.txt", text.encode()) for text in texts]

    ada.submit("/notes/import/", uploads=files, collection="Notes")
    work.once()

    assert bodies() == texts


def test_an_upload_whose_server_died_is_not_half_imported(ada, work):
    job = importing.queue_import(ada.user, "Notes", [("Long.txt", b"word " * 600_000)])
    job.parts.filter(number=2).delete()

    work.once()

    assert "The upload was interrupted" in Import.objects.get().skipped[0][1]
    assert (bodies(), ImportPart.objects.count()) == ([], 0)


def test_too_many_loose_files_are_refused_with_the_limit(ada, work):
    def send(count):
        files = [SimpleUploadedFile(f"{number}.md", b"Text") for number in range(count)]
        return ada.submit("/notes/import/", uploads=files, collection="Notes")

    assert "up to 1,000 files" in send(1001).text
    assert not Import.objects.exists()
    assert (send(1000).status_code, Import.objects.get().files) == (200, 1000)


def test_a_large_export_is_streamed_whole(ada, monkeypatch):
    monkeypatch.setattr(downloads, "LARGEST_IN_MEMORY", 1000)
    body = random.randbytes(scratch.CHUNK_BYTES).hex()
    ada.note("Long", body)

    for path in ("/notes/export/", "/accounts/data/"):
        response = ada.browser.get(path)
        data = b"".join(response.streaming_content)
        archive = zipfile.ZipFile(io.BytesIO(data))
        assert int(response["Content-Length"]) == len(data)
        assert any(body in archive.read(name).decode() for name in archive.namelist())


def test_memory_lets_go_of_the_longest_unused_once_it_holds_too_many_bytes():
    kept = memory.Memory(bytearray, people=9, most_bytes=100, size=len)

    def use(person, more=0):
        with kept.of(person) as held:
            held += bytes(more)
            return len(held)

    assert [use(1, 40), use(2, 40), use(1), use(3, 40)] == [40] * 4
    assert [use(1), use(3), use(2)] == [40, 40, 0]
    assert [use(4, 500), use(4)] == [500, 500]


def test_a_folder_arrives_as_one_file_with_its_paths(ada, work):
    def send(listed):
        folder = SimpleUploadedFile("folder", b"Sand it.Tar it.")
        fields = {"folder": folder, "folder_list": json.dumps(listed), "collection": "Notes"}
        return ada.submit("/notes/import/", **fields).text

    assert "did not arrive whole" in send([["Boat/a/Job.md", 8]])
    send([["Boat/a/Job.md", 8], ["Boat/b/Job.md", 7]])
    work.once()

    assert bodies() == ["Sand it.", "Tar it."]
