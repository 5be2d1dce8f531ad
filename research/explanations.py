"""What a person is told when a job ends without a whole report."""

from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from language.translation import grouped
from research.providers.description import Provider

LOST = gettext_noop(
    "The request may have reached {vendor}, but no answer to it is known. It was not sent "
    "again, so that it cannot be paid for twice. You can start it anew."
)
OUT_OF_DATE = gettext_noop(
    "This plan is out of date, because its mission's brief has changed since."
)
NOT_FOUND = ("no_answer_found", "no_answer_saved")
FAILURES = {
    "bad_key": gettext_noop("{vendor} refused the API key. An operator needs to correct {key}."),
    "billing": gettext_noop(
        "{vendor} refused for billing reasons. An operator needs to check the paid plan, "
        "balance and spend limits behind {key}."
    ),
    "forbidden": gettext_noop(
        "{vendor} does not allow this. An operator needs to check what {key} may use."
    ),
    "not_found": gettext_noop(
        "{vendor} does not know this agent or model, which may have been retired. An operator "
        "needs to change the agent or model id of {id} in admin, under Providers, or to "
        "correct {base_url} if that is set."
    ),
    "refused": gettext_noop(
        "{vendor} refused the request. If it names the agent or model, an operator needs to "
        "change the id of {id} in admin, under Providers. Otherwise, change the brief or send "
        "smaller attachments."
    ),
    "declined": gettext_noop(
        "{vendor} declined to answer this brief. Reword it, or choose another provider."
    ),
    "search_failed": gettext_noop(
        "Every web search failed at {vendor}, so nothing was read. Try again later."
    ),
    "unreachable": gettext_noop(
        "{vendor} could not be reached, so nothing started. Try again later."
    ),
    "rate_limited": gettext_noop("{vendor} kept answering that it is too busy. Try again later."),
    "not_configured": gettext_noop(
        "This provider is no longer set up. An operator needs to set {key}."
    ),
    "no_tools": gettext_noop("The agent needs at least one tool. Choose one and start again."),
    "no_consent": gettext_noop(
        "Your consent had ended, or private context was switched off, so nothing was sent. "
        "You can give consent again where you started it."
    ),
    "note_withdrawn": gettext_noop(
        "The request repeated an earlier report that drew on a note which is no longer "
        "shared, so it was stopped. Run the mission again for a report without that note."
    ),
    "no_context_server": gettext_noop(
        "The provider can no longer reach this site's context server, so nothing was sent. "
        "Start again."
    ),
    "not_allowed": gettext_noop("Your account may no longer use this provider. Ask an operator."),
    "internal": gettext_noop(
        "The request could not be prepared, so nothing was sent. Tell an operator."
    ),
    "kept_breaking": gettext_noop(
        "Each try to start this was interrupted. Try again, or tell an operator."
    ),
    "run_failed": gettext_noop(
        "The research failed at {vendor}. Try again, perhaps with a narrower brief."
    ),
    "feeds_failed": gettext_noop(
        "No feed could be read. Check the mission's feeds, or ask an operator about DEFAULT_FEEDS."
    ),
    "no_sources": gettext_noop(
        "No source that bears on the question could be read, so there is no report. Try other "
        "words or wider filters, or name pages to read."
    ),
    "search_down": gettext_noop(
        "The search is not working, so nothing could be read. Try again once it is."
    ),
    "nowhere_to_look": gettext_noop(
        "The engine has no search source on this site. Name pages or feeds to read, or ask an "
        "operator about SEARCH_SOURCES."
    ),
    "no_notes": gettext_noop(
        "None of the shared notes matches the question. Try the words that your notes use, or "
        "share another collection."
    ),
    "nothing_shared": gettext_noop(
        "The shared collections hold no note that may be shared. Add one, or share another "
        "collection."
    ),
    "too_many_notes": gettext_noop(
        "Reading every document takes up to 2,000 shared records. Share a smaller collection."
    ),
    "no_documents": gettext_noop(
        "The shared collections hold no document that may be read. Add some, or share another."
    ),
    "no_scholarly_source": gettext_noop(
        "This site searches no scholarly source. Ask an operator about SEARCH_SOURCES."
    ),
    "no_answer_saved": gettext_noop(
        "Nothing in this report's saved pages matches the question. Try other words, or "
        "research further."
    ),
    "no_answer_found": gettext_noop(
        "The passages that were read gave no answer to this. Try other words."
    ),
    "no_source_found": gettext_noop(
        "No page that could be read comes near this sentence. That does not make it false: "
        "the search knows only this site's sources."
    ),
    "report_gone": gettext_noop("The report was deleted before this job could read it."),
    "model_failed": gettext_noop(
        "The model gave no usable answer. An operator can check it with nightbrief doctor."
    ),
    "daily_limit_reached": gettext_noop(
        "A daily limit on the model or on paid search was reached. Your Account page says "
        "when there is room again."
    ),
    "consent_ended": gettext_noop(
        "Your consent ended, or private context was switched off, so the job stopped. You can "
        "give consent again where you started it."
    ),
    "engine_broke": gettext_noop(
        "The engine met an internal error. Tell an operator, whose log has more."
    ),
    "cut_short": gettext_noop(
        "{vendor} stopped before the report was finished. Any text it gave is kept."
    ),
    "too_large": gettext_noop(
        "{vendor} sent more than Nightbrief stores, which is a report of 1,000,000 characters "
        "in a reply of 64 MB. Ask for less."
    ),
    "empty": gettext_noop("{vendor} finished without writing anything. Try again."),
    "unreadable": gettext_noop(
        "{vendor} answered in a form that Nightbrief cannot read. The reply is kept, and an "
        "operator can have it read again after an upgrade."
    ),
    "waited_too_long": gettext_noop(
        "The job waited for a day without being able to start. Ask an operator whether the "
        "site is paused or at its cap."
    ),
    "deadline": gettext_noop(
        "{vendor} did not finish in time. If a report turns up after all, it will appear here "
        "at no charge."
    ),
}
CANCELLERS = {
    "owner": gettext_noop("You cancelled this job."),
    "operator": gettext_noop("An operator cancelled this job."),
    "provider": gettext_noop("The provider cancelled this job. You can start it anew."),
}
REVOKERS = {
    "owner": gettext_noop("This job was stopped when you revoked your consent."),
    "operator": gettext_noop("This job was stopped when an operator revoked your consent."),
}


def of_failure(
    state: str, code: str, provider: Provider, price: int, *, was_cancelled: bool = False
) -> str:
    vendor = provider.vendor
    template = LOST if state == "lost" else FAILURES.get(code, FAILURES["run_failed"])
    key = next(iter(vendor.key_names), _("the key"))
    base_url = f"{vendor.id.upper()}_BASE_URL"
    text = _(template).format(vendor=vendor.shown_name, key=key, id=provider.id, base_url=base_url)
    cancel = _("The cancel came while this job was starting.") + " " if was_cancelled else ""
    return cancel + text[0].upper() + text[1:] + _refund(price)


def of_cancel(by: str, price: int, *, charged: bool, revoked: bool = False) -> str:
    cause = _((CANCELLERS | REVOKERS if revoked else CANCELLERS)[by])
    if charged and price:
        return f"{cause} " + _("It had already started, so its %(price)s credits were charged.") % {
            "price": grouped(price)
        }
    return cause + _refund(price)


def _refund(price: int) -> str:
    return (
        " " + _("The %(price)s credits were refunded.") % {"price": grouped(price)} if price else ""
    )
