"""Finds the suite and the judge that the settings name."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from chartside_agent.evals.judge import Judge
from chartside_agent.models.remote import RemoteModel
from chartside_service.settings import Settings


@asynccontextmanager
async def open_judge(settings: Settings) -> AsyncIterator[Judge | None]:
    if not settings.judge_url:
        yield None
        return
    key = settings.judge_api_key.get_secret_value() if settings.judge_api_key else None
    async with RemoteModel(settings.judge_url, settings.judge_model, key, greedy=True) as model:
        yield Judge(model)
