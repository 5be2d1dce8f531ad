import subprocess
import sys

import pytest

from research.engine.sources.catalogue import LISTINGS, Access, connect
from research.engine.sources.contract import Library, Query, SourceFailed
from tests.environment import NOWHERE


@pytest.mark.parametrize("listing", LISTINGS.values(), ids=LISTINGS)
def test_each_listing_describes_its_source(listing):
    source = connect(listing.id, Access(NOWHERE))

    assert (source.id, source.name) == (listing.id, listing.name)
    assert source.is_scholarly == listing.is_scholarly
    assert isinstance(source, Library) == (listing.id in ("wikipedia", "europepmc"))


@pytest.mark.parametrize(
    ("source", "bases", "path"),
    [
        ("searxng", ["", "/", "/search"], "/search"),
        ("tavily", ["", "/search/"], "/search"),
        ("wikipedia", ["", "/w", "/w/api.php"], "/w/api.php"),
        ("openalex", ["", "/works"], "/works"),
        ("arxiv", ["/api", "/api/query"], "/api/query"),
        ("europepmc", ["/rest", "/rest/search"], "/rest/search"),
    ],
)
def test_a_base_url_works_with_or_without_the_endpoint(service, source, bases, path):
    service.answer(status=500)

    for base in bases:
        with pytest.raises(SourceFailed):
            service.connect(source, base, key="key").search(Query("heat"))

    assert [each.path for each in service.requests] == [path] * len(bases)


def test_settings_can_import_the_catalogue_without_loading_a_client():
    code = "import sys, research.engine.sources.catalogue; print('httpx' in sys.modules)"

    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


def test_an_access_does_not_show_its_key():
    assert "secret" not in repr(Access(NOWHERE, key="secret", proxy="http://a:secret@127.0.0.1:9"))
