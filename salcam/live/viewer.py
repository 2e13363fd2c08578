"""One open page's WebSocket.

The page asks for each picture when it has drawn the last, so a slow or hidden tab drops frames
and no queue builds. An answer is the length of a JSON status (4 bytes, big-endian), that status,
and a JPEG where there is a new one. The page's own frames come as the time of capture (a
big-endian double, on the server's clock) and a JPEG; all else it sends is a JSON ``_Message``.
"""

import asyncio
import json
import struct
import time
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Annotated, Any

from aiohttp import WSMsgType, web
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from salcam.core.errors import SalcamError
from salcam.live.feed import PAGE_FAULTS, Upload
from salcam.live.picture import Picture
from salcam.live.show import PREPARING, STALE_S, Show
from salcam.live.sources import Source, list_sources

HEARTBEAT_S = 0.25
"""The longest that a page waits for an answer."""
HANDOVER_S = 3.0
"""After this long in a hidden tab, the browser's camera passes to a page that is in view."""

_Share = Annotated[float, Field(ge=0, le=1)]


class _Message(BaseModel):
    model_config = ConfigDict(extra="forbid")

    next: bool = False
    set: dict[str, str | float | bool | None] | None = None
    source: str | None = None
    list_sources: bool = False
    gaze: tuple[_Share, _Share] | None = None
    record: bool | None = None
    fault: str | None = None


@dataclass
class Audience:
    """What all open pages share."""

    show: Show
    first_source: Source
    sources: list[Source] = field(default_factory=list)
    viewers: set["Viewer"] = field(default_factory=set)
    uploader: "Viewer | None" = None
    """The one page whose camera or file is the source."""


class Viewer:
    def __init__(self, socket: web.WebSocketResponse, audience: Audience) -> None:
        self.socket, self._audience, self._show = socket, audience, audience.show
        self.news = asyncio.Event()
        """Set when there is a new picture."""
        self.asked_at = time.monotonic()
        self._asked = asyncio.Event()
        self._shown: Picture | None = None
        self._orders = 0
        self._noticed, self._refusal = self._show.notice[0], ""

    async def attend(self) -> None:
        """Serve the page until it closes."""
        self._audience.viewers.add(self)
        answers = asyncio.create_task(self._answer())
        try:
            await self._list_sources()
            async for message in self.socket:
                if message.type == WSMsgType.BINARY:
                    self._upload(message.data)
                elif message.type == WSMsgType.TEXT:
                    try:
                        await self._obey(_Message.model_validate_json(message.data))
                    except ValidationError:
                        self._refusal = "The server did not understand the page. Reload it."
                    except SalcamError as error:
                        self._refusal = str(error)
        finally:
            answers.cancel()
            self._audience.viewers.remove(self)
            if self._audience.uploader is self:
                self._audience.uploader = None

    async def _obey(self, message: _Message) -> None:
        show, audience = self._show, self._audience
        self._orders += any(x is not None for x in (message.set, message.source, message.record))
        if message.next:
            show.watched_at = self.asked_at = time.monotonic()
            if not audience.uploader or audience.uploader.asked_at < self.asked_at - HANDOVER_S:
                audience.uploader = self
            self._asked.set()
        if message.gaze:
            show.gaze = message.gaze
        if message.record is not None:
            show.record(message.record)
        if message.fault in PAGE_FAULTS and audience.uploader is self:
            show.feed.uploads.put(SalcamError(PAGE_FAULTS[message.fault]))
        if message.list_sources:
            await self._list_sources()
        if message.source is not None:
            source = next((each for each in audience.sources if each.id == message.source), None)
            if source is None:
                raise SalcamError("That source is not on the list.")
            audience.uploader = self
            show.switch(source)
        if message.set is not None:
            show.look.change(message.set)

    async def _list_sources(self) -> None:
        kept = self._audience.first_source, self._show.feed.source
        self._audience.sources = await asyncio.to_thread(list_sources, *kept)

    def _upload(self, data: bytes) -> None:
        if len(data) > 8 and self._audience.uploader is self:
            now, (taken_at,) = time.monotonic(), struct.unpack_from(">d", data)
            if taken_at > now - STALE_S:
                self._show.feed.uploads.put(Upload(data[8:], min(taken_at, now)))

    async def _answer(self) -> None:
        with suppress(ConnectionError):
            while await self._asked.wait():
                self._asked.clear()
                self.news.clear()
                if not self._new_picture():
                    with suppress(TimeoutError):
                        await asyncio.wait_for(self.news.wait(), HEARTBEAT_S)
                picture = self._new_picture()
                self._shown = picture or self._shown
                status = json.dumps(self._status(picture)).encode()
                jpeg = picture.jpeg if picture else b""
                await self.socket.send_bytes(struct.pack(">I", len(status)) + status + jpeg)

    def _new_picture(self) -> Picture | None:
        picture = self._show.picture
        if picture and picture is not self._shown and time.monotonic() - picture.taken_at < STALE_S:
            return picture
        return None

    def _status(self, picture: Picture | None) -> dict[str, Any]:
        show, now = self._show, time.monotonic()
        pipeline, recorder, (count, notice) = show.pipeline, show.recorder, show.notice
        notice = self._refusal or (notice if count != self._noticed else "")
        self._noticed, self._refusal = count, ""
        source = show.feed.source
        return {
            "now": now,
            "orders": self._orders,
            "picture": picture
            and {
                "view": picture.view,
                "panels": picture.panels,
                "takenAt": picture.taken_at,
                "staleAt": picture.taken_at + STALE_S,
                "keyframeAge": picture.keyframe_age_s,
            },
            "preparing": None if pipeline else PREPARING,
            "building": bool(show.look.built and show.look.built.config is not show.look.wanted),
            "fault": show.feed.fault,
            "notice": notice,
            "refiner": pipeline
            and {
                "name": pipeline.refiner_name,
                "device": pipeline.refiner_device,
                "error": show.refiner_fault,
            },
            "cue": show.cue.words,
            "gaze": show.gaze,
            "settings": show.look.values(),
            "sources": [(each.id, each.label) for each in self._audience.sources],
            "source": source.id,
            "upload": source.kind == "page" and self._audience.uploader is self,
            "recording": now - recorder.started_at if recorder and show.recording else None,
            "recorded": recorder.path.name if recorder and recorder.saved else None,
        }
