"""Tells by its meaning that a short page only stands in for the real one, or that a text is cut.

The examples are English, and the embedding model carries them over to its other languages.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from filetext import causes
from filetext.pages import Ending, Page, Unreadable
from language import models

if TYPE_CHECKING:
    import numpy as np

LONGEST, TEASER = 1000, 300  # characters
CLOSE, NEAR = (0.86, 0.02), (0.83, 0.035)  # the cosine to a wall, and its lead over any real page
DOUBT = 0.77, 0.01  # too little to refuse a page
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
    "Something went wrong. An error occurred while loading this page.": causes.WALL,
    "This website is not available in your country.": causes.WALL,
    "You are in a queue, and will be let into the website shortly.": causes.WALL,
    "Confirm your age to enter this website.": causes.WALL,
    "Your browser is out of date, and cannot show this website.": causes.WALL,
    "Turn off your ad blocker to use this website.": causes.WALL,
    "This area is for registered users only.": causes.LOGIN,
    "Your privacy matters to us. Choose how we may use your data.": causes.CONSENT,
    # Short pages that people do want, and that come close.
    "It is sold out, or not available at the moment. Check again later.": "",
    "No dates are free. Please try again later.": "",
    "The building is closed for works. These are the opening hours.": "",
    "Service status: the systems are operational, or have an incident.": "",
    "Status: work on the database is scheduled for 12 June, 22:00 to 23:00 UTC.": "",
    "API status: degraded performance while an upgrade is in progress.": "",
    "Incident: some users cannot sign in. We are investigating.": "",
    "Registration opens soon.": "",
    "Applications are closed, and there are no open positions.": "",
    "Waiting list: 12 people. The waiting time is 20 minutes.": "",
    "The street is closed for repairs until Monday.": "",
    "Latest version: 2.0": "",
    "Delivery: the countries to which we ship.": "",
    "Admission: children under 12 enter free.": "",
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
CALL, HINT = (0.85, 0.015), (0.84, 0.005)  # the same for a block at the end of a text
ENDINGS = {
    "Subscribe to continue reading.": causes.LOGIN,
    "This article is for paying subscribers only.": causes.LOGIN,
    "The rest of this article is reserved for members.": causes.LOGIN,
    "Log in or register to read the full article.": causes.LOGIN,
    "Do you want to read on? Get access to the whole text with a subscription.": causes.LOGIN,
    "Unlock this article. Buy it, or start a free trial.": causes.LOGIN,
    "You have reached your limit of free articles.": causes.LOGIN,
    "Already a subscriber? Sign in.": causes.LOGIN,
    "Keep reading now with a digital subscription or a trial.": causes.LOGIN,
    "You have 60% of this article left to read. The rest is for subscribers.": causes.LOGIN,
    "Create a free account to finish reading this story.": causes.LOGIN,
    # What stands under a text that is whole.
    "Subscribe to our newsletter, and get new articles by e-mail.": "",
    "Sign up for free to receive new posts in your inbox.": "",
    "Subscribe to our channel, podcast or feed, and follow us.": "",
    "Subscribe": "",
    "Log in": "",
    "Do you have an account? Sign in.": "",
    "Log in or register to write a comment on this article.": "",
    "Log in to save this article to your list.": "",
    "Did you like this article? Share it with your friends.": "",
    "Our articles are free for all. Support us with a donation or become a member.": "",
    "Thank you for reading, and for being a subscriber.": "",
    "Read more articles on this topic.": "",
    "Continue reading": "",
    "Read the next article.": "",
    "Download the full text as a PDF.": "",
    "This article first appeared in our printed magazine.": "",
    "All rights reserved. This article may not be copied.": "",
    "A subscription costs 9 euros a month, and can be cancelled at any time.": "",
    "The newspaper said that its number of subscribers has grown.": "",
    "Members get free entry and a discount.": "",
    "Create an account or sign in to order. Add to basket.": "",
    "Start your free trial of our product today.": "",
}


def judged(page: Page) -> Page:
    """Raises `Unreadable` for a wall. Without the small models, it finds nothing."""
    ending, doubt = page.ending, False
    with suppress(models.Unavailable):
        if len(page.text) <= LONGEST and not (page.view and page.view.own_price):
            doubt = _refuse_wall(page)
        # Under a long text, a call to subscribe is often one that a style sheet hides.
        if ending.blocks and not page.is_a_teaser and (ending.is_early or ending.signs):
            ending = replace(ending, signs=ending.signs + _signs_in(ending))
    return replace(page, ending=replace(ending, blocks=()), may_be_a_wall=doubt)


def _refuse_wall(page: Page) -> bool:
    """Returns whether a doubt remains."""
    said = page.text if page.title in page.text + page.url else f"{page.title}\n{page.text}"
    blocks = [each for each in page.text.split("\n\n") if not each.startswith("#")]
    [whole] = _likenesses(EXAMPLES, said)
    if whole.reaches(CLOSE) or whole.reaches(NEAR):
        raise Unreadable(whole.cause)
    # An article's headline and first words drown out the paywall that follows them.
    if blocks and sum(map(len, blocks[:-1])) < TEASER:
        [last] = _likenesses(EXAMPLES, blocks[-1])
        if last.reaches(CLOSE) and last.cause == causes.LOGIN:
            raise Unreadable(causes.LOGIN)
    return whole.reaches(DOUBT)


def _signs_in(ending: Ending) -> int:
    """A plain call to pay for the rest counts twice."""
    found = list(_likenesses(ENDINGS, *ending.blocks))
    return sum(any(each.reaches(bar) for each in found) for bar in (CALL, HINT))


class _Likeness(NamedTuple):
    cause: str
    cosine: float
    lead: float

    def reaches(self, bar: tuple[float, float]) -> bool:
        return self.cosine >= bar[0] and self.lead >= bar[1]


def _likenesses(examples: dict[str, str], *texts: str) -> Iterator[_Likeness]:
    """Of each text, to the nearest example that has a cause."""
    vectors = models.embed([" ".join(each.replace("#", "").split()) for each in texts])
    for row in (vectors @ _embedded(*examples).T).tolist():
        scores = list(zip(row, examples.values(), strict=True))
        best, cause = max(each for each in scores if each[1])
        yield _Likeness(cause, best, best - max(score for score, each in scores if not each))


@cache
def _embedded(*examples: str) -> "np.ndarray":
    return models.embed(list(examples))
