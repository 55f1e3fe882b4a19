import asyncio
import time
from datetime import timedelta
from typing import Literal

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel

from chartside_service.settings import load_settings
from chartside_service.store.errors import StoreFailed
from chartside_service.store.keyring import Keyring
from chartside_service.store.opening import open_store
from chartside_service.store.patience import patience
from chartside_service.store.records import Shelf
from tests.needs import needs_program

OLD, NEW = "01" * 32, "02" * 32
DAY = timedelta(days=1)


class Note(BaseModel):
    format: Literal[1] = 1
    number: int


NOTES = Shelf("note", Note)


def store_at(redis, keys):
    return open_store(load_settings(store_url=redis.url, store_keys=keys))


@pytest.fixture(params=["in process", pytest.param("redis", marks=needs_program("redis-server"))])
async def store(request):
    flags = request.getfixturevalue("redis").flags if request.param == "redis" else {}
    async with open_store(load_settings(**flags)) as store:
        yield store


async def lifetimes(store):
    async with store.connection() as redis:
        keys = await redis.keys("chartside:sealed:*:*")
        return sorted([round(await redis.ttl(key) / DAY.total_seconds()) for key in keys])


async def test_changes_at_the_same_time_all_count(store):
    await store.put(NOTES, "n", Note(number=0))
    await asyncio.gather(*(store.change(NOTES, "n", lambda n: Note(number=n.number + 1)) for _ in range(10)))
    assert await store.get(NOTES, "n") == Note(number=10)


async def test_what_goes_with_a_change_is_written_only_with_it(store):
    await store.put(NOTES, "n", Note(number=0))
    assert await store.change(NOTES, "n", lambda _: None, [(NOTES, "refused", Note(number=1))]) is None
    await store.change(NOTES, "n", lambda note: note, [(NOTES, "taken", Note(number=2))])
    assert await store.get_many(NOTES, ["refused", "taken"]) == [Note(number=2)]


async def test_the_first_of_a_name_in_a_group_stands_and_records_expire(store):
    for name, number in [("a", 1), ("a", 2), ("b", 3)]:
        await store.add(NOTES, "run", name, Note(number=number), DAY)
    await store.put(NOTES, "run", Note(number=4), 2 * DAY)
    assert sorted(note.number for note in await store.group(NOTES, "run")) == [1, 3]
    assert await lifetimes(store) == [1, 2]


async def test_a_later_format_is_refused(store):
    class Later(BaseModel):
        format: int = 2

    await store.put(Shelf("note", Later), "n", Later())
    with pytest.raises(StoreFailed, match="Upgrade Chartside"):
        await store.get(NOTES, "n")


@needs_program("redis-server")
async def test_keys_rotate_and_nothing_is_lost_or_lives_longer(redis):
    async with store_at(redis, OLD) as store:
        await store.put(NOTES, "n", Note(number=1), 2 * DAY)
        await store.add(NOTES, "run", "a", Note(number=2), DAY)
    async with store_at(redis, NEW) as store:
        with pytest.raises(StoreFailed, match="Add that key to CHARTSIDE_STORE_KEYS"):
            await store.get(NOTES, "n")
    async with store_at(redis, f"{NEW},{OLD}") as store:
        assert (await store.reseal(), await store.reseal()) == (3, 0)
    async with store_at(redis, NEW) as store:
        assert await store.get(NOTES, "n") == Note(number=1)
        assert await store.group(NOTES, "run") == [Note(number=2)]
        assert await lifetimes(store) == [1, 2]


async def test_patience_runs_out_on_silence_and_not_on_this_process_being_busy():
    with pytest.raises(TimeoutError):
        async with patience(0.1):
            await asyncio.Event().wait()
    async with patience(0.5):
        time.sleep(0.6)  # noqa: ASYNC251
        await asyncio.sleep(0.01)


@given(st.binary(max_size=64), st.data())
def test_a_sealed_value_opens_only_whole_and_in_its_place(plain, data):
    keyring = Keyring([bytes.fromhex(OLD)])
    sealed = keyring.seal(plain, "here")
    assert keyring.open(sealed, "here") == plain
    at = data.draw(st.integers(0, len(sealed) - 1))
    flipped = sealed[:at] + bytes([sealed[at] ^ 1]) + sealed[at + 1 :]
    for value, place in [(sealed, "there"), (sealed[:at], "here"), (flipped, "here")]:
        with pytest.raises(StoreFailed):
            keyring.open(value, place)
