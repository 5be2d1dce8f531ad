"""Each person's key, and the check that the site keys belong to this database."""

import hashlib
import hmac
import json
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from django.conf import settings
from django.db import transaction

from plumbing.models import only_row
from vault import crypto, site_keys
from vault.key_models import KeyCheck, UserKey
from vault.secret_files import create_secret
from vault.site_keys import KeyProblem

# Short, so that a destroyed key soon leaves the memory of every process, even an idle one.
CACHE_SECONDS = 5
_cache: dict[int, bytes] = {}
_kept: ContextVar[dict[int, bytes]] = ContextVar("kept")


def ensure_keys() -> None:
    """Make the site keys for a new database. For any other, only check them."""
    if not KeyCheck.objects.exists() and not UserKey.objects.exists():
        if not site_keys.master_keys():
            create_secret(settings.MASTER_KEY_FILE, site_keys.new_master_key())
        if not site_keys.context_keys():
            create_secret(settings.CONTEXT_KEY_FILE, site_keys.new_context_key())
        ids = {
            "master_id": next(iter(site_keys.master_keys()), ""),
            "context_id": next(iter(site_keys.context_keys()), ""),
        }
        if all(ids.values()):
            KeyCheck.objects.get_or_create(pk=1, defaults=ids)
    check_keys()


def ids_in_use() -> tuple[set[str], set[str]]:
    """The ids of the master keys and of the context keys that this database needs."""
    checks = list(KeyCheck.objects.all())
    wrapping = UserKey.objects.values_list("master_id", flat=True).distinct()
    return {*wrapping, *(each.master_id for each in checks)}, {each.context_id for each in checks}


def check_keys() -> None:
    require_keys(*ids_in_use())


def require_keys(master_ids: set[str], context_ids: set[str]) -> None:
    _require("master key", site_keys.master_source(), master_ids, set(site_keys.master_keys()))
    require_context_key(context_ids)


def require_context_key(ids: set[str]) -> None:
    _require("context key", settings.CONTEXT_KEY_FILE, ids, set(site_keys.context_keys()))


def _require(name: str, source: object, needed: set[str], present: set[str]) -> None:
    if not present or needed - present:
        problem = (
            "is not the one that this database was encrypted with" if present else "is missing"
        )
        raise KeyProblem(
            f"The {name} in {source} {problem}. Put back the key with the id "
            f"{', '.join(sorted(needed - present))} from your copy. A new key would not open the "
            "stored data, so none was made."
        )


def user_key(owner_id: int, *, fresh: bool = False) -> bytes:
    """Unless it is `fresh`, it can be one that another process replaced a moment ago."""
    kept = _kept.get({})
    if key := kept.get(owner_id) or (None if fresh else _cache.get(owner_id)):
        return key
    key = open_user_key(only_row(UserKey.objects.filter(user_id=owner_id)) or _create(owner_id))
    # A key made in a transaction that rolls back must not outlive it.
    transaction.on_commit(lambda: _remember(owner_id, key))
    kept[owner_id] = key
    return key


@contextmanager
def read_once() -> Iterator[None]:
    """For a block that seals many values, under a lock that deleting the account has to await."""
    token = _kept.set(_kept.get({}))
    try:
        yield
    finally:
        _kept.reset(token)


def open_user_key(row: UserKey) -> bytes:
    master = site_keys.master_keys().get(row.master_id)
    if master is None:
        raise KeyProblem(f"{site_keys.master_source()} lacks the master key {row.master_id}.")
    return crypto.unseal(master, row.sealed, owner=row.pk, row=row.pk, purpose="user key")


def seal_user_key(owner_id: int, key: bytes) -> UserKey:
    """An unsaved row that holds `key` under the current master key."""
    master_id, master = next(iter(site_keys.master_keys().items()))
    sealed = crypto.seal(master, key, owner=owner_id, row=owner_id, purpose="user key")
    return UserKey(user_id=owner_id, master_id=master_id, sealed=sealed)


def destroy_user_key(owner_id: int) -> None:
    UserKey.objects.filter(user_id=owner_id).delete()
    forget_keys()
    transaction.on_commit(forget_keys)


def forget_keys() -> None:
    global _cache
    forgotten, _cache = _cache, {}
    forgotten.clear()


os.register_at_fork(after_in_child=forget_keys)  # a timer does not survive a fork


def _remember(owner_id: int, key: bytes) -> None:
    """The first key starts the timer that forgets them all."""
    cache = _cache
    if not cache:
        timer = threading.Timer(CACHE_SECONDS, _expire, [cache])
        timer.daemon = True
        timer.start()
    cache[owner_id] = key


def _expire(cache: dict[int, bytes]) -> None:
    if cache is _cache:  # or the timer of keys that are gone would cut their successors short
        forget_keys()


def fingerprint(key: bytes, *parts: object) -> str:
    """Tells whether two texts are equal, and nothing else, to someone without the key."""
    message = json.dumps(parts, default=str).encode()
    return hmac.new(crypto.derive(key, b"fingerprint"), message, hashlib.sha256).hexdigest()


@transaction.atomic
def _create(owner_id: int) -> UserKey:
    ensure_keys()
    # A rotation takes this lock before it retires a master key.
    KeyCheck.objects.select_for_update().first()
    UserKey.objects.bulk_create([seal_user_key(owner_id, crypto.new_key())], ignore_conflicts=True)
    return UserKey.objects.get(user_id=owner_id)
