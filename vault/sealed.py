"""Model attributes that are stored encrypted under their owner's key."""

from functools import cached_property
from typing import Any, Generic, TypeVar, overload

from pydantic import TypeAdapter

from plumbing.models import Owned
from vault import crypto, keyring

T = TypeVar("T")


class Sealed(Generic[T]):
    """`title = Sealed(str, empty="")` reads and writes the binary column `sealed_title`.

    The ciphertext is bound to its owner, row, model and attribute, so it opens nowhere else.
    Renaming a model or an attribute therefore needs a data migration. Bytes are stored as they
    are and everything else as JSON, so a stored dataclass may only gain fields with defaults.
    """

    def __init__(self, kind: Any, *, empty: T) -> None:
        self.kind = kind
        self.empty = empty

    def __set_name__(self, model: type[Owned], name: str) -> None:
        self.column = f"sealed_{name}"
        self.purpose = f"{model.__name__}.{name}"

    @cached_property
    def adapter(self) -> TypeAdapter[T]:
        return TypeAdapter(self.kind)

    @overload
    def __get__(self, row: None, model: type) -> "Sealed[T]": ...

    @overload
    def __get__(self, row: Owned, model: type) -> T: ...

    def __get__(self, row: Owned | None, model: type) -> Any:
        if row is None:
            return self
        if not (sealed := getattr(row, self.column)):
            return self.empty
        place: dict[str, Any] = {"owner": row.owner_id, "row": row.pk, "purpose": self.purpose}
        try:
            plain = crypto.unseal(keyring.user_key(row.owner_id), sealed, **place)
        except crypto.CannotDecrypt:  # deleting an account replaces its key, in any process
            plain = crypto.unseal(keyring.user_key(row.owner_id, fresh=True), sealed, **place)
        return plain if self.kind is bytes else self.adapter.validate_json(plain)

    def __set__(self, row: Owned, value: T) -> None:
        sealed = b""
        if value != self.empty:
            plain = value if isinstance(value, bytes) else self.adapter.dump_json(value)
            key = keyring.user_key(row.owner_id, fresh=True)
            sealed = crypto.seal(key, plain, owner=row.owner_id, row=row.pk, purpose=self.purpose)
        setattr(row, self.column, sealed)
