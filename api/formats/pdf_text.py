"""Text in a PDF: which font draws each character, and how wide it is. Lengths are in points."""

from functools import lru_cache
from itertools import groupby
from pathlib import Path
from unicodedata import bidirectional, normalize
from xml.sax.saxutils import escape

from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfbase.pdfmetrics import getFont, registerFont, stringWidth
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.platypus import XPreformatted

from api.formats.cells import visible, wrap

REGULAR, BOLD = "DejaVuSansCondensed", "DejaVuSansCondensed-Bold"
# Japanese, Chinese and Korean fonts that the PDF viewer supplies, and the character set of each.
_CID_FONTS = {"HeiseiKakuGo-W5": "cp932", "STSong-Light": "gbk", "HYGothic-Medium": "cp949"}
# The fonts would draw nothing for these.
_BLANK = {0x2800, 0x3164, *range(0xFE31, 0xFE45), 0xFFFC}

for _name in (REGULAR, BOLD):
    registerFont(TTFont(_name, str(Path(__file__).with_name("fonts") / f"{_name}.ttf")))
for _name in _CID_FONTS:
    registerFont(UnicodeCIDFont(_name))


def text_style(size: float, font: str = REGULAR, colour: str = "#000000") -> ParagraphStyle:
    return ParagraphStyle(font, fontName=font, fontSize=size, leading=1.3 * size, textColor=colour)


def printable(text: str) -> str:
    """Writes by its number each character that no font can draw. Call it before the others."""
    return visible(normalize("NFC", text), lambda character: bool(_font_for(character, REGULAR)))


def text_width(text: str, style: ParagraphStyle) -> float:
    return sum(stringWidth(run, font, style.fontSize) for font, run in font_runs(text, style))


def wrap_text(text: str, width: float, style: ParagraphStyle) -> str:
    # A Paragraph can wrap text too, but is several times slower and merges repeated spaces.
    return "\n".join(wrap(text, width, lambda part: text_width(part, style)))


def paragraph(text: str, style: ParagraphStyle) -> XPreformatted:
    tags = (f'<font name="{font}">{escape(run)}</font>' for font, run in font_runs(text, style))
    return XPreformatted("".join(tags), style)


def font_runs(text: str, style: ParagraphStyle) -> list[tuple[str, str]]:
    if text.isascii():
        return [(style.fontName, text)]
    runs = groupby(text, lambda character: _font_for(character, style.fontName) or style.fontName)
    return [(font, "".join(run)) for font, run in runs]


@lru_cache(maxsize=4096)
def _font_for(character: str, embedded: str) -> str | None:
    # reportlab prints Hebrew and Arabic backwards, and characters past U+FFFF cannot be copied.
    is_garbled = bidirectional(character) in ("R", "AL") or character > "\uffff"
    if is_garbled or not character.isprintable() or ord(character) in _BLANK:
        return None
    if all(getFont(font).face.charWidths.get(ord(character)) for font in (REGULAR, BOLD)):
        return embedded
    return next((f for f, codec in _CID_FONTS.items() if character.encode(codec, "ignore")), None)
