import gc
import threading
import time
from contextlib import ExitStack, closing, suppress
from datetime import UTC, datetime
from functools import lru_cache, partial
from pathlib import Path
from types import SimpleNamespace

import pytest
import time_machine
import uvicorn
from django.core.cache import cache
from django.db import OperationalError, connection
from django.utils import translation

from filetext.pool import ParserPool
from openweb.reader import Reader
from operations import web as web_server
from plumbing.stack import with_room
from research.engine import calls
from research.jobs import reconciliation
from simulator import Simulator
from tests import environment, migrated
from tests.feed_server import FeedServer
from tests.language.hub import hub  # noqa: F401
from tests.language.real_models import _models_place, small_models  # noqa: F401
from tests.model_server import ModelServer
from tests.real_site import RealSite
from tests.small_web import SmallWeb
from tests.support import Person, Work, empty_database

pytest_plugins = ["tests.second_database"]

# `make test` leaves these out, except for the tests marked `quick`.
SLOW_FILES = (
    "browser/test_every_page.py",
    "language/test_fetching_models.py",
    "language/test_running_models.py",
    "missions/test_every_document.py",
    "missions/test_private_doors.py",
    "missions/test_private_memory.py",
    "missions/test_true_consent_pages.py",
    "missions/test_withheld_text.py",
    "proof/test_daily_limits.py",
    "proof/test_every_boundary.py",
    "proof/test_histories.py",
    "proof/test_imports.py",
    "proof/test_it_can_fail.py",
    "proof/test_links.py",
    "proof/test_own_work.py",
    "test_access.py",
    "test_personal_data.py",
    "test_queries.py",
    "test_api_schema.py",
    "test_engine_benchmark.py",
    "test_real_ollama.py",
    "test_real_searx.py",
    "test_oidc.py",
)
# Each takes minutes. Begun last, it would keep one worker busy while the others have nothing to do.
LONGEST_FILES = ("walk/test_walk.py", "test_api_schema.py", "proof/test_every_boundary.py")
# PostgreSQL differs in more than its SQL: in locks, triggers, errors, types and what it refuses.
DATABASE_FILES = (
    "assistants/test_daily_limit.py",
    "credits/test_ledger.py",
    "processes/test_account_deletion.py",
    "processes/test_races.py",
    "processes/test_rotation.py",
    "test_api_schema.py",
    "test_form_limits.py",
    "test_full_disk.py",
    "test_outages.py",
)


def pytest_collection_finish():
    """The collector would keep looking at all that the imports have made."""
    gc.freeze()


def _place_in_the_run(item):
    """Tests of the small models stand together, so that one worker loads them, and once."""
    is_long = item.path.as_posix().endswith(LONGEST_FILES)
    return not is_long, "small_models" not in item.fixturenames


def pytest_collection_modifyitems(items):
    items.sort(key=_place_in_the_run)
    stories = set()
    for item in items:
        item.setup, item.runtest = partial(with_room, item.setup), partial(with_room, item.runtest)
        starts_processes = item.get_closest_marker("processes")
        # Of a test that runs a whole site, `make test` takes only the first case.
        is_further_case = "work" in item.fixturenames and item.function in stories
        stories.add(item.function)
        is_slow = starts_processes or is_further_case or item.path.as_posix().endswith(SLOW_FILES)
        if is_slow and not item.get_closest_marker("quick"):
            item.add_marker("slow")
        if item.path.as_posix().endswith(DATABASE_FILES):
            item.add_marker("database")


@pytest.fixture(autouse=True)
def _no_language_left_over():
    """A request leaves its language active, and the test client's run in this thread."""
    yield
    translation.deactivate()


@pytest.fixture(scope="session")
def django_db_setup(django_test_environment, django_db_modify_db_settings, django_db_blocker):
    name = connection.settings_dict["NAME"]
    with django_db_blocker.unblock():
        if connection.vendor == "sqlite":
            Path(name).write_bytes(migrated.database())
        else:
            template = migrated.template(environment.DATABASE_URL)
            connection.settings_dict["TEST"]["TEMPLATE"] = template
            connection.creation.create_test_db(verbosity=0, autoclobber=True, serialize=False)
    yield
    if connection.vendor != "sqlite":
        with django_db_blocker.unblock(), suppress(OperationalError):  # a thread may still use it
            connection.creation.destroy_test_db(name, verbosity=0)


@pytest.fixture(scope="session")
def migrated_triggers(django_db_setup, django_db_blocker):
    """As the migrations left them, before emptying the database puts them back."""
    query = {
        "sqlite": "SELECT name FROM sqlite_master WHERE type = 'trigger'",
        "postgresql": "SELECT tgname FROM pg_trigger WHERE NOT tgisinternal",
    }
    with django_db_blocker.unblock(), connection.cursor() as cursor:
        cursor.execute(query[connection.vendor])
        return {name for (name,) in cursor.fetchall()}


@pytest.fixture(scope="session")
def _parsers():
    """Stands for `ParserPool`, and gives one pool for each time limit, which stays open."""

    def kept_open(seconds=None):
        pool = pools.enter_context(closing(ParserPool(seconds)))
        return SimpleNamespace(parse=pool.parse, close=lambda: None)

    with ExitStack() as pools:
        yield lru_cache(kept_open)


@pytest.fixture
def shared_parsers(_parsers, monkeypatch):
    """A parser process takes a second to start. tests/openweb has those that start and end."""
    monkeypatch.setattr("openweb.reader.ParserPool", _parsers)
    monkeypatch.setattr("vault.readers.pdf.ParserPool", _parsers)


@pytest.fixture
def db(migrated_triggers, django_db_blocker, shared_parsers):
    """Real commits, because the promises are about what is committed when."""
    with django_db_blocker.unblock():
        empty_database()
        cache.clear()
        yield


@pytest.fixture
def balanced(db):
    """Whatever a test does to jobs, the ledger must agree with them afterwards."""
    yield
    assert reconciliation.differences() == []


@pytest.fixture(scope="session")
def _simulator():
    with Simulator() as simulator:
        yield simulator


@pytest.fixture
def sim(_simulator, settings):
    """The simulator, with only Gemini's key set."""
    _simulator.reset()
    _simulator.run_seconds = _simulator.latency = 0
    settings.VENDOR_URLS = {v: getattr(_simulator, f"{v}_url") for v in settings.VENDOR_URLS}
    settings.VENDOR_KEYS = settings.VENDOR_KEYS | {"gemini": "test-key"}
    return _simulator


@pytest.fixture
def all_vendors(sim, settings):
    settings.VENDOR_KEYS = dict.fromkeys(settings.VENDOR_KEYS, "test-key")


@pytest.fixture
def clock():
    with time_machine.travel(datetime(2027, 3, 10, 12, tzinfo=UTC)) as traveller:
        yield traveller


@pytest.fixture
def work(clock, balanced, sim):
    return Work(clock)


@pytest.fixture
def ada(work):
    return Person("ada")


@pytest.fixture
def ben(work):
    return Person("ben")


@pytest.fixture
def operator(work):
    return Person("olga", operator=True)


@pytest.fixture(scope="session")
def _asgi_server(django_db_setup):
    listener = web_server.listen("127.0.0.1", 0)
    config = uvicorn.Config("config.asgi:application", lifespan="off", log_config=None)
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
    connection.settings_dict["CONN_MAX_AGE"] = 0  # as in a web process
    thread.start()
    while not server.started:
        time.sleep(0.01)
    yield f"http://127.0.0.1:{listener.getsockname()[1]}"
    server.should_exit = True
    thread.join(10)


@pytest.fixture
def server(_asgi_server, db):
    """The address of the real ASGI application, served from a thread of this process."""
    return _asgi_server


@pytest.fixture
def context_server(server, settings):
    """Providers are told to call this process for notes."""
    settings.MCP_PUBLIC_URL = server
    return f"{server}/mcp/context"


@pytest.fixture
def new_site(tmp_path, sim):
    """Real processes, with a data folder and database of their own. Nothing is made yet."""
    gemini = {"GEMINI_API_KEY": "test-key", "GEMINI_BASE_URL": sim.gemini_url}
    with RealSite(tmp_path / "site", POLL_SECONDS="0.5", **gemini) as site:
        yield site


@pytest.fixture
def site(new_site):
    migrated.install(new_site)
    return new_site


@pytest.fixture
def feed(settings):
    """The site's default feed."""
    with FeedServer() as server:
        settings.DEFAULT_FEEDS, settings.ALLOW_PRIVATE_URLS = [server.url], True
        yield server


@pytest.fixture
def web(settings, monkeypatch, shared_parsers):
    """The only search source of the engine. Its hosts are not paced, to save time."""
    monkeypatch.setitem(Reader.__init__.__kwdefaults__, "pace_seconds", 0)
    with SmallWeb() as web:
        settings.SOURCE_URLS = settings.SOURCE_URLS | {"searxng": web.url}
        settings.SEARCH_SOURCES, settings.ALLOW_PRIVATE_URLS = ["searxng"], True
        yield web


@pytest.fixture
def model(settings, monkeypatch):
    monkeypatch.setattr(calls, "PAUSES", (0, 0, 0))
    with ModelServer() as server:
        settings.LLM_BASE_URL, settings.LLM_MODEL = server.url, "scripted"
        settings.LLM_CONTEXT_TOKENS, settings.LLM_DRIVES = 32_000, "never"
        yield server
