"""A page's connection over plain requests, for a browser that refuses the WebSocket.

An iPhone may refuse it under a certificate that its user has only accepted for the page. Answers
then go down one endless response, and the page posts its messages. Both are sequences of a kind
(one byte: 1 for text, 2 for binary), a length (4 bytes, big-endian) and that many bytes.
"""

import asyncio
import struct
from collections.abc import AsyncIterator

from aiohttp import WSMessage, WSMsgType, web

SILENCE_S = 10.0
"""A page that is open asks several times a second, so one this silent has gone."""
_HEAD = struct.Struct(">BI")


class Relay:
    """Stands in for a ``WebSocketResponse``."""

    def __init__(self, response: web.StreamResponse) -> None:
        self._response = response
        self._messages: asyncio.Queue[WSMessage] = asyncio.Queue(64)

    async def __aiter__(self) -> AsyncIterator[WSMessage]:
        while True:
            try:
                message = await asyncio.wait_for(self._messages.get(), SILENCE_S)
            except TimeoutError:
                return
            yield message

    async def send_bytes(self, data: bytes) -> None:
        await self._response.write(_HEAD.pack(WSMsgType.BINARY, len(data)) + data)

    def post(self, body: bytes) -> None:
        """Take the messages in the body of a request."""
        start = 0
        try:
            while start < len(body):
                kind, length = _HEAD.unpack_from(body, start)
                start += _HEAD.size + length
                self._messages.put_nowait(WSMessage(kind, body[start - length : start], None))
        except struct.error, asyncio.QueueFull:
            raise web.HTTPBadRequest(text="These are not the page's messages.") from None
