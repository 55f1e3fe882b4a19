"""Opens the source of charts that the settings name."""

from collections.abc import AsyncIterator, Generator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx
from pydantic import SecretStr

from chartside_agent.chart.profiles import Profile, load_profile
from chartside_agent.errors import BadInput
from chartside_agent.fhir.client import FhirClient
from chartside_agent.fhir.server import serve_files
from chartside_service.settings import Settings


def profile_of(settings: Settings) -> Profile | None:
    return load_profile(settings.profile) if settings.profile else None


@asynccontextmanager
async def open_source(settings: Settings, index_cache: Path | None = None) -> AsyncIterator[FhirClient]:
    async with AsyncExitStack() as stack:
        if settings.fhir:
            client = FhirClient(
                settings.fhir, auth=_Bearer(settings.fhir_token) if settings.fhir_token else None
            )
        elif settings.data:
            client = FhirClient(stack.enter_context(serve_files(settings.data, index_cache)))
        else:
            raise BadInput("Say where the charts are: --fhir URL, or --data PATH. Or try `chartside demo`.")
        yield await stack.enter_async_context(client)


@dataclass(frozen=True)
class _Bearer(httpx.Auth):
    token: SecretStr

    def auth_flow(self, request: httpx.Request) -> Generator[httpx.Request, httpx.Response, None]:
        request.headers["Authorization"] = f"Bearer {self.token.get_secret_value()}"
        yield request
