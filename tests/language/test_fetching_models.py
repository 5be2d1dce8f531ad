"""Fetching the small models, from a stand-in for the hub."""

import resource
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from language import models
from language.models import catalogue, fetching, place
from tests import environment
from tests.real_site import eventually


def stored():
    files = (path for path in place.current.folder.rglob("*") if path.is_file())
    return sorted(path.name for path in files if path.name != fetching.LOCK)


@contextmanager
def fetching_in_the_background():
    stopping = threading.Event()
    thread = threading.Thread(target=models.keep_fetching, args=[stopping])
    thread.start()
    try:
        yield
    finally:
        stopping.set()
        thread.join()


def test_only_the_pinned_files_are_asked_for_and_nobody_is_named(hub, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "hf_secret")
    assert models.state() == models.State("missing")

    models.fetch()

    assert (models.ready(), models.state().phase) == (True, "ready")
    assert {path for _, path, _ in hub.requests} == set(hub.files)
    assert "hf_secret" not in str(hub.requests)
    assert stored() == ["model.safetensors"] * 2 + ["tokenizer.json"] * 2


def test_a_full_folder_is_neither_written_nor_a_reason_to_ask_the_hub(hub):
    models.fetch()
    (place.current.folder / fetching.LOCK).unlink()
    before = place.current.folder.stat().st_mtime_ns
    hub.requests.clear()

    models.fetch()

    assert (hub.requests, place.current.folder.stat().st_mtime_ns) == ([], before)


def test_a_file_that_was_damaged_later_is_replaced_alone(hub):
    models.fetch()
    file = next(place.current.folder.glob("*/model.safetensors"))
    whole = file.read_bytes()
    file.write_bytes(b"x" * len(whole))
    hub.requests.clear()

    models.fetch()

    assert (file.read_bytes(), len(hub.downloads())) == (whole, 1)


def test_a_wrong_download_is_not_kept_and_the_next_try_goes_on_from_there(hub):
    hub.spoil = lambda path, content: content.upper() if path.endswith("tensors") else content
    with pytest.raises(models.NotFetched, match="did not match its checksum"):
        models.fetch()
    assert (models.ready(), stored()) == (False, ["tokenizer.json"])
    with pytest.raises(models.Unavailable, match="not been fetched"):
        models.embed(["text"])

    hub.spoil = lambda path, content: content
    hub.requests.clear()
    models.fetch()

    assert (models.ready(), len(hub.downloads())) == (True, 3)


def test_a_download_that_breaks_off_is_not_kept(hub):
    hub.spoil = lambda path, content: content[:500]
    with pytest.raises(models.NotFetched, match="broke off"):
        models.fetch()
    assert stored() == []


def test_without_a_network_the_host_is_named_but_not_its_password(hub, monkeypatch):
    monkeypatch.setenv("HF_ENDPOINT", environment.NOWHERE.replace("//", "//me:secret@"))
    with pytest.raises(models.NotFetched, match=r"^127\.0\.0\.1:9 could not be reached"):
        models.fetch()


def test_nothing_is_downloaded_to_a_disk_without_room(hub, monkeypatch, tmp_path):
    model = catalogue.MODELS["entailment"]
    huge = replace(model.files[0], size=shutil.disk_usage(tmp_path).total)
    monkeypatch.setitem(catalogue.MODELS, "entailment", replace(model, files=(huge,)))

    with pytest.raises(models.NotFetched, match="MB free"):
        models.fetch()
    assert hub.requests == []


def test_a_write_that_fails_midway_leaves_nothing(hub, monkeypatch):
    limit = f"import resource; resource.setrlimit({resource.RLIMIT_FSIZE}, (500, 500))"
    run = "import runpy; runpy.run_module('language.models.download', run_name='__main__')"
    monkeypatch.setattr(fetching, "COMMAND", (fetching.COMMAND[0], "-Bc", f"{limit}; {run}"))

    with pytest.raises(models.NotFetched, match="cannot be used: File too large"):
        models.fetch()
    assert stored() == []


def test_two_sites_download_once_and_both_see_the_progress(hub):
    hub.flowing.clear()
    with ThreadPoolExecutor() as pool:
        both = [pool.submit(models.fetch) for _ in range(2)]
        try:
            eventually(lambda: len(hub.downloads()) == 2)
            state = models.state()
            assert (state.phase, 25 <= state.percent < 50) == ("fetching", True)
        finally:
            hub.flowing.set()
    assert [each.result() for each in both] == [None, None]
    assert sorted(hub.downloads()) == sorted(hub.files)


def test_an_interrupted_fetch_ends_its_process(hub):
    def interrupt(fetched):
        if len(hub.downloads()) == 2:
            raise InterruptedError

    hub.flowing.clear()
    with pytest.raises(InterruptedError):
        models.fetch(interrupt)
    assert models.state().phase == "missing"

    hub.flowing.set()
    models.fetch()
    assert len(stored()) == 4


def test_a_failure_is_recorded_with_the_next_try(hub):
    hub.status = 403
    with fetching_in_the_background():
        state = eventually(lambda: (state := models.state()).phase == "failed" and state)

    assert "answered with status 403" in state.cause
    assert state.next_try > datetime.now(UTC)


def test_it_keeps_trying_and_fills_a_folder_that_was_emptied(hub, monkeypatch):
    monkeypatch.setattr(fetching, "PAUSES", (0.05,))
    hub.status = 403
    with fetching_in_the_background():
        eventually(lambda: models.state().phase == "failed")
        hub.status = 200
        eventually(models.ready)
        next(place.current.folder.glob("*/tokenizer.json")).unlink()
        eventually(models.ready)

    shutil.rmtree(place.current.folder)
    assert models.state() == models.State("missing")  # the old failure is forgotten


def test_switched_off_it_asks_nobody(hub):
    models.configure(place.current.folder, place.current.run_folder, download=False)

    models.keep_fetching(threading.Event())
    with pytest.raises(models.NotFetched, match="MODELS_DOWNLOAD is false"):
        models.fetch()

    assert (models.state().phase, hub.requests) == ("off", [])
