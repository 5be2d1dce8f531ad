import pytest

from simulator import Simulator
from tests.simulator.callers import Gemini, OpenAI
from tests.simulator.notes_server import serve_notes


@pytest.fixture
def sim():
    with Simulator() as simulator:
        yield simulator


@pytest.fixture
def gemini(sim):
    with Gemini(sim) as caller:
        yield caller


@pytest.fixture
def openai(sim):
    with OpenAI(sim) as caller:
        yield caller


@pytest.fixture(params=["gemini", "openai"])
def vendor(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def notes():
    with serve_notes() as server:
        yield server
