"""Opens the store that the settings name."""

import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from docket import Docket

from chartside_service.settings import Settings
from chartside_service.store.keyring import Keyring
from chartside_service.store.records import Store
from chartside_service.trust import redis_url


@asynccontextmanager
async def open_store(settings: Settings) -> AsyncIterator[Store]:
    """Redis may be down now: that fails each use, and not the start."""
    if settings.store_url:
        url = redis_url(settings.store_url, settings)
        keys = [bytes.fromhex(key.get_secret_value()) for key in settings.store_keys]
    else:
        url, keys = f"memory://{secrets.token_hex(8)}", [secrets.token_bytes(32)]
    async with Docket("chartside", url) as queue:
        yield Store(queue, Keyring(keys))
