"""Running an ASGI application under uvicorn."""

import asyncio
import logging
import signal
import socket
import threading
import time
from argparse import ArgumentParser
from contextlib import suppress

import uvicorn
from django.db import connection

from plumbing.errors import SetupProblem
from vault import memory

logger = logging.getLogger(__name__)

POOL_CHECK_SECONDS = 5
FORGET_SECONDS = 3


def add_address_arguments(parser: ArgumentParser, port: int) -> None:
    parser.add_argument("--host", default="127.0.0.1")
    parser.add_argument("--port", type=int, default=port)


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except (OSError, OverflowError) as error:
        raise SetupProblem(
            f"Cannot listen on {host}:{port} ({error}). Try another --port."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def run(application: str, listener: socket.socket) -> None:
    """Until SIGTERM or Ctrl-C. There is no access log, because URLs hold searches and secrets."""
    module, _, name = application.rpartition(".")
    config = uvicorn.Config(
        f"{module}:{name}",
        lifespan="off",
        ws="none",
        access_log=False,
        log_config=None,
        server_header=False,
        timeout_graceful_shutdown=5,
    )
    threading.Thread(target=_drop_dead_connections, daemon=True).start()
    threading.Thread(target=_forget_deleted_text, daemon=True).start()
    logging.getLogger("uvicorn.error").addFilter(_is_no_mere_stop)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # uvicorn raises it again at the end
    with suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])


def _is_no_mere_stop(record: logging.LogRecord) -> bool:
    """uvicorn cancels the requests that outlast a stop, and then logs each one as a crash."""
    error = record.exc_info[1] if record.exc_info else None
    return not isinstance(error, asyncio.CancelledError | KeyboardInterrupt)


def _drop_dead_connections() -> None:
    """Left to a request, each one after a PostgreSQL restart would double that request's wait."""
    while pool := getattr(connection, "pool", None):
        time.sleep(POOL_CHECK_SECONDS)
        if not pool.closed:
            pool.check()


def _forget_deleted_text() -> None:
    while True:
        time.sleep(FORGET_SECONDS)
        try:
            memory.forget_deleted()
        except Exception:
            logger.exception("deletions could not be looked up")
        finally:
            connection.close()
