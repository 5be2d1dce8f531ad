"""Saved emails. Attachments are named, and not read."""

import email
import email.policy
from email.message import EmailMessage, MIMEPart
from typing import Any

from filetext import limits, markup
from filetext.converters import Converted
from filetext.decoding import decode
from filetext.pages import Unreadable
from language.translation import gettext as _
from language.translation import gettext_noop

MAX_BYTES = 40 * limits.MB
MAX_HEADER_CHARACTERS = 20_000  # the library's time grows faster than a header does
MOST_PARTS = 1000
SHOWN = ("From", "To", "Cc", "Date")
DAMAGED = gettext_noop(
    "It is damaged or not an email. Save it again from your mail program, as .eml."
)


class _Policy(email.policy.EmailPolicy):
    def header_fetch_parse(self, name: str, value: str) -> Any:
        return super().header_fetch_parse(name, value[:MAX_HEADER_CHARACTERS])


def read(data: bytes) -> Converted:
    if len(data) > MAX_BYTES:
        raise Unreadable(gettext_noop("It is larger than 40 MB. Save it without its attachments."))
    if data.lower().count(b"\ncontent-type:") > MOST_PARTS:
        raise Unreadable(limits.TOO_COMPLEX)
    policy: Any = _Policy()
    try:
        return _read(email.message_from_bytes(data.lstrip(b"\xef\xbb\xbf\r\n "), policy=policy))
    except (LookupError, ValueError, AttributeError, TypeError):
        raise Unreadable(DAMAGED) from None


def _read(message: EmailMessage) -> Converted:
    if not (message["From"] or message["Subject"]):
        raise Unreadable(DAMAGED)
    # Senders' plain versions lose their tables.
    body = message.get_body(("html", "plain"))
    content = _content(body) if body is not None else Converted("", "")
    others = [
        part
        for part in message.walk()
        if part is not body
        and not part.is_multipart()
        and (part.get_filename() or part.get_content_maintype() != "text")
    ]
    names = [part.get_filename() or part.get_content_type() for part in others]
    names += [
        _("a forwarded email (%(subject)s)") % {"subject": part["Subject"]}
        for part in _forwarded(message)
    ]
    fields = "\n".join(f"{name}: {message[name]}" for name in SHOWN if message[name])
    remark = _("The text went in, without its attachments: %(names)s.") % {
        "names": ", ".join(names)[:500]
    }
    sent = message["Date"] and message["Date"].datetime
    return Converted(
        str(message["Subject"] or ""),
        f"{content.markdown.strip()}\n\n{fields}".strip(),
        (*content.remarks, remark) if names else content.remarks,
        sent.date() if sent else None,
    )


def _forwarded(message: EmailMessage) -> list[EmailMessage]:
    parts = (part for part in message.walk() if part.get_content_type() == "message/rfc822")
    return [part.get_content() for part in parts]


def _content(part: MIMEPart) -> Converted:
    is_html = part.get_content_subtype() == "html"
    remarks: tuple[str, ...] = ()
    charset = part.get_content_charset("").removeprefix("us-ascii")
    if charset in ("", "iso-8859-1"):  # seldom true as stated
        text, remarks = decode(bytes(part.get_payload(decode=True)), charset)
    else:
        text = part.get_content()
    page = markup.convert(text) if is_html else Converted("", text)
    return Converted("", page.markdown, remarks + page.remarks)
