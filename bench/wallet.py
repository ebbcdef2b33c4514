"""A wallet in a process of its own: `python -m bench.wallet --port N --delay SECONDS`.

It is the `beexar` package's server behind the least possible HTTP, because it shares two cores with
the casino. Every account exists and is rich.
"""

import argparse
import asyncio
from collections import defaultdict
from decimal import Decimal

import beexar
import uvloop

from tests.support.wallet import SECRET, Ledger


class _Everyone(defaultdict[str, Decimal]):
    def __contains__(self, account: object) -> bool:
        return True


async def _serve(port: int, delay: float) -> None:
    ledger = Ledger()
    ledger.balances = _Everyone(lambda: Decimal("10000000.00"))
    wallet = beexar.WalletServer(ledger, SECRET)

    async def answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            while True:
                first, *lines = (await reader.readuntil(b"\r\n\r\n")).decode().lower().split("\r\n")
                headers = dict(line.split(": ", 1) for line in lines if line)
                raw = await reader.readexactly(int(headers.get("content-length", 0)))
                if delay:
                    await asyncio.sleep(delay)
                signature = headers.get("x-request-sign")
                status, body, _ = wallet.dispatch(first.split()[1], raw, signature)
                writer.write(
                    b"HTTP/1.1 %d -\r\nContent-Length: %d\r\n\r\n%b" % (status, len(body), body)
                )
        except (asyncio.IncompleteReadError, ConnectionError):
            writer.close()

    await (await asyncio.start_server(answer, "127.0.0.1", port, backlog=1024)).serve_forever()


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--port", type=int, required=True)
    parser.add_argument("--delay", type=float, default=0)
    options = parser.parse_args()
    uvloop.run(_serve(options.port, options.delay))
