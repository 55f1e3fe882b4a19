"""The examples file: JSON Lines of `{"messages": [{"role": ..., "content": ...}, ...]}`."""

import codecs
import hashlib
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, ValidationError

from chartside_agent.errors import BadInput
from chartside_agent.models.interface import Message


@dataclass(frozen=True)
class Conversations:
    path: Path
    sha256: str
    by_line: dict[int, list[Message]]


class _Example(BaseModel):
    messages: list[Message]


def read_conversations(path: Path) -> Conversations:
    """Read and check the whole file. An error names the line, and never quotes it."""
    try:
        content = path.read_bytes()
    except OSError as error:
        raise BadInput(f"Can't read the examples in {path}: {error.strerror}.") from error
    lines = enumerate(content.removeprefix(codecs.BOM_UTF8).splitlines(), start=1)
    by_line = {number: _messages(line, f"{path}, line {number}") for number, line in lines if line.strip()}
    if not by_line:
        raise BadInput(f"{path} holds no examples.")
    return Conversations(path, hashlib.sha256(content).hexdigest(), by_line)


def _messages(line: bytes, where: str) -> list[Message]:
    try:
        messages = _Example.model_validate_json(line).messages
    except ValidationError as error:
        fault = error.errors()[0]
        raise BadInput(
            f"{where}: {'.'.join(map(str, fault['loc'])) or 'the line'}: {fault['msg']}. "
            'Write each example on one line, as {"messages": [{"role": ..., "content": ...}]}.'
        ) from None
    if len(messages) < 2 or messages[-1].role != "assistant" or not messages[-1].content.strip():
        raise BadInput(f"{where}: an example needs a prompt, and must end with the assistant's program.")
    return messages
