"""OpenID Connect's and SMART's access tokens."""

from dataclasses import dataclass

from fastapi import Request

from chartside_service.access.claims import principal_of
from chartside_service.access.headers import bearer_of, is_token, with_user
from chartside_service.access.introspection import Introspection
from chartside_service.access.issuer import Claims, InvalidToken, Issuer
from chartside_service.access.keys import ApiKeys
from chartside_service.access.principals import Principal, Refused, challenge
from chartside_service.access.signatures import Signatures
from chartside_service.settings import Settings
from chartside_service.trust import tls_context


@dataclass(frozen=True)
class Tokens:
    """It has signatures, introspection or both. With both, only what is no JWT is introspected."""

    issuer: str
    audiences: tuple[str, ...]
    signatures: Signatures | None
    introspection: Introspection | None
    keys: ApiKeys
    """They are looked up first, so that a known key never goes to the issuer."""
    authenticates = True

    async def identify(self, request: Request) -> Principal:
        if self.keys.knows(request):
            return await self.keys.identify(request)
        token = bearer_of(request)
        try:
            claims = await self._claims(token, request.client.host if request.client else "")
            principal = principal_of(claims, token, self.issuer, self.audiences)
        except InvalidToken as fault:
            raise Refused(401, f"The token {fault}.", challenge("invalid_token")) from None
        return principal if principal.user else with_user(principal, request)

    async def check(self) -> str:
        """Says what works, or raises `IssuerFailed`."""
        return " ".join([await way.check() for way in (self.signatures, self.introspection) if way])

    async def _claims(self, token: str, address: str) -> Claims:
        if not is_token(token):
            raise InvalidToken("is too long, or is not one word of printable ASCII")
        is_jwt = token.startswith("ey") and token.count(".") == 2
        if self.introspection and not (self.signatures and is_jwt):
            return await self.introspection.claims(token, address)
        assert self.signatures
        return await self.signatures.claims(token)


def tokens_for(settings: Settings, keys: ApiKeys) -> Tokens:
    assert settings.oidc_issuer
    issuer = Issuer(settings.oidc_issuer, tls_context(settings))
    signatures = introspection = None
    if settings.introspection_url:
        client, secret = settings.introspection_client_id, settings.introspection_client_secret
        login = (client, secret.get_secret_value()) if client and secret else None
        introspection = Introspection(issuer, settings.introspection_url, login)
    if settings.oidc_jwks_url or not introspection:
        signatures = Signatures(issuer, settings.oidc_jwks_url, settings.fhir)
    return Tokens(issuer.name, settings.oidc_audience, signatures, introspection, keys)
