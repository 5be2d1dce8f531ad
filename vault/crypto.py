"""The stored formats. A sealed value is: version byte, 12-byte nonce, AES-256-GCM ciphertext."""

import json
import os

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import padding, rsa
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

VERSION = b"\x01"
KEY_BYTES = 32
_NONCE_END = 13
_OAEP = padding.OAEP(padding.MGF1(hashes.SHA256()), hashes.SHA256(), label=None)


class CannotDecrypt(Exception):
    """The wrong key, or a value that was altered or moved to another row."""


def new_key() -> bytes:
    return os.urandom(KEY_BYTES)


def seal(key: bytes, plaintext: bytes, *, owner: int, row: object, purpose: str) -> bytes:
    nonce = os.urandom(12)
    return VERSION + nonce + AESGCM(key).encrypt(nonce, plaintext, _bind(owner, row, purpose))


def unseal(
    key: bytes, sealed: bytes | memoryview, *, owner: int, row: object, purpose: str
) -> bytes:
    sealed = bytes(sealed)
    if sealed[:1] != VERSION:
        raise CannotDecrypt(f"{purpose} of {row} is in an unknown format")
    try:
        return AESGCM(key).decrypt(
            sealed[1:_NONCE_END], sealed[_NONCE_END:], _bind(owner, row, purpose)
        )
    except (InvalidTag, ValueError):
        raise CannotDecrypt(f"{purpose} of {row} does not open") from None


def derive(key: bytes, info: bytes) -> bytes:
    return HKDF(hashes.SHA256(), KEY_BYTES, salt=None, info=info).derive(key)


def wrap(public_key: rsa.RSAPublicKey, key: bytes) -> bytes:
    return VERSION + public_key.encrypt(key, _OAEP)


def unwrap(private_key: rsa.RSAPrivateKey, wrapped: bytes | memoryview) -> bytes:
    try:
        return private_key.decrypt(bytes(wrapped)[1:], _OAEP)
    except ValueError:
        raise CannotDecrypt("a mission data key does not open") from None


def _bind(owner: int, row: object, purpose: str) -> bytes:
    return VERSION + json.dumps([owner, str(row), purpose]).encode()
