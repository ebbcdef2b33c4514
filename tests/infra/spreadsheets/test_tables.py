import io
import zipfile
from decimal import Decimal

import openpyxl
import pytest

from infra.spreadsheets.cells import Limits, SheetError
from infra.spreadsheets.table import Column, open_table

COLUMNS = {
    "id": Column(["id_provider", "id"], required=True),
    "amount": Column(["amount"], required=True),
}


def read(content, **limits):
    file = io.BytesIO(content.encode() if isinstance(content, str) else content)
    with open_table(file, COLUMNS, Limits(**limits)) as table:
        return [(row.number, row.text("id"), row.cell("amount")) for row in table.rows]


def workbook(*sheets, change=lambda book: None):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for number, rows in enumerate(sheets):
        sheet = book.create_sheet() if number else book.active
        for row in rows:
            sheet.append(row)
    change(book)
    book.save(file)
    return file.getvalue()


@pytest.mark.parametrize(
    ("content", "row"),
    [
        *((f'id{s}amount\n007{s}"1,50"\n', 2) for s in ",;\t|"),
        ("sep=;\r\nid;amount\r\n007;1,50\r\n", 2),
        ("Export, for May; all\n\n ID Provider ;AMOUNT (EUR);;\n;;;\n007; 1,50 ;;\n\n", 5),
        ('"Two\nlines"\nid;amount\rid;amount\r="007";1,50', 4),
        ("Id;Id (provider);Amount\n9;007;1,50\n", 2),
        ("id\tamount\n007\t1,50\n".encode("utf-16"), 2),
        ("id;amount\n007;1,50\n".encode("utf-8-sig"), 2),
    ],
)
def test_a_csv_file_is_read_however_it_was_saved(content, row):
    assert read(content) == [(row, "007", "1,50")]


def test_a_workbook_is_read_as_it_is_shown():
    def pad(book):
        book.worksheets[1]["B6"].number_format = "000"

    rows = [["007", 19.99], [12.0, 0.1 + 0.2], [7, 9_999_999_999_999.99]]
    table = [["Export"], [], *([None, *row] for row in [["Id", "Amount"], *rows])]
    assert read(workbook([["A cover"]], table, change=pad)) == [
        (4, "007", Decimal("19.99")),
        (5, "12", Decimal("0.3")),
        (6, "007", Decimal("9999999999999.99")),
    ]


def bomb():
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", b" " * 2**23)
    return file.getvalue()


SHEET = [["id", "amount"], ["a", 1], ["b" * 20, 2]]
REFUSALS = [
    ("", {}, "has no header in its first 100 rows with a column called id_provider or id and"),
    ("Title\nid,price\n", {}, "row 2: the header needs a column called amount"),
    ("id,amount,Amount\n", {}, "row 1: two columns are called 'amount'"),
    ("id,amount\n\na,1,50\n", {}, "row 3: has more cells than the header"),
    ('id,amount\na,"1\nb,2\n', {}, "row 2: has a cell that is too long, or whose quotes"),
    ("id,amount\né,1".encode("cp1252"), {}, "is not UTF-8 text at line 2"),
    ("id,amount\n" + "a" * 2**19, {}, "row 2: is longer than 262,144 characters"),
    ("id,amount\na,1\n", {"file_bytes": 10}, "is larger than 10 bytes"),
    ("id,amount\na,1\nb,2\n", {"rows": 2}, "has more than 2 rows"),
    ("id,amount,c\n", {"columns": 2}, "row 1: has more than 2 columns"),
    (b"\xd0\xcf\x11\xe0", {}, "is an old .xls file"),
    (workbook(SHEET)[:-50], {}, "is damaged"),
    (workbook(SHEET), {"rows": 2}, "has more than 2 rows"),
    (workbook(SHEET), {"cell_characters": 10}, "row 3, column 1: is longer than 10 characters"),
    (workbook(SHEET), {"unpacked_bytes": 1000}, "unpacks to more than 1,000 bytes"),
    (workbook(SHEET, SHEET), {}, "the sheets 'Sheet' and 'Sheet1' both hold such a table"),
    (workbook([SHEET[0], [1e17, 1]]), {}, "row 2, column 'id': is a number too long"),
    (bomb(), {}, "unpacks to far more"),
]


@pytest.mark.parametrize(("content", "limits", "cause"), REFUSALS, ids=[r[2] for r in REFUSALS])
def test_a_refusal_names_its_cause(content, limits, cause):
    with pytest.raises(SheetError) as refusal:
        read(content, **limits)
    assert str(refusal.value).startswith(cause)
