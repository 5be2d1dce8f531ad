"""An amount of credits as a button or a list shows it."""

from django.template import Library
from django.utils.translation import gettext as _

from language.translation import grouped

register = Library()


@register.filter
def after_label(amount: int, unit: str = "") -> str:
    """What follows a button's words. A button that costs nothing says nothing of it."""
    unit = unit or _("credits")
    return f" · {grouped(amount)} {unit}" if amount else ""
