"""Recognises pages that stand in for the real one. A page is never refused for being short."""

import re

from filetext import causes
from filetext.pages import Unreadable

MAX_STUB = 1500
BOT_CHECK = re.compile(
    r"^(?:# )?(?:just a moment(?:\.\.\.|…)|attention required!|pardon our interruption)"
    r"|checking (?:your browser|if the site connection)|are you a (?:robot|human)\?"
    r"|(?:verify|verifying|confirm|prove|making sure) (?:that )?you(?: are|'re|’re) "
    r"(?:a human|human|not a (?:ro)?bot)|(?:complete|solve) the (?:security check|captcha)"
    r"|unusual traffic from your|enable javascript and cookies to continue"
    r"|you don't have permission to access",
    re.IGNORECASE,
)
LOGIN = re.compile(
    r"\b(?:sign ?in|log ?in|subscribe|register|sign up)\b[^.]{0,40}\bto "
    r"(?:continue|read|view|access|see|keep reading|unlock)\b|\bplease (?:sign|log) ?in\b"
    r"|\byou (?:must|need to) (?:be )?(?:log|sign)(?:ged|ed)? ?in\b|already a subscriber\?"
    r"|\bthis \w+ is (?:only )?(?:available )?(?:only )?(?:to|for) (?:\w+ )?(?:subscriber|member)s",
    re.IGNORECASE,
)
JAVASCRIPT = re.compile(
    r"\b(?:enable|turn on|activate) javascript|javascript (?:is|must be) (?:required|disabled|enab)"
    r"|(?:app|site|page|application) (?:requires|needs) javascript|without javascript enabled"
    r"|^(?:# )?(?:loading|please wait)(?: \w+)?\W*$",
    re.IGNORECASE,
)
# Each pattern with the amount of other text that makes the page worth reading all the same.
STUBS = (
    (BOT_CHECK, 600, causes.BOT_CHECK),
    (LOGIN, 120, causes.LOGIN),
    (JAVASCRIPT, 60, causes.NEEDS_JAVASCRIPT),
)


def refuse_stub(blocks: list[str], *, title: str, has_scripts: bool, asks_password: bool) -> None:
    if sum(map(len, blocks)) > MAX_STUB:
        return
    prose = [block for block in blocks if not re.match("#+ ", block)]
    for pattern, enough, cause in STUBS:
        if any(map(pattern.search, [title, *blocks])):
            rest = sum(len(block) for block in prose if not pattern.search(block))
            if rest < enough:
                raise Unreadable(cause)
    if asks_password and not any(len(block) > 60 for block in prose):
        raise Unreadable(causes.LOGIN)
    if not any(re.search(r"\w", block) for block in prose):
        raise Unreadable(causes.NEEDS_JAVASCRIPT if has_scripts else causes.NO_TEXT)
