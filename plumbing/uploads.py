"""Receiving requests without holding them in memory, or writing their clear text to the disk."""

from collections.abc import Awaitable, Callable
from functools import cached_property
from typing import IO, Any

from django.core.exceptions import RequestAborted
from django.core.files.uploadedfile import UploadedFile
from django.core.files.uploadhandler import FileUploadHandler
from django.core.handlers.asgi import ASGIHandler

from plumbing.scratch import Scratch


class RequestHandler(ASGIHandler):
    async def read_body(self, receive: Callable[[], Awaitable[Any]]) -> IO[bytes]:
        body = Scratch()
        while (message := await receive())["type"] != "http.disconnect":
            body.write(message.get("body", b""))
            if not message.get("more_body"):
                body.flush()
                return body.open()
        raise RequestAborted


class UploadHandler(FileUploadHandler):
    """A request's files share one scratch file, as a process may have few files open."""

    @cached_property
    def scratch(self) -> Scratch:
        return Scratch()

    def receive_data_chunk(self, raw_data: bytes, start: int) -> None:
        self.scratch.write(raw_data)

    def file_complete(self, file_size: int) -> UploadedFile:
        file = self.scratch.open(self.scratch.size - file_size, file_size)
        return UploadedFile(file, self.file_name, self.content_type, file_size, self.charset)
