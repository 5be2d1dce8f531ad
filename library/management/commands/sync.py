import fcntl
import time
from argparse import ArgumentParser
from contextlib import suppress
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import close_old_connections
from django.urls import reverse
from django.utils import timezone

from accounts.commands import NightbriefCommand, user_named
from library import folder, report_files
from library.syncing import Sync
from plumbing.errors import Refusal
from plumbing.outages import DATABASE_DOWN
from vault import records
from vault.models import Collection

LOOK_SECONDS = 1
NAMED = 10  # of the files that are skipped for one cause
COUNTED = ("added", "updated", "renamed", "deleted", "unchanged")


class Command(NightbriefCommand):
    help = "Keep a collection equal to a folder, and write finished reports into the folder."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", metavar="USER")
        parser.add_argument("root", metavar="FOLDER", type=Path)
        parser.add_argument("--collection", required=True)
        parser.add_argument("--reports", metavar="SUBFOLDER", help="write each report here, once")
        parser.add_argument("--private", action="store_true", help="also those that drew on notes")
        parser.add_argument("--watch", action="store_true", help="go on until it is stopped")
        parser.add_argument(
            "--force",
            action="store_true",
            help="go on even if most files have gone, or the collection followed another folder",
        )

    def handle(self, name: str, root: Path, collection: str, **options: Any) -> None:
        owner, self.root = user_named(name), Path(root).expanduser().resolve()
        self.reports = (self.root / options["reports"]).resolve() if options["reports"] else None
        if self.reports and self.root not in self.reports.parents:
            raise Refusal("--reports names a folder inside FOLDER, such as Reports.")
        self.with_private = options["private"]
        self.most_named = None if options["verbosity"] > 1 else NAMED
        listing = folder.look(self.root)
        self.collection: Collection = records.collection_named(owner, collection)
        with (
            (settings.DATA_DIR / f"sync-{self.collection.pk}.lock").open("w") as lock,
            timezone.override(owner.time_zone),
        ):
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise Refusal("Another sync of this collection is running.") from None
            self.name_skipped(listing, {})
            self.sync(listing, force=options["force"])
            self.write_reports()
            with suppress(KeyboardInterrupt):
                if options["watch"]:
                    self.watch(listing)

    def watch(self, synced: folder.Listing) -> None:
        """It waits until the folder holds still, since an editor saves in several steps."""
        last, problem = synced, ""
        while True:
            time.sleep(LOOK_SECONDS)
            close_old_connections()
            if not Collection.objects.filter(pk=self.collection.pk, owner__is_active=True).exists():
                raise Refusal("The collection or its owner is gone.")
            try:
                before, last = last, folder.look(self.root)
                self.name_skipped(last, before.skipped)
                if last == before and last != synced:
                    self.sync(last, is_watching=True)
                    synced = last
                if last == synced:
                    self.write_reports()
                    problem = ""
            except (Refusal, OSError, *DATABASE_DOWN) as error:
                if problem != (problem := str(error)):
                    self.stderr.write(problem)

    def sync(
        self, listing: folder.Listing, *, force: bool = False, is_watching: bool = False
    ) -> None:
        outcome = Sync(self.collection, is_watching=is_watching).run(listing, force=force)
        for name, remark in outcome.remarks:
            self.stdout.write(f"{name!r}: {remark}")
        summary = ", ".join(f"{outcome.counts[name]} {name}" for name in COUNTED)
        if any(outcome.counts[name] for name in COUNTED[:-1]):
            self.audit(f"Synced records: {summary}.", self.collection.owner)
        self.stdout.write(f"{summary}.")
        if outcome.counts["deleted"]:
            self.stderr.write(f"To restore them: {settings.PUBLIC_URL}{reverse('removed')}", str)

    def name_skipped(self, listing: folder.Listing, told: dict[str, str]) -> None:
        new = sorted(listing.skipped.items() - told.items())
        for cause in dict.fromkeys(cause for _, cause in new):
            names = [repr(name) for name, own in new if own == cause]
            shown = names[: self.most_named]
            more = (
                f" and {len(names) - len(shown):,} more (-v 2 names all)" if shown != names else ""
            )
            self.stderr.write(f"Skipped ({cause}): {', '.join(shown)}{more}", str)

    def write_reports(self) -> None:
        if self.reports is None:
            return
        owner, count = self.collection.owner, 0
        for path in report_files.write_new(owner, self.reports, with_private=self.with_private):
            self.stdout.write(f"Wrote {path}")
            count += 1
        if count:
            self.audit(f"Wrote reports to a folder: {count}.", owner)
