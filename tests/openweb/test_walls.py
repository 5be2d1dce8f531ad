"""A page that stands in for the real one is refused at first sight, and a short one is not."""

import pytest

from filetext import causes
from filetext.pages import Unreadable
from openweb.stamps import Stamp

WORDS = "<h1>Hetkinen</h1><p>Tämä sivu ei ole se, jota etsit.</p>"
MENU = "<nav><a href=/>Home</a></nav>"
NOINDEX = "<meta name=ROBOTS content='noindex, nofollow'>"
PAYWALL = '<script type=application/ld+json>{"isAccessibleForFree": "False"}</script>'
NEWS = "<h1>Council approves new tram line</h1><p>The vote came late on Tuesday.</p>"
LONGER = "<p>Kirjautumalla hyväksyt palvelun käyttöehdot ja vahvistat olevasi täysi-ikäinen.</p>"


@pytest.fixture(params=[False, True], ids=["main text", "whole"])
def refusal(request, reader, site):
    def refusal(body):
        try:
            reader.read(site.serve(body), whole=request.param)
        except Unreadable as cause:
            return str(cause)
        return None

    return refusal


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("", causes.NO_TEXT),
        ("<div id=app></div><script src=a.js></script>", causes.NEEDS_JAVASCRIPT),
        ("<div id=recaptcha></div><script src=a.js></script>", causes.NEEDS_JAVASCRIPT),
        ("<p>Ladataan…</p><script src=a.js></script>", causes.NEEDS_JAVASCRIPT),
        (f"{WORDS}<div class=cf-turnstile></div>", causes.BOT_CHECK),
        (f"{WORDS}<iframe src=/captcha/?id=1></iframe>", causes.BOT_CHECK),
        (f"{MENU}{WORDS}<form><input type=password></form>", causes.LOGIN),
        (f"{NOINDEX}{MENU}{WORDS}{LONGER}<input type=password>", causes.LOGIN),
        (f"{PAYWALL}{MENU}{WORDS}", causes.LOGIN),
        (f"{WORDS}<form action=/consent/save><button>Kyllä</button></form>", causes.CONSENT),
        (f"<body class=maintenance-mode>{WORDS}", causes.MAINTENANCE),
        (f"<meta http-equiv=refresh content='0; url=/queue'>{WORDS}", causes.WALL),
    ],
)
def test_markup_tells_a_wall_in_any_language(refusal, body, expected):
    assert refusal(body) == expected


@pytest.mark.parametrize(
    "body",
    [
        f"{NOINDEX}<meta http-equiv=refresh content=60>{WORDS}",
        f"<noscript><meta http-equiv=refresh content='0; url=/plain'></noscript>{WORDS}",
        f"<header><input type=password></header>{WORDS}",
        f"{WORDS}<div hidden><input type=password></div>",
        f"{WORDS}<form><textarea></textarea><div class=g-recaptcha></div></form>",
        f"{WORDS}<script src=/recaptcha/api.js></script>",
        f"{WORDS}<div class=banner><form action=/consent><button>Kyllä</button></form></div>",
        f"{WORDS}<p class=maintenance>Huolto 3.5.</p>",
        f"{PAYWALL}<article>{WORDS}{LONGER * 5}</article>",
    ],
)
def test_a_short_page_with_some_of_that_markup_is_read(refusal, body):
    assert refusal(body) is None


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("<p>Loading...</p>", causes.NEEDS_JAVASCRIPT),
        ("<p>Veuillez activer JavaScript pour continuer.</p>", causes.NEEDS_JAVASCRIPT),
        ("<title>Just a moment...</title><p>This takes a few seconds.</p>", causes.BOT_CHECK),
        ("<p>Подтвердите, что запросы отправляли вы, а не робот</p>", causes.BOT_CHECK),
        ("<h1>Rates rise</h1><p>Subscribe to continue reading.</p>", causes.LOGIN),
        (f"{NEWS}<p>This article is only available to subscribers.</p>", causes.LOGIN),
        (f"{NEWS}<p>Abonnez-vous pour lire la suite.</p>", causes.LOGIN),
        (f"{NEWS}<p>Sign in to leave a comment.</p>", None),
        ("<h1>Newsletter</h1><p>Subscribe to our newsletter for monthly news.</p>", None),
        ("<h1>Membership</h1><p>Members pay 40 pounds a year and get the magazine.</p>", None),
        ("<h1>Status</h1><p>Scheduled maintenance is in progress. The API may be slow.</p>", None),
        ("<h1>Status</h1><p>We are investigating login failures for some users.</p>", None),
        ("<p>Briefly unavailable for scheduled maintenance.</p>", causes.MAINTENANCE),
        ("<p>Please log in to view this paper.</p>", causes.LOGIN),
        ("<p>Bitte melden Sie sich an, um fortzufahren.</p>", causes.LOGIN),
        ("<p>Wir und unsere Partner brauchen Ihre Zustimmung.</p>", causes.CONSENT),
        ("<h1>メンテナンス中</h1><p>ただいまメンテナンス中です。</p>", causes.MAINTENANCE),
        ("<h1>Stub</h1><p>Alder is a village in Jutland.</p>", None),
        ("<h1>Stub</h1><p>A CAPTCHA is a test that tells people from robots.</p>", None),
        ("<h1>Stub</h1><p>Just a Moment is a song from 2005.</p>", None),
        ("<h1>Status</h1><p>The API is degraded. We are investigating.</p>", None),
        ("<p>Aucun rendez-vous disponible. Veuillez réessayer plus tard.</p>", None),
        ("<p>Das Hallenbad ist wegen Wartungsarbeiten geschlossen.</p>", None),
    ],
)
def test_meaning_tells_a_wall_from_a_short_page(small_models, refusal, body, expected):
    assert refusal(body) == expected


def test_a_selector_overrules_the_judgement(small_models, reader, site):
    url = site.serve("<body class=maintenance><h1>Acme</h1><p>Please log in to continue.</p>")

    assert reader.look(url, Stamp(), "p")[0].text == "Please log in to continue."
