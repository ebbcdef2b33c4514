"""Text as searches compare it, which is the same on both stores and in every locale."""

from unicodedata import normalize


def case_folded(text: str) -> str:
    """Returns text in a form that ignores case and the way in which an accent was typed."""
    return normalize("NFKC", normalize("NFKC", text).casefold())
