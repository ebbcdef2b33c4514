"""Giving reasons that lie beside the log, reading them back, and erasing them."""

import subprocess
import sys

from tests.support.client import ok

ADDRESS = "198.51.100.23"

_SEARCH = """
import pathlib, sys
everything = b"".join(each.read_bytes() for each in pathlib.Path(sys.argv[1]).glob("*.db*"))
print(sum(bytes.fromhex(trace) in everything for trace in sys.argv[2:]))"""


def limit(player, reason, amount=5000):
    body = {"kind": "deposit", "period": "day", "amount": amount, "reason": reason}
    return player.send("PUT", f"/v1/players/{player.id}/limits", json=body)


def erase(client, player, key=None):
    return client.post(f"/v1/players/{player.id}/erase", {"reason": "request 7"}, key)


def unburden(site, player):
    """Opens a session from `ADDRESS`, and gives a reason in every way. Returns the reasons."""
    admin, path = site.admin, f"/v1/players/{player.id}"
    said = ["I lost the rent\n\tagain \\ æ", "seen at 4 am", "I cannot stop", "a worried call"]
    ok(admin.post(f"{path}/sessions", {"address": ADDRESS}))
    ok(limit(player, said[0]))
    ok(admin.post(f"{path}/exclusions", {"days": 90, "reason": said[1]}))
    ok(player.post(f"{path}/exclusions", {"days": 7, "reason": said[2]}))
    ok(admin.send("PUT", f"{path}/status", json={"status": "frozen", "reason": said[3]}))
    return said


def told(site, player):
    """The reasons in the player's significant events, oldest first."""
    found = site.admin.items("/v1/significant-events", player=player.id)
    return [each["reason"] for each in found[::-1]]


def written_in(folder, *traces):
    """Counts the traces found. Closing a file in this process would drop SQLite's locks on it."""
    command = [sys.executable, "-c", _SEARCH, folder, *(each.hex() for each in traces)]
    return int(subprocess.run(command, capture_output=True, check=True).stdout)
