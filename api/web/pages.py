"""Serves the pages under a strict content security policy."""

import base64
import hashlib
import re
from collections.abc import Sequence
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.responses import HTMLResponse
from fastapi.staticfiles import StaticFiles
from starlette.types import Scope

STATIC = Path(__file__).with_name("static")

# The dashboard is a single page that routes itself, so all of these paths serve it.
_DASHBOARD = (
    "rounds",
    "players",
    "games",
    "wallets",
    "cases",
    "approvals",
    "incidents",
    "reports",
    "audit",
)
_IMPORT_MAP = re.compile(r'<script type="importmap">(.*?)</script>', re.DOTALL)


class _Revalidated(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        # Browsers must revalidate, so that an upgrade never mixes old modules with new.
        response.headers["Cache-Control"] = "no-cache"
        return response


def add_pages(app: FastAPI, trusted_origins: Sequence[str]) -> None:
    sections = [path for name in _DASHBOARD for path in (f"/{name}", f"/{name}/{{rest:path}}")]
    _add(app, "dashboard", ["/", *sections])
    _add(app, "play", ["/play"], framed_by=trusted_origins)
    _add(app, "docs", ["/docs"])
    app.mount("/static", _Revalidated(directory=STATIC))


def _add(app: FastAPI, name: str, paths: Sequence[str], framed_by: Sequence[str] = ()) -> None:
    page = (STATIC / name / "index.html").read_text()
    headers = {
        "Content-Security-Policy": _policy(page, framed_by),
        "Referrer-Policy": "same-origin",
        "Cross-Origin-Opener-Policy": "same-origin",
    }

    async def serve(request: Request) -> Response:
        return HTMLResponse(page, headers=headers)

    for path in paths:
        app.add_route(path, serve, include_in_schema=False)


def _policy(page: str, framed_by: Sequence[str]) -> str:
    """The content security policy. An import map must be inline, so its hash is allowed."""
    hashes = [
        f" 'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
        for text in _IMPORT_MAP.findall(page)
    ]
    ancestors = " ".join(framed_by) or "'none'"
    return (
        f"default-src 'none'; script-src 'self'{''.join(hashes)}; style-src 'self';"
        " img-src 'self' data:; font-src 'self'; connect-src 'self'; base-uri 'none';"
        f" form-action 'none'; frame-ancestors {ancestors}"
    )
