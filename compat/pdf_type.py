"""The released `api.formats.pdf_type`, on top of `api.formats.pdf_text`."""

from typing import NamedTuple

from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfgen.canvas import Canvas

from api.formats.pdf_text import BOLD, REGULAR, paragraph, printable, text_style, text_width

drawable = printable


class Type(NamedTuple):
    size: float
    bold: bool = False
    colour: str = "#000000"

    @property
    def leading(self) -> float:
        return float(self._style().leading)

    def width(self, text: str) -> float:
        return text_width(text, self._style())

    def draw(self, canvas: Canvas, x: float, y: float, text: str) -> None:
        line = paragraph(text, self._style())
        _, height = line.wrap(self.width(text), self.leading)
        # `y` is the baseline, and a paragraph is placed by its bottom edge.
        line.drawOn(canvas, x, y + self.size - height)

    def _style(self) -> ParagraphStyle:
        return text_style(self.size, BOLD if self.bold else REGULAR, self.colour)
