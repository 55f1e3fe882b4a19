"""Opens the model, the sandbox and the source of charts that the settings name, and joins them."""

from collections.abc import AsyncIterator, Generator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx
from pydantic import SecretStr

from chartside_agent.answers import EVIDENCE_SHOWN, Answer
from chartside_agent.chart.profiles import Profile, load_profile
from chartside_agent.errors import BadInput, PartFailed, PartUnreachable
from chartside_agent.fhir.client import FhirClient
from chartside_agent.fhir.server import serve_files
from chartside_agent.loop import Agent
from chartside_agent.models.interface import Model
from chartside_agent.models.manifest import Manifest
from chartside_agent.models.remote import RemoteModel, WrongModel
from chartside_agent.questions import Caller, Question
from chartside_sandbox.interface import Isolation, Sandbox, SandboxUnavailable
from chartside_service.sandboxes import open_sandbox
from chartside_service.settings import Settings


@dataclass(frozen=True)
class Assembly:
    model: Model
    sandbox: Sandbox
    source: FhirClient
    profile: Profile | None = None

    @property
    def agent(self) -> Agent:
        return Agent(self.model, self.sandbox, self.source, self.profile)

    async def answer(self, caller: Caller, question: Question) -> Answer:
        """The answer as callers get it, with its first evidence only."""
        answer = await self.agent.ask(caller, question)
        return answer.model_copy(update={"evidence": answer.evidence[:EVIDENCE_SHOWN]})

    async def check(self) -> None:
        """Return if every part is ready, or raise the first that is not."""
        await self.source.check()
        await self.model.check()
        await self.isolation()

    async def isolation(self) -> Isolation:
        try:
            return await self.sandbox.isolation()
        except SandboxUnavailable as error:
            raise PartUnreachable("sandbox", f"The sandbox is not ready: {error}.") from None


@asynccontextmanager
async def assemble(settings: Settings, index_cache: Path | None = None) -> AsyncIterator[Assembly]:
    """A part on another machine may be down now: that fails its questions, and not the start."""
    profile = profile_of(settings)
    async with (
        open_source(settings, index_cache) as source,
        open_sandbox(settings) as sandbox,
        _open_model(settings) as model,
    ):
        yield Assembly(model, sandbox, source, profile)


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


@asynccontextmanager
async def _open_model(settings: Settings) -> AsyncIterator[Model]:
    if settings.model_url:
        key = settings.model_api_key.get_secret_value() if settings.model_api_key else None
        adapter = Manifest.read(settings.adapter) if settings.adapter else None
        async with RemoteModel(
            settings.model_url,
            settings.model,
            key,
            settings.model_tuned,
            settings.model_thinking,
            adapter=adapter,
        ) as model:
            try:
                if adapter:
                    await model.check()
            except WrongModel as error:
                raise BadInput(str(error)) from None
            except PartFailed:
                pass  # it is checked again before its first reply
            yield model
    else:
        # Imported late, as its runtime takes time and memory that a remote model has no use for.
        from chartside_agent.models.embedded import SHIPPED_ADAPTER, EmbeddedModel

        yield EmbeddedModel.load(settings.adapter or SHIPPED_ADAPTER, settings.base_model)


@dataclass(frozen=True)
class _Bearer(httpx.Auth):
    token: SecretStr

    def auth_flow(self, request: httpx.Request) -> Generator[httpx.Request, httpx.Response, None]:
        request.headers["Authorization"] = f"Bearer {self.token.get_secret_value()}"
        yield request
