"""What a jurisdiction leaves to the player's own word. No setting can weaken it."""

from msgspec import Struct

from domain.events import Event
from domain.protection.safeguards import DAY_MS

RETURN_WAIT_MS = DAY_MS


class Terms(Struct, frozen=True, forbid_unknown_fields=True):
    """With a `return_wait_ms`, a player's own exclusion of six months or more does not lapse."""

    confirm_raised_limits: bool = False
    return_wait_ms: int | None = None
    own_reality_check: bool = False


class TermsPublished(Event, frozen=True):
    """They govern requests from here on. Earlier limits and exclusions keep their own."""

    topic = "house.terms_published"
    terms: Terms


NO_TERMS = Terms()

_BY_JURISDICTION = {
    "great-britain": Terms(
        confirm_raised_limits=True, return_wait_ms=RETURN_WAIT_MS, own_reality_check=True
    ),
}


def terms_in(jurisdiction: str) -> Terms:
    return _BY_JURISDICTION.get(jurisdiction, NO_TERMS)
