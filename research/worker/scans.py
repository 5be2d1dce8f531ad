"""What a feed scan needs to know beyond its brief: its limits, and the scans before it."""

from dataclasses import replace

from language.detection import language_of
from research.jobs import filtering
from research.jobs.languages import language_named
from research.models import Job, Reply, State
from research.providers.contract import Request

REMEMBERED_SCANS = 200


def complete(request: Request, job: Job) -> Request:
    """A scan for another objective does not count, as what it set aside may be news now."""
    order = job.order
    language = language_named(order.language)[0] or language_of(order.brief) or ""
    earlier = []
    if job.mission_id:
        replies = Reply.objects.filter(
            job__mission_id=job.mission_id,
            job__provider_id=job.provider_id,
            job__state=State.COMPLETED,
        )
        recent = replies.select_related("job").order_by("-created_at")[:REMEMBERED_SCANS]
        earlier = [reply for reply in recent if reply.job.order.brief == order.brief]
    return replace(
        request,
        language=language,
        filters=filtering.with_avoided(order.filters, order.avoid),
        time_frame=order.time_frame,
        avoid=order.avoid,
        last_scan=earlier[0].created_at if earlier else None,
        already_reported=frozenset(order.already_reported).union(*map(_items, earlier)),
    )


def items_reported_by(job: Job) -> frozenset[str]:
    """Their fingerprints, which hold no title and no address."""
    return frozenset().union(*map(_items, Reply.objects.filter(job=job)))


def _items(reply: Reply) -> frozenset[str]:
    from research.providers.feeds import reported_keys

    return reported_keys(reply.body)
