from argparse import ArgumentParser
from typing import Any

from accounts.commands import NightbriefCommand
from operations import installation, recovery_codes
from plumbing.errors import Refusal
from vault import recovery


class Command(NightbriefCommand):
    help = "Show, once, the code that opens this site's backups on a new machine."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--replace", action="store_true", help="make a new one")

    def handle(self, replace: bool, **options: Any) -> None:
        installation.prepare()
        with installation.exclusively():
            lock = recovery_codes.current()
            unseen = "" if replace else recovery_codes.unseen()
            if lock and not (replace or unseen):
                raise Refusal(
                    f"The recovery code labelled {lock.label} was shown once, and the site does "
                    "not keep it. If it is lost, pass --replace."
                )
            code = unseen or recovery.new_code()
            self.stdout.write(recovery_codes.presentation(code))
            self.stdout.flush()  # a code that could not be shown must not become the site's
            if replace or not lock:
                recovery_codes.adopt(recovery.Lock.of(code))
            recovery_codes.mark_seen()
        self.audit(f"Showed the recovery code labelled {recovery.label_of(code)}.")
        if not unseen:
            self.stdout.write("It opens no earlier backup, so take one now.")
