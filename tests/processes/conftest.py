import shutil

import pytest

from tests import migrated
from tests.real_site import RealSite


@pytest.fixture(scope="session")
def _installed(tmp_path_factory):
    with RealSite(tmp_path_factory.mktemp("installed")) as site:
        migrated.install(site)
        yield site, site.add_user("ada", 1000, "--operator")


@pytest.fixture
def ada(site, _installed):
    """API headers for an operator with 1,000 credits. Copying a site beats migrating one."""
    original, headers = _installed
    shutil.copytree(original.folder / "data", site.folder / "data", dirs_exist_ok=True)
    if site.postgres:
        site.copy_database(original.database)
    return headers
