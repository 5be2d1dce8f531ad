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

LONGEST, TEASER = 1000, 300  # characters
CLOSE, NEAR = (0.86, 0.02), (0.83, 0.035)  # the cosine to a wall, and its lead over any real page
EXAMPLES = {
    "Verify that you are a human and not a robot to continue to this website.": causes.BOT_CHECK,
    "Just a moment. We are checking your browser.": causes.BOT_CHECK,
    "Access denied. Your request to this website was blocked.": causes.BOT_CHECK,
    "We have noticed unusual requests from your network.": causes.BOT_CHECK,
    "Please log in to continue.": causes.LOGIN,
    "You must sign in to see this content.": causes.LOGIN,
    "Subscribe to continue reading. This article is for paying members only.": causes.LOGIN,
    "Read the rest with a subscription. Already a subscriber? Sign in.": causes.LOGIN,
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
    "API status: degraded performance while an upgrade is in progress.": "",
    "Incident: some users cannot sign in. We are investigating.": "",
    "Registration opens soon.": "",
    "Newsletter: get our news by e-mail every month.": "",
    "Log in to write a comment.": "",
    "Membership: what members get, and the yearly fee.": "",
    "Privacy policy: we do not track you, and keep only one cookie.": "",
    "Release notes: this version fixes a fault in the sign-in form.": "",
    "About us: we repair and maintain machines, and send out news.": "",
    "A product, a service and its price.": "",
    "Help: how to change your account's password in the settings.": "",
    "API reference: the endpoint for authentication and its parameters.": "",
    "Glossary: this HTTP status code means that the server denies a request.": "",
    "Definition: a CAPTCHA is a test of whether a user is human.": "",
    "Encyclopedia: JavaScript, cookies and CAPTCHAs are technologies that websites use.": "",
}


def refuse_wall(page: Page) -> None:
    """Without the small models, it refuses nothing."""
    if len(page.text) > LONGEST or (page.view and page.view.own_price):
        return
    said = page.text if page.title in page.text + page.url else f"{page.title}\n{page.text}"
    blocks = [each for each in page.text.split("\n\n") if not each.startswith("#")]
    with suppress(models.Unavailable):
        if cause := _cause(said, CLOSE, NEAR):
            raise Unreadable(cause)
        # An article's headline and first words drown out the paywall that follows them.
        is_a_teaser = blocks and sum(map(len, blocks[:-1])) < TEASER
        if is_a_teaser and _cause(blocks[-1], CLOSE) == causes.LOGIN:
            raise Unreadable(causes.LOGIN)


def _cause(text: str, *bars: tuple[float, float]) -> str:
    closeness = models.embed([" ".join(text.replace("#", "").split())])[0] @ _examples().T
    scores = list(zip(closeness.tolist(), EXAMPLES.values(), strict=True))
    (best, cause), real = max(scores), max(score for score, each in scores if not each)
    return cause if any(best >= max(close, real + lead) for close, lead in bars) else ""


@cache
def _examples() -> "np.ndarray":
    return models.embed(list(EXAMPLES))
