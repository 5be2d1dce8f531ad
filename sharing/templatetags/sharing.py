"""For the pages of reports and tables, whose apps lie below this one."""

from django.template import Library

from missions.models import Mission
from research.models import Job
from sharing import links, rules

register = Library()
register.filter("why_not_shared", rules.why_not)


@register.filter
def has_links(shared: Job | Mission) -> bool:
    """They can be revoked also while they do not open."""
    return links.live(shared.links.all()).exists()
