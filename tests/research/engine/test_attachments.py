"""The engine reads the files that come with a brief, and cites them by the page."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command

from research.models import Attachment, Job
from tests.openweb.test_pdf import pdf
from tests.research.engine.conftest import QUESTION
from tests.sharing.visiting import link
from tests.support import database_dump

OFFER = pdf(
    ["Thank you for your visit to our showroom on Monday."],
    ["The Borealis heat pump will cost you 8,250 EUR, with a discount for early birds."],
)


def start(person, *files, provider="engine"):
    uploads = [SimpleUploadedFile(name, data) for name, data in files]
    return person.mission_form(QUESTION, provider=provider, attachments=uploads)


@pytest.mark.parametrize("driver", ["web", "capable"])
def test_an_attachment_is_cited_by_its_page_beside_the_web(ada, result, pumps, request, driver):
    model = request.getfixturevalue(driver)
    start(ada, ("offer.PDF", OFFER), ("broken.docx", b"nonsense"))

    job = result(Job.objects.get().pk)

    [source] = [each for each in job.citations if each["title"] == "offer.PDF, p. 2"]
    assert (source["url"], "8,250 EUR" in job.text) == (None, True)
    assert "8,250 EUR" in ada.read(f"/research/{job.id}/sources/{source['number']}/")
    assert "Skipped: 0" in job.trail
    assert "- offer.PDF, attached" in job.trail
    assert job.notices[0].startswith("The attachment broken.docx:")
    assert driver == "web" or "8,250" in model.asked_to("drive")[0].material
    assert "8,250" not in ada.read(link(ada, job.id)) + database_dump()


def test_a_link_holds_back_the_writers_own_words_on_an_attachment(ada, result, pumps, model):
    model.script["write"] = lambda call: (
        f"It is made by Fjord Works [{call.number_of('9,400')}]. Quote PELICAN to them [0]."
    )
    start(ada, ("offer.md", b"A Borealis heat pump will cost less with the code PELICAN."))

    job = result(Job.objects.get().pk)

    page = ada.read(link(ada, job.id))
    assert ("PELICAN" in job.text, "PELICAN" in page, "Fjord Works" in page) == (True, False, True)


def test_only_the_engine_takes_a_spreadsheet_and_nobody_a_program(ada, web):
    prices = ("prices.csv", b"Pump;Price\nBorealis;8250\n")

    assert "own engine can" in start(ada, prices, provider="gemini-deep-research").text
    assert "is no document" in start(ada, ("setup.exe", b"MZ")).text
    assert not Attachment.objects.exists()


def test_ask_attaches_a_file_which_goes_with_its_report(ada, settings, tmp_path, capsys):
    settings.SEARCH_SOURCES = []
    (file := tmp_path / "offer.md").write_text("The Borealis heat pump will cost 8,250 EUR.")
    ask = ("ask", QUESTION, "--provider", "engine", "--user", "ada", "--attach")

    with pytest.raises(CommandError, match="cannot be read"):
        call_command(*ask, str(tmp_path / "missing.md"))
    call_command(*ask, str(file))

    assert "8,250 EUR" in capsys.readouterr().out
    ada.submit(f"/research/{Job.objects.get().pk}/delete/")
    assert not Attachment.objects.exists()
