"""The `nightbrief` command."""

import argparse
import atexit
import gc
import os
import signal
import sys
from importlib import import_module
from importlib.metadata import version

from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line

from plumbing.stack import with_room

USAGE = """\
Usage: nightbrief COMMAND [--help]

  Run it     setup, serve, workers, context_server
  Research   ask, check, import_notes, sync, mcp, jobs
  People     adduser, changepassword, apitoken
  Upkeep     doctor, models, reconcile, cleanup, backup, restore, recovery_code, rotate_keys

Start with `nightbrief serve`. `nightbrief setup` chooses a model and where to search.
`nightbrief help` also lists Django's own commands."""
SERVERS = ("serve", "workers", "cluster", "engine", "context_server")  # which must stay small
# Workers are forked from this process, and these are read only when a program starts.
FOR_WORKERS = {
    "MALLOC_ARENA_MAX": "2",  # or each of the sweep's threads would keep memory of its own
    "OBJC_DISABLE_INITIALIZE_FORK_SAFETY": "YES",
    "PYTHONNODEBUGRANGES": "1",  # code need not remember its columns, for a traceback's carets
}


def main() -> None:
    atexit.register(gc.freeze)  # or a fifth of a short command goes to taking its modules apart
    try:
        with_room(_run, sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
    finally:  # Python would print a traceback for a signal that comes while it waits for threads
        for stop in (signal.SIGINT, signal.SIGTERM):
            if signal.getsignal(stop) is signal.default_int_handler:
                signal.signal(stop, signal.SIG_DFL)


def _run(arguments: list[str]) -> None:
    if arguments in ([], ["-h"], ["--help"], ["--version"]):
        print(version("nightbrief") if arguments == ["--version"] else USAGE)
        return
    if arguments[0] in ("serve", "workers") and not os.environ.keys() >= FOR_WORKERS.keys():
        os.execve(sys.executable, [sys.executable, *sys.orig_argv[1:]], FOR_WORKERS | os.environ)
    if arguments[0] not in SERVERS:
        gc.set_threshold(20_000)  # collecting takes a tenth of a start, and a fifth of a migration
    if arguments[0] in ("serve", "context_server"):
        os.environ["NIGHTBRIEF_PROCESS"] = "web"
    if arguments[0] == "setup":
        os.environ["NIGHTBRIEF_PROCESS"] = "setup"
    if arguments[0] == "serve":
        _describe_server(arguments[1:])
    # httpx would load its own command line, with rich and pygments, wherever they are installed.
    sys.modules["httpx._main"] = None  # type: ignore[assignment]
    try:
        import_module(os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings"))
    except ImproperlyConfigured as problem:
        sys.exit(str(problem))
    except OSError as error:
        sys.exit(f"{error.filename}: {error.strerror}. Check NIGHTBRIEF_DATA_DIR and who owns it.")
    execute_from_command_line(["nightbrief", *arguments])


def _describe_server(arguments: list[str]) -> None:
    """Settings depend on these options, and are read before a command sees its own."""
    parser = argparse.ArgumentParser(prog="nightbrief", add_help=False)
    parser.add_argument("--host", default="127.0.0.1")
    parser.add_argument("--port", default="8000")
    parser.add_argument("--demo", action="store_true")
    options, _ = parser.parse_known_args(arguments)
    host = "127.0.0.1" if options.host in ("0.0.0.0", "::") else options.host
    host = f"[{host}]" if ":" in host else host
    os.environ["NIGHTBRIEF_SERVED_URL"] = f"http://{host}:{options.port}"
    if options.demo:
        os.environ["NIGHTBRIEF_DEMO"] = "true"
