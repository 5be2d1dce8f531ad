"""The process that runs the small models."""

import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np
import psutil
import pytest

from language import models
from language.models import calls, place
from tests.real_site import eventually

BOILER = "Our oil boiler is from 1998."
SHOP = ("The shop is open on Monday.", "The shop is closed on Monday.")
LONG = "The committee met again, and put off the vote on the new bridge. " * 60


def children():
    found = []
    for child in psutil.Process().children():
        with suppress(psutil.Error):
            if any(str(place.current.run_folder) in part for part in child.cmdline()):
                found.append(child)
    return found


@pytest.fixture
def own_child(small_models, tmp_path):
    """A run folder whose path is too long for a socket's address."""
    models.configure(small_models, tmp_path / ("long" * 40), download=False)
    yield
    models.stop()


def test_importing_it_loads_nothing_heavy():
    code = "import sys, language.models; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], env=calls.ENVIRONMENT, text=True)
    assert "language.models.calls" in loaded.split()
    assert not {"numpy", "onnxruntime", "tokenizers", "huggingface_hub"} & set(loaded.split())


def test_a_question_is_nearest_to_its_answer_in_any_language(small_models):
    notes = models.embed(["The cat is twelve years old.", BOILER, "We burn our garden waste."])
    questions = models.embed(["How old is the oil burner?", "Wie alt ist die Ölheizung?"])

    assert (notes.shape, notes.dtype) == ((3, models.DIMENSIONS), np.float32)
    assert np.linalg.norm(notes, axis=1) == pytest.approx(1, abs=1e-5)
    assert (questions @ notes.T).argmax(axis=1).tolist() == [1, 1]


def test_a_vector_does_not_depend_on_what_was_asked_with_it(small_models):
    (alone,) = models.embed([BOILER])
    among = models.embed([*map(str, range(20)), BOILER, LONG[:400]], background=True)
    assert np.array_equal(alone, among[20])


def test_it_tells_support_from_contradiction_and_silence(small_models):
    premise = "A man is eating a pizza."
    judged = models.entail([(premise, "A man eats."), SHOP, (premise, "The man is a doctor.")])
    assert min(judged[0].supports, judged[1].contradicts, judged[2].neutral) > 0.8


def test_any_text_is_taken(small_models):
    vectors = models.embed(["", "\x00\n", "half a pair \ud83d", LONG, LONG * 1000])
    (cut,) = models.entail([(f"{SHOP[0]} {LONG * 1000}", SHOP[1])])

    assert np.isfinite(vectors).all()
    assert np.array_equal(vectors[3], vectors[4])
    assert cut.contradicts > cut.supports
    assert (models.embed([]).shape, models.entail([])) == ((0, models.DIMENSIONS), [])


def test_a_question_does_not_wait_for_long_work(small_models):
    models.embed(["load"])
    (child,) = children()
    idle = child.cpu_times().user
    with ThreadPoolExecutor() as pool:
        work = [pool.submit(models.embed, [LONG] * 4, background=each) for each in (True, False)]
        eventually(lambda: child.cpu_times().user > idle + 0.03, every=0.005)
        models.embed(["How old is the oil burner?"])
        assert not any(each.done() for each in work)


def test_callers_share_one_private_child_which_is_replaced_if_killed(own_child, monkeypatch):
    monkeypatch.setenv("NIGHTBRIEF_MASTER_KEY", "secret")
    with ThreadPoolExecutor(4) as pool:
        first, *others = pool.map(models.entail, [[SHOP]] * 4)
        (child,) = children()
        (socket,) = place.current.run_folder.glob("*.sock")
        assert others == [first] * 3
        assert [stat.S_IMODE(p.stat().st_mode) for p in (socket, socket.parent)] == [0o600, 0o700]
        assert "secret" not in child.environ().values()
        assert child.net_connections("inet") == []

        child.suspend()
        waiting = pool.submit(models.entail, [SHOP])
        eventually(lambda: waiting.running())
        child.kill()
        assert waiting.result() == first

    assert len(children()) == 1
    models.stop()
    eventually(lambda: not children())


def test_the_child_leaves_when_idle(own_child, monkeypatch):
    monkeypatch.setattr(calls, "IDLE_SECONDS", 0.3)
    assert models.entail([SHOP])[0].contradicts > 0.8
    eventually(lambda: not children())


def test_a_model_that_does_not_load_is_unavailable(hub):
    models.fetch()
    with pytest.raises(models.Unavailable, match="failed twice"):
        models.embed([BOILER])
    models.stop()


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (["/no/such/python"], "could not be started"),
        ([sys.executable, "-c", ""], "failed twice"),
        ([sys.executable, "-c", "import time; time.sleep(3)"], "did not answer in time"),
    ],
)
def test_a_child_that_does_not_work_is_unavailable(monkeypatch, tmp_path, command, cause):
    monkeypatch.setattr(place, "current", place.Place(tmp_path, tmp_path, download=False))
    monkeypatch.setattr(place, "ready", lambda: True)
    monkeypatch.setattr(calls, "COMMAND", command)
    monkeypatch.setattr(calls, "REPLY_SECONDS", 0.2 if "time" in cause else 60)
    with pytest.raises(models.Unavailable, match=cause):
        models.entail([SHOP])
