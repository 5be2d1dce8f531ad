"""A citation or a notice keeps its address after the note, report or mission there is deleted."""

import re
from typing import Any

from django.conf import settings
from django.template import Library, RequestContext
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _

from missions.models import Mission, Run
from research.models import Job
from vault.models import Record

register = Library()
ID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"


@register.simple_block_tag(takes_context=True)
def stored_links(context: RequestContext, content: str) -> SafeString:
    """Keeps only the words of each link to something of ours that this reader cannot open."""
    link = re.compile(
        rf'<a [^>]*?href="(?:{re.escape(settings.PUBLIC_URL)})?/(notes|research|missions|runs)/'
        rf'({ID})/(?:[?#][^"]*)?"[^>]*>(.*?)</a>',
        re.DOTALL,
    )
    tables: dict[str, Any] = {
        "notes": Record.objects,
        "research": Job.objects.filter(erased_at=None),
        "missions": Mission.objects,
        "runs": Run.objects,
    }
    found = link.findall(content)
    there: set[tuple[str, str]] = set()
    for kind, rows in tables.items():
        if ids := {id for each, id, _words in found if each == kind}:
            own = rows.filter(owner=context.request.user.pk, pk__in=ids).values_list(
                "pk", flat=True
            )
            there |= {(kind, str(id)) for id in own}

    def shown(match: re.Match[str]) -> str:
        if (match[1], match[2]) in there:
            return match[0]
        return _("%(link)s (not available)") % {"link": match[3]}

    return SafeString(link.sub(shown, content))
