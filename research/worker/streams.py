"""Live thinking: one worker listens to every running job's stream. It never decides a state."""

import asyncio
import logging
from collections import defaultdict
from contextlib import suppress
from typing import Self
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet

from research.jobs import catalogue
from research.models import ON_THE_ENGINE, Job, State
from research.providers.contract import StreamingClient, Thought, Unavailable
from research.providers.description import Feature
from research.providers.registry import PROVIDERS

logger = logging.getLogger(__name__)

MAX_STREAMS = 250
OPENED_AT_ONCE = 10  # when many jobs end together, the next ones' streams would delay their reports
MAX_THOUGHTS = 500
MAX_THOUGHT_LENGTH = 5000
RECONNECT_SECONDS = 1.0
MAX_RECONNECT_SECONDS = 60


def thinking() -> QuerySet[Job]:
    streaming = [id for id in catalogue.reachable() if Feature.THOUGHTS in PROVIDERS[id].features]
    return Job.objects.filter(~ON_THE_ENGINE, state=State.RUNNING, provider_id__in=streaming)


class Listener:
    """Takes turns between its event loop and the database, which must not run inside one."""

    def __init__(self) -> None:
        self.runner = asyncio.Runner()
        self.streams: dict[UUID, asyncio.Task[None] | None] = {}
        self.heard: defaultdict[UUID, list[Thought]] = defaultdict(list)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.runner.close()

    def listen(self, seconds: float) -> bool:
        """Returns whether any job is still thinking."""
        wanted = set(thinking().order_by("submitted_at").values_list("pk", flat=True)[:MAX_STREAMS])
        for job_id in self.streams.keys() - wanted:
            if stream := self.streams.pop(job_id):
                stream.cancel()
        for job in Job.objects.filter(pk__in=wanted - self.streams.keys())[:OPENED_AT_ONCE]:
            self.streams[job.pk] = self._open(job)
        if wanted:
            self.runner.run(asyncio.sleep(seconds))
        while self.heard:
            _save(*self.heard.popitem())
        return bool(wanted)

    def _open(self, job: Job) -> asyncio.Task[None] | None:
        try:
            client = catalogue.client(job.provider)
            assert isinstance(client, StreamingClient)
            follow = self._follow(client, job.pk, job.upstream_id, job.stream_cursor or None)
        except Exception:
            logger.exception("the stream of job %s could not be opened", job.pk)
            return None
        return self.runner.get_loop().create_task(follow)

    async def _follow(
        self, client: StreamingClient, job_id: UUID, upstream_id: str, cursor: str | None
    ) -> None:
        pause, seen = RECONNECT_SECONDS, set()
        while True:
            with suppress(Unavailable):
                async for thought in client.think(upstream_id, cursor):
                    cursor = thought.event_id or cursor
                    if (thought.text or thought.event_id) and thought not in seen:
                        seen.add(thought)
                        self.heard[job_id].append(thought)
                        pause = RECONNECT_SECONDS
            await asyncio.sleep(pause)
            pause = min(2 * pause, MAX_RECONNECT_SECONDS)


@transaction.atomic
def _save(job_id: UUID, heard: list[Thought]) -> None:
    """Few events have an id, so a resumed stream repeats some. The text tells them apart."""
    job = Job.objects.select_for_update(no_key=True).filter(pk=job_id, state=State.RUNNING).first()
    if job is None:
        return
    texts = [*job.thoughts, *(each.text[:MAX_THOUGHT_LENGTH] for each in heard if each.text)]
    job.thoughts = tuple(dict.fromkeys(texts))[:MAX_THOUGHTS]
    if ids := [each.event_id for each in heard if each.event_id]:
        job.stream_cursor = ids[-1]
    job.save(update_fields=["sealed_thoughts", "sealed_stream_cursor"])
