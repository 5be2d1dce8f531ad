"""Recognises by its markup a page that stands in for the real one. Being short is not enough."""

from dataclasses import dataclass
from typing import Self

from lxml.html import HtmlElement

from filetext import causes
from filetext.pages import Unreadable
from filetext.web.cleaning import is_hidden
from filetext.web.roles import has_name, names_of

# The characters of text from which a page is worth reading all the same.
LINE, TEASER, NOTICE, TERMS = 60, 300, 600, 1500
FEW_LINKS = 15
CHALLENGES = (
    "captcha", "recaptcha", "hcaptcha", "turnstile", "challenge form", "challenge error",
    "challenge running", "challenge container", "anubis challenge",
)  # fmt: skip
IN_THE_BODY = "[not(ancestor::header | ancestor::nav | ancestor::aside | ancestor::footer)]"


@dataclass(frozen=True)
class Signs:
    """What a page's markup says of it, taken before its forms and scripts are removed."""

    has_scripts: bool = False
    walls: tuple[tuple[str, int], ...] = ()  # each cause, and the text that outweighs it
    offers_a_choice: bool = False

    @classmethod
    def of(cls, tree: HtmlElement, *, is_paid: bool) -> Self:
        def shown(path: str) -> list[HtmlElement]:
            found = tree.xpath(f"({path}){IN_THE_BODY}[not(ancestor::dialog)]")
            return [e for e in found if not any(map(is_hidden, (e, *e.iterancestors())))]

        def named(path: str, *names: str) -> bool:
            return any(has_name(names_of(e, "action", "src"), names) for e in tree.xpath(path))

        def meta(name: str) -> str:
            tags = tree.xpath("//meta[not(ancestor::noscript)]")
            own = (e for e in tags if e.get("name", e.get("http-equiv", "")).lower() == name)
            return " ".join(each.get("content", "") for each in own).lower()

        # A wall is seldom dressed in its site's menus, and often asks not to be indexed.
        is_bare = tree.xpath(f"count(//a[@href]) < {FEW_LINKS} and not(//nav)")
        is_apart = is_bare or "noindex" in meta("robots")
        asks_password = bool(shown("//input[@type='password']"))
        is_a_form = asks_password or shown("//textarea | //input[@type='email']")
        around_all = "//body | //h1/ancestor::*"
        # A banner beside the page's text has a box of its own.
        asking = f"//body//*[.//h1] | //form[not(ancestor::div[not(.//h1)])]{IN_THE_BODY}"
        # An app's shell may keep an empty place for a test.
        is_filled = shown("(//h1 | //h2 | //p | //iframe)[not(ancestor::noscript)]")
        is_a_test = (
            is_bare
            and is_filled
            and not is_a_form
            and named("//*[not(self::script[@src])]", *CHALLENGES)
        )
        delay, _, target = meta("refresh").partition(";")
        signs = [
            (causes.LOGIN, TEASER if is_apart else LINE, asks_password),
            (causes.LOGIN, TEASER, is_paid),
            (causes.BOT_CHECK, NOTICE, is_a_test),
            (causes.CONSENT, TERMS, is_apart and named(asking, "consent", "cookie wall")),
            (causes.MAINTENANCE, NOTICE, is_apart and named(around_all, "maintenance")),
            (causes.WALL, TEASER, is_apart and target and len(delay) == 1),  # it leads on at once
        ]
        return cls(
            bool(tree.xpath("//script[not(contains(@type, 'json'))]")),
            tuple((cause, enough) for cause, enough, holds in signs if holds),
            is_apart and len(shown("//button | //input[@type='submit']")) > 1,
        )

    def refuse_stub(self, blocks: list[str]) -> None:
        prose = [block for block in blocks if not block.startswith("#")]
        size = sum(map(len, prose))
        for cause, enough in self.walls:
            if size < enough:
                raise Unreadable(cause)
        # "Cookie" is a term of the web, which most languages have taken over.
        long = [each.lower() for each in prose if len(each) > LINE]
        if self.offers_a_choice and 0 < len(long) < 4 and all("cookie" in each for each in long):
            raise Unreadable(causes.CONSENT)
        if not any(character.isalnum() for block in prose for character in block):
            raise Unreadable(causes.NEEDS_JAVASCRIPT if self.has_scripts else causes.NO_TEXT)
        if self.has_scripts and size < LINE and all(e.endswith(("...", "…")) for e in prose):
            raise Unreadable(causes.NEEDS_JAVASCRIPT)
