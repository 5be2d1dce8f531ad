import pytest

from tests.research.engine.llm.model_server import ModelServer


@pytest.fixture
def llm():
    with ModelServer() as server:
        yield server
        server.shutdown()
