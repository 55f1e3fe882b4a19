"""Who may ask."""

from typing import Literal

from pydantic import Field, SecretStr

from chartside_service.settings.values import Digests, Group, Url, secret


class AccessSettings(Group):
    """Who may ask

    A list of keys holds their SHA-256 digests, between commas or on lines of their own.
    """

    api_keys: Digests = secret(frozenset())
    """The keys that may ask"""
    all_patient_keys: Digests = secret(frozenset())
    """The keys that may ask, about every patient"""
    certifier_keys: Digests = secret(frozenset())
    """The keys that may certify"""
    reviewer_keys: Digests = secret(frozenset())
    """The keys that may export feedback"""
    oidc_issuer: str | None = None
    """The issuer whose tokens are accepted"""
    oidc_audience: str | None = None
    """The audience that they must name. An EHR's tokens name its FHIR server"""
    oidc_jwks_url: Url | None = None
    """The issuer's keys. Unset, its discovery document says"""
    introspection_url: Url | None = None
    """Where opaque tokens are checked"""
    introspection_client_id: str | None = None
    """Chartside's id there"""
    introspection_client_secret: SecretStr | None = secret()
    """Its secret"""
    fhir_credentials: Literal["caller", "service"] = "caller"
    """Whose credentials read the chart for a caller who has a token: their own, or the `service`'s"""
    rate_limit: int = Field(60, ge=0)
    """Requests a minute for each caller, over all replicas. 0 for no limit"""
    no_auth: bool = False
    """Ask for no key or token. Loopback only"""
