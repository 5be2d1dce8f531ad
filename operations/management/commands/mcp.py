import asyncio
import threading
from argparse import ArgumentParser
from typing import Any

from django.db.models import Q

from accounts.callers import Caller
from operations.following import JobCommand, work_a_round
from plumbing.errors import Refusal
from research.worker import signals, sweep
from research.worker.runner import Runner

ROUND_SECONDS = 0.5


class Command(JobCommand):
    help = "Serve the research server's tools over stdio, with or without a running site."

    def add_arguments(self, parser: ArgumentParser) -> None:
        self.add_user_argument(parser)
        parser.add_argument(
            "--private", action="store_true", help="let it read reports that drew on notes"
        )
        parser.add_argument(
            "--daily-limit",
            type=int,
            metavar="CREDITS",
            help="the most that it may spend in 24 hours (default: DAILY_CREDITS_PER_ASSISTANT)",
        )

    def handle(
        self, user: str | None, private: bool, daily_limit: int | None, **options: Any
    ) -> None:
        if daily_limit is not None and daily_limit < 0:
            raise Refusal("--daily-limit must be zero or a larger number.")
        caller = Caller(self.payer(user), private, daily_limit=daily_limit)
        self.audit("Opened the research server over stdio.", caller.user)
        serving = threading.Thread(target=lambda: asyncio.run(_serve(caller)), daemon=True)
        # It works on the person's own jobs as `ask` does, and starts no schedule.
        mine = Q(owner=caller.user, run_id=None)
        with signals.put_off() as stops, sweep.Sweep(mine) as vendors, Runner(mine) as engine:
            serving.start()
            while serving.is_alive() and not stops:
                with self.outlasting_an_outage():
                    work_a_round(vendors, engine, ROUND_SECONDS)
            while vendors.creates:  # a paid request's answer holds its only id
                with self.outlasting_an_outage():
                    vendors.land(0.1)


async def _serve(caller: Caller) -> None:
    from mcp.server.stdio import stdio_server

    from assistants.server import application

    server = application.server_for(caller)
    async with stdio_server() as (receive, send):
        await server.run(receive, send, server.create_initialization_options())
