"""Reduces a name to a plain form, which is the same for names that look alike.

It follows the skeletons of Unicode's UTS #39, except that letter case is kept, and that visible
ASCII characters all differ: a provider may well issue both `O1` and `0l`.
"""

import re
import unicodedata
from functools import lru_cache

# Unicode's Default_Ignorable_Code_Point, which the standard library does not offer.
_INVISIBLE = re.compile(
    "[\u00ad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u202a-\u202e"
    "\u2060-\u206f\u3164\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufff8\U0001bca0-\U0001bca3"
    "\U0001d173-\U0001d17a\U000e0000-\U000e0fff]"
)
_SHOWN_BACKWARDS = re.compile("\u202e([^\u202c]*)")
_BLANK_BRAILLE = "\u2800"


def plain_form(name: str) -> str:
    if not name.isascii():
        name = _SHOWN_BACKWARDS.sub(lambda run: run[1][::-1], name)
        parts = unicodedata.normalize("NFD", _INVISIBLE.sub("", name))
        name = unicodedata.normalize("NFC", "".join(map(_plain_character, parts)))
    return " ".join(name.split())


@lru_cache(maxsize=4096)
def _plain_character(character: str) -> str:
    category = unicodedata.category(character)
    compatible = unicodedata.normalize("NFKD", character)
    if compatible.isascii():
        return compatible
    if category == "Cf":
        return ""
    if category == "Pd":
        return "-"
    if character == _BLANK_BRAILLE:
        return " "
    twin, other_case = _representative(character), character.swapcase()
    if len(other_case) == 1 and other_case != character and twin == _representative(other_case):
        twin = character
    if twin.isascii() or compatible == character:
        return twin
    return "".join(map(_plain_character, compatible))


def _representative(character: str) -> str:
    """Picks one character to stand for all that look like this: same case, ASCII if possible."""
    nearest = _confusables(character)
    twins = {character, *nearest}.union(*map(_confusables, nearest))
    if character.isupper() or character.islower():
        is_other_case = str.islower if character.isupper() else str.isupper
        twins = {twin for twin in twins if not is_other_case(twin)}
    if in_ascii := [twin for twin in twins if twin.isascii()]:
        category = unicodedata.category(character)
        return min(
            in_ascii,
            key=lambda twin: (unicodedata.category(twin) != category, twin not in nearest, twin),
        )
    return min(twins, key=lambda twin: (unicodedata.normalize("NFKD", twin) != twin, twin))


def _confusables(character: str) -> set[str]:
    # Imported here because its table is slow to load, and most casinos' names are all ASCII.
    from confusable_homoglyphs.confusables import confusables_data

    # The table wraps each right-to-left character in direction marks (U+200E).
    entries = confusables_data.get(character) or confusables_data.get(f"\u200e{character}\u200e")
    twins = (entry["c"].strip("\u200e") for entry in entries or ())
    return {twin for twin in twins if len(twin) == 1}
