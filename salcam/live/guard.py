"""Who may see the page: no other site in the same browser, and nobody else on the network."""

import ipaddress
import secrets
from urllib.parse import urlsplit

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; media-src blob:; base-uri 'none'; form-action 'none'; "
        "frame-ancestors 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def guard(token: str | None) -> Middleware:
    """Refuse strangers' requests. With a ``token`` the server is open to a network."""

    @web.middleware
    async def check(request: web.Request, handler: Handler) -> web.StreamResponse:
        if reason := _refusal(request, token):
            raise web.HTTPForbidden(text=f"{reason} Open the address that `salcam live` printed.")
        return await handler(request)

    return check


def _refusal(request: web.Request, token: str | None) -> str | None:
    host = request.headers.get("Host", "")
    if token is None:
        # Another site can point its own name at 127.0.0.1, but cannot forge this header.
        if not is_loopback(_host_name(host)):
            return "This host name is not loopback."
    elif request.match_info.route.name != "static":  # the same files for everyone, and no secret
        offered = request.query.get("token", "")
        if not (offered.isascii() and secrets.compare_digest(offered, token)):
            return "The token is missing or wrong."
    # Browsers name the calling site in Origin, except in plain links and pictures.
    if request.headers.get("Origin") not in (None, f"http://{host}", f"https://{host}"):
        return "Another site may not use this page."
    from_elsewhere = request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
    if from_elsewhere and request.path != "/":
        return "Another site may not use this page."
    return None


def _host_name(host: str) -> str:
    try:
        return urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""


async def add_headers(_: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(HEADERS)
