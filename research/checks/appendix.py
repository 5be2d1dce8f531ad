"""A check's verdicts and quotes as Markdown, to go at the end of an export."""

from collections.abc import Sequence

from research.checks.claims import Claim, Quote, Verdict
from research.reports.content import marker
from research.reports.escaping import escape
from research.reports.wording import Wording


def as_markdown(claims: Sequence[Claim], wording: Wording) -> str:
    names = dict(zip(Verdict, wording.verdicts.split("|"), strict=True))
    blocks = [f"## {wording.evidence}", wording.no_proof]
    for claim in (each for each in claims if each.is_checked):
        reason = "" if claim.verdict == Verdict.MATCHES else f" *{_line(claim.reason)}*"
        blocks.append(f"**{names[claim.verdict].capitalize()}:** {_line(claim.text)}{reason}")
        blocks += [_quoted(quote) for quote in claim.quotes[:2]]
    return "\n\n".join(blocks)


def _quoted(quote: Quote) -> str:
    return f"> {_line(f'{quote.header} {quote.text}')} {marker([quote.source])}"


def _line(text: str) -> str:
    return escape(" ".join(text.split()))
