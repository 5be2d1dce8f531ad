"""Why a document that arrived could not be read."""

from language.translation import gettext_noop

BOT_CHECK = gettext_noop("It shows a check for robots in place of its text.")
LOGIN = gettext_noop("It shows a login or a paywall in place of its text.")
CONSENT = gettext_noop("It asks for consent to cookies in place of its text.")
MAINTENANCE = gettext_noop("It shows a maintenance notice in place of its text.")
WALL = gettext_noop(
    "It shows something else in place of its text, such as a wall or a maintenance notice."
)
NEEDS_JAVASCRIPT = gettext_noop("It shows its text only with JavaScript.")
NO_TEXT = gettext_noop("It has no text.")
SCANNED = gettext_noop("It is a PDF without a text layer.")
NOT_RECOGNISED = gettext_noop("No text in Latin, Chinese or Japanese script was recognised in it.")
PASSWORD = gettext_noop("It is a PDF that needs a password.")
DAMAGED = gettext_noop("It is damaged or too complex to read.")
TOO_SLOW = gettext_noop("Extracting its text took too long.")
UNSUPPORTED = gettext_noop("It is not a web page, a document or plain text.")
