import getpass
import sys
from argparse import ArgumentParser
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from accounts.commands import NightbriefCommand
from operations import backups, installation
from plumbing.errors import Refusal
from vault import site_keys


class Command(NightbriefCommand):
    help = "Restore a backup into an empty database. A new machine needs the recovery code."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--code-stdin", action="store_true", help="read the code from stdin")

    def handle(self, file: Path, code_stdin: bool, **options: Any) -> None:
        with installation.exclusively():
            manifest = backups.load(Path(file), partial(_ask, from_stdin=code_stdin))
        installation.prepare()
        self.audit(f"Restored the backup of {manifest['made_at']}.")
        self.stdout.write(
            f"Restored the site as it was at {manifest['made_at']}.\n"
            "Jobs that were waiting are lost and refunded, and every consent must be given again.\n"
            "API tokens, passwords and accounts are as they were then: repeat any revocation.\n"
            "The site is paused. Resume it in admin, under Site switches."
        )
        if "recovery" in manifest:
            label = manifest["recovery"]["lock"]["label"]
            self.stdout.write(
                f"New backups use the recovery code labelled {label}. "
                "If it is lost or was replaced, run `nightbrief recovery_code --replace`."
            )
        if len(site_keys.master_keys()) > 1 or len(site_keys.context_keys()) > 1:
            self.stdout.write("Other keys were here, and are kept. Run `nightbrief rotate_keys`.")


def _ask(label: str, *, from_stdin: bool) -> str:
    if from_stdin:
        return sys.stdin.buffer.read().decode(errors="replace")
    if sys.stdin.isatty():
        with suppress(EOFError):
            return getpass.getpass(f"Recovery code labelled {label}: ")
    raise Refusal(
        f"This backup needs the recovery code labelled {label}. Type it at a terminal, or pass it "
        "with --code-stdin. Without the code, put the old master.key and context.pem in place."
    )
