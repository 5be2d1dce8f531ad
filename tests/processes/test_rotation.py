import shutil
import signal
from pathlib import Path

import pytest

from tests import migrated
from tests.processes import support
from tests.processes.support import NOTE, ended, everything, key_files, search, start
from tests.real_site import RealSite

pytestmark = pytest.mark.processes

ROTATE_AND_DIE = """
import os, pkgutil, signal
from unittest import mock
from django.core.management import call_command

real, calls = pkgutil.resolve_name({function!r}), []

def die_afterwards(*arguments):
    result = real(*arguments)
    calls.append(arguments)
    if len(calls) == {call}:
        os.kill(os.getpid(), signal.SIGKILL)
    return result

with mock.patch({function!r}, die_afterwards):
    call_command("rotate_keys")
"""
# Each rotation takes over from the one that died before it.
DEATHS = {
    "one key file holds a new key": ("vault.rotation.replace_secret", 1),
    "the rows are wrapped anew but not committed": ("vault.grants.wrap_data_key", 1),
    "the rows are committed": ("vault.rotation._wrap_anew", 1),
    "an old key is copied aside": ("vault.rotation.create_secret", 1),
    "one key file has lost its old key": ("vault.rotation.replace_secret", 1),
}


def test_a_rotation_that_is_killed_again_and_again_loses_nothing(site, ada, tmp_path):
    site.serve()
    shared = support.share_a_note(site, ada)
    ended(site, ada, start(site, ada))
    site.run("backup", backup := tmp_path / "backup.zip")
    contents, old_keys = everything(site), key_files(site)
    assert all(contents.values())

    for moment, (function, call) in DEATHS.items():
        script = ROTATE_AND_DIE.format(function=function, call=call)
        assert site.run("shell", "-c", script, check=False).returncode == -signal.SIGKILL, moment
        assert everything(site) == contents, moment
    retired = [line.strip() for line in site.run("rotate_keys").stdout.splitlines() if "/" in line]

    assert everything(site) == contents
    for name, text in key_files(site).items():
        assert old_keys[name].strip() not in text
    assert NOTE in search(site.http, shared.token).text
    assert ended(site, ada, start(site, ada, "Tidal power"))["status"] == "completed"

    with RealSite(tmp_path / "new") as new:
        migrated.install(new)
        support.copy_keys(site, new)
        assert "needs the recovery code" in support.refusal(new, "restore", backup)
        for name, text in old_keys.items():
            (file,) = [each for each in retired if Path(each).read_text() == text]
            shutil.copy(file, support.keys(new) / name)
        new.run("restore", backup)
        assert everything(new) == contents | {"grants": {}}
