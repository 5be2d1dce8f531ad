"""The `nightbrief` command."""

import argparse
import os
import sys

from django.core.management import execute_from_command_line


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
    if sys.argv[1:2] == ["context_server"]:
        os.environ["NIGHTBRIEF_PROCESS"] = "web"
    if sys.argv[1:2] == ["serve"]:
        _describe_server(sys.argv[2:])
    execute_from_command_line(["nightbrief", *sys.argv[1:]])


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
    os.environ["NIGHTBRIEF_PROCESS"] = "web"
    if options.demo:
        os.environ["NIGHTBRIEF_DEMO"] = "true"
