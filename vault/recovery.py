"""A recovery code opens the copy of the site keys that is inside a backup.

The site keeps only a lock: an RSA public key, and its private key sealed under the code. So it can
lock today's keys into each backup with nobody there, and can open none of them.
"""

import base64
import json
import secrets
import textwrap
import unicodedata
from dataclasses import dataclass
from typing import Self, cast

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from django.conf import settings

from plumbing.errors import Refusal
from vault import crypto, keyring, site_keys
from vault.secret_files import replace_secret

# Crockford's base 32. With 140 random bits, a code needs no slow hash.
ALPHABET = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"
LENGTH = 28
LOOK_ALIKES = str.maketrans("OIL", "011")

Keys = dict[str, dict[str, str]]  # the master keys and the context keys, each by id


def new_code() -> str:
    return "-".join(textwrap.wrap("".join(secrets.choice(ALPHABET) for _ in range(LENGTH)), 4))


def label_of(code: str) -> str:
    """Tells a person which of their codes a backup needs."""
    return _derive(code, b"recovery label").hex()[:8]


@dataclass(frozen=True)
class Lock:
    label: str
    public_key: str
    sealed_private_key: str

    @classmethod
    def of(cls, code: str) -> Self:
        key, der = rsa.generate_private_key(65537, 3072), serialization.Encoding.DER
        public = key.public_key().public_bytes(der, serialization.PublicFormat.SubjectPublicKeyInfo)
        private = key.private_bytes(
            der, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        )
        return cls(label_of(code), _text(public), _seal(_derive(code, b"recovery key"), private))

    def close(self, keys: Keys) -> dict[str, str]:
        public = serialization.load_der_public_key(base64.b64decode(self.public_key))
        key = crypto.new_key()
        return {
            "wrapped_key": _text(crypto.wrap(cast(rsa.RSAPublicKey, public), key)),
            "sealed": _seal(key, json.dumps(keys).encode()),
        }

    def open(self, closed: dict[str, str], code: str) -> Keys:
        if (count := len(_tidy(code))) != LENGTH:
            raise Refusal(f"A recovery code has {LENGTH} letters and digits, and this has {count}.")
        if label_of(code) != self.label:
            raise Refusal(
                f"That is not the recovery code labelled {self.label}, which this backup needs. "
                "It is mistyped, or another of your codes."
            )
        der = _unseal(_derive(code, b"recovery key"), self.sealed_private_key)
        private = cast(rsa.RSAPrivateKey, serialization.load_der_private_key(der, None))
        key = crypto.unwrap(private, base64.b64decode(closed["wrapped_key"]))
        return json.loads(_unseal(key, closed["sealed"]))


def held(master_ids: set[str], context_ids: set[str]) -> Keys | None:
    """These keys and no others, if this machine has them all."""
    try:
        keyring.require_keys(master_ids, context_ids)
    except site_keys.KeyProblem:
        return None
    return {
        "master": {id: text for id, text in site_keys.master_texts().items() if id in master_ids},
        "context": {id: t for id, t in site_keys.context_texts().items() if id in context_ids},
    }


def install(keys: Keys) -> None:
    """A key that is here already stays, and stays first, since another database may need it."""
    masters, contexts = site_keys.master_texts(), site_keys.context_texts()
    if settings.MASTER_KEY and keys["master"].keys() - masters.keys():
        raise Refusal(
            "NIGHTBRIEF_MASTER_KEY is not this backup's master key. Unset it and restore again. "
            f"The key is then written to {settings.MASTER_KEY_FILE}, from where you can move it."
        )
    for file, present, needed in (
        (settings.MASTER_KEY_FILE, masters, keys["master"]),
        (settings.CONTEXT_KEY_FILE, contexts, keys["context"]),
    ):
        if needed.keys() - present.keys():
            replace_secret(file, "\n".join((present | needed).values()))


def _tidy(code: str) -> str:
    plain = unicodedata.normalize("NFKC", code).upper().translate(LOOK_ALIKES)
    return "".join(filter(str.isalnum, plain))


def _derive(code: str, purpose: bytes) -> bytes:
    return crypto.derive(_tidy(code).encode(), purpose)


def _seal(key: bytes, plain: bytes) -> str:
    return _text(crypto.seal(key, plain, owner=0, row="", purpose="recovery"))


def _unseal(key: bytes, text: str) -> bytes:
    return crypto.unseal(key, base64.b64decode(text), owner=0, row="", purpose="recovery")


def _text(data: bytes) -> str:
    return base64.b64encode(data).decode()
