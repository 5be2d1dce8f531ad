"""Having a model answer a question from the library's passages."""

from dataclasses import replace

from django.conf import settings
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from library import searching
from library.hits import Hit, Origin, Scope
from plumbing.errors import Refusal
from research.jobs import annotations, catalogue, follow_ups, intake
from research.jobs.clearance import Clearance
from research.jobs.intake import Draft
from research.models import Job, Kind, Order
from research.models.jobs import Excerpt, FromTheLibrary
from research.providers import own
from research.providers.description import Provider
from vault import consents
from vault.models import Consent

MOST_PASSAGES = 10
NO_MODEL = gettext_noop(
    "An answer needs a model. An operator can set LLM_BASE_URL, or a vendor's key."
)
ANOTHER_MODEL = gettext_noop(
    "Another model would answer now. Nothing was sent. Check, and ask again."
)


def writers(*, with_demo: bool = False) -> list[Provider]:
    """The site's own model comes first."""
    able = (p for p in catalogue.configured() if catalogue.has_model(p) and not p.scans_feeds)
    offered = (p for p in able if with_demo or settings.DEMO or not p.is_simulated)
    return sorted(offered, key=lambda p: (p != own.QUICK, p.is_simulated, not p.is_background))


def writer(consent: Consent | None = None) -> Provider | None:
    """Private text goes only to whom the consent names."""
    if consent is None:
        return next(iter(writers()), None)
    named = (p for p in writers(with_demo=True) if catalogue.recipient(p).id == consent.recipient)
    return next(named, None)


def consent_for(scope: Scope) -> Consent | None:
    """That of the scope's mission, if a question may be answered under it."""
    own = consents.in_force().filter(owner=scope.owner, only_records__isnull=True)
    consent = own.filter(mission_id=scope.mission_id).first() if scope.mission_id else None
    return consent if consent and writer(consent) else None


def first(scope: Scope, question: str, *, private: bool) -> Draft:
    """Only with `private` does anything private go, and then only what that mission may send."""
    consent = consents.require(consent_for(scope)) if private else None
    if (provider := writer(consent)) is None:
        raise Refusal(_(NO_MODEL))
    question = intake.clean_brief(question)
    draft = Draft(provider, Order(question), Kind.QUESTION, consent=consent)
    draft = _with_passages(draft, scope, question, 1)
    if not (draft.order.library and draft.order.library.excerpts) and not private:
        raise Refusal(
            _("No report or tracked value matches this, so there is nothing to answer from.")
        )
    return replace(draft, mission_id=scope.mission_id if private else None)


def follow_up(answer: Job, question: str) -> Draft:
    """It searches again, with the first question for what this one leaves unsaid."""
    draft, first = follow_ups.question(answer, question), answer.order
    assert first.library
    scope = Scope(
        answer.owner, **{n: getattr(first.library, n) for n in ("mission_id", "since", "until")}
    )
    turns = [answer, *follow_ups.descendants(answer)]
    used = (e.number for turn in turns if (was := turn.order.library) for e in was.excerpts)
    return _with_passages(draft, scope, f"{question}\n{first.brief}", max(used, default=0) + 1)


def _with_passages(draft: Draft, scope: Scope, query: str, first_number: int) -> Draft:
    consent = draft.consent
    scope = replace(scope, clearance=Clearance(reads_private=consent is not None), with_notes=False)
    found = searching.best(scope, query[: searching.MAX_QUERY])
    hits = [hit for hit in found if _may_go(hit, draft)][:MOST_PASSAGES]
    # A model that has room for few gets the newest.
    hits.sort(key=lambda hit: hit.moment, reverse=True)
    excerpts = (
        Excerpt(
            number,
            " · ".join(filter(None, [hit.title, hit.place])),
            settings.PUBLIC_URL + hit.path,
            hit.day,
            _corrected(hit),
            hit.is_googles,
            hit.job.pk if hit.job else None,
        )
        for number, hit in enumerate(hits, first_number)
    )
    order = replace(
        draft.order,
        library=FromTheLibrary(tuple(excerpts), scope.mission_id, scope.since, scope.until),
        draws_on=tuple({hit.job.pk for hit in hits if hit.job and hit.is_private}),
    )
    return replace(draft, order=order, reads_notes=consent is not None)


def _may_go(hit: Hit, draft: Draft) -> bool:
    """A private value has no receipt to stand on, so it never goes."""
    if hit.origin == Origin.BRIEF or (
        hit.job and hit.job.is_simulated and not draft.provider.is_simulated
    ):
        return False
    return not hit.is_private or bool(
        hit.job and draft.consent and hit.mission_id == draft.consent.mission_id
    )


def _corrected(hit: Hit) -> str:
    marks = annotations.corrections([hit.job]) if hit.job and hit.origin == Origin.REPORT else []
    said = (
        f"The reader corrected “{m.words}” to “{m.text}”."
        for __, m in marks
        if m.words in hit.passage
    )
    return " ".join([hit.passage, *said])
