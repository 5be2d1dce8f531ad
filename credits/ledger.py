"""Every movement of credits: an entry and the account's totals, in one transaction."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from uuid import UUID

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet, Sum
from django.utils.translation import gettext as _

from accounts.models import User
from credits.models import NO_REASON, OPENING, SETTLEMENTS, Account, Entry, EntryKind
from language.translation import grouped
from plumbing.errors import Refusal

MAX_GRANTED = 10**15
TOTALS = ("granted", "available", "held", "spent")
EFFECTS: dict[str, dict[str, int]] = {
    EntryKind.GRANT: {"granted": +1, "available": +1},
    EntryKind.WITHDRAWAL: {"granted": -1, "available": -1},
    EntryKind.HOLD: {"available": -1, "held": +1},
    EntryKind.CAPTURE: {"held": -1, "spent": +1},
    EntryKind.RELEASE: {"held": -1, "available": +1},
}


class TooFewCredits(Refusal):
    status = 402
    code = "insufficient_credits"

    def __init__(self, needed: int, available: int, *, is_plan: bool = False) -> None:
        if is_plan:
            text = _(
                "With its research, this plan needs %(needed)s credits and %(available)s are "
                "available. Nothing was held. An operator can add credits."
            )
        else:
            text = _(
                "This needs %(needed)s credits and %(available)s are available. "
                "Nothing was held. An operator can add credits."
            )
        super().__init__(text % {"needed": grouped(needed), "available": grouped(available)})


def balance(user: User) -> Account:
    return Account.objects.filter(user=user).first() or Account(user=user)


def require(user: User, needed: int, *, is_plan: bool = False) -> None:
    """For a purchase in parts, of which only the first is held now."""
    if needed > (available := balance(user).available):
        raise TooFewCredits(needed, available, is_plan=is_plan)


@transaction.atomic
def grant(
    user: User, amount: int, *, note: str, actor: User | None = None, once_key: str = ""
) -> bool:
    """Add credits, or take some back. Returns False if this `once_key` has been used."""
    account = _lock(user.pk)
    if once_key and account.entries.filter(once_key=once_key).exists():
        return False
    if amount > 0 and account.granted + amount > MAX_GRANTED:
        text = _("An account can be granted at most %(most)s credits. None was added.")
        raise Refusal(text % {"most": grouped(MAX_GRANTED)})
    kind = EntryKind.GRANT if amount >= 0 else EntryKind.WITHDRAWAL
    _post(account, Entry(kind=kind, amount=abs(amount), note=note, actor=actor, once_key=once_key))
    return True


@transaction.atomic
def hold(user: User, amount: int, *, job_id: UUID, note: str) -> None:
    _post(_lock(user.pk), Entry(kind=EntryKind.HOLD, amount=amount, job_id=job_id, note=note))


@transaction.atomic
def settle(job_id: UUID, *, capture: bool) -> None:
    """Capture or release the job's hold. The database refuses a second settlement."""
    if held := Entry.objects.filter(job_id=job_id, kind=EntryKind.HOLD).first():
        kind = EntryKind.CAPTURE if capture else EntryKind.RELEASE
        entry = Entry(kind=kind, amount=held.amount, job_id=job_id, note=held.note)
        _post(_lock(held.account_id), entry)


def erase_reasons(user: User) -> None:
    """What operators wrote on this person's entries, and on others' if it names the person."""
    names = filter(None, [user.username, user.email, user.get_full_name()])
    mention = re.compile(rf"(?<!\w)({'|'.join(map(re.escape, names))})(?!\w)", re.IGNORECASE)
    written = Entry.objects.exclude(actor=None).exclude(note__in=[NO_REASON, OPENING])
    for pk, account_id, note in list(written.values_list("pk", "account", "note")):
        if account_id == user.pk or mention.search(note):
            Entry.objects.filter(pk=pk).update(note=NO_REASON)


def open_holds() -> QuerySet[Entry]:
    settled = Entry.objects.filter(job_id=OuterRef("job_id"), kind__in=SETTLEMENTS)
    return Entry.objects.filter(~Exists(settled), kind=EntryKind.HOLD)


def differences() -> Iterator[str]:
    """Where an account's totals are not the sum of its entries."""
    sums: defaultdict[int, Counter[str]] = defaultdict(Counter)
    for account_id, kind, amount in Entry.objects.values_list("account", "kind").annotate(
        Sum("amount")
    ):
        sums[account_id].update({total: sign * amount for total, sign in EFFECTS[kind].items()})
    for account in Account.objects.select_related("user"):
        for total in TOTALS:
            if (stored := getattr(account, total)) != (summed := sums[account.pk][total]):
                yield f"{account}: {total} is {stored}, but the entries add up to {summed}"


def _lock(user_id: int) -> Account:
    return Account.objects.select_for_update().get_or_create(user_id=user_id)[0]


def _post(account: Account, entry: Entry) -> None:
    if entry.amount == 0:
        return
    effects = EFFECTS[entry.kind]
    if effects.get("available") == -1 and entry.amount > account.available:
        raise TooFewCredits(entry.amount, account.available)
    for total, sign in effects.items():
        setattr(account, total, getattr(account, total) + sign * entry.amount)
    account.save()
    entry.account = account
    entry.save()
