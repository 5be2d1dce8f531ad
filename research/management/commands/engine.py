import math
import os
import time
from argparse import ArgumentParser
from typing import Any
from uuid import UUID

from django.core.management.base import BaseCommand

from research import leases, tasks
from research.worker import process
from research.worker.runner import Runner

TURN_SECONDS = 0.2
LINGER_SECONDS = 20  # for the next step of a run, or the next question
NICENESS = 5  # so that pages are served first


class Command(BaseCommand):
    help = "Run the engine's jobs until none is left. The workers start this by themselves."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("cluster")
        parser.add_argument("holder", type=UUID)

    def handle(self, cluster: str, holder: UUID, **options: Any) -> None:
        os.nice(NICENESS)
        leases.join_cluster(cluster)
        busy_at = time.monotonic()
        with leases.shift(process.LEASE_NAME, math.inf, holder) as shift, Runner() as runner:

            def turn() -> bool:
                nonlocal busy_at
                if not (shift and shift.goes_on()):
                    return False
                runner.turn()
                time.sleep(TURN_SECONDS)
                busy_at = busy_at if runner.is_idle else time.monotonic()
                return time.monotonic() - busy_at < LINGER_SECONDS

            tasks.repeat(turn, until=math.inf)
