"""PDFs and images that go with a mission's brief."""

from collections.abc import Sequence
from uuid import UUID

import filetype
from django.db.models import QuerySet, Sum

from accounts.models import User
from plumbing.errors import Refusal, TooLarge
from research.models import Attachment

MAX_BYTES = 20 * 2**20
MAX_FILES = 20
TYPES = {"application/pdf", "image/png", "image/jpeg", "image/webp", "image/gif"}


def of_mission(mission_id: UUID) -> QuerySet[Attachment]:
    return (
        Attachment.objects.filter(mission_id=mission_id).defer("sealed_data").order_by("created_at")
    )


def attach(owner: User, mission_id: UUID, files: Sequence[tuple[str, bytes]]) -> None:
    stored = of_mission(mission_id)
    size = sum(len(data) for _, data in files) + (stored.aggregate(n=Sum("size"))["n"] or 0)
    if size > MAX_BYTES or len(files) + stored.count() > MAX_FILES:
        raise TooLarge(
            f"A mission takes up to {MAX_FILES} attachments of {MAX_BYTES // 2**20} MB in all."
        )
    for name, data in files:
        # The bytes decide: names and the browser's label are often wrong.
        mime = filetype.guess_mime(data) if data else None
        if mime not in TYPES:
            raise Refusal(f"{name} is not a PDF or a PNG, JPEG, WebP or GIF image.")
        attachment = Attachment(owner=owner, mission_id=mission_id, mime=mime, size=len(data))
        attachment.name, attachment.data = name, data
        attachment.save()
