"""Room for more bytes than should be held in memory, with no clear text on the disk."""

import io
import os
import tempfile
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from django.conf import settings

CHUNK_BYTES = 2**20
_BLOCK_BYTES = 16


class Scratch:
    """A nameless file that only grows, encrypted under a key that only this object has."""

    def __init__(self) -> None:
        self.size = 0
        self._key = algorithms.AES(os.urandom(32))
        self._writer = self._cipher(block=0)
        folder = str(settings.DATA_DIR)  # the system's temporary folder is often in memory
        self._file = tempfile.SpooledTemporaryFile(CHUNK_BYTES, dir=folder)  # noqa: SIM115

    def __del__(self) -> None:
        self.close()

    def write(self, data: bytes) -> int:
        self._file.seek(self.size)
        self._file.write(self._writer.update(data))
        self.size += len(data)
        return len(data)

    def flush(self) -> None:
        self._file.flush()

    def close(self) -> None:
        with suppress(OSError):  # what could not be written is no longer wanted
            self._file.close()

    def read_at(self, offset: int, size: int) -> bytes:
        block, inside = divmod(offset, _BLOCK_BYTES)
        self._file.seek(offset - inside)
        return self._cipher(block).update(self._file.read(inside + size))[inside:]

    def open(self, start: int = 0, size: int | None = None) -> IO[bytes]:
        """A part of it, as a file to read."""
        return io.BufferedReader(
            _Part(self.read_at, start, self.size - start if size is None else size)
        )

    def _cipher(self, block: int) -> Any:
        return Cipher(self._key, modes.CTR(block.to_bytes(_BLOCK_BYTES))).encryptor()


def part_of(stream: IO[bytes], start: int, size: int) -> IO[bytes]:
    """As a file of its own. It has no buffer, as there may be thousands."""

    def read_at(offset: int, wanted: int) -> bytes:
        stream.seek(offset)
        return stream.read(wanted)

    return io.BufferedReader(_Part(read_at, start, size), buffer_size=1)


class _Part(io.RawIOBase):
    def __init__(self, read_at: Callable[[int, int], bytes], start: int, size: int) -> None:
        self._read_at, self._start, self._size, self._at = read_at, start, size, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._at = max(0, (0, self._at, self._size)[whence] + offset)
        return self._at

    def readinto(self, buffer: Any) -> int:
        wanted = max(0, min(len(buffer), self._size - self._at, CHUNK_BYTES))
        data = self._read_at(self._start + self._at, wanted)
        buffer[: len(data)] = data
        self._at += len(data)
        return len(data)
