"""What a page offers: its links, images and frames, its htmx requests, and each form's buttons."""

from dataclasses import dataclass, field
from urllib.parse import urldefrag, urlencode, urljoin, urlsplit

import lxml.html
from django.conf import settings
from django.core.files.uploadedfile import SimpleUploadedFile

from tests.environment import NOWHERE
from tests.support import PASSWORD

# What a person types into an empty field. Any other that is required gets WORDS.
WORDS = "Heat pump prices"
TYPED = {
    "q": "heat pump",
    "text": f"A heat pump costs 9,400 EUR ([a shop]({NOWHERE}/shop)).",
    "objective": WORDS,
    "body": WORDS,
    "tag": "Home",
    "address": f"{NOWHERE}/hook",
    "email": "ada@example.org",
    "username": "ada",
    "words": "9,400",
    "password": PASSWORD,
    "old_password": PASSWORD,
    **dict.fromkeys(("password1", "password2", "new_password1", "new_password2"), PASSWORD[::-1]),
}
# How many boxes a person ticks, where none is ticked.
TICKED = {"run": 2, "providers": 2} | dict.fromkeys(
    ("chosen", "_selected_action", "share_context", "collections", "daily"), 1
)


@dataclass(frozen=True)
class Offer:
    url: str
    method: str = "GET"
    fields: dict = field(default_factory=dict)
    choice: tuple = ()  # what tells it from the other uses of its form
    is_htmx: bool = False
    found_on: str = "the start"

    def data(self):
        upload = {"uploads": SimpleUploadedFile("Loan.md", b"The loan runs for nine years.")}
        return self.fields | (upload if "uploads" in self.fields else {})

    def __str__(self):
        return f"{self.method} {self.url} {self.choice or ''} from {self.found_on}"


def on_this_site(base, address):
    """The path and query, or nothing if the address leads elsewhere."""
    url = urldefrag(urljoin(base, address.removeprefix(settings.PUBLIC_URL))).url
    is_ours = not urlsplit(url).scheme and not url.startswith(("//", settings.STATIC_URL))
    return url if is_ours else ""


def offers_of(html, base):
    page = lxml.html.fromstring(html)

    def offer(address, method="GET", fields=None, **more):
        if url := on_this_site(base, address):
            if method == "GET" and fields is not None:
                url, fields = f"{urlsplit(url).path}?{urlencode(fields, doseq=True)}", None
            yield Offer(url, method, fields or {}, found_on=base, **more)

    for address in page.xpath("//a/@href | //img/@src | //iframe/@src | //*/@data-copy"):
        if not address.startswith("#"):
            yield from offer(address)
    for address in page.xpath("//*/@hx-get | //a[@data-panel]/@href"):
        yield from offer(address, is_htmx=True)
    for report in page.xpath("//*[@data-citations]"):  # as static/reading.js opens them
        for place, cite in enumerate(report.find_class("cite")):
            for number in cite.xpath("a/text()"):
                yield from offer(f"{report.get('data-citations')}{place}/{number}/")
    for form in page.forms:
        fields, method = _filled_in(form), form.method
        if "username" in fields and urlsplit(base).path.endswith("/login/"):
            fields["username"] = ["nobody"]  # or anyone would sign in as the owner
        for address in form.xpath("descendant-or-self::*/@hx-post"):
            yield from offer(address, "POST", fields, is_htmx=True)
        buttons = "descendant::button[not(@type) or @type='submit'] | .//input[@type='submit']"
        for button in form.xpath(buttons):
            if "disabled" in button.attrib or "hidden" in button.attrib:
                continue
            name, address = button.get("name"), button.get("formaction") or form.get("action", "")
            if name in ("_continue", "_addanother"):  # Django's variants of Save
                continue
            pressed = {name: [button.get("value", "")]} if name else {}
            said = "" if name == "shown_price" else button.get("value", "")
            for action in form.xpath(".//select[@name='action']/option[@value!='']/@value") or [""]:
                sent = fields | pressed | ({"action": [action]} if action else {})
                choice = tuple(filter(None, (name, said, action)))
                yield from offer(address, method, sent, choice=choice)


def _filled_in(form):
    fields = {}
    for name, value in form.form_values():
        fields.setdefault(name, []).append(value or "")
    for control in form.xpath(".//input[@name][not(@disabled)] | .//textarea[@name]"):
        name, kind = control.name, control.get("type")
        if kind in ("checkbox", "radio"):
            boxes = form.xpath(".//input[@name=$name][not(@disabled)]", name=name)
            count = TICKED.get(name, "required" in control.attrib)
            if count and name not in fields:
                fields[name] = [box.get("value", "on") for box in boxes[:count]]
        elif kind == "file":
            fields[name] = []
        elif kind != "submit" and not "".join(fields.get(name, "")).strip():
            fields[name] = [TYPED.get(name, WORDS * ("required" in control.attrib))]
    return fields
