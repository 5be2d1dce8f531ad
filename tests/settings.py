import atexit
import gc
import os
import shutil
import tempfile
from unittest import mock

from tests import environment

gc.set_threshold(20_000)  # from the start, since imports make most of the objects

_data_dir = tempfile.mkdtemp(prefix="nightbrief-tests-")
atexit.register(shutil.rmtree, _data_dir, ignore_errors=True)
_variables = environment.isolated(_data_dir) | {"DATABASE_URL": environment.DATABASE_URL}

with mock.patch.dict(os.environ, _variables, clear=True):
    from config.settings import *  # noqa: F403
    from config.settings import DATABASES

if "sqlite" in DATABASES["default"]["ENGINE"]:
    # A file, so that the threads of a live server share it.
    DATABASES["default"]["NAME"] = f"{_data_dir}/test.sqlite3"
    _options = DATABASES["default"]["OPTIONS"]
    _options["init_command"] += "; PRAGMA synchronous=OFF; PRAGMA temp_store=MEMORY"
    _options["cached_statements"] = 1000  # a test has hundreds
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True
