"""An assistant that speaks OAuth step by step, so that each step can be done wrongly."""

import base64
import hashlib
from urllib.parse import parse_qsl, urlsplit

import httpx

from tests.mcp_clients import rpc

BACK = "http://127.0.0.1:9/callback"
VERIFIER = "v" * 50
CHALLENGE = (
    base64.urlsafe_b64encode(hashlib.sha256(VERIFIER.encode()).digest()).decode().rstrip("=")
)


class Assistant:
    def __init__(self, server, decide):
        """`decide` sends fields to the consent page, and returns where the person is sent."""
        self.http = httpx.Client(base_url=server, timeout=60, trust_env=False, verify=False)
        self.decide, self.url = decide, f"{server}/mcp/research"
        self.id = self.register().json()["client_id"]

    def register(self, **metadata):
        body = {
            "client_name": "<b>Helper</b>",
            "redirect_uris": [BACK],
            "token_endpoint_auth_method": "none",
        }
        return self.http.post("/register", json=body | metadata)

    def authorize(self, **more):
        query = {"client_id": self.id, "response_type": "code", "code_challenge": CHALLENGE}
        return self.http.get(
            "/authorize", params=query | {"redirect_uri": BACK, "state": "s&1"} | more
        )

    def answer(self, **fields):
        page = self.authorize().headers["Location"]
        back = self.decide(page, {"daily_limit": 300} | fields)
        return dict(parse_qsl(urlsplit(back).query))

    def token(self, **fields):
        return self.http.post("/token", data={"client_id": self.id} | fields).json()

    def redeem(self, code, verifier=VERIFIER, **more):
        fields = {"code": code, "code_verifier": verifier, "redirect_uri": BACK} | more
        return self.token(grant_type="authorization_code", **fields)

    def connect(self, **fields):
        return self.redeem(self.answer(**fields)["code"])

    def refresh(self, issued):
        return self.token(grant_type="refresh_token", refresh_token=issued["refresh_token"])

    def revoke(self, issued):
        fields = {"client_id": self.id, "token": issued["refresh_token"]}
        return self.http.post("/revoke", data=fields)

    def knock(self, issued):
        return rpc(self.url, issued["access_token"])

    def opens(self, issued):
        return self.knock(issued).status_code == 200
