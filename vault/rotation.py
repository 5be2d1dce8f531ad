"""Replacing the site keys. It can be killed at any point, and running it again finishes it.

The new key is first put in front of the old one, so that both work. Then everything is wrapped
anew, and only then is the old key moved out.
"""

import time
from pathlib import Path

from django.conf import settings
from django.db import transaction

from plumbing.errors import Refusal
from vault import grants, keyring, site_keys
from vault.models import Grant, KeyCheck, UserKey
from vault.secret_files import create_secret, replace_secret

# A process that read a row just before it was wrapped anew still needs the old key for a moment.
GRACE_SECONDS = 2


def rotate() -> list[Path]:
    """Returns every retired key's file, also those that an interrupted rotation wrote."""
    keyring.check_keys()
    masters, contexts = site_keys.master_texts, site_keys.context_texts
    if settings.MASTER_KEY and len(masters()) == 1:
        raise Refusal(
            "The master key comes from NIGHTBRIEF_MASTER_KEY, which this command cannot change. "
            "Make a key with `openssl rand -base64 32`, set the variable to NEW,OLD in every "
            "process, and run this again. Afterwards, remove OLD."
        )
    files = [(settings.CONTEXT_KEY_FILE, contexts, site_keys.new_context_key)]
    if not settings.MASTER_KEY:
        files.append((settings.MASTER_KEY_FILE, masters, site_keys.new_master_key))
    for file, texts, new in files:
        if len(texts()) == 1:
            replace_secret(file, "\n".join([new().strip(), *texts().values()]))
    _wrap_anew()
    time.sleep(GRACE_SECONDS)
    folder = settings.KEYS_DIR / "retired"
    for file, texts, _ in files:
        _retire(file, texts(), folder)
    return sorted(folder.glob("[!.]*"))


@transaction.atomic
def _wrap_anew() -> None:
    """Whoever makes a user key or a grant takes the same lock, so none is missed."""
    check = KeyCheck.objects.select_for_update().get()
    check.master_id = next(iter(site_keys.master_keys()))
    check.context_id = next(iter(site_keys.context_keys()))
    for row in UserKey.objects.select_for_update().exclude(master_id=check.master_id):
        keyring.seal_user_key(row.pk, keyring.open_user_key(row)).save()
    stale = Grant.objects.exclude(context_key_id=check.context_id)
    for grant in stale.only("context_key_id", "wrapped_data_key"):
        grants.wrap_data_key(grant, grants.unwrap_data_key(grant))
        stale.filter(pk=grant.pk).update(
            context_key_id=grant.context_key_id, wrapped_data_key=grant.wrapped_data_key
        )
    check.save()


def _retire(file: Path, texts: dict[str, str], folder: Path) -> None:
    (_, current), *old = texts.items()
    for key_id, text in old:
        create_secret(folder / f"{key_id}-{file.name}", text)
    replace_secret(file, current)
