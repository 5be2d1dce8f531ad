"""Telling a person what has become of their notes, once they have revoked a consent."""

from django.utils.text import get_text_list
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from missions import receipts
from research.jobs import catalogue
from research.models import Job, State
from vault.models import AuditRow, Consent, Receipt


def describe(consent: Consent) -> str:
    name, jobs = catalogue.recipient_name(consent.recipient), Job.objects.filter(consent=consent)
    sentences = [_("Consent is revoked, and access has ended.")]
    sent = Receipt.objects.filter(
        mission_id=consent.mission_id,
        created_at__gte=consent.created_at,
        rows__outcome=AuditRow.Outcome.SENT,
    )
    if recipients := sorted(set(map(receipts.recipient_of, sent.distinct()))):
        names = get_text_list([*recipients], _("and"))
        sentences.append(_("What was sent to %(names)s cannot be recalled.") % {"names": names})
    else:
        sentences.append(_("The receipts show nothing sent under this consent."))
    if jobs.filter(state=State.SUBMITTING, is_preparing=False).exists():
        sentences.append(
            _(
                "A request is on its way to %(name)s. Its job is cancelled as soon as that is "
                "answered, and the answer is discarded."
            )
            % {"name": name}
        )
    elif recipients and not jobs.exclude(sealed_upstream_id=b"").exists():
        sentences.append(
            _("No deletion is asked for, since Nightbrief knows of no job stored there.")
        )
    if stored := jobs.exclude(sealed_upstream_id=b"").count():
        asks = ngettext(
            "Nightbrief asks %(name)s to delete the job that it stores.",
            "Nightbrief asks %(name)s to delete the %(count)s jobs that it stores.",
            stored,
        )
        sentences.append(asks % {"name": name, "count": stored})
    return " ".join(sentences)
