import os
from argparse import ArgumentParser
from typing import Any

from accounts.commands import NightbriefCommand
from operations import cluster
from plumbing.errors import Refusal


class Command(NightbriefCommand):
    help = "Internal: the cluster that `serve` and `workers` start in place of one that failed."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("cluster_id")

    def handle(self, cluster_id: str, **options: Any) -> None:
        if os.getsid(0) != os.getpid():
            raise Refusal("Use `nightbrief workers` to run workers.")
        cluster.preload()
        cluster.run(cluster_id, lifeline=os.dup(0))  # workers close their standard input
