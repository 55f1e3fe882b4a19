"""Messages and tools as OpenAI's API spells them. Chat templates take the same."""

from typing import Any

from chartside_agent.models.interface import Message, Tool
from chartside_agent.models.plain_text import plain_text


def message_json(message: Message) -> dict[str, Any]:
    """vLLM takes a tool message without a call id, and hands it to the chat template as it is."""
    fields: dict[str, Any] = {"role": message.role, "content": plain_text(message.content)}
    if message.call_id:
        fields["tool_call_id"] = message.call_id
    if message.calls:
        fields["tool_calls"] = [
            {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}}
            for call in message.calls
        ]
    return fields


def tool_json(tool: Tool) -> dict[str, Any]:
    parameters = {
        "type": "object",
        "properties": {name: {"type": "string", "description": text} for name, text in tool.parameters},
        "required": [name for name, _ in tool.parameters],
    }
    described = {"name": tool.name, "description": tool.description, "parameters": parameters}
    return {"type": "function", "function": described}
