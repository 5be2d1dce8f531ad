"""The master key and the context server's RSA key, which never enter the database.

Either may be a list while a rotation is under way. The first key is the one to encrypt with.
The files are read at each use, so running processes follow a rotation without a restart.
"""

import base64
import hashlib
import re
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import cast

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from django.conf import settings

from plumbing.errors import SetupProblem
from vault import crypto

_PEM = re.compile(r"-----BEGIN PRIVATE KEY-----.+?-----END PRIVATE KEY-----", re.DOTALL)


class KeyProblem(SetupProblem):
    """A site key is missing or wrong."""


def master_source() -> str:
    return "NIGHTBRIEF_MASTER_KEY" if settings.MASTER_KEY else str(settings.MASTER_KEY_FILE)


def master_texts() -> dict[str, str]:
    """The master keys by id, as they are written."""
    text = settings.MASTER_KEY or _read(settings.MASTER_KEY_FILE)
    return {_key_id(_decode(word)): word for word in text.replace(",", " ").split()}


def master_keys() -> dict[str, bytes]:
    return {key_id: _decode(word) for key_id, word in master_texts().items()}


def context_texts() -> dict[str, str]:
    """The RSA keys by id, as PEM."""
    try:
        return {_load(pem)[0]: pem for pem in _PEM.findall(_read(settings.CONTEXT_KEY_FILE))}
    except (ValueError, TypeError):
        raise KeyProblem(f"The context key in {settings.CONTEXT_KEY_FILE} is damaged.") from None


def context_keys() -> dict[str, rsa.RSAPrivateKey]:
    return dict(map(_load, context_texts().values()))


def new_master_key() -> str:
    return base64.urlsafe_b64encode(crypto.new_key()).decode()


def new_context_key() -> str:
    return (
        rsa.generate_private_key(public_exponent=65537, key_size=2048)
        .private_bytes(
            serialization.Encoding.PEM,
            serialization.PrivateFormat.PKCS8,
            serialization.NoEncryption(),
        )
        .decode()
    )


def _read(file: Path) -> str:
    try:
        return file.read_text("utf-8-sig", "replace") if file.exists() else ""
    except OSError as error:
        raise KeyProblem(f"{file} cannot be read: {error.strerror}.") from None


def _decode(word: str) -> bytes:
    with suppress(ValueError):
        if len(key := base64.urlsafe_b64decode(word)) == crypto.KEY_BYTES:
            return key
    raise KeyProblem(f"The master key in {master_source()} is not 32 bytes in base64.")


@lru_cache(maxsize=4)
def _load(pem: str) -> tuple[str, rsa.RSAPrivateKey]:
    key = cast(rsa.RSAPrivateKey, serialization.load_pem_private_key(pem.encode(), password=None))
    public = key.public_key().public_bytes(
        serialization.Encoding.DER, serialization.PublicFormat.SubjectPublicKeyInfo
    )
    return _key_id(public), key


def _key_id(material: bytes) -> str:
    return hashlib.sha256(b"nightbrief key id" + material).hexdigest()[:16]
