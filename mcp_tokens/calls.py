"""One call to the context server: checked, limited and audited before anything leaves."""

import json
import logging
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _
from pydantic import ValidationError

from accounts.models import Counter
from accounts.tokens import digest
from mcp_tokens import readers, tokens, tools
from mcp_tokens.models import Token
from notices import outbox
from plumbing.errors import Refusal, explain_invalid
from vault import audit
from vault.audit import Outcome
from vault.crypto import CannotDecrypt
from vault.disclosure import Found, Reader
from vault.models import Grant

logger = logging.getLogger(__name__)

WINDOW = timedelta(minutes=1)
REFUSALS = {
    Outcome.SCOPE_VIOLATION: "This token does not allow that. The attempt has been reported.",
    Outcome.RATE_LIMITED: "Too many calls. Wait a minute, then go on.",
    Outcome.BUDGET_SPENT: "This token has read as much as it may. Work with what you have.",
    Outcome.NO_ACCESS: "Access has ended.",
}


def admit(secret: str) -> Token | None:
    """The token, if it opens its grant. The owner gets to see any later use of an ended one."""
    token = tokens.find(digest(secret))
    if token is None or token.opens:
        return token
    _conclude(token, None, "connect", "", Outcome.NO_ACCESS)
    return None


def call(token: Token, tool: str, arguments: dict[str, Any]) -> str:
    """The text to send. It is returned only once its audit row is committed."""
    reader, found, problem = None, None, ""
    query = json.dumps(arguments, ensure_ascii=False)[:2000]
    try:
        reader = readers.reader_for(token.grant_id)  # type: ignore[arg-type]
        if _calls_left(token) <= 0:
            outcome = Outcome.RATE_LIMITED
        elif tool not in reader.tools or tool not in token.allowed_tools:
            outcome = Outcome.SCOPE_VIOLATION
        else:
            wanted = tools.read_arguments(tool, arguments)
            outcome, query, found = Outcome.SENT, str(wanted), reader.find(wanted)
    except ValidationError as error:
        outcome, problem = Outcome.INVALID, f"Invalid arguments: {explain_invalid(error.errors())}"
    except CannotDecrypt:
        outcome = Outcome.SCOPE_VIOLATION  # the grant's row was altered
    except Grant.DoesNotExist:
        outcome = Outcome.NO_ACCESS
    name = tool if tool in tools.DEFINITIONS else "unknown"
    outcome = _conclude(token, reader, name, query, outcome, found)
    if outcome == Outcome.SENT and found:
        return found.text
    raise Refusal(REFUSALS.get(outcome, problem))


@transaction.atomic
def _conclude(
    token: Token,
    reader: Reader | None,
    tool: str,
    query: str,
    outcome: Outcome,
    found: Found | None = None,
) -> Outcome:
    """Decide under the token's lock, since access can end while a search runs."""
    locked = tokens.find(token.digest, lock=True)
    if locked is None:
        return Outcome.NO_ACCESS
    token, now = locked, timezone.now()
    calls_left = _calls_left(token)
    if calls_left < 0:
        return Outcome.RATE_LIMITED  # one row a minute tells of a flood; more would be one
    size = len(found.text.encode()) if found else 0
    if not token.opens or (reader and reader.expires_at <= now):
        outcome = Outcome.NO_ACCESS
    elif calls_left == 0:
        outcome = Outcome.RATE_LIMITED
    elif token.bytes_sent + size > settings.CONTEXT_BYTES_PER_TOKEN:
        outcome = Outcome.BUDGET_SPENT

    if now - token.window_started_at >= WINDOW:
        token.window_started_at, token.calls_in_window = now, 0
    token.calls_in_window += 1
    token.bytes_sent += size if outcome == Outcome.SENT else 0
    token.save(update_fields=["window_started_at", "calls_in_window", "bytes_sent"])
    if reader:
        reader.record(tool, outcome, query, found if outcome == Outcome.SENT else None)
    else:
        audit.record(
            token.receipt_id, owner_id=token.owner_id, key=None, tool=tool, outcome=outcome
        )
    if outcome == Outcome.SCOPE_VIOLATION:
        logger.warning("token %s went outside its scope", token.pk)
        outbox.notify_operators(
            key=f"violation:{token.pk}",
            text=lambda: _("An agent tried to read outside its grant."),
        )
    Counter.add_one("mcp_calls", outcome)
    return outcome


def _calls_left(token: Token) -> int:
    used = token.calls_in_window if timezone.now() - token.window_started_at < WINDOW else 0
    return settings.CONTEXT_CALLS_PER_MINUTE - used
