import pytest

from infra.spreadsheets.dates import AmbiguousDate, DateColumn


def values(*cells, order=None):
    column = DateColumn(order)
    return [column.value(typed).isoformat() for typed in [*map(column.read, cells)]]


@pytest.mark.parametrize(
    "cell",
    [
        *("2027-04-23", "2027/4/23", "20270423", "23.04.2027", "23/4/2027", "4/23/27", "23-04-27"),
        *("23 April 2027", "Apr 23, 2027", "23-APR-27", "Friday, April 23rd, 2027", "23. 4. 2027"),
        *("2027-04-23 00:00:00", "4/23/2027 12:00 AM"),
    ],
)
def test_spellings_of_a_day(cell):
    assert values(cell) == ["2027-04-23"]


@pytest.mark.parametrize(
    ("cell", "meant"),
    [
        ("2027-04-23T18:30", "18:30:00"),
        ("23 Apr 2027 6:30 pm", "18:30:00"),
        ("2027-04-23T00:00:00Z", "00:00:00+00:00"),
        ("2027-04-23 18:30:00.5+02", "18:30:00.500000+02:00"),
        ("2027-04-23 18:30:00 -0530", "18:30:00-05:30"),
    ],
)
def test_spellings_of_a_time(cell, meant):
    assert values(cell) == [f"2027-04-23T{meant}"]


def test_the_order_is_settled_by_another_cell_or_by_the_user():
    assert values("03/04/2027", "13/04/2027")[0] == "2027-04-03"
    assert values("03/04/2027", "04/13/2027")[0] == "2027-03-04"
    assert values("03/04/2027", order="month-first") == ["2027-03-04"]
    assert values("31/12/27", order="day-first") == ["2027-12-31"]
    assert values("04/04/2027") == ["2027-04-04"]


@pytest.mark.parametrize(
    "cells", [["03/04/2027"], ["03/04/2027", "13/04/2027", "04/13/2027"], ["27/04/03"]]
)
def test_an_order_is_never_guessed(cells):
    with pytest.raises(AmbiguousDate, match=cells[0]):
        values(*cells)


@pytest.mark.parametrize(
    "cell",
    ["2027-02-30", "April 2027", "46500", "2027-04-23 25:00", "2027-04-23 10:00 CET", "9" * 99],
)
def test_what_is_no_date(cell):
    with pytest.raises(ValueError, match="is not a date"):
        values(cell)
