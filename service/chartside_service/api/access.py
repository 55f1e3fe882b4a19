"""Who may ask: the holder of an API key, or, with no authentication, anyone on this machine."""

import hashlib
import ipaddress
from dataclasses import dataclass
from typing import Protocol

from fastapi import HTTPException, Request

from chartside_agent.errors import BadInput
from chartside_service.settings import Settings

_NO_AUTHENTICATION = """\
No authentication is configured, so the service will not start. Make an API key, and set its digest:
  KEY=$(openssl rand -hex 24)
  export CHARTSIDE_API_KEYS=$(printf %s "$KEY" | sha256sum | cut -c1-64)
Callers then send "Authorization: Bearer $KEY". To try it on this machine alone, pass --no-auth."""


class Access(Protocol):
    def who(self, request: Request) -> str:
        """The caller's name, or an `HTTPException` of 401 or 403."""


@dataclass(frozen=True)
class ApiKeys:
    digests: frozenset[str]

    def who(self, request: Request) -> str:
        scheme, _, key = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer":
            detail = "Send an API key, as 'Authorization: Bearer KEY'."
            raise HTTPException(401, detail, {"WWW-Authenticate": "Bearer"})
        # The time that this look-up takes tells only of digests, from which no key can be worked out.
        digest = hashlib.sha256(key.strip().encode("latin-1")).hexdigest()
        if digest not in self.digests:
            challenge = {"WWW-Authenticate": 'Bearer error="invalid_token"'}
            raise HTTPException(401, "The API key is not known.", challenge)
        return f"key:{digest[:12]}"


class ThisMachine:
    def who(self, request: Request) -> str:
        # A web page can point its own name at 127.0.0.1 (DNS rebinding), but the browser sends that name.
        host = request.headers.get("host", "")
        name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
        if not is_loopback(name):
            raise HTTPException(
                403, "With --no-auth, the Host header must be localhost or a loopback address."
            )
        return "local"


def access_for(settings: Settings) -> Access:
    if not settings.no_auth:
        if not settings.api_keys:
            raise BadInput(_NO_AUTHENTICATION)
        return ApiKeys(settings.api_keys)
    if settings.api_keys:
        raise BadInput("Give --no-auth or CHARTSIDE_API_KEYS, not both.")
    if not is_loopback(settings.host):
        raise BadInput(
            f"--no-auth is for loopback only, and others could reach {settings.host}. "
            "Use --host 127.0.0.1, or set CHARTSIDE_API_KEYS."
        )
    return ThisMachine()


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"
