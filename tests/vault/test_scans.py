import io
import re
import threading
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from research.models import Snapshot
from research.worker import attached
from tests.library.test_sync import notes, sync, vault  # noqa: F401
from tests.pictures import INVOICE, picture, saved, scanned
from tests.research.checks.test_checks import check
from tests.small_web import SmallWeb
from tests.support import database_dump
from vault import disclosure, importing, pictures, places, records, removals
from vault.models import Import, Pictures, RemovedNote

pytestmark = pytest.mark.processes
PHOTO = saved(picture())
SECRET = "---\nnever_share: yes\n---\nThe bill: ![](files/the%20bill.png)"


def bring(person, work, files):
    uploads = [SimpleUploadedFile(name, data) for name, data in files.items()]
    person.submit("/notes/import/", uploads=uploads, collection="House")
    work.until_idle()
    return Import.objects.latest("created_at")


def marks(html):
    return [int(y) for y in re.findall(r'<rect x="\d+" y="(\d+)"', html.partition('id="scan"')[2])]


def test_an_imported_scan_shows_a_quote_beside_its_picture_until_it_is_deleted(ada, work):
    job = bring(ada, work, {"Lease.pdf": scanned(["The first page is about the rent."], INVOICE)})
    note = notes()["Lease"]
    body, (_, second) = records.read(note).body, pictures.of(note)
    assert body.startswith("[Page 1]\n\nThe first page is about the rent.\n\n[Page 2]")
    start = body.index(INVOICE[2])

    cited = ada.browser.get(note.get_absolute_url() + places.link_to(body, [(start, len(body))]))

    assert "Recognised text" in cited.text
    assert second.webp in cited.text
    [height] = marks(cited.text)
    assert 0.5 < height / second.height < 0.7
    assert second.webp not in ada.browser.get(note.get_absolute_url()).text
    assert second.webp in ada.browser.get(note.get_absolute_url(), {"scan": 2}).text
    assert second.webp[:60] not in database_dump()
    archive = zipfile.ZipFile(io.BytesIO(ada.browser.get("/accounts/data/").content))
    assert archive.read(f"scans/{note.pk}/2.webp")[8:12] == b"WEBP"

    ada.submit(f"/notes/import/{job.pk}/undo/")
    assert notes() == {}
    removals.restore(ada.user.pk, RemovedNote.objects.all())
    assert pictures.of(note)[1] == second
    ada.submit(f"/notes/{note.pk}/delete/")
    assert not Pictures.objects.exists()


def test_a_passage_that_is_the_whole_note_is_marked_on_its_photograph(ada, work):
    bring(ada, work, {"bill.png": PHOTO})
    note = notes()["bill"]

    link = disclosure.result(note, records.read(note), [])["link"]

    assert len(marks(ada.browser.get(link).text)) == 2


def test_a_picture_in_a_withheld_note_is_withheld_too(ada, work):
    other = saved(picture(["A recipe for plum jam."]))
    bring(ada, work, {"the bill.png": PHOTO, "jam.png": other, "z.md": SECRET.encode()})

    marked = {title: record.never_share for title, record in notes().items()}
    assert marked == {"the bill": True, "jam": False, "z": True}


def test_an_import_that_runs_out_of_time_keeps_its_text_and_names_the_scans(ada, work, monkeypatch):
    monkeypatch.setattr(importing, "SCAN_SECONDS", -1)

    job = bring(ada, work, {"a.png": PHOTO, "b.pdf": scanned(INVOICE), "c.md": b"Typed."})

    assert list(notes()) == ["c"]
    assert dict(job.skipped) == dict.fromkeys(["a.png", "b.pdf"], importing.OUT_OF_TIME)


def test_sync_follows_a_photograph(sync, vault):  # noqa: F811
    (vault / "Secret.md").write_text(SECRET)
    sync()
    (vault / "the bill.png").write_bytes(PHOTO)
    sync()
    assert notes()["the bill"].never_share
    (vault / "the bill.png").write_bytes(saved(picture(["The invoice has been paid."])))
    sync()

    note = notes()["the bill"]
    assert records.read(note).body == "The invoice has been paid."
    assert [spot.text for spot in pictures.of(note)[0].spots] == ["The invoice has been paid."]


def test_a_check_quotes_a_photograph_and_says_that_it_was_recognised(ada, work, settings):
    settings.ALLOW_PRIVATE_URLS = True
    with SmallWeb() as web:
        url = web.publish("Bill", "", listed=False)
        web.serve(url, PHOTO, **{"Content-Type": "image/png"})
        found = check(ada, work, text=f"{INVOICE[2][:-1]} ([bill]({url})).")

    assert [claim["verdict"] for claim in found["claims"]] == ["matches"]
    saved_copy = Snapshot.objects.get()
    html = ada.browser.get(f"/research/{saved_copy.report.job_id}/sources/1/").text
    assert "text recognised from a scan" in html
    assert len(marks(html)) == 1


def test_an_attached_photograph_keeps_its_picture():
    [page] = attached._open("bill", PHOTO, True, threading.Event()).pages

    assert INVOICE[2] in page.text
    assert [spot.text for spot in page.scans[0].spots] == [INVOICE[0], INVOICE[2]]
