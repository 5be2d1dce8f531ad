from vault.key_models import KeyCheck, UserKey
from vault.models.history import ImportChange, Pictures, RemovedNote, Version
from vault.models.records import Collection, Import, ImportPart, Record
from vault.models.sharing import AuditRow, Consent, Grant, Receipt, WithheldText

__all__ = [
    "AuditRow",
    "Collection",
    "Consent",
    "Grant",
    "Import",
    "ImportChange",
    "ImportPart",
    "KeyCheck",
    "Pictures",
    "Receipt",
    "Record",
    "RemovedNote",
    "UserKey",
    "Version",
    "WithheldText",
]
