"""Staff's sign-in cookie: their own key, encrypted and dated, which every server can open.

So a revoked key ends its sign-ins at once, and no secret of the server's is enough to forge one.
A cookie counts only while the log holds a live sign-in under its hash.
"""

import base64
import hashlib
import hmac

from cryptography.fernet import Fernet, InvalidToken
from fastapi import Request, Response
from msgspec.structs import replace

from domain.house.sign_in import ended
from domain.refusals import Forbidden
from infra.runner.callers import Caller, identify, live_sign_in
from infra.runner.pit import Pit
from infra.runner.work import Work
from infra.system.ids import derived_id

COOKIE = "pitledger_staff"
CSRF_HEADER = "X-CSRF-Token"


def sign_in(
    pit: Pit, request: Request, response: Response, staff_key: str, master_key_id: str | None = None
) -> str:
    """Sets the cookie, and returns the id under which its sign-in must be recorded."""
    sealed = _fernet(pit, master_key_id).encrypt_at_time(staff_key.encode(), pit.clock() // 1000)
    cookie = sealed.decode().rstrip("=")
    # Behind a proxy that ends TLS, only the Origin header shows that the browser used HTTPS.
    origin = request.headers.get("origin") or str(request.base_url)
    response.set_cookie(
        COOKIE,
        cookie,
        max_age=pit.settings.sign_in_seconds,
        secure=origin.startswith("https:"),
        httponly=True,
        samesite="strict",
    )
    return _id_of(cookie)


def sign_out(response: Response) -> None:
    response.delete_cookie(COOKIE, httponly=True, samesite="strict")


def sign_in_id(request: Request) -> str | None:
    cookie = request.cookies.get(COOKIE)
    return _id_of(cookie) if cookie else None


async def signed_in_caller(pit: Pit, request: Request) -> Caller | None:
    """The caller whose cookie this is, read from the cache. The request confirms it later."""
    if (stream_id := sign_in_id(request)) is None:
        return None

    async def look(work: Work) -> Caller:
        live = await live_sign_in(work, stream_id)
        staff_key = staff_key_in(pit, request, live.master_key_id)
        return replace(await identify(work, staff_key or ""), sign_in=stream_id)

    return await pit.read_unconfirmed(look)


def staff_key_in(pit: Pit, request: Request, master_key_id: str | None = None) -> str | None:
    """Decrypts the cookie. Any request but a GET must also pass the origin and CSRF checks."""
    if not (cookie := request.cookies.get(COOKIE)):
        return None
    lifetime, padded = pit.settings.sign_in_seconds, cookie + "=" * (-len(cookie) % 4)
    try:
        staff_key = _fernet(pit, master_key_id).decrypt_at_time(
            padded, lifetime, pit.clock() // 1000
        )
    except (InvalidToken, ValueError):
        raise ended() from None
    if request.method != "GET":
        check_same_origin(request)
        sent = request.headers.get(CSRF_HEADER, "").encode()
        if not hmac.compare_digest(sent, (csrf_token(request) or "").encode()):
            raise Forbidden(f"with a cookie, send the `csrf_token` of /v1/me as {CSRF_HEADER}")
    return staff_key.decode()


def check_same_origin(request: Request) -> None:
    if request.headers.get("sec-fetch-site", "same-origin") != "same-origin":
        raise Forbidden("only the dashboard's own pages may use its sign-in")


def csrf_token(request: Request) -> str | None:
    """A hash of the cookie. Scripts cannot read the cookie, so they must get this from /v1/me."""
    cookie = request.cookies.get(COOKIE)
    return hashlib.sha256(f"csrf {cookie}".encode()).hexdigest() if cookie else None


def _id_of(cookie: str) -> str:
    return derived_id("sign-in", cookie)


def _fernet(pit: Pit, master_key_id: str | None) -> Fernet:
    return Fernet(base64.urlsafe_b64encode(pit.master_keys.derive("staff sign-in", master_key_id)))
