"""A caller whose credentials have been checked, and the refusal of one."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from fastapi import HTTPException

USER_HEADER = "Chartside-User"
FHIR_TOKEN_HEADER = "Chartside-FHIR-Token"

Permission = Literal["ask", "certify", "review"]
"""To certify is to start and cancel runs and read their patient data. To review is to export feedback."""


@dataclass(frozen=True)
class Principal:
    who: str
    """The same from one token to the next, and never shared. It owns stored answers and a rate limit."""
    client: str
    """The application: a token's client, or the start of a key's digest."""
    user: str | None
    """The person that it acts for."""
    permissions: frozenset[Permission]


class Refused(HTTPException):
    """A 401, 403 or 429 that is the caller's own doing. Each is audited."""

    def __init__(
        self,
        status: int,
        detail: str,
        headers: Mapping[str, str] | None = None,
        principal: Principal | None = None,
    ) -> None:
        super().__init__(status, detail, headers)
        self.principal = principal
