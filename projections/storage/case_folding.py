"""Text as searches compare it, which is the same on both stores and in every locale."""

from unicodedata import normalize


def case_folded(text: str) -> str:
    """Case is ignored, and so is the way in which an accent was typed."""
    return normalize("NFKC", normalize("NFKC", text).casefold())
