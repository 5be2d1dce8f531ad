"""A database that is really locked, or really out of reach."""

import socket
from contextlib import contextmanager
from unittest import mock

from django.db import connection, connections


@contextmanager
def locked():
    """Another connection holds the lock on writing, and nobody waits long for it."""
    holder = connections.create_connection("default")
    tables = ", ".join(connection.introspection.table_names())
    lock, impatience = {
        "sqlite": ("BEGIN IMMEDIATE", {"timeout": 0.01}),
        "postgresql": (
            f"BEGIN; LOCK {tables} IN EXCLUSIVE MODE",
            {"options": "-c lock_timeout=10"},
        ),
    }[connection.vendor]
    holder.cursor().execute(lock)
    try:
        with mock.patch.dict(connection.settings_dict["OPTIONS"], impatience):
            connection.close()
            yield
    finally:
        holder.close()
        connection.close()


@contextmanager
def unreachable():
    """A file in a folder that is gone, or a port of our own on which nothing listens."""
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        elsewhere = {
            "sqlite": {"NAME": f"{connection.settings_dict['NAME']}.gone/database"},
            "postgresql": {"HOST": "127.0.0.1", "PORT": deaf.getsockname()[1]},
        }[connection.vendor]
        connection.close()
        with mock.patch.dict(connection.settings_dict, elsewhere):
            yield
