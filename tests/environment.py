"""An environment in which nothing can reach a real provider, feed or data folder."""

import os
from pathlib import Path

import platformdirs
import pytest

KEPT = ("PATH", "HOME", "LANG", "LC_ALL", "TMPDIR", "SSL_CERT_FILE")
NOWHERE = "http://127.0.0.1:9"
VENDORS = ("GEMINI", "OPENAI", "PERPLEXITY", "ANTHROPIC")
SOURCES = ("TAVILY", "WIKIPEDIA", "OPENALEX", "ARXIV", "EUROPEPMC")

CACHE = Path(
    os.environ.get("NIGHTBRIEF_TEST_CACHE") or platformdirs.user_cache_dir("nightbrief-tests")
).absolute()
# A PostgreSQL server on which the tests may create databases. Empty: SQLite.
DATABASE_URL = os.environ.get("TEST_DATABASE_URL", "")


def isolated(data_dir):
    return {
        **{name: os.environ[name] for name in KEPT if name in os.environ},
        **{f"{name}_BASE_URL": NOWHERE for name in (*VENDORS, *SOURCES)},
        "NIGHTBRIEF_ENV_FILE": "",
        "NIGHTBRIEF_DATA_DIR": str(data_dir),
        "MODELS_DIR": f"{data_dir}/models",
        "MODELS_DOWNLOAD": "false",
        "HF_ENDPOINT": NOWHERE,
        "BROWSER_PATH": f"{data_dir}/no-browser",
        "DEFAULT_FEEDS": "",
        "SEARCH_SOURCES": "",
        "LOCAL_SERVERS": "",
    }


def require(found, what):
    """Skip the test where a program is missing, except in CI, which must run everything."""
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not installed")
    return found
