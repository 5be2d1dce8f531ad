"""Every module and public name of a release still imports.

Each line of released_names.txt is a module, and then the names that it defined. It leaves out
`operations.oidc`, which imports only where OpenID Connect is set up.
"""

from importlib import import_module
from pathlib import Path

from accounts.old_paths import MOVED

RELEASED = [
    line.split() for line in Path(__file__).with_name("released_names.txt").read_text().splitlines()
]


def test_every_released_name_still_imports():
    missing = [
        f"{module}.{name}"
        for module, *names in RELEASED
        for found in [import_module(module)]
        for name in names
        if not hasattr(found, name)
    ]

    assert missing == []


def test_an_old_path_gives_the_very_same_module():
    from research import offers
    from research.jobs import catalogue

    assert offers is catalogue
    assert all(import_module(old) is import_module(new) for old, new in MOVED.items())
