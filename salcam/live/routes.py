"""What the server answers. No request names a path: each file has one fixed address."""

import asyncio
import mimetypes
from pathlib import Path

from aiohttp import web

from salcam.live.clients import Clients
from salcam.live.feed import MAX_UPLOAD_BYTES
from salcam.live.guard import add_headers, guard
from salcam.live.recorder import stamped_name
from salcam.live.relay import Relay

STATIC = Path(__file__).with_name("static")
_TYPES = mimetypes.MimeTypes()  # Python's own table: a system's can mistake .js for plain text


def make_app(clients: Clients, token: str | None) -> web.Application:
    session = clients.session
    files = {path.name: path for path in STATIC.iterdir()}
    relays: dict[str, Relay] = {}

    async def static(request: web.Request) -> web.Response:
        if not (path := files.get(request.match_info.get("name", "index.html"))):
            raise web.HTTPNotFound
        return web.Response(body=path.read_bytes(), content_type=_TYPES.guess_type(path.name)[0])

    async def schema(_: web.Request) -> web.Response:
        return web.json_response(session.settings.schema())

    async def stream(request: web.Request) -> web.WebSocketResponse:
        socket = web.WebSocketResponse(
            max_msg_size=MAX_UPLOAD_BYTES, compress=False, timeout=0.1, heartbeat=60
        )
        await socket.prepare(request)
        await clients.serve(socket, is_phone=request.secure)
        return socket

    async def relay_down(request: web.Request) -> web.StreamResponse:
        name, response = request.match_info["name"], web.StreamResponse()
        if name in relays:
            raise web.HTTPConflict(text="Another page has that name.")
        relays[name] = Relay(response)
        try:
            await response.prepare(request)
            await clients.serve(relays[name], is_phone=request.secure)
        finally:
            del relays[name]
        return response

    async def relay_up(request: web.Request) -> web.Response:
        if not (relay := relays.get(request.match_info["name"])):
            raise web.HTTPNotFound(text="That connection has ended.")
        relay.post(await request.read())
        return web.Response(status=204)

    async def snapshot(_: web.Request) -> web.Response:
        if not (picture := session.picture):
            raise web.HTTPConflict(text="There is no picture yet.")
        png = await asyncio.to_thread(picture.png)
        return web.Response(body=png, content_type="image/png", headers=_save(stamped_name(".png")))

    async def settings(_: web.Request) -> web.Response:
        text, headers = session.settings.wanted.to_yaml(), _save("salcam-settings.yaml")
        return web.Response(text=text, content_type="application/yaml", headers=headers)

    async def qr(_: web.Request) -> web.Response:
        if not clients.phone_url:
            raise web.HTTPNotFound(text="Start `salcam live --phone` to use a phone.")
        from salcam.live.phone import qr_svg

        return web.Response(body=qr_svg(clients.phone_url), content_type="image/svg+xml")

    async def recording(request: web.Request) -> web.FileResponse:
        """This run's recording of that name or, with no name, its latest."""
        saved = {each.path.name: each.path for each in session.recorders if each.path}
        if not (path := saved.get(request.match_info.get("name") or next(reversed(saved), ""))):
            raise web.HTTPNotFound(text="There is no such recording.")
        return web.FileResponse(path, headers=_save(path.name))

    app = web.Application(middlewares=[guard(token)], client_max_size=MAX_UPLOAD_BYTES)
    app.on_response_prepare.append(add_headers)
    app.router.add_get("/", static)
    app.router.add_get("/static/{name}", static, name="static")
    app.router.add_get("/recording/{name}", recording)
    app.router.add_get("/relay/{name}", relay_down)
    app.router.add_post("/relay/{name}", relay_up)
    for handler in schema, stream, snapshot, settings, qr, recording:
        app.router.add_get(f"/{handler.__name__}", handler)
    return app


def _save(name: str) -> dict[str, str]:
    return {"Content-Disposition": f'attachment; filename="{name}"'}
