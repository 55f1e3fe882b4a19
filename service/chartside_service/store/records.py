"""Versioned records in Redis. Each is sealed, under a name that reveals nothing, and may expire."""

import hmac
import secrets
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, Generic, TypeVar

from docket import Docket
from pydantic import BaseModel, ValidationError
from redis.exceptions import AuthenticationError, RedisError

from chartside_service.store import scripts
from chartside_service.store.errors import StoreFailed
from chartside_service.store.keyring import Keyring
from chartside_service.store.patience import patience

T = TypeVar("T", bound=BaseModel)


@dataclass(frozen=True)
class Shelf(Generic[T]):
    """One kind of record. Its label is part of the stored format."""

    label: str
    kind: type[T]


Write = tuple[Shelf[Any], str, BaseModel]
"""A record, with the shelf and the name that it goes under."""


@dataclass(frozen=True)
class Store:
    """Every method raises `StoreFailed`."""

    queue: Docket
    """It owns the connections."""
    keyring: Keyring

    @asynccontextmanager
    async def connection(self) -> AsyncIterator[Any]:
        """Redis itself, for the queue and for ids and times that need no sealing."""
        try:
            async with patience(), self.queue.redis() as redis:
                yield redis
        except AuthenticationError:
            raise StoreFailed("The store refused its password. Check CHARTSIDE_STORE_URL.") from None
        except (RedisError, OSError) as error:
            # Not its message: Redis repeats a command's arguments.
            cure = "Check that Redis is running and has room, and CHARTSIDE_STORE_URL."
            raise StoreFailed(f"The store can't be used ({type(error).__name__}). {cure}") from None

    async def get(self, shelf: Shelf[T], name: str) -> T | None:
        return next(iter(await self.get_many(shelf, [name])), None)

    async def get_many(self, shelf: Shelf[T], names: Sequence[str]) -> list[T]:
        """Those that exist, in order."""
        async with self.connection() as redis:
            naming = await self._naming(redis)
            keys = [naming.record(shelf, name) for name in names]
            values = await redis.mget(*keys) if keys else []
        return [self._opened(shelf, value, key) for key, value in zip(keys, values, strict=True) if value]

    async def put(self, shelf: Shelf[T], name: str, record: T, keep: timedelta | None = None) -> None:
        async with self.connection() as redis:
            key = (await self._naming(redis)).record(shelf, name)
            await redis.set(key, self.sealed(record, key), ex=keep and _seconds(keep))

    async def change(
        self, shelf: Shelf[T], name: str, changed: Callable[[T], T | None], also: Sequence[Write] = ()
    ) -> T | None:
        """The record after `changed`, or None if there is none or `changed` gives None.

        No other writer comes between, and `also` is written in the same step or not at all.
        """
        async with self.connection() as redis:
            naming = await self._naming(redis)
            key = naming.record(shelf, name)
            while (before := await redis.get(key)) and (after := changed(self._opened(shelf, before, key))):
                writes = {key: after} | {naming.record(kind, other): record for kind, other, record in also}
                values = [self.sealed(record, place) for place, record in writes.items()]
                if await redis.eval(scripts.SWAP, len(writes), *writes, before, *values):
                    return after
        return None

    async def add(self, shelf: Shelf[T], group: str, name: str, record: T, keep: timedelta) -> None:
        """Adds a record to a group that expires as one. Of two with one name, the first stands."""
        async with self.connection() as redis:
            naming = await self._naming(redis)
            key, field = naming.group(shelf, group), naming.hidden(group, name)
            value = self.sealed(record, key + field)
            await redis.eval(scripts.ADD, 1, key, field, value, str(_seconds(keep)))

    async def group(self, shelf: Shelf[T], group: str) -> list[T]:
        """In no order."""
        async with self.connection() as redis:
            key = (await self._naming(redis)).group(shelf, group)
            fields = await redis.hgetall(key)
        return [self._opened(shelf, value, key + field.decode()) for field, value in fields.items()]

    async def reseal(self) -> int:
        """Moves every record to the current key, after which the others can go. Returns how many moved."""
        moved = 0
        async for key in self._sealed_keys():
            async with self.connection() as redis:
                grouped = key.startswith(self.queue.key("sealed:group:"))
                values = await redis.hgetall(key) if grouped else {b"": await redis.get(key)}
            for field, value in values.items():
                if value and not self.keyring.is_current(value):
                    place = key + field.decode()
                    anew = self.keyring.seal(self.keyring.open(value, place), place)
                    async with self.connection() as redis:
                        moved += await redis.eval(scripts.RESEAL, 1, key, field, value, anew)
        return moved

    async def _sealed_keys(self) -> AsyncIterator[str]:
        """A few at a time: the audit trail can run to millions, and Redis serves no one while it lists."""
        cursor = None
        while cursor != 0:
            async with self.connection() as redis:
                cursor, keys = await redis.scan(cursor or 0, self.queue.key("sealed:*"), 1000)
            for key in keys:
                yield key.decode()

    async def place(self, shelf: Shelf[T], name: str) -> str:
        """The record's key in Redis."""
        async with self.connection() as redis:
            return (await self._naming(redis)).record(shelf, name)

    async def counter(self, label: str, name: str) -> str:
        """The key for a count. It hides whose it is, as a record's does; but what it holds is not sealed."""
        async with self.connection() as redis:
            return self.queue.key(f"{label}:{(await self._naming(redis)).hidden(label, name)}")

    async def _naming(self, redis: Any) -> "_Naming":
        """Names outlast a change of keys, so their secret is one more sealed record.

        It is read each time, so that every process agrees on it even after the store was emptied.
        """
        key = self.queue.key("sealed:naming")
        while not (sealed := await redis.get(key)):
            await redis.set(key, self.keyring.seal(secrets.token_bytes(32), key), nx=True)
        return _Naming(self.queue.key("sealed"), self.keyring.open(sealed, key))

    def sealed(self, record: BaseModel, place: str) -> bytes:
        return self.keyring.seal(record.model_dump_json().encode(), place)

    def _opened(self, shelf: Shelf[T], sealed: bytes, place: str) -> T:
        try:
            return shelf.kind.model_validate_json(self.keyring.open(sealed, place))
        except ValidationError:
            cause = f"The store holds a {shelf.label} in a format that this version can't read."
            raise StoreFailed(f"{cause} Upgrade Chartside.") from None


@dataclass(frozen=True)
class _Naming:
    prefix: str
    secret: bytes

    def record(self, shelf: Shelf[Any], name: str) -> str:
        return f"{self.prefix}:record:{self.hidden(shelf.label, name)}"

    def group(self, shelf: Shelf[Any], name: str) -> str:
        return f"{self.prefix}:group:{self.hidden(shelf.label, name)}"

    def hidden(self, label: str, name: str) -> str:
        return hmac.digest(self.secret, f"{label}\0{name}".encode(), "sha256")[:16].hex()


def _seconds(keep: timedelta) -> int:
    return max(1, int(keep.total_seconds()))
