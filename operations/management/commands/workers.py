import signal
from contextlib import suppress
from typing import Any

from accounts.commands import NightbriefCommand
from operations import installation, small_models
from operations.supervisor import Supervisor


class Command(NightbriefCommand):
    help = "Migrate, then run one cluster of workers, and replace it if it hangs."

    def handle(self, **options: Any) -> None:
        installation.prepare()
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with Supervisor() as supervisor, small_models.looked_after(), suppress(KeyboardInterrupt):
            self.stdout.write(f"Workers are running as {supervisor.cluster.id}")
            self.stdout.flush()
            while True:
                signal.pause()
