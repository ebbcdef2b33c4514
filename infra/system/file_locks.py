"""Waiting for a file lock, but not for ever: its holder may be a frozen process."""

import fcntl
import time


def lock_within(descriptor: int, seconds: float) -> bool:
    give_up_at = time.monotonic() + seconds
    while True:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return True
        except BlockingIOError:
            if time.monotonic() > give_up_at:
                return False
            time.sleep(0.005)
