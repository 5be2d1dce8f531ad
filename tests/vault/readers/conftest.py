import pytest


@pytest.fixture(autouse=True)
def _with_shared_parsers(shared_parsers):
    """Each import would otherwise start a parser process of its own."""
