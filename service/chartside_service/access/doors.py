"""Who may do what: the holder of a key, or, with no authentication, anyone on this machine."""

import hashlib
import ipaddress
from dataclasses import dataclass
from typing import Protocol

from fastapi import Request

from chartside_agent.errors import BadInput
from chartside_service.access.principals import Permission, Principal, Refused
from chartside_service.settings import Settings

_NO_AUTHENTICATION = """\
No authentication is configured, so the service will not start. Make an API key, and set its digest:
  KEY=$(openssl rand -hex 24)
  export CHARTSIDE_API_KEYS=$(printf %s "$KEY" | sha256sum | cut -c1-64)
Callers then send "Authorization: Bearer $KEY". To try it on this machine alone, pass --no-auth."""


class Access(Protocol):
    @property
    def authenticates(self) -> bool: ...

    async def identify(self, request: Request) -> Principal:
        """Raises `Refused`."""


@dataclass(frozen=True)
class ApiKeys:
    """By their digests. A key in both sets has both permissions."""

    askers: frozenset[str]
    certifiers: frozenset[str] = frozenset()
    authenticates = True

    async def identify(self, request: Request) -> Principal:
        scheme, _, key = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer":
            detail = "Send an API key, as 'Authorization: Bearer KEY'."
            raise Refused(401, detail, {"WWW-Authenticate": "Bearer"})
        # The time that this look-up takes tells only of digests, from which no key can be worked out.
        digest = hashlib.sha256(key.strip().encode("latin-1")).hexdigest()
        if digest not in self.askers and digest not in self.certifiers:
            challenge = {"WWW-Authenticate": 'Bearer error="invalid_token"'}
            raise Refused(401, "The API key is not known.", challenge)
        granted: dict[Permission, frozenset[str]] = {"ask": self.askers, "certify": self.certifiers}
        name = f"key:{digest[:12]}"
        return Principal(name, name, None, frozenset(may for may, keys in granted.items() if digest in keys))


class ThisMachine:
    authenticates = False

    async def identify(self, request: Request) -> Principal:
        # A web page can point its own name at 127.0.0.1 (DNS rebinding), but the browser sends that name.
        host = request.headers.get("host", "")
        name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
        if not is_loopback(name):
            raise Refused(403, "With --no-auth, the Host header must be localhost or a loopback address.")
        # A page of any site can send a POST with no body, and the browser then says whose page it is.
        if request.headers.get("origin", f"//{host}").partition("//")[2] != host:
            raise Refused(403, "With --no-auth, a page of another site may not call the service.")
        return Principal("local", "local", None, frozenset({"ask", "certify", "review"}))


def access_for(settings: Settings) -> Access:
    has_keys = settings.api_keys or settings.certifier_keys
    if not settings.no_auth:
        if not has_keys:
            raise BadInput(_NO_AUTHENTICATION)
        return ApiKeys(settings.api_keys, settings.certifier_keys)
    if has_keys:
        keys = "CHARTSIDE_API_KEYS" if settings.api_keys else "CHARTSIDE_CERTIFIER_KEYS"
        raise BadInput(f"Give --no-auth or {keys}, not both.")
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
