"""Stores answers and their evidence, so that their callers can read them again or follow them up."""

import asyncio
import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from chartside_agent.access import Caller
from chartside_agent.schema import MAX_EVIDENCE_SHOWN, Answer, Part, Question, Row
from chartside_service.settings import Settings
from chartside_service.storage.backend import StoreFailed
from chartside_service.storage.store import Collection, Store

_ROWS_PER_BLOCK = 2000
_INDEX_RETRY_DELAYS = (0.05, 0.1, 0.25, 0.5, 1, 1, 2, 2, 3)
"""Seconds to wait between reads of an index that may still be being written."""
_EVIDENCE_MISSING = (
    "The evidence past the first rows is not in the store. Try again shortly, or ask the question again."
)


class StoredAnswer(BaseModel):
    """An answer, with what is needed to authorize and audit reading it again."""

    model_config = ConfigDict(frozen=True)

    format: Literal[1] = 1
    patient: str
    """The FHIR id, however the caller named them."""
    resource_types: frozenset[str]
    """The types of resource that were read for it."""
    rights: frozenset[str]
    """The rights that the caller must still hold to read it."""
    asked: datetime
    question: Question
    """As it was put to the agent, with the turns that it followed."""
    answer: Answer
    """Abridged, as the reply held it."""
    suggested_programs: dict[str, str] = {}
    """The program for each of the answer's suggestions, which the reply left out."""


class EvidenceBlock(BaseModel):
    """Rows of evidence, stored in columns because those compress well."""

    format: Literal[1] = 1
    columns: dict[str, list[Any]]

    @classmethod
    def from_rows(cls, rows: Sequence[Row]) -> "EvidenceBlock":
        return cls(columns={field: [getattr(row, field) for row in rows] for field in Row.model_fields})

    def rows(self, start: int, stop: int) -> list[Row]:
        lines = zip(*(column[start:stop] for column in self.columns.values()), strict=True)
        return [Row(**dict(zip(self.columns, line, strict=True))) for line in lines]


class EvidenceIndex(BaseModel):
    """The names of one answer's blocks, in order."""

    format: Literal[1] = 1
    rows_in_a_block: int
    blocks: list[str]


ANSWERS = Collection("stored answer", StoredAnswer)
BLOCKS = Collection("block of evidence", EvidenceBlock)
INDEXES = Collection("index of evidence", EvidenceIndex)


class AnswerStore:
    """Keeps each answer for CHARTSIDE_ANSWER_HOURS. Only the caller who asked can find it."""

    def __init__(self, store: Store, settings: Settings) -> None:
        self._store = store
        self._ttl = timedelta(hours=settings.answer_hours)
        self._overflow = EvidenceOverflow(store, self._ttl)

    async def save(
        self,
        caller: Caller,
        question: Question,
        answer: Answer,
        *,
        asked: datetime,
        patient: str,
        resource_types: set[str],
    ) -> None:
        """Store the answer as a reply holds it. `resource_types` are those that were read for it."""
        # A row may be read through a resource of another type, such as its Medication.
        cited_types = {row.reference.partition("/")[0] for row in answer.evidence if row.reference}
        stored = StoredAnswer(
            patient=patient,
            resource_types=frozenset(resource_types),
            rights=caller.required_rights(resource_types | cited_types),
            asked=asked,
            question=question,
            answer=answer.abridged(),
            suggested_programs=answer.suggested_programs,
        )
        await self._store.put(ANSWERS, _record_name(caller.who, answer.id), stored, self._ttl)

    async def save_overflow(self, answer: Answer) -> None:
        """Store the evidence that the reply left out. Call it after replying, so as not to delay that."""
        for part in (None, *range(len(answer.parts))):
            name, finding = _locate_evidence(answer, part)
            if rest := finding.evidence[MAX_EVIDENCE_SHOWN:]:
                await self._overflow.write(name, rest)

    async def get(self, who: str, id: str) -> StoredAnswer | None:
        return await self._store.get(ANSWERS, _record_name(who, id))

    async def read_evidence(
        self, stored: StoredAnswer, start: int, stop: int, part: int | None = None
    ) -> list[Row]:
        """Return rows `start` to `stop` of all the answer's evidence, or of one part's."""
        name, finding = _locate_evidence(stored.answer, part)
        first, stop = finding.evidence, min(stop, finding.evidence_total)
        if stop <= max(start, len(first)):
            return first[start:stop]
        rest = await self._overflow.rows(name, max(0, start - len(first)), stop - len(first))
        return first[start:] + rest

    async def cites(self, stored: StoredAnswer, reference: str) -> bool:
        """Return whether a resource is among the answer's evidence, or the rows of its values."""
        answer = stored.answer
        if any(row.reference == reference for row in answer.shown_rows()):
            return True
        abridged = answer.evidence_total > len(answer.evidence)
        return abridged and await self._overflow.cites(answer.id, reference)


@dataclass(frozen=True)
class EvidenceOverflow:
    """Stores the evidence beyond what a reply holds, which may run to 100,000 rows.

    Rows are kept in blocks, so that a page reads only what it needs. A block is named by its content, so that
    asking the same again takes no more room. No rights are checked here: load the answer first.
    """

    store: Store
    ttl: timedelta

    async def write(self, answer_id: str, rows: Sequence[Row]) -> None:
        names = []
        for start in range(0, len(rows), _ROWS_PER_BLOCK):
            block = EvidenceBlock.from_rows(rows[start : start + _ROWS_PER_BLOCK])
            names.append(hashlib.sha256(block.model_dump_json().encode()).hexdigest())
            await self.store.put(BLOCKS, names[-1], block, self.ttl)
        index = EvidenceIndex(rows_in_a_block=_ROWS_PER_BLOCK, blocks=names)
        await self.store.put(INDEXES, answer_id, index, self.ttl)

    async def rows(self, answer_id: str, start: int, stop: int) -> list[Row]:
        index = await self._get_index(answer_id)
        size, rows = index.rows_in_a_block, []
        for first in range(start - start % size, stop, size):
            block = await self._get_block(index.blocks[first // size])
            rows += block.rows(max(0, start - first), stop - first)
        return rows

    async def cites(self, answer_id: str, reference: str) -> bool:
        for name in (await self._get_index(answer_id)).blocks:
            if reference in (await self._get_block(name)).columns["reference"]:
                return True
        return False

    async def _get_index(self, answer_id: str) -> EvidenceIndex:
        for seconds in (0, *_INDEX_RETRY_DELAYS):
            await asyncio.sleep(seconds)
            if index := await self.store.get(INDEXES, answer_id):
                return index
        raise StoreFailed(_EVIDENCE_MISSING)

    async def _get_block(self, name: str) -> EvidenceBlock:
        if block := await self.store.get(BLOCKS, name):
            return block
        raise StoreFailed(_EVIDENCE_MISSING)


def _locate_evidence(answer: Answer, part: int | None) -> tuple[str, Part]:
    """Return the name of a part's overflow in the store, and the part. With None, it is the whole answer."""
    return (answer.id, answer) if part is None else (f"{answer.id}/{part}", answer.parts[part])


def _record_name(who: str, id: str) -> str:
    """Return an answer's name in the store. It includes the owner, so nobody else can look it up."""
    return repr((who, id))
