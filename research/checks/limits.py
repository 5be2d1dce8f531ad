"""What a check opens and compares, and what it leaves."""

from language.translation import gettext as _
from language.translation import gettext_noop
from research.reports import links
from research.reports.content import Source

MAX_PAGES = 200
MAX_SENTENCE = 2000  # the characters that are compared
NO_ADDRESS = gettext_noop("The source has no web address, so it cannot be opened.")


def why_not_opened(source: Source) -> str:
    if links.is_redirect(source):
        return _(links.NEVER_FOLLOWED)
    return "" if links.is_web_url(source.url) else _(NO_ADDRESS)
