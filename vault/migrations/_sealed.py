"""Sealed columns of historical models, for data migrations."""

import json
from typing import Any

from vault import crypto, keyring


class Columns:
    """Raises `KeyProblem` if a master key is missing, so that the migration is not recorded."""

    def __init__(self, apps: Any) -> None:
        rows = apps.get_model("vault", "UserKey").objects.all()
        self._keys = {row.pk: keyring.open_user_key(row) for row in rows}

    def read(self, row: Any, name: str, *, empty: Any) -> Any:
        """As plain JSON. None if it is damaged or its key was destroyed: nothing can open that."""
        if row.owner_id not in self._keys:
            return None
        if not (sealed := getattr(row, f"sealed_{name}")):
            return empty
        try:
            return json.loads(crypto.unseal(self._keys[row.owner_id], sealed, **_place(row, name)))
        except crypto.CannotDecrypt:
            return None

    def write(self, row: Any, name: str, value: Any) -> None:
        plain = json.dumps(value).encode()
        sealed = crypto.seal(self._keys[row.owner_id], plain, **_place(row, name))
        type(row).objects.filter(pk=row.pk).update(**{f"sealed_{name}": sealed})


def _place(row: Any, name: str) -> dict[str, Any]:
    return {"owner": row.owner_id, "row": row.pk, "purpose": f"{type(row).__name__}.{name}"}
