import pytest

from domain.money import Currency
from infra.spreadsheets.amounts import AmountColumn, minor_units


def cents(*cells, mark=None):
    column = AmountColumn(mark)
    typed = [column.read(cell) for cell in cells]
    return [minor_units(column.value(each), Currency("EUR", 2)) for each in typed]


@pytest.mark.parametrize(
    "text",
    [
        *("1234.5", "1234,50", "1,234.50", "1.234,50", "1 234,50", "1\u202f234,50", "1’234.50"),
        *("€1,234.50", "1.234,50\xa0€", "EUR 1234.50", "1234.5000000000000000"),
    ],
)
def test_an_amount_is_read_in_any_usual_spelling(text):
    assert cents(text, f"+{text}") == [123_450] * 2
    assert cents(f"-{text}", f"−{text}", f"({text})", f"{text}-", f"'-{text}") == [-123_450] * 5


def test_another_row_or_the_caller_decides_what_a_lone_mark_means():
    assert cents("1,000", "2.50") == [100_000, 250]
    assert cents("1,000", "0,500") == [100, 50]
    assert cents("1.000", "1.000.000") == [100_000, 100_000_000]
    assert cents("1,000", mark=",") == [100]
    assert cents("5.0000E+02", "-1,250E+01") == [50_000, -1250]
    assert cents("1,00,000", "0", "0.00") == [10_000_000, 0, 0]


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (["1,000", "25"], "could be 1000 or 1$"),
        (["1,000", "2.50", "2,50"], "ambiguous"),
        (["0.001"], "more decimals than EUR's 2"),
        (["1." + "0" * 40 + "1"], "more decimals"),
        (["1.23457E+11"], "may have been rounded"),
        (["9" * 20], "too large"),
        *(([text], "not an amount") for text in ("1,23,4", "NaN", ".", "--1", "1 2", "5%")),
        *(([text], "not an amount") for text in ("10²", "1.5K", "9" * 5000)),
    ],
)
def test_an_amount_is_never_guessed_or_rounded(cells, cause):
    with pytest.raises(ValueError, match=cause):
        cents(*cells)
