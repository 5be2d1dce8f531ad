import pytest

from tests.missions.markers import SECRET


@pytest.fixture(params=["over MCP", "inline"])
def route(request):
    if request.param == "over MCP":
        request.getfixturevalue("context_server")
    return request.param


@pytest.fixture
def planted_notes(ada):
    ada.note(f"Our heat pump {SECRET}", f"The heat pump quote was 9,000 {SECRET}.")
    ada.note("Gardening", "Tomatoes need sun.")
    ada.note("Heat pump loan", "NEVERSHARED", never_share=True)
    ada.note("Heat pump diary", "UNCONSENTED", collection="Diary")
