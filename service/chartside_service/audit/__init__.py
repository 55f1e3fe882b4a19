"""The audit trail: who did what to whose record, as FHIR AuditEvents."""

from chartside_service.audit.acts import Act
from chartside_service.audit.trail import Audit, AuditFailed

__all__ = ["Act", "Audit", "AuditFailed"]
