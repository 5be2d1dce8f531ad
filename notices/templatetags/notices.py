from django.template import Library

from accounts.models import User
from notices.models import Channel

register = Library()


@register.filter
def has_switched_off_address(user: User) -> bool:
    return Channel.objects.filter(owner=user, is_off=True).exists()
