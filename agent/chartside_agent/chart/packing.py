"""Entries as bytes: a column for each field, in which whatever entries share is written once."""

from collections.abc import Iterable, Sequence
from dataclasses import fields
from itertools import repeat
from operator import attrgetter
from types import GenericAlias
from typing import Any, get_type_hints

import msgspec

from chartside_agent.answers import Notice
from chartside_agent.chart.entries import Entry

Column = tuple[msgspec.Raw, list[int]]
"""The values that differ, and which of them each entry has. With one value, or all, that goes unsaid."""


def _plain(notice: Notice) -> dict[str, str]:
    return notice.model_dump()


def _notice(kind: type[Notice], plain: object) -> Notice:
    return kind.model_validate(plain)


_TYPES = get_type_hints(Entry)
_DECODERS: dict[str, msgspec.msgpack.Decoder[list[Any]]] = {
    each.name: msgspec.msgpack.Decoder(GenericAlias(list, _TYPES[each.name]), dec_hook=_notice)
    for each in fields(Entry)
}


def to_columns(entries: Sequence[Entry]) -> list[Column]:
    return [_column(list(map(attrgetter(name), entries))) for name in _DECODERS]


def from_columns(columns: Sequence[Column], count: int) -> tuple[Entry, ...]:
    cells: list[Iterable[Any]] = []
    for decoder, (packed, choices) in zip(_DECODERS.values(), columns, strict=True):
        values = decoder.decode(packed)
        if choices:
            cells.append(map(values.__getitem__, choices))
        else:
            cells.append(repeat(values[0], count) if len(values) == 1 else values)
    return tuple(map(Entry, *cells))


def _column(cells: list[Any]) -> Column:
    # Not by equality, under which 1, 1.0 and True are one value.
    keys = [cell if isinstance(cell, str) else id(cell) for cell in cells]
    distinct = dict(zip(keys, cells, strict=True))
    packed = msgspec.Raw(msgspec.msgpack.encode(list(distinct.values()), enc_hook=_plain))
    if len(distinct) in (1, len(cells)):
        return packed, []
    places = {key: place for place, key in enumerate(distinct)}
    return packed, list(map(places.__getitem__, keys))
