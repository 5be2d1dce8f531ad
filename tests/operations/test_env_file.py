"""What `setup` writes is read back as it was typed, and the rest of the file stays."""

import os
import stat
from unittest import mock

import pytest
from django.core.exceptions import ImproperlyConfigured
from hypothesis import example, given
from hypothesis import strategies as st

from config import environment
from operations import env_file
from plumbing.errors import Refusal


def read(path):
    """As a site would."""
    with mock.patch.dict(os.environ, {"NIGHTBRIEF_ENV_FILE": str(path)}, clear=True):
        environment.read_file()
        return {name: value for name, value in os.environ.items() if "ENV_FILE" not in name}


@given(st.text("ab n\\$#'\"=`{}ü", min_size=1, max_size=8))
@example('"quoted"')
@example("'quoted'")
@example("it's $HOME\\n # no comment\\")
def test_any_value_is_read_back_exactly(tmp_path_factory, value):
    path = tmp_path_factory.getbasetemp() / "values.env"
    env_file.update(path, {"KEY": value})

    assert read(path) == {"KEY": value}


def test_all_else_stays_as_it_was_saved(tmp_path):
    path = tmp_path / ".env"
    path.write_bytes("\ufeffA=1\r\n# Grüße\r\n\r\n# B=0\r\nexport A=2\r\nD=4\r\nAB='x y'".encode())

    env_file.update(path, {"A": "a$b", "B": "2", "C": "", "D": ""})

    assert path.read_bytes().decode() == (
        "\ufeffA='a$b'\r\n# Grüße\r\n\r\n# B=0\r\nexport A='a$b'\r\nD=\r\nAB='x y'\r\nB=2\r\n"
    )
    assert read(path) == {"A": "a$b", "AB": "x y", "B": "2", "D": ""}


@pytest.mark.parametrize(("before", "after"), [(0o644, 0o600), (0o664, 0o600), (0o640, 0o640)])
def test_other_users_cannot_read_it_and_a_link_stays_one(tmp_path, before, after):
    real, link = tmp_path / "real", tmp_path / ".env"
    real.write_text("A=1\n")
    real.chmod(before)
    link.symlink_to(real)

    assert [env_file.update(link, {"A": "2"}) for _ in range(2)] == [True, False]

    assert (link.is_symlink(), real.read_text()) == (True, "A=2\n")
    assert stat.S_IMODE(real.stat().st_mode) == after


@pytest.mark.parametrize("value", ["a\nDEBUG=true", "a\u2028DEBUG=true", "a\x00"])
def test_a_value_cannot_add_a_setting(tmp_path, value):
    with pytest.raises(Refusal, match="line break"):
        env_file.update(tmp_path / ".env", {"A": value})

    assert list(tmp_path.iterdir()) == []


def test_a_file_in_another_encoding_is_named(tmp_path):
    (path := tmp_path / ".env").write_text("A=1", encoding="utf-16")

    with pytest.raises(ImproperlyConfigured, match="must be saved as UTF-8"):
        read(path)
