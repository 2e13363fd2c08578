"""Talks to the test's own server as a page does, without a browser."""

import asyncio
import http.client
import json
import struct
from urllib.parse import urlsplit

import aiohttp


def get(server, path, headers=None):
    connection = http.client.HTTPConnection("127.0.0.1", urlsplit(server.url).port)
    connection.request("GET", path, headers=headers or {})
    response = connection.getresponse()
    connection.close()
    return response


def talk(server, conversation, **options):
    async def run():
        address = urlsplit(server.url)._replace(path="/stream").geturl()
        async with aiohttp.ClientSession() as session, session.ws_connect(address, **options) as ws:
            return await asyncio.wait_for(conversation(ws), 90)

    return asyncio.run(run())


async def answer(ws, wanted=lambda status: True):
    while True:
        await ws.send_json({"next": True})
        data = await ws.receive_bytes()
        end = 4 + struct.unpack_from(">I", data)[0]
        status = json.loads(data[4:end]) | {"jpeg": data[end:]}
        if wanted(status):
            return status
