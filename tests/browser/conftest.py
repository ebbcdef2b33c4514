"""Real Chromium. A console error, or a request to another host, fails the test."""

import os
import re
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from infra.config.settings import Config, Settings
from tests.support.chromium import find_chromium
from tests.support.site import Site

NO_CHROMIUM = "Chromium was not found, so no page was tested"
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    """For a module only: while Playwright runs, its event loop keeps `asyncio.run` out."""
    if not (path := find_chromium()):
        required = os.environ.get("PITLEDGER_TEST_REQUIRE_CHROMIUM")
        (pytest.fail if required else pytest.skip)(NO_CHROMIUM)
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=path, args=QUIET)
        yield chromium
        chromium.close()


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """The pages do not depend on the store. Tests that share it keep to their own players."""
    with Site(Config(tmp_path_factory.mktemp("data"), Settings(guests=True))) as running:
        yield running


@pytest.fixture
def visit(browser, site):
    """Opens a path in a browser of its own. `refusals` are the statuses that the test provokes,
    which Chromium itself reports as errors; "failed" allows a request that gets no answer."""
    contexts, errors = [], []

    def open_page(path, *, key=None, refusals=(), url=None, **options):
        url = url or site.url
        defaults = {
            "locale": "en-GB",
            "reduced_motion": "reduce",
            "viewport": {"width": 1360, "height": 900},
        }
        contexts.append(context := browser.new_context(base_url=url, **defaults | options))
        page = context.new_page()

        def on_console(message):
            found = re.match(r"Failed to load resource: (?:.*status of (\d+))?", message.text)
            refusal = found and (int(found[1]) if found[1] else "failed")
            if message.type == "error" and refusal not in refusals:
                errors.append(f"{message.text} at {message.location['url']}")

        def on_request(request):
            if request.url.startswith("http") and urlsplit(request.url).hostname != "127.0.0.1":
                errors.append(f"a request to {request.url}")

        page.on("console", on_console)
        page.on("pageerror", lambda error: errors.append(error.stack or error.message))
        page.on("request", on_request)
        page.goto(f"{path}#key={key}" if key else path)
        return page

    yield open_page
    found = list(errors)
    for context in contexts:
        context.close()
    assert found == []
