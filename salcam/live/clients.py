"""The open pages, each on a WebSocket of its own.

A page asks for each picture when it has drawn the last, so a slow tab drops frames and no queue
builds; a hidden tab asks for the status alone. An answer is the length of a JSON status (4 bytes,
big-endian), that status, and a JPEG where there is a new one. A page's own frames come as the time
of capture (a big-endian double, on the server's clock) and a JPEG; all else is a JSON ``_Message``.
"""

import asyncio
import json
import secrets
import struct
import time
import zlib
from contextlib import suppress
from typing import Annotated, Any, Literal

from aiohttp import WSMsgType, web
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from salcam.core.errors import SalcamError
from salcam.live.feed import PAGE_FAULTS, STALE_S, Upload
from salcam.live.picture import Picture
from salcam.live.relay import Relay
from salcam.live.session import Notice, Session
from salcam.live.sources import BROWSER_FILE, PHONE, SourceEntry, list_sources
from salcam.live.status import picture_status, session_status
from salcam.replay.choices import Point

HEARTBEAT_S = 0.25
"""The longest that a page waits for an answer."""
HANDOVER_S = 3.0
"""After this long in a hidden tab, the browser's camera passes to a page that is in view."""

Socket = web.WebSocketResponse | Relay
_Share = Annotated[float, Field(ge=0, le=1)]


class _Message(BaseModel):
    model_config = ConfigDict(extra="forbid")

    next: bool = False
    """Asks for an answer. ``hidden`` and ``has_file`` come with it."""
    hidden: bool = False
    has_file: bool = False
    set: dict[str, str | int | float | bool | None] | None = None
    source: str | None = None
    list_sources: bool = False
    gaze: tuple[_Share, _Share] | None = None
    choose: tuple[_Share, _Share] | Literal["next", "previous", "release"] | None = None
    part: Literal["add", "remove"] | None = None
    """Comes with a place to ``choose``."""
    freeze: bool | None = None
    record: bool | None = None
    fault: str | None = None


class Clients:
    """What the open pages share: the list of sources, and which of them supplies frames."""

    def __init__(self, session: Session, first_source: SourceEntry, phone_url: str | None) -> None:
        self.session, self.phone_url = session, phone_url
        self._own_sources = [first_source, PHONE] if phone_url else [first_source]
        self.sources: list[SourceEntry] = []
        self.uploader: Client | None = None
        """The one page whose camera or file is the source."""
        self._connected: set[Client] = set()
        self._chosen_source: str | None = None
        command = first_source.id + session.settings.wanted.to_yaml()
        self._run = {"id": secrets.token_hex(8), "command": zlib.crc32(ascii(command).encode())}

    async def serve(self, socket: Socket, is_phone: bool) -> None:
        """Serve one page until it closes."""
        client = Client(socket, self, is_phone)
        self._connected.add(client)
        try:
            await self.list_sources()
            await client.run()
        finally:
            self._connected.remove(client)
            if self.uploader is client:
                self.uploader = None

    def notify(self) -> None:
        """Wake the pages that wait for a new picture."""
        for client in self._connected:
            if not client.hidden:
                client.picture_ready.set()

    async def list_sources(self) -> None:
        kept = *self._own_sources, self.session.feed.source
        self.sources = await asyncio.to_thread(list_sources, *kept)

    def choose_source(self, source_id: str, client: Client) -> None:
        source = next((each for each in self.sources if each.id == source_id), None)
        if source is None:
            raise SalcamError("That source is not on the list.")
        self.uploader = client if client.can_supply(source) else None
        self._chosen_source = source_id
        self.session.switch(source)

    def offer_upload(self, client: Client) -> None:
        """Let a page that is in view supply the frames, if the present one cannot."""
        present = self.uploader
        if not client.can_supply(self.session.feed.source):
            return
        if present is None:
            self.uploader = client
            return
        away = present.seen_at < client.seen_at - HANDOVER_S
        if self.session.feed.source is BROWSER_FILE:
            away = client.has_file and (away or not present.has_file)
        if away:
            self.uploader = client

    def run_status(self) -> dict[str, Any]:
        """What a page needs to notice a restart, and to repeat what was changed before it."""
        changed = {"set": self.session.settings.changed() or None, "source": self._chosen_source}
        return self._run | {"changed": changed | {"gaze": self.session.gaze}}


class Client:
    """One open page."""

    def __init__(self, socket: Socket, clients: Clients, is_phone: bool) -> None:
        self._socket, self._clients, self._session = socket, clients, clients.session
        self._is_phone = is_phone
        self.picture_ready = asyncio.Event()
        self.hidden = self.has_file = False
        self.seen_at = time.monotonic()
        """When the page was last in view."""
        self._asked = asyncio.Event()
        self._last_picture: Picture | None = None
        self._changes_seen = 0
        self._notice_shown, self._refusal = self._session.notice, Notice()

    def can_supply(self, source: SourceEntry) -> bool:
        return self._is_phone or source is not PHONE

    async def run(self) -> None:
        answers = asyncio.create_task(self._answer())
        try:
            async for message in self._socket:
                if message.type == WSMsgType.BINARY:
                    self._upload(message.data)
                elif message.type == WSMsgType.TEXT:
                    try:
                        await self._handle(_Message.model_validate_json(message.data))
                    except ValidationError:
                        self._refusal = Notice("The server did not understand the page. Reload it.")
                    except SalcamError as error:
                        self._refusal = Notice(str(error))
        finally:
            answers.cancel()

    async def _handle(self, message: _Message) -> None:
        session, clients = self._session, self._clients
        changes = message.set, message.source, message.record, message.gaze, message.freeze
        self._changes_seen += any(change is not None for change in changes)
        if message.next:
            self.hidden, self.has_file = message.hidden, message.has_file
            if not self.hidden:
                session.watched_at = self.seen_at = time.monotonic()
                clients.offer_upload(self)
            self._asked.set()
        if message.gaze:
            session.gaze = message.gaze
        if isinstance(place := message.choose, tuple):
            session.chooser.ask(Point(*place, message.part))
        elif place:
            session.chooser.ask(place)
        if message.freeze is not None:
            session.feed.frozen = message.freeze
        if message.record is not None:
            session.record(message.record)
        fault = "hidden" if message.hidden else message.fault
        if fault in PAGE_FAULTS and clients.uploader is self:
            session.feed.uploads.put(SalcamError(PAGE_FAULTS[fault]))
        if message.list_sources:
            await clients.list_sources()
        if message.source is not None:
            clients.choose_source(message.source, self)
        if message.set is not None:
            try:
                session.settings.change(message.set)
            except SalcamError as error:
                self._refusal = Notice(str(error), "settings")

    def _upload(self, data: bytes) -> None:
        if len(data) > 8 and self._clients.uploader is self:
            now, (taken_at,) = time.monotonic(), struct.unpack_from(">d", data)
            if taken_at > now - STALE_S:
                self._session.feed.uploads.put(Upload(data[8:], min(taken_at, now)))

    async def _answer(self) -> None:
        with suppress(ConnectionError):
            while await self._asked.wait():
                self._asked.clear()
                self.picture_ready.clear()
                if not self._new_picture():
                    with suppress(TimeoutError):
                        await asyncio.wait_for(self.picture_ready.wait(), HEARTBEAT_S)
                picture = self._new_picture()
                self._last_picture = picture or self._last_picture
                status = json.dumps(self._status(picture)).encode()
                jpeg = picture.jpeg if picture else b""
                await self._socket.send_bytes(struct.pack(">I", len(status)) + status + jpeg)

    def _new_picture(self) -> Picture | None:
        picture = self._session.picture
        if self.hidden or picture is None or picture is self._last_picture:
            return None
        return picture if time.monotonic() - picture.taken_at < STALE_S else None

    def _status(self, picture: Picture | None) -> dict[str, Any]:
        session, clients = self._session, self._clients
        notice, self._refusal = self._refusal, Notice()
        if not notice.text and session.notice is not self._notice_shown:
            notice = self._notice_shown = session.notice
        return session_status(session) | {
            "now": time.monotonic(),
            "run": clients.run_status(),
            "changesSeen": self._changes_seen,
            "picture": picture and picture_status(picture),
            "notice": notice.text,
            "noticeTopic": notice.topic,
            "supplied": clients.uploader is not None,
            "sources": [(each.id, each.label) for each in clients.sources],
            "upload": session.feed.source.kind == "page" and clients.uploader is self,
        }
