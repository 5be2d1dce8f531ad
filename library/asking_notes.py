"""Asking the notes that a search has found, under a consent for that one question."""

from collections.abc import Collection
from uuid import UUID, uuid4

from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from accounts.models import Site, User
from library import answering
from plumbing.errors import Refusal
from research.jobs import catalogue, intake
from research.jobs.intake import Draft, Intent
from research.models import Job, Kind, Order
from research.models.jobs import FromTheLibrary
from research.providers import own
from research.providers.description import Provider
from vault import consents, withholding
from vault.models import Consent, Record

NONE_TICKED = gettext_noop(
    "Tick a note that may be shared. A copy of an unticked one stays back too."
)
NONE_LEFT = gettext_noop(
    "Nothing was asked. Since that page was shown, those notes were marked “Never share”, "
    "kept back as copies of withheld text, or deleted."
)


def reader() -> Provider:
    """Without a model that may be given notes, the engine quotes them."""
    return next((p for p in answering.writers() if catalogue.recipient(p).retention), own.QUICK)


def may_go(owner: User, ids: Collection[UUID], unticked: Collection[UUID] = ()) -> list[Record]:
    """Those that are not withheld, and repeat no text that is withheld or unticked."""
    rows = Record.objects.filter(owner=owner, pk__in=ids, never_share=False)
    copies = withholding.Screen.of(owner.pk, None, unticked).stopped(rows)
    return list(rows.exclude(pk__in=copies).select_related("collection"))


def withheld(owner: User, ids: Collection[UUID]) -> dict[UUID, str]:
    """The badge of each note that may not be shared."""
    rows = Record.objects.filter(owner=owner, pk__in=ids)
    marked = rows.filter(never_share=True).values_list("pk", flat=True)
    copies = withholding.Screen.of(owner.pk).stopped(rows) if ids else set()
    return dict.fromkeys(copies, _("Kept back")) | dict.fromkeys(marked, _("Never share"))


@transaction.atomic
def ask(
    owner: User,
    question: str,
    notes: Collection[Record],
    *,
    recipient: str,
    at_most: int | None,
    intent: Intent,
) -> Job:
    """The job belongs to no mission, so nothing else can use its consent."""
    Site.lock()
    if earlier := intent.job(owner):
        return earlier
    if catalogue.recipient(provider := reader()).id != recipient:
        raise Refusal(_(answering.ANOTHER_MODEL))
    if not notes:
        raise Refusal(_(NONE_TICKED))
    consent = consents.give(
        owner,
        mission_id=uuid4(),
        collections=list({each.collection for each in notes}),
        only_records=[each.pk for each in notes],
        recipient=recipient,
        mode=Consent.Mode.NOTES_ONLY,
        days=1,  # as long as a job may wait
    )
    order = Order(intake.clean_brief(question), library=FromTheLibrary())
    draft = Draft(
        provider, order, Kind.QUESTION, consent=consent, reads_notes=True, at_most=at_most
    )
    return intake.accept(owner, draft, intent)
