"""The base class of evaluation's records, and the JSON Lines files that hold them."""

import codecs
import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

from pydantic import BaseModel, ConfigDict, JsonValue, ValidationError

from chartside_agent.errors import BadInput
from chartside_agent.private_files import create_private

_LineT = TypeVar("_LineT", bound=BaseModel)


class FrozenModel(BaseModel):
    """An immutable pydantic model whose fields are described by their docstrings."""

    model_config = ConfigDict(frozen=True, use_attribute_docstrings=True)


@dataclass(frozen=True)
class JsonLines(Generic[_LineT]):
    """Reads and writes one kind of JSON Lines file.

    These files hold patient data, so an error names a line and never quotes it.
    """

    line: type[_LineT]
    noun: str
    """What the file holds, for error messages, such as "questions"."""
    hint: str
    """How to fix a line that can't be read."""

    def read(self, path: Path) -> dict[int, _LineT]:
        """Return the file's records by line number."""
        return self.parse(self.read_bytes(path), path)

    def read_bytes(self, path: Path) -> bytes:
        try:
            return path.read_bytes()
        except OSError as error:
            raise BadInput(f"Can't read the {self.noun} in {path}: {error.strerror}.") from None

    def parse(self, content: bytes, path: Path) -> dict[int, _LineT]:
        """Return the records in `content` by line number. `path` only names the file in errors."""
        lines = enumerate(content.removeprefix(codecs.BOM_UTF8).splitlines(), start=1)
        parsed = {n: self._parse_line(line, f"{path}, line {n}") for n, line in lines if line.strip()}
        if not parsed:
            raise BadInput(f"{path} holds no {self.noun}.")
        return parsed

    def write(self, lines: Iterable[Mapping[str, JsonValue]], path: Path) -> None:
        """Replace the file with these lines. Only its owner can read it."""
        try:
            with create_private(path) as file:
                file.writelines(f"{json.dumps(line)}\n".encode() for line in lines)
        except OSError as error:
            raise BadInput(f"Can't write the {self.noun} to {path}: {error.strerror}.") from None

    def _parse_line(self, line: bytes, where: str) -> _LineT:
        try:
            return self.line.model_validate_json(line)
        except ValidationError as error:
            problems = {".".join(map(str, problem["loc"])): problem for problem in error.errors()}
        if "format" in problems and type(version := problems["format"]["input"]) is int and version > 1:
            raise BadInput(f"{where}: format {version} is that of a later Chartside. Upgrade this one.")
        key, problem = next(iter(problems.items()))
        raise BadInput(f"{where}: {key or 'the line'}: {problem['msg']}. {self.hint}")


@contextmanager
def open_results_file(out: Path | None) -> Iterator[Callable[[BaseModel], None]]:
    """Yield a function that appends a record to `out`, or that does nothing if `out` is None.

    Each line is flushed at once, so the file outlasts a run that is cut short.
    """
    if out is None:
        yield lambda record: None
        return
    with _explain_write_errors(out):
        out.parent.mkdir(parents=True, exist_ok=True)
        file = create_private(out)

    def save(record: BaseModel) -> None:
        with _explain_write_errors(out):
            file.write(f"{record.model_dump_json()}\n".encode())
            file.flush()

    try:
        yield save
    finally:
        with _explain_write_errors(out):
            file.close()


@contextmanager
def _explain_write_errors(out: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise BadInput(f"Can't write results to {out} ({error.strerror}). Name another file.") from None
