"""An amount of credits as a button or a list shows it."""

from django.template import Library

register = Library()


@register.filter
def in_credits(amount: int) -> str:
    return f"{amount:,} credits" if amount else "free"


@register.filter
def a_run(amount: int) -> str:
    return f"{amount:,} credits a run" if amount else "free"
