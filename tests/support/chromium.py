import os
import shutil


def find_chromium():
    chosen = os.environ.get("PITLEDGER_TEST_CHROMIUM", "chromium")
    return next(
        filter(None, map(shutil.which, (chosen, "chromium-browser", "google-chrome"))), None
    )
