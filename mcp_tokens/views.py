from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from accounts.middleware import SignedIn
from mcp_tokens import tokens


@require_POST
def revoke(request: SignedIn, token_id: UUID) -> HttpResponse:
    tokens.revoke(request.user, token_id)
    messages.success(request, _("The token is revoked. What was already sent cannot be recalled."))
    return redirect("mission_tokens")
