import os
from argparse import ArgumentParser
from contextlib import nullcontext
from typing import Any

from django.conf import settings
from django.db import connection

from accounts.commands import NightbriefCommand
from operations import installation, invitations, small_models, web
from operations.supervisor import Supervisor
from research import engine_settings
from research.jobs import catalogue
from research.providers import builtin


class Command(NightbriefCommand):
    help = "Migrate, then run the web server and the workers until SIGTERM or Ctrl-C."

    def add_arguments(self, parser: ArgumentParser) -> None:
        web.add_address_arguments(parser, 8000)
        parser.add_argument(
            "--demo", action="store_true", help="offer the simulator even when a key is set"
        )
        parser.add_argument("--no-workers", action="store_true", help="run only the web server")

    def handle(self, host: str, port: int, no_workers: bool, **options: Any) -> None:
        installation.prepare()
        listener = web.listen(host, port)
        self.stdout.write(
            f"Nightbrief is at {settings.PUBLIC_URL} and keeps its data in {settings.DATA_DIR}"
        )
        self.stdout.write(engine_settings.description())
        if not engine_settings.has_model():
            self.stdout.write("`nightbrief setup` chooses a model, and where to search.")
        if catalogue.is_configured(builtin.DEMO):
            self.stdout.write("The demo provider is on too, and makes its reports up.")
        if link := invitations.first_operator_link():
            self.stdout.write(f"Make the first operator with this one-time link:\n\n  {link}\n")
        self.stdout.flush()
        connection.close()
        os.register_at_fork(after_in_child=listener.close)  # or workers would keep the port
        with nullcontext() if no_workers else Supervisor(), small_models.looked_after():
            web.run(settings.ASGI_APPLICATION, listener)
