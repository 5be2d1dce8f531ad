"""OAuth for the research server. The MCP SDK speaks the protocol, and this is its storage."""

import json
from functools import cache
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from django.conf import settings
from django.core import signing
from django.template.loader import render_to_string
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _
from mcp.server.auth import provider, routes
from mcp.server.auth.handlers.authorize import AuthorizationHandler
from mcp.server.auth.handlers.metadata import MetadataHandler
from mcp.server.auth.settings import ClientRegistrationOptions, RevocationOptions
from mcp.server.transport_security import RequestBodyLimitMiddleware
from mcp.shared.auth import InvalidRedirectUriError, OAuthClientInformationFull, OAuthToken
from pydantic import AnyHttpUrl, AnyUrl
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route, Router, request_response
from starlette.types import Receive, Scope, Send

from assistants import addresses, connections, documents
from assistants.models import Client
from mcp_tokens.endpoint import MAX_BODY_BYTES, with_database

MAX_RETURN_ADDRESSES = 10
_KEPT = {"client_name", "redirect_uris", "token_endpoint_auth_method", "grant_types"}
_REGISTRATION, _REVOCATION = (
    ClientRegistrationOptions(enabled=True),
    RevocationOptions(enabled=True),
)


class KnownClient(OAuthClientInformationFull):
    def validate_scope(self, requested_scope: str | None) -> list[str] | None:
        """No scope grants anything. The person chooses on the consent page."""
        return (requested_scope or "")[:200].split()

    def validate_redirect_uri(self, redirect_uri: AnyUrl | None) -> AnyUrl:
        if redirect_uri and addresses.is_among(redirect_uri, self.redirect_uris or ()):
            return redirect_uri
        return super().validate_redirect_uri(redirect_uri)


class DescribedClient(KnownClient):
    """The consent page reads its document, and sends nobody to an address that is not in it."""

    def validate_redirect_uri(self, redirect_uri: AnyUrl | None) -> AnyUrl:
        if redirect_uri and addresses.may_return_to(str(redirect_uri)):
            return redirect_uri
        raise InvalidRedirectUriError("Name a redirect_uri: https, loopback or an app's scheme.")


class Storage(provider.OAuthAuthorizationServerProvider[Any, Any, Any]):
    async def register_client(self, client_info: OAuthClientInformationFull) -> None:
        uris = [str(each) for each in client_info.redirect_uris or ()]
        fit = [u for u in uris if addresses.may_return_to(u)]
        if len(uris) > min(len(fit), MAX_RETURN_ADDRESSES):
            cause = f"Name up to {MAX_RETURN_ADDRESSES}: https, loopback or an app's own scheme."
            raise provider.RegistrationError("invalid_redirect_uri", cause)
        if client_info.client_secret:
            client_info.client_secret = _secret_of(client_info.client_id)
        client_info.client_name = Client(metadata={"client_name": client_info.client_name}).name
        client_info.grant_types = ["authorization_code", "refresh_token"]
        metadata = client_info.model_dump(mode="json", include=_KEPT)
        await with_database(connections.register, client_info.client_id, metadata)

    async def get_client(self, client_id: str) -> KnownClient | None:
        if not (client_id.isascii() and client_id.isprintable()):
            return None
        if documents.host_of(client_id):
            return DescribedClient(
                client_id=client_id, redirect_uris=None, token_endpoint_auth_method="none"
            )
        if (row := await with_database(Client.objects.filter(pk=client_id).first)) is None:
            return None
        is_public = row.metadata["token_endpoint_auth_method"] == "none"
        secret = None if is_public else _secret_of(client_id)
        return KnownClient(client_id=client_id, client_secret=secret, **row.metadata)

    async def authorize(
        self, client: OAuthClientInformationFull, params: provider.AuthorizationParams
    ) -> str:
        if (params.resource or "").rstrip("/") not in (
            "",
            addresses.resource(),
            settings.PUBLIC_URL,
        ):
            raise provider.AuthorizeError("invalid_request", f"Ask for {addresses.resource()}.")
        asked = params.model_dump(mode="json") | {"client_id": client.client_id}
        signed = signing.dumps(asked, salt=addresses.SALT, compress=True)
        return f"{settings.PUBLIC_URL}{addresses.CONSENT_PATH}?{urlencode({'request': signed})}"

    async def load_authorization_code(
        self, client: OAuthClientInformationFull, authorization_code: str
    ) -> provider.AuthorizationCode | None:
        found = await with_database(connections.by_secret, "code_digest", authorization_code)
        if found is None:
            return None
        ends = (found.created_at + connections.CODE_LIFE).timestamp()
        return provider.AuthorizationCode(code=authorization_code, expires_at=ends, **found.request)

    async def exchange_authorization_code(
        self, client: OAuthClientInformationFull, authorization_code: provider.AuthorizationCode
    ) -> OAuthToken:
        issued = await with_database(connections.redeem, authorization_code.code)
        return _as_token(issued, authorization_code.scopes)

    async def load_refresh_token(
        self, client: OAuthClientInformationFull, refresh_token: str
    ) -> provider.RefreshToken | None:
        found = await with_database(connections.by_secret, "refresh_digest", refresh_token)
        return provider.RefreshToken(token=refresh_token, **found.request) if found else None

    async def exchange_refresh_token(
        self,
        client: OAuthClientInformationFull,
        refresh_token: provider.RefreshToken,
        scopes: list[str],
    ) -> OAuthToken:
        return _as_token(await with_database(connections.refresh, refresh_token.token), scopes)

    async def load_access_token(self, token: str) -> provider.AccessToken | None:
        found = await with_database(connections.by_secret, "token__digest", token)
        return provider.AccessToken(token=token, **found.request) if found else None

    async def revoke_token(self, token: provider.AccessToken | provider.RefreshToken) -> None:
        column = "token__digest" if isinstance(token, provider.AccessToken) else "refresh_digest"
        if found := await with_database(connections.by_secret, column, token.token):
            await with_database(connections.revoke, found)


async def application(scope: Scope, receive: Receive, send: Send) -> None:
    if not addresses.offers_oauth():
        cause = {"error": "not_found", "error_description": "OAuth needs an https PUBLIC_URL."}
        await JSONResponse(cause, 404)(scope, receive, send)
        return
    if scope["path"] == addresses.METADATA_PATH.removesuffix(addresses.RESOURCE_PATH):
        scope = {**scope, "path": addresses.METADATA_PATH}  # some clients ask only at the root
    await _router(settings.PUBLIC_URL)(scope, receive, send)


@cache
def _router(site: str) -> Router:
    """The first two routes take the place of the SDK's, which know nothing of `iss`."""
    issuer, resource = addresses.issuer(), AnyHttpUrl(addresses.resource())
    metadata = routes.build_metadata(issuer, None, _REGISTRATION, _REVOCATION)
    metadata.authorization_response_iss_parameter_supported = True
    metadata.client_id_metadata_document_supported = True
    discovery = routes.cors_middleware(MetadataHandler(metadata).handle, ["GET", "OPTIONS"])
    authorize = RequestBodyLimitMiddleware(request_response(_authorize), MAX_BODY_BYTES)
    return Router(
        [
            Route("/.well-known/oauth-authorization-server", discovery, methods=["GET", "OPTIONS"]),
            Route(routes.AUTHORIZATION_PATH, authorize, methods=["GET", "POST"]),
            *routes.create_auth_routes(Storage(), issuer, None, _REGISTRATION, _REVOCATION),
            *routes.create_protected_resource_routes(
                resource, [issuer], resource_name="Nightbrief"
            ),
        ]
    )


async def _authorize(request: Request) -> Response:
    """An error that cannot go back to the assistant is put to the person, in their browser."""
    response = await _answer(request)
    if response.status_code != 400 or "text/html" not in request.headers.get("Accept", ""):
        return response
    reason = _(
        "This site cannot use your assistant's request. Remove the site in the assistant, and add "
        "it again. The cause: %(cause)s"
    ) % {"cause": json.loads(bytes(response.body)).get("error_description")}
    return HTMLResponse(render_to_string("refused.html", {"reason": reason}), 400)


async def _answer(request: Request) -> Response:
    """An error goes back with `iss` too, but not to an address that no document has confirmed."""
    response = await AuthorizationHandler(Storage()).handle(request)
    onward = response.headers.get("Location", "")
    if not onward or onward.startswith(settings.PUBLIC_URL + addresses.CONSENT_PATH):
        return response
    asked = request.query_params if request.method == "GET" else await request.form()
    if documents.host_of(str(asked.get("client_id"))):
        error = dict(parse_qsl(urlsplit(onward).query))
        return JSONResponse({name: error.get(name) for name in ("error", "error_description")}, 400)
    response.headers["Location"] = f"{onward}&{urlencode({'iss': str(addresses.issuer())})}"
    return response


def _as_token(issued: connections.Tokens | None, scopes: list[str]) -> OAuthToken:
    if issued is None:
        raise provider.TokenError("invalid_grant", "It has been used, or was revoked.")
    return OAuthToken(
        access_token=issued.access,
        refresh_token=issued.refresh,
        expires_in=int(connections.ACCESS_LIFE.total_seconds()),
        scope=" ".join(scopes) or None,
    )


def _secret_of(client_id: str) -> str:
    """The SDK compares it in the clear, so it is worked out each time and never stored."""
    return salted_hmac("assistants.client", client_id, algorithm="sha256").hexdigest()
