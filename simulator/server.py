"""The HTTP plumbing: keep-alive, chunked streams, and connections that fail on purpose."""

import json
import socket
import socketserver
import struct
import sys
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from simulator.wire import Answer, Dropped, NoAnswer, Reply, Request, Stream

HOST = "127.0.0.1"


class Server(ThreadingHTTPServer):
    request_queue_size = 4096

    def __init__(self, port: int, answer: Callable[[Request], Answer]) -> None:
        self.answer = answer
        self._connections: set[socket.socket] = set()
        self._stopping = False
        self._thread = threading.Thread(target=self._accept, name="simulator", daemon=True)
        super().__init__((HOST, port), Handler)
        self._thread.start()

    def server_bind(self) -> None:
        # HTTPServer would look up the host's name here, which can take seconds.
        socketserver.TCPServer.server_bind(self)
        self.server_port = self.server_address[1]

    def stop(self) -> None:
        self._stopping = True
        # A connection wakes the accept loop at once, where shutdown() waits for its next poll.
        with suppress(OSError):
            socket.create_connection((HOST, self.server_port), timeout=1).close()
        self._thread.join()
        self.server_close()
        for connection in self._connections.copy():
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def _accept(self) -> None:
        while not self._stopping:
            self.handle_request()

    def process_request(self, request: Any, client_address: Any) -> None:
        self._connections.add(request)
        super().process_request(request, client_address)

    def shutdown_request(self, request: Any) -> None:
        self._connections.discard(request)
        request.close()

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), OSError):
            super().handle_error(request, client_address)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Server

    def serve(self) -> None:
        url = urlsplit(self.path)
        headers = {name.lower(): value for name, value in self.headers.items()}
        length = headers.get("content-length", "0")
        if "transfer-encoding" in headers or not length.isdecimal():
            self.send_error(411)
            return
        body = self.rfile.read(int(length))
        query = dict(parse_qsl(url.query))
        match self.server.answer(Request(self.command, unquote(url.path), query, headers, body)):
            case Reply() as reply:
                self._reply(reply)
            case Stream() as stream:
                self._stream(stream)
            case NoAnswer() as silence:
                self._reset(silence)

    do_GET = do_POST = do_DELETE = serve

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def _head(self, status: int, headers: Mapping[str, object]) -> bytes:
        reason = self.responses.get(status, ("Unknown",))[0]
        lines = [f"HTTP/1.1 {status} {reason}", *(f"{k}: {v}" for k, v in headers.items())]
        return "\r\n".join([*lines, "", ""]).encode("latin-1")

    def _reply(self, reply: Reply) -> None:
        if isinstance(reply.body, str | bytes):
            kind = "text/html; charset=utf-8"
            body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        else:
            kind, body = "application/json", json.dumps(reply.body).encode()
        given = {name.title(): value for name, value in reply.headers.items()}
        headers = {"Content-Type": kind, **given, "Content-Length": len(body)}
        self.wfile.write(self._head(reply.status, headers) + body)

    def _stream(self, stream: Stream) -> None:
        self.close_connection = True
        headers = {
            "Content-Type": "text/event-stream",
            "Transfer-Encoding": "chunked",
            "Connection": "close",
        }
        self.wfile.write(self._head(200, headers))
        with suppress(Dropped):
            for chunk in stream.chunks:
                if chunk:
                    self.wfile.write(b"%x\r\n%b\r\n" % (len(chunk), chunk))
                elif self._client_left():
                    return
            self.wfile.write(b"0\r\n\r\n")

    def _reset(self, silence: NoAnswer) -> None:
        self.close_connection = True
        for _ in silence.ticks:
            if self._client_left():
                return
        # Closing with a linger time of zero sends RST.
        self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))

    def _client_left(self) -> bool:
        try:
            return not self.connection.recv(1, socket.MSG_PEEK | socket.MSG_DONTWAIT)
        except BlockingIOError:
            return False
