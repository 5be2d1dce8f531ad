from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import Error

from accounts.commands import NightbriefCommand
from operations import backups, installation, recovery_codes
from plumbing import disk
from vault import recovery, site_keys


class Command(NightbriefCommand):
    help = "Write a backup while the site runs. The site's recovery code opens it on any machine."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, file: Path, **options: Any) -> None:
        backups.require_room_for(Path(file))
        lock = recovery_codes.current() or self._first_lock()
        if self.stdout.isatty() and (code := recovery_codes.unseen()):
            self._show(code)
        manifest = backups.back_up(Path(file), lock)
        if lock and "recovery" in manifest:
            self.stdout.write(f"Wrote {file}. The recovery code labelled {lock.label} opens it.")
            if recovery_codes.unseen():
                self.stderr.write(recovery_codes.UNSEEN)
        else:
            self.stdout.write(
                f"Wrote {file}. It cannot be read without these keys:\n"
                f"  {site_keys.master_source()} (id {', '.join(manifest['master_keys'])})\n"
                f"  {settings.CONTEXT_KEY_FILE} (id {', '.join(manifest['context_keys'])})"
            )
            lacking = "This machine lacks those keys, so no recovery code opens this backup."
            self.stderr.write(lacking if lock else recovery_codes.NONE)
        try:
            self.audit("Took a backup.")
        except Error as error:
            trouble = disk.or_else(error, "the database does not answer")
            self.stderr.write(f"The backup is whole, but admin will not list it, as {trouble}.")

    def _first_lock(self) -> recovery.Lock | None:
        with installation.exclusively():
            if lock := recovery_codes.current():  # another backup was quicker
                return lock
            if self.stdout.isatty():
                self._show(code := recovery_codes.unseen() or recovery.new_code())
            elif not (code := recovery_codes.leave_for_later()):
                return None
            lock = recovery.Lock.of(code)
            try:
                recovery_codes.adopt(lock)
            except Error as error:
                trouble = disk.or_else(error, "the database needs migrating, or does not answer")
                self.stderr.write(f"Later backups may need another recovery code, as {trouble}.")
            return lock

    def _show(self, code: str) -> None:
        self.stdout.write(recovery_codes.presentation(code))
        self.stdout.flush()
        recovery_codes.mark_seen()
