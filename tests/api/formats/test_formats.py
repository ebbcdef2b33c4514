import csv
import io
import json
import re
import subprocess
import sys
import tracemalloc
from datetime import date
from itertools import repeat

import openpyxl
import pypdf
import pytest

from api.formats import FORMATS, cells, xlsx_file
from domain.refusals import BadInput
from tests.support.sample_reports import events, player_summary, revenue, revenue_row

THREE_CURRENCIES = [revenue_row("DKK"), revenue_row("JPY"), revenue_row("KWD")]
FORMULAS = ["=1+1", "+1", "-1", "@SUM(A1)", "\tx", "\rx", "  =1+1", "\n=1", "＝1"]
MARKUP = ["<b>bold</b> &amp;", "<r><t>x</t></r>", "<r>&</r>", "{=1+1}", "https://example.com/"]


def written(name, report):
    file = io.BytesIO()
    FORMATS[name].write(report, file)
    return file.getvalue()


def csv_rows(report):
    return list(csv.DictReader(io.StringIO(written("csv", report).decode(), newline="")))


def workbook(report):
    return openpyxl.load_workbook(io.BytesIO(written("xlsx", report)))


def sheet_rows(sheet):
    header, *rows = sheet[sheet.auto_filter.ref]
    return [dict(zip((cell.value for cell in header), row, strict=True)) for row in rows]


def pdf_pages(report):
    return pypdf.PdfReader(io.BytesIO(written("pdf", report))).pages


def text_of(name, report):
    if name == "pdf":
        return "\n".join(page.extract_text() for page in pdf_pages(report))
    if name == "xlsx":
        return "\n".join(str(row) for sheet in workbook(report) for row in sheet.values)
    return written(name, report).decode()


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize("rows", [[], THREE_CURRENCIES], ids=["empty", "full"])
def test_every_format_carries_the_heading_and_says_when_it_is_empty(name, rows):
    text = text_of(name, revenue(rows, title="Gaming yield"))
    facts = ["Ærø Spil & Søn ApS", "Gaming yield", "2026-01-01", "2026-01-31", "Europe/Copenhagen"]
    facts += ["2026-02-01T06:30:00Z", "0.7.3", "987654", "Revenue is booked when a round ends."]
    assert [fact for fact in facts if fact not in text] == []
    assert ("No Activity" in text) == (not rows)


@pytest.mark.parametrize("provisional", [True, False])
def test_every_format_says_when_it_is_provisional(provisional):
    def report():
        return revenue(THREE_CURRENCIES, provisional=provisional)

    for name in ("pdf", "xlsx", "table"):
        assert ("PROVISIONAL" in text_of(name, report())) == provisional
    assert json.loads(written("json", report()))["provisional"] is provisional
    assert {row["report_provisional"] for row in csv_rows(report())} == {json.dumps(provisional)}


def test_json_and_csv_have_the_same_rows_in_minor_units():
    document = json.loads(written("json", revenue(THREE_CURRENCIES)))
    assert " ".join(document) == (
        "name title operator from to zone made_at software_version log_position provisional "
        "notes columns rows"
    )
    assert document["columns"][5] == {"name": "staked", "title": "Staked", "kind": "money"}
    assert document["rows"] == THREE_CURRENCIES
    for read, row in zip(csv_rows(revenue(THREE_CURRENCIES)), THREE_CURRENCIES, strict=True):
        assert [read[name] for name in row] == ["" if v is None else str(v) for v in row.values()]
        assert read["report_log_position"] == "987654"


def test_an_empty_report_is_still_well_formed():
    document = json.loads(written("json", revenue([])))
    assert (document["rows"], document["message"]) == ([], "No Activity")
    [row] = csv_rows(revenue([]))
    assert (row["ggr"], row["report_message"]) == ("", "No Activity")


def test_csv_neutralises_formulas_and_nothing_else():
    plain = ['a "quoted", two-line\r\nreason', "1+1=2", "Žofie"]
    rows = csv_rows(events(*FORMULAS, *plain, operator="=A1", notes=["@A1"]))
    assert [row["reason"] for row in rows] == [f"'{text}" for text in FORMULAS] + plain
    assert (rows[0]["report_operator"], rows[0]["report_notes"]) == ("'=A1", "'@A1")


def test_xlsx_has_major_units_and_dates_under_a_frozen_header():
    sheet = workbook(revenue(THREE_CURRENCIES)).active
    rows = sheet_rows(sheet)
    assert [(row["Ggr"].value, row["Ggr"].number_format) for row in rows] == [
        (-1234.56, "#,##0.00"),
        (-123456, "#,##0"),
        (-123.456, "#,##0.000"),
    ]
    assert rows[0]["Day"].value.date() == date(2026, 1, 15)
    assert rows[0]["Corrects day"].value is None
    assert sheet.freeze_panes == rows[0]["Day"].coordinate


def test_xlsx_gives_as_text_what_excel_would_round():
    report = revenue([revenue_row(ggr=10**15 - 1), revenue_row(ggr=-(10**15) - 1)])
    amounts = [row["Ggr"].value for row in sheet_rows(workbook(report).active)]
    assert amounts == [9999999999999.99, "-10,000,000,000,000.01"]


def test_xlsx_keeps_text_as_text():
    texts = ["=1+1", "@SUM(A1)", "007", *MARKUP]
    reasons = [row["Reason"] for row in sheet_rows(workbook(events(*texts)).active)]
    assert [(c.value, c.data_type, c.hyperlink) for c in reasons] == [(t, "s", None) for t in texts]


def test_xlsx_makes_room_for_wrapped_text():
    sheet = workbook(events("word " * 39, "a\nb\nc\nd")).active
    heights = [sheet.row_dimensions[row["Reason"].row].height for row in sheet_rows(sheet)]
    assert heights == [5 * 15, 4 * 15]


def test_xlsx_says_when_a_cell_cannot_hold_its_text():
    [row] = sheet_rows(workbook(events("x" * 40_000)).active)
    assert len(row["Reason"].value) == 32_767
    assert row["Reason"].value.endswith("CSV and JSON have the whole text]")


def test_xlsx_goes_on_in_a_further_sheet(monkeypatch):
    monkeypatch.setattr(xlsx_file, "ROWS_IN_A_SHEET", 10)
    book = workbook(revenue([revenue_row(rounds=n) for n in range(8)], notes=[]))
    assert [(sheet.title, sheet.max_row) for sheet in book] == [
        ("revenue", 10),
        ("revenue (2)", 10),
    ]
    assert [row["Rounds"].value for sheet in book for row in sheet_rows(sheet)] == list(range(8))


@pytest.mark.parametrize("name", ["json", "csv", "xlsx"])
def test_memory_does_not_grow_with_the_rows(name, tmp_path):
    def peak(count):
        report = revenue(revenue_row(game=f"{n:060}") for n in range(count))
        with (tmp_path / "report").open("wb") as file:
            tracemalloc.start()
            try:
                FORMATS[name].write(report, file)
                return tracemalloc.get_traced_memory()[1]
            finally:
                tracemalloc.stop()

    peak(1)
    assert peak(1200) - peak(400) < 80_000  # A hundred bytes a row.


@pytest.mark.parametrize("name", ["pdf", "table"])
def test_laid_out_formats_refuse_too_many_rows_before_writing(name, monkeypatch):
    monkeypatch.setattr(cells, "MOST_ROWS_LAID_OUT", 3)
    assert text_of(name, revenue(THREE_CURRENCIES)).count("blackjack") == 3
    file = io.BytesIO()
    with pytest.raises(BadInput, match=r"format: .* at most 3 rows.*CSV or XLSX"):
        FORMATS[name].write(revenue(repeat(revenue_row())), file)
    assert file.getvalue() == b""


@pytest.mark.parametrize("name", ["pdf", "table"])
def test_people_read_money_in_its_own_decimals(name):
    words = text_of(name, revenue(THREE_CURRENCIES)).split()
    assert [w for w in words if w.startswith("-1")] == ["-1,234.56", "-123,456", "-123.456"]


@pytest.mark.parametrize("name", ["pdf", "xlsx", "table"])
def test_money_of_no_known_currency_is_not_passed_off_as_major_units(name):
    assert "-123,456 minor units" in text_of(name, revenue([revenue_row(None)]))


def test_a_wide_pdf_fits_a4_and_heads_and_numbers_every_page():
    pages = pdf_pages(player_summary(60))
    texts = [page.extract_text() for page in pages]
    assert len(pages) > 1
    assert (round(pages[0].mediabox.width), round(pages[0].mediabox.height)) == (842, 595)
    for number, text in enumerate(texts, start=1):
        assert f"Page {number} of {len(pages)}" in text
        assert "Chargebacks" in text and "log position 987654" in text
    players = re.findall(r"(\d{32})c-", "".join("".join(texts).split()))
    assert players == [f"{n:032}" for n in range(60)]


def test_pdf_takes_larger_paper_rather_than_break_a_figure():
    [page] = pdf_pages(player_summary(1, amount=10**17))
    assert page.mediabox.width > 843
    assert "1,000,000,000,000,000.00" in page.extract_text().split()


@pytest.mark.parametrize("space", [" ", " 山 "], ids=["one font", "two fonts"])
def test_pdf_carries_a_very_long_cell_over_pages(space):
    words = [f"w{n}" for n in range(1500)]
    pages = pdf_pages(events(space.join(words)))
    assert len(pages) > 1
    assert [w for page in pages for w in re.findall(r"w\d+", page.extract_text())] == words


@pytest.mark.parametrize("before", ["", "山"], ids=["one font", "two fonts"])
def test_pdf_keeps_markup_as_text(before):
    texts = [*MARKUP, '<img src="x"/>', "two  spaces"]
    in_cells = text_of("pdf", events(*(before + text for text in texts)))
    in_notes = text_of("pdf", events(notes=[before + text for text in texts]))
    assert [text for text in texts if text not in in_cells or text not in in_notes] == []


@pytest.mark.parametrize(
    ("name", "font", "is_embedded"),
    [
        ("Åse Łuç ß Győr Plzeň ħ", "DejaVuSansCondensed", True),
        ("Γιώργος Дмитрий", "DejaVuSansCondensed", True),
        ("山田たろう", "HeiseiKakuGo-W5", False),
        ("们", "STSong-Light", False),
        ("김민준", "HYGothic-Medium", False),
    ],
)
def test_pdf_draws_a_name_in_a_font_that_has_its_letters(name, font, is_embedded):
    [page] = pdf_pages(events(name))
    fonts = {}
    page.extract_text(visitor_text=lambda text, *rest: fonts.update({text.strip(): rest[2]}))
    assert fonts[name]["/BaseFont"].endswith(font)
    assert (
        "/FontDescriptor" in fonts[name] and "/FontFile2" in fonts[name]["/FontDescriptor"]
    ) == is_embedded


def test_pdf_names_what_it_cannot_draw():
    text = text_of("pdf", events("ท\x00😀", "ש\u200b\u2800", "a\ufe0f\ufe35\n"))
    assert "[U+0E17][U+0000][U+1F600]" in text
    assert "[U+05E9][U+200B][U+2800]" in text
    assert "a[U+FE0F][U+FE35][U+000A]" in text


def test_a_table_is_aligned_even_around_wide_characters():
    rows = [revenue_row(game="将棋", rounds=7), revenue_row(game="poker")]
    assert [line[:48] for line in text_of("table", revenue(rows)).splitlines()[5:9]] == [
        "Day         Currency  Game   Kind  Rounds     St",
        "----------  --------  -----  ----  ------  -----",
        "2026-01-15  DKK       将棋   play       7  50,000.",
        "2026-01-15  DKK       poker  play   1,200  50,00",
    ]


def test_a_table_cannot_steer_the_terminal():
    text = text_of("table", events("\x1b[2J\r\u202e", operator="\x07", notes=["\x9b"]))
    assert text.replace("\n", "").isprintable()
    assert "[U+001B][2J[U+000D][U+202E]" in text


def test_the_heavy_libraries_wait_until_they_are_used():
    code = "import sys, api.formats; print({'reportlab', 'xlsxwriter'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
