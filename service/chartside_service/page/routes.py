"""The page's routes."""

from fastapi import APIRouter

from chartside_service.access.gate import Gate
from chartside_service.deployment import Deployment


def page_routes(here: Deployment, gate: Gate) -> APIRouter:
    return APIRouter(include_in_schema=False)
