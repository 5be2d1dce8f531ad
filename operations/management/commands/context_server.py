from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.db import connection

from accounts.commands import NightbriefCommand
from operations import web
from vault import keyring


class Command(NightbriefCommand):
    help = "Serve /mcp/context alone. It needs the database and the RSA key, and no other key."

    def add_arguments(self, parser: ArgumentParser) -> None:
        web.add_address_arguments(parser, 8001)

    def handle(self, host: str, port: int, **options: Any) -> None:
        keyring.require_context_key(keyring.ids_in_use()[1])
        connection.close()
        listener = web.listen(host, port)
        self.stdout.write(f"The context server is at http://{host}:{port}/mcp/context")
        self.stdout.flush()
        web.run(settings.CONTEXT_ASGI_APPLICATION, listener)
