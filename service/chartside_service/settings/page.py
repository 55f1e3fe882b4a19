"""How an EHR may launch and frame the page."""

from chartside_service.settings.values import Group, Urls, Words


class PageSettings(Group):
    """The page"""

    smart_client_id: str | None = None
    """The id that the page is registered under, as a public SMART client"""
    smart_issuers: Urls = ()
    """The FHIR base URLs that may launch it. Unset, `CHARTSIDE_FHIR` alone"""
    frame_ancestors: Words = ()
    """The origins that may show it in a frame"""
