"""No click spends more than its button showed."""

from collections.abc import Mapping

from django.utils.translation import gettext as _

from credits.wording import after_label
from language.translation import grouped
from plumbing.errors import Conflict, Refusal, Retry

FIELD = "shown_price"


class PriceRose(Conflict):
    code = "price_rose"


def shown_in(data: Mapping[str, object]) -> int | None:
    """The price that a form's button carried. A program that sends none accepts the present one."""
    text = str(data.get(FIELD, ""))
    if text and not (text.isascii() and text.isdecimal() and len(text) < 13):
        raise Refusal(_("The form's price is not a number. Load the page again."))
    return int(text) if text else None


def require_at_most(shown: int | None, price: int) -> None:
    """Call in the transaction that buys, so that the price cannot change in between."""
    if shown is not None and price > shown:
        refusal = PriceRose(
            _(
                "This now costs %(price)s credits, and you agreed to %(shown)s. Nothing "
                "was bought. To go on, agree to the new price."
            )
            % {"price": grouped(price), "shown": grouped(shown)}
        )
        refusal.retry = Retry(_("Agree and go on") + after_label(price), {FIELD: str(price)})
        raise refusal
