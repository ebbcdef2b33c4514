"""A webhook's receiver that costs next to nothing. It takes any POST, and a GET has their count."""

import argparse
import asyncio
from contextlib import suppress

import uvloop


async def serve(port: int) -> None:
    taken = 0

    async def answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        nonlocal taken
        with suppress(asyncio.IncompleteReadError, OSError):
            while head := (await reader.readuntil(b"\r\n\r\n")).lower():
                if head.startswith(b"post"):
                    await reader.readexactly(int(head.split(b"content-length: ")[1].split()[0]))
                    taken += 1
                count = b"%d" % taken
                writer.write(
                    b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%b" % (len(count), count)
                )
        writer.close()

    await (await asyncio.start_server(answer, "127.0.0.1", port)).serve_forever()


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--port", type=int, required=True)
    uvloop.run(serve(parser.parse_args().port))
