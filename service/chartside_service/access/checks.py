"""What `chartside doctor` asks of the parts that decide who may read what."""

import secrets

from chartside_agent.errors import CallerRefused, PatientNotFound
from chartside_agent.fhir.client import FhirClient
from chartside_service.access.doors import access_for
from chartside_service.access.tokens import Tokens
from chartside_service.settings import Settings


async def check_issuer(settings: Settings) -> str | None:
    """Says what works, or raises `IssuerFailed`. None where no issuer is set."""
    access = access_for(settings)
    return await access.check() if isinstance(access, Tokens) else None


def relies_on_the_server(settings: Settings) -> bool:
    """Whether some caller's rights are left to the FHIR server to decide."""
    return bool(settings.fhir and (settings.oidc_issuer or settings.api_keys))


async def enforces_tokens(source: FhirClient) -> bool:
    """A server that trusts the network or a client certificate would vouch for anyone. No patient is read."""
    try:
        await source.as_holder_of(secrets.token_urlsafe()).patient(f"chartside-{secrets.token_hex(8)}")
    except CallerRefused:
        return True
    except PatientNotFound:
        pass
    return False
