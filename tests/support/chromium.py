import os
import shutil

# The headless shell has no windows to draw, and so takes half the processor time.
_NAMES = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")


def find_chromium():
    chosen = os.environ.get("PITLEDGER_TEST_CHROMIUM", _NAMES[0])
    return next(filter(None, map(shutil.which, (chosen, *_NAMES))), None)
