"""Released modules whose work a library does today."""

import io
from importlib import import_module

import pypdf
import pytest
from reportlab.pdfgen.canvas import Canvas

from projections.reports.report import Column


def released(name):
    with pytest.warns(DeprecationWarning, match="is an old Pitledger name"):
        return import_module(name)


def test_the_old_pdf_helpers_lay_out_and_draw_a_table():
    layout, fonts = released("api.formats.pdf_layout"), released("api.formats.pdf_type")
    rows = [[fonts.drawable("Győr <b>\0"), "1.00"]] * 5
    widths = layout.column_widths([Column("a", "A", "text"), Column("b", "B", "money")], rows, 300)
    assert sum(widths) == pytest.approx(300)
    header = layout.band(["A", "B"], widths, layout.HEADER)
    bands = [layout.band(row, widths, layout.BODY) for row in rows]
    pages = layout.paginate(bands, header, header.height + 3.5 * bands[0].height)
    assert pages == [[header, *bands[:3]], [header, *bands[3:]]]

    canvas = Canvas(file := io.BytesIO())
    fonts.Type(9, bold=True).draw(canvas, 50, 700, rows[0][0])
    canvas.save()
    drawn = {}
    pypdf.PdfReader(file).pages[0].extract_text(
        visitor_text=lambda text, page, line, *_: drawn.update({text.strip(): page[5] + line[5]})
    )
    assert drawn["Győr <b>[U+0000]"] == pytest.approx(700)


def test_the_old_xml_helpers_write_a_document():
    xml = released("projections.filings.markup")
    row = xml.group("Row", xml.field("Name", xml.shortened("<a>\0long", 5)))
    assert b"".join(xml.document("Root", "urn:x", xml.long_group("Rows", [row]))).decode() == (
        '<?xml version="1.0" encoding="UTF-8"?>\n<Root xmlns="urn:x">\n'
        "<Rows>\n<Row><Name>&lt;a&gt;\ufffd…</Name></Row>\n</Rows>\n</Root>\n"
    )
