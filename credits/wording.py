"""An amount of credits as a button or a list shows it."""

from django.template import Library

register = Library()


@register.filter
def after_label(amount: int, unit: str = "credits") -> str:
    """What follows a button's words. A button that costs nothing says nothing of it."""
    return f" · {amount:,} {unit}" if amount else ""
