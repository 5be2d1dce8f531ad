"""Telling a person what has become of their notes, once they have revoked a consent."""

from django.utils.text import get_text_list

from missions import receipts
from research.jobs import catalogue
from research.models import Job, State
from vault.models import AuditRow, Consent, Receipt


def describe(consent: Consent) -> str:
    name, jobs = catalogue.recipient_name(consent.recipient), Job.objects.filter(consent=consent)
    sentences = ["Consent is revoked, and access has ended."]
    sent = Receipt.objects.filter(
        mission_id=consent.mission_id,
        created_at__gte=consent.created_at,
        rows__outcome=AuditRow.Outcome.SENT,
    )
    if recipients := sorted(set(map(receipts.recipient_of, sent.distinct()))):
        sentences.append(f"What was sent to {get_text_list(recipients, 'and')} cannot be recalled.")
    else:
        sentences.append("The receipts show nothing sent under this consent.")
    if jobs.filter(state=State.SUBMITTING, is_preparing=False).exists():
        sentences.append(
            f"A request is on its way to {name}. Its job is cancelled as soon as that is "
            "answered, and the answer is discarded."
        )
    elif recipients and not jobs.exclude(sealed_upstream_id=b"").exists():
        sentences.append("No deletion is asked for, since Nightbrief knows of no job stored there.")
    if stored := jobs.exclude(sealed_upstream_id=b"").count():
        them = "the job" if stored == 1 else f"the {stored} jobs"
        sentences.append(f"Nightbrief asks {name} to delete {them} that it stores.")
    return " ".join(sentences)
