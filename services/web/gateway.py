"""The public API as HTTP/JSON: `POST /api/SERVICE/METHOD`. No method has code of its own here."""

import asyncio
import json
import re
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing
from typing import Any

import msgspec
from google.protobuf import json_format
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response, StreamingResponse

from nextq.client import upload
from services.web.api import HTTP_STATUSES, METHODS, Api
from services.web.guards import limited
from shared.errors import Invalid, NextqError, NotFound
from shared.limits import MAX_UPLOAD_BYTES
from shared.rpc.peers import DEFAULT_SECONDS

TIMEOUT_HEADER = "timeout-ms"

_MESSAGE_MIB = 4
_STREAM_MIB = (MAX_UPLOAD_BYTES >> 20) * 3 // 2
"""Base64 adds a third."""
_MAX_DETAIL = 300
_GRPC_ONLY = "nextq.v1.BackupService/"
"""A backup has no limit on its size or its time, and a request here has both."""


async def call(request: Request) -> Response:
    try:
        return await _reply(request)
    except NextqError as error:
        challenge = {"www-authenticate": "Bearer"} if error.status == "UNAUTHENTICATED" else None
        return JSONResponse(_problem(error), HTTP_STATUSES.get(error.status, 500), challenge)


async def _reply(request: Request) -> Response:
    if not (method := METHODS.get(path := request.path_params["method"])) or path.startswith(_GRPC_ONLY):
        raise NotFound("The public API has no such method.")
    # Cookies are never read here, so another site's page can call only with a credential that it holds.
    scheme, _, credential = request.headers.get("authorization", "").partition(" ")
    api = Api(request.app.state.channel, credential if scheme.lower() == "bearer" else "", _seconds(request))
    if method.client_streaming:
        # Only teachers stream, and nobody else may make us hold a large body.
        await api.check_teacher()
    body = await limited(request, _STREAM_MIB if method.client_streaming else _MESSAGE_MIB).body()
    messages = await asyncio.to_thread(_messages, body, method)
    if not method.server_streaming:
        return JSONResponse(_plain(await _while_connected(request, api, messages)))
    replies = api.stream(messages)
    # Waiting for the first reply lets a refusal have its own HTTP status.
    first = await anext(replies, None)
    return StreamingResponse(_lines(first, replies), media_type="application/x-ndjson")


def _seconds(request: Request) -> float:
    """The caller's deadline, by which an overloaded suite decides what to refuse."""
    if (given := request.headers.get(TIMEOUT_HEADER)) is None:
        return DEFAULT_SECONDS
    if not re.fullmatch("[1-9][0-9]{0,9}", given):
        raise Invalid(f"The header {TIMEOUT_HEADER} must be a whole number of milliseconds, above 0.")
    return min(int(given) / 1000, DEFAULT_SECONDS)


async def _while_connected(request: Request, api: Api, messages: list[Message]) -> Any:
    """Starlette lets a handler work on after its caller has gone."""
    # The body has been read, so the only thing left to receive is a disconnection.
    work, gone = asyncio.ensure_future(api.all(messages)), asyncio.ensure_future(request.receive())
    try:
        await asyncio.wait([work, gone], return_when=asyncio.FIRST_COMPLETED)
        if not work.done():
            raise ClientDisconnect
        return work.result()[0]
    finally:
        work.cancel()
        gone.cancel()


def _messages(body: bytes, method: Any) -> list[Message]:
    try:
        value = msgspec.json.decode(body or b"{}")
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise Invalid(f"The body is not JSON: {str(error)[:_MAX_DETAIL]}.") from None
    parts = value if isinstance(value, list) and method.client_streaming else [value]
    if not parts or not all(isinstance(part, dict) for part in parts):
        raise Invalid("The body must be a JSON object, or for a stream an array of them.")
    kind = GetMessageClass(method.input_type)
    try:
        messages = [json_format.ParseDict(part, kind()) for part in parts]
    except json_format.ParseError as error:
        raise Invalid(str(error)[:_MAX_DETAIL]) from None
    if method.client_streaming and "data" in method.input_type.fields_by_name:
        return [piece for message in messages for piece in _in_pieces(message)]
    return messages


def _in_pieces(message: Any) -> list[Message]:
    data, message.data = message.data, b""
    return list(upload(message, data))


async def _lines(reply: Message | None, rest: AsyncGenerator[Message, None]) -> AsyncIterator[str]:
    async with aclosing(rest):
        try:
            while reply is not None:
                yield json.dumps({"result": _plain(reply)}, ensure_ascii=False) + "\n"
                reply = await anext(rest, None)
        except NextqError as error:
            yield json.dumps({"error": _problem(error)}, ensure_ascii=False) + "\n"


def _plain(message: Message) -> dict[str, Any]:
    return json_format.MessageToDict(
        message, preserving_proto_field_name=True, always_print_fields_with_no_presence=True
    )


def _problem(error: NextqError) -> dict[str, str]:
    return {"code": "INTERNAL" if error.status == NextqError.status else error.status, "message": str(error)}
