"""Reads a request's body, after its key has been checked and within a limit."""

from typing import Any

from fastapi import HTTPException, Request
from pydantic import BaseModel
from starlette.requests import ClientDisconnect

from chartside_agent.errors import BadInput

MAX_BODY = 64 * 1024


async def json_body(request: Request, if_none: bytes | None = None) -> bytes:
    length = int(request.headers.get("content-length", 0))
    if if_none and not length and "transfer-encoding" not in request.headers:
        return if_none
    too_large = HTTPException(413, f"The body is too large: the limit is {MAX_BODY // 1024} KiB.")
    if length > MAX_BODY:
        raise too_large
    # A web page can send any other type to another site without the browser asking that site first.
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
        raise HTTPException(415, "Send the body as JSON, with 'Content-Type: application/json'.")
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > MAX_BODY:
                raise too_large
    except ClientDisconnect:
        raise BadInput("The body was cut short.") from None
    return bytes(body)


def documented_body(model: type[BaseModel], required: bool = True) -> dict[str, Any]:
    """What OpenAPI can't learn from a route that reads its own body."""
    content = {"application/json": {"schema": model.model_json_schema()}}
    return {"requestBody": {"required": required, "content": content}}
