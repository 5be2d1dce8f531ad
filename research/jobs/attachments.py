"""A brief's files. Vendors take PDFs and images, and the engine whatever notes import."""

from collections.abc import Sequence
from pathlib import PurePath
from uuid import UUID

import filetype
from django.db.models import QuerySet, Sum
from django.utils.translation import gettext as _

from accounts.models import User
from plumbing.errors import Refusal, TooLarge
from research.models import Attachment
from vault import readers

MAX_BYTES = 20 * 2**20
MAX_FILES = 20
TYPES = {"application/pdf", "image/png", "image/jpeg", "image/webp", "image/gif"}

Files = Sequence[tuple[str, bytes]]


def of_mission(mission_id: UUID) -> QuerySet[Attachment]:
    return (
        Attachment.objects.filter(mission_id=mission_id).defer("sealed_data").order_by("created_at")
    )


def attach(owner: User, mission_id: UUID | None, files: Files) -> tuple[UUID, ...]:
    """Without a mission, they must be given to a job in the same transaction."""
    stored = of_mission(mission_id) if mission_id else Attachment.objects.none()
    size = sum(len(data) for __, data in files) + (stored.aggregate(n=Sum("size"))["n"] or 0)
    if size > MAX_BYTES or len(files) + stored.count() > MAX_FILES:
        raise TooLarge(
            _("A brief takes up to %(most)s attachments of %(other_most)s MB in all.")
            % {"most": MAX_FILES, "other_most": MAX_BYTES // 2**20}
        )
    ids = []
    for name, data in files:
        # The bytes decide: names and the browser's label are often wrong.
        mime = guess if data and (guess := filetype.guess_mime(data)) in TYPES else ""
        if not (mime or (data and PurePath(name).suffix.lower() in {*readers.SUFFIXES, ".zip"})):
            raise Refusal(
                _("%(name)s is empty, or is no document, PDF or image that can be read.")
                % {"name": name}
            )
        attachment = Attachment(owner=owner, mission_id=mission_id, mime=mime, size=len(data))
        attachment.name, attachment.data = name, data
        attachment.save()
        ids.append(attachment.pk)
    return tuple(ids)
