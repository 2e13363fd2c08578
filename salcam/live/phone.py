"""What a phone needs to reach the page: an address, a certificate, and a QR code."""

import hashlib
import io
import ipaddress
import socket
import ssl
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

import click
import psutil
import segno
import trustme

from salcam.core.errors import SalcamError

_VIRTUAL = "docker", "br", "veth", "virbr", "vmnet", "vmware", "vbox", "tun", "utun", "wg", "tail"
"""How the names of containers', virtual machines' and VPNs' interfaces begin."""


def local_addresses() -> list[str]:
    """This machine's IPv4 addresses, the likeliest for a phone first. No packet is sent."""
    up = {name for name, state in psutil.net_if_stats().items() if state.isup}
    found = [
        (name, ipaddress.IPv4Address(each.address))
        for name, addresses in psutil.net_if_addrs().items()
        for each in addresses
        if name in up and each.family == socket.AF_INET
    ]
    ranked = sorted(
        (name.lower().startswith(_VIRTUAL), not address.is_private, -int(address), str(address))
        for name, address in found
        if not (address.is_loopback or address.is_link_local)
    )
    if not ranked:
        raise SalcamError("This machine is on no network. Join the phone's Wi-Fi or its hotspot.")
    return [address for *_, address in ranked]


def make_certificate(addresses: Sequence[str]) -> tuple[ssl.SSLContext, str]:
    """A server's TLS context with a key for this run alone, and its SHA-256 fingerprint."""
    now = datetime.now(UTC)
    certificate = trustme.CA(organization_name="salcam").issue_cert(
        *addresses,
        common_name="salcam",
        organization_name="salcam",
        not_before=now - timedelta(days=1),
        not_after=now + timedelta(days=90),
    )
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    certificate.configure_cert(context)
    der = ssl.PEM_cert_to_DER_cert(certificate.cert_chain_pems[0].bytes().decode())
    return context, hashlib.sha256(der).digest().hex(":").upper()


def qr_text(url: str) -> str:
    """The QR code in block characters, for ``click.echo``. It is white on black in any terminal."""
    text = io.StringIO()
    segno.make_qr(url).terminal(text, compact=True, border=2)
    rows = text.getvalue().splitlines()
    return "\n".join(click.style(row, "bright_white", "black") for row in rows)


def qr_svg(url: str) -> bytes:
    svg = io.BytesIO()
    segno.make_qr(url).save(svg, kind="svg", light="white", omitsize=True)
    return svg.getvalue()
