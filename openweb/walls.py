"""Tells by its meaning that a short page only stands in for the real one.

The examples are English, and the embedding model carries them over to its other languages.
"""

from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING

from filetext import causes
from filetext.pages import Page, Unreadable
from language import models

if TYPE_CHECKING:
    import numpy as np

LONGEST = 1000  # characters
BARS = ((0.83, 0.035), (0.86, 0.02))  # the cosine to a wall, and its lead over any real page
EXAMPLES = {
    "Verify that you are a human and not a robot to continue to this website.": causes.BOT_CHECK,
    "Just a moment. We are checking your browser.": causes.BOT_CHECK,
    "Access denied. Your request to this website was blocked.": causes.BOT_CHECK,
    "We have noticed unusual requests from your network.": causes.BOT_CHECK,
    "Please log in to continue.": causes.LOGIN,
    "You must sign in to see this content.": causes.LOGIN,
    "Subscribe to continue reading. This article is for paying members only.": causes.LOGIN,
    "We and our partners use cookies and need your consent. Accept or reject.": causes.CONSENT,
    "This site uses cookies to personalise content and adverts. Do you agree?": causes.CONSENT,
    "This website is down for maintenance. We will be back soon.": causes.MAINTENANCE,
    "We are currently under maintenance.": causes.MAINTENANCE,
    "Loading, please wait...": causes.NEEDS_JAVASCRIPT,
    "Please enable JavaScript to use this website.": causes.NEEDS_JAVASCRIPT,
    # Short pages that people do want, and that come close.
    "It is sold out, or not available at the moment. Check again later.": "",
    "No dates are free. Please try again later.": "",
    "The building is closed for works. These are the opening hours.": "",
    "Service status: the systems are operational, or have an incident.": "",
    "Status: work on the database is scheduled for 12 June, 22:00 to 23:00 UTC.": "",
    "Registration opens soon.": "",
    "Release notes: this version fixes a fault in the sign-in form.": "",
    "About us: we repair and maintain machines, and send out news.": "",
    "A product, a service and its price.": "",
    "Help: how to change your account's password in the settings.": "",
    "API reference: the endpoint for authentication and its parameters.": "",
    "Encyclopedia: JavaScript, cookies and CAPTCHAs are technologies that websites use.": "",
}


def refuse_wall(page: Page) -> None:
    """Without the small models, it refuses nothing."""
    if len(page.text) > LONGEST or (page.view and page.view.own_price):
        return
    said = page.text if page.title in page.text + page.url else f"{page.title}\n{page.text}"
    with suppress(models.Unavailable):
        closeness = models.embed([" ".join(said.replace("#", "").split())])[0] @ _examples().T
        scores = list(zip(closeness.tolist(), EXAMPLES.values(), strict=True))
        (best, cause), real = max(scores), max(score for score, each in scores if not each)
        if any(best >= max(close, real + lead) for close, lead in BARS):
            raise Unreadable(cause)


@cache
def _examples() -> "np.ndarray":
    return models.embed(list(EXAMPLES))
