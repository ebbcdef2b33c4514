"""Staff's sign-in cookie: their own key, encrypted and dated, which every server can open.

So a revoked key ends its sign-ins at once, and no secret of the server's is enough to forge one.
"""

import base64
import hashlib
import hmac

from cryptography.fernet import Fernet, InvalidToken
from fastapi import Request, Response

from domain.refusals import Forbidden, Unauthenticated
from infra.pit import Pit

COOKIE = "pitledger_staff"
CSRF_HEADER = "X-CSRF-Token"


def sign_in(pit: Pit, request: Request, response: Response, staff_key: str) -> None:
    sealed = _fernet(pit).encrypt_at_time(staff_key.encode(), pit.clock() // 1000)
    # Behind a proxy that ends TLS, only the browser's own word shows the scheme.
    origin = request.headers.get("origin") or str(request.base_url)
    response.set_cookie(
        COOKIE,
        sealed.decode().rstrip("="),
        max_age=pit.settings.sign_in_seconds,
        secure=origin.startswith("https:"),
        httponly=True,
        samesite="strict",
    )


def sign_out(response: Response) -> None:
    response.delete_cookie(COOKIE, httponly=True, samesite="strict")


def staff_key_in(pit: Pit, request: Request) -> str | None:
    """A request that could change anything must also prove that it came from our own page."""
    if not (cookie := request.cookies.get(COOKIE)):
        return None
    lifetime, padded = pit.settings.sign_in_seconds, cookie + "=" * (-len(cookie) % 4)
    try:
        staff_key = _fernet(pit).decrypt_at_time(padded, lifetime, pit.clock() // 1000)
    except (InvalidToken, ValueError):
        raise Unauthenticated("session-ended", "the sign-in has ended: sign in again") from None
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
    """Only someone who can read our answers can learn it: no script can read the cookie."""
    cookie = request.cookies.get(COOKIE)
    return hashlib.sha256(f"csrf {cookie}".encode()).hexdigest() if cookie else None


def _fernet(pit: Pit) -> Fernet:
    return Fernet(base64.urlsafe_b64encode(pit.master_keys.derive("staff sign-in")))
