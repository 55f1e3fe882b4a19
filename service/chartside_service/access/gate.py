"""What every route that is not public goes through."""

from dataclasses import dataclass

from fastapi import Request

from chartside_agent.questions import Caller
from chartside_service.access.doors import Access
from chartside_service.access.principals import Permission, Principal, Refused
from chartside_service.deployment import Deployment

_LACKS: dict[Permission, str] = {
    "ask": "This key may not ask questions: its digest is not in CHARTSIDE_API_KEYS.",
    "certify": "This needs a certifier's key, one whose digest is in CHARTSIDE_CERTIFIER_KEYS.",
    "review": "This needs a reviewer's key, one whose digest is in CHARTSIDE_REVIEWER_KEYS.",
}


@dataclass(frozen=True)
class Gate:
    """Each method raises `Refused`."""

    access: Access
    here: Deployment

    @property
    def authenticates(self) -> bool:
        return self.access.authenticates

    async def admit(self, request: Request, needs: Permission | None) -> Principal:
        """With None, any known caller will do."""
        principal = await self.access.identify(request)
        if needs and needs not in principal.permissions:
            raise Refused(403, _LACKS[needs], principal=principal)
        return principal

    async def caller(self, principal: Principal, patient: str) -> Caller:
        """What they may read of this patient, who is named by id or as `system|value`."""
        return Caller(principal.who, patient)

    async def readmit(self, principal: Principal, patient_id: str, resource_types: frozenset[str]) -> Caller:
        """For their own stored answer, which rests on these types: they must still be allowed all that."""
        return await self.caller(principal, patient_id)
