"""Setting text in a PDF, in the Bitstream Vera that comes with reportlab and is embedded."""

from functools import lru_cache
from typing import NamedTuple
from unicodedata import normalize

from reportlab.pdfbase.pdfmetrics import registerFont
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas

from api.formats.cells import visible

_REGULAR, _BOLD = TTFont("Vera", "Vera.ttf"), TTFont("VeraBd", "VeraBd.ttf")
registerFont(_REGULAR)
registerFont(_BOLD)
_IN_FONT = frozenset(chr(code) for code, glyph in _REGULAR.face.charToGlyph.items() if glyph)
# Vera is a wide face, and reports have many columns.
_CONDENSED = 0.88

# Vera lacks many accented letters, but has their parts. These are the accents standing alone.
_ABOVE = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c",
        "\u0060\u00b4\u02c6\u02dc\u00af\u02d8\u02d9\u00a8\u02da\u02dd\u02c7",
        strict=True,
    )
)
_ACCENTS = _ABOVE | {"\u0326": "\u00b8", "\u0327": "\u00b8", "\u0328": "\u02db"}


@lru_cache(maxsize=4096)
def _parts(character: str) -> tuple[str, str]:
    """The letter to draw and any accent to draw on it. No letter means it cannot be shown."""
    if character in _IN_FONT and character.isprintable():
        return character, ""
    match tuple(normalize("NFD", character)):
        case (letter, mark) if letter.isascii() and mark in _ACCENTS:
            return "\u0131" if letter == "i" and mark in _ABOVE else letter, _ACCENTS[mark]
    return "", ""


def drawable(text: str) -> str:
    return visible(normalize("NFC", text), lambda character: bool(_parts(character)[0]))


def _letters(text: str) -> str:
    return text if text.isascii() else "".join(_parts(character)[0] for character in text)


class Type(NamedTuple):
    """Takes only text that `drawable` gave."""

    size: float
    bold: bool = False
    colour: str = "#000000"

    @property
    def leading(self) -> float:
        return self.size * 1.3

    def width(self, text: str) -> float:
        font = _BOLD if self.bold else _REGULAR
        return float(font.stringWidth(_letters(text), self.size)) * _CONDENSED

    def draw(self, canvas: Canvas, x: float, y: float, text: str) -> None:
        letters = _letters(text)
        pen = canvas.beginText(x, y)
        pen.setFont((_BOLD if self.bold else _REGULAR).fontName, self.size)
        pen.setHorizScale(100 * _CONDENSED)
        pen.setFillColor(self.colour)
        pen.textOut(letters)
        if letters == text:
            canvas.drawText(pen)
            return
        for index, (letter, accent) in enumerate(map(_parts, text)):
            if accent:
                left = self.width(text[:index]) + (self.width(letter) - self.width(accent)) / 2
                is_tall = letter.isupper() or letter in "bdfhklt"
                lift = 0.19 * self.size if is_tall and accent in _ABOVE.values() else 0
                pen.setTextOrigin(x + left, y + lift)
                pen.textOut(accent)
        # Searching and copying then find the letters as they were typed, not their parts.
        canvas.addLiteral(f"/Span <</ActualText <feff{text.encode('utf-16-be').hex()}>>> BDC")
        canvas.drawText(pen)
        canvas.addLiteral("EMC")
