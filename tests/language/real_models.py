"""The real small models, for the few tests that ask for them. No test fetches them."""

import os
from pathlib import Path

import platformdirs
import pytest

from language.models import catalogue, place
from tests import environment

FOLDER = Path(
    os.environ.get("TEST_MODELS_DIR") or platformdirs.user_cache_path("nightbrief") / "models"
).absolute()


@pytest.fixture(scope="session")
def _models_place(tmp_path_factory):
    """One child process serves the whole session."""
    environment.require(not catalogue.missing_bytes(FOLDER), "What `nightbrief models` fetches")
    here = place.Place(FOLDER, tmp_path_factory.mktemp("run"), download=False)
    yield here
    for socket in here.run_folder.glob("*.sock"):
        socket.unlink()


@pytest.fixture
def small_models(_models_place, monkeypatch):
    """Switches the models on for one test. Its value is the `MODELS_DIR` for a real site."""
    monkeypatch.setattr(place, "current", _models_place)
    return FOLDER
