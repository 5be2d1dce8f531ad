"""What an operator sees of the small models."""

import threading
from dataclasses import replace

import pytest
from django.core.management import call_command
from django.core.management.base import CommandError

from language import models
from language.models import place
from operations import checkup
from operations.findings import Level
from tests.missions.pressing import words_of
from tests.real_site import eventually


def doctor():
    return next(each for each in checkup.examine(live=False) if "small models" in each.text)


def test_switched_off_they_are_one_setting_away(operator):
    on, off = words_of(operator.read("/first-run/")).split("One setting away")

    assert ("small models" in on, "MODELS_DOWNLOAD=true" in off) == (False, True)
    assert (doctor().level, "MODELS_DOWNLOAD is false" in doctor().text) == (Level.NOTE, True)


def test_a_failure_is_shown_with_its_cause_and_the_next_try(operator, hub):
    assert "have not been fetched yet" in words_of(operator.read("/first-run/"))
    hub.status = 403
    stopping = threading.Event()
    threading.Thread(target=models.keep_fetching, args=[stopping], daemon=True).start()
    eventually(lambda: models.state().phase == "failed")
    stopping.set()

    waiting, on = words_of(operator.read("/first-run/")).split("On now")

    assert "small models" not in on
    for said in (waiting, doctor().text):
        assert "answered with status 403. The next try is at 12:0" in said
        assert "by their words alone" in said


def test_the_command_fetches_and_doctor_finds_files_that_do_not_run(db, hub, capsys):
    call_command("models")

    said = capsys.readouterr()
    assert ("Apache-2.0" in said.out, "100%" in said.err, models.ready()) == (True, True, True)
    assert (doctor().level, "do not run" in doctor().text) == (Level.FAIL, True)
    models.stop()


def test_the_command_gives_the_cause_of_a_failure(hub, monkeypatch):
    monkeypatch.setattr(place, "current", replace(place.current, download=False))
    with pytest.raises(CommandError, match="MODELS_DOWNLOAD is false"):
        call_command("models")


def test_set_up_tries_the_real_ones(operator, small_models):
    page = operator.submit("/first-run/", part="small-models").text
    assert "The small models answer." in words_of(page)


@pytest.mark.processes
@pytest.mark.parametrize("command", ["serve", "workers"])
def test_a_site_fetches_in_the_background_and_runs_when_that_fails(site, hub, command):
    start = site.serve if command == "serve" else lambda **given: site.start(command, **given)
    process = start(MODELS_DOWNLOAD="true", HF_ENDPOINT=hub.url)

    eventually(lambda: "did not match its checksum" in site.output())  # the hub's files are tiny

    assert process.poll() is None
    assert "The next try is at" in site.run("doctor", check=False, MODELS_DOWNLOAD="true").stdout
