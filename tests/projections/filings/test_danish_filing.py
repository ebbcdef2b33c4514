from dataclasses import replace
from datetime import date
from decimal import Decimal
from functools import cache
from xml.etree import ElementTree

import pytest
import xmlschema

from domain.money import Currency
from domain.refusals import BadInput, NotNow
from projections.filings import FILINGS, denmark
from projections.filings.records import FilingDay, Sitting
from tests.support.paths import ROOT

SCHEMAS = ROOT.parent / "shared/data/regulators/dk/view"
DKK, JPY, KWD = Currency("DKK", 2), Currency("JPY", 0), Currency("KWD", 3)
NOON = 1_772_366_400_000
MOST = 9_999_999_999

SITTING = Sitting(
    id="1" * 32,
    player="a" * 32,
    game="baccarat",
    title="Baccarat",
    family="baccarat",
    currency=DKK,
    began_at_ms=NOON,
    ended_at_ms=NOON + 61_001,
    rounds=3,
    staked=30_000,
    paid=19_505,
    channel=None,
    software_version="0.1.0",
)
CORRECTION = replace(SITTING, rounds=1, staked=100, paid=195, cancelled_at_ms=NOON + 3_600_000)
BUSY = [
    SITTING,
    replace(SITTING, id="2" * 32, family="blackjack", channel="Mobile", staked=1, paid=0),
    replace(SITTING, id="3" * 32, family="poker", currency=JPY, channel="desktop"),
    CORRECTION,
    replace(CORRECTION, id="4" * 32, family="dice", currency=KWD, of_earlier_day=True),
]
AWKWARD_TITLES = {
    "</SpilProduktNavn><x>&amp; ]]>": "</SpilProduktNavn><x>&amp; ]]>",
    "Blåt bord\r\n\t🂡": "Blåt bord\r\n\t🂡",
    "a\x00b\x1b\ud800\uffff": "a\ufffdb\ufffd\ufffd\ufffd",
    "&" * 45: "&" * 45,
    "&" * 46: "&" * 44 + "…",
}


def day_of(sittings, **changes):
    day = FilingDay(
        day=date(2026, 3, 1),
        log_id="log",
        operator="Example Casino",
        licence="Example&Casino",
        website="https://casino.example/?a=1&b=2",
        currencies=[DKK, JPY, KWD],
        sittings=lambda: iter(sittings),
    )
    return replace(day, **changes)


def filed(sittings, **changes):
    return {name: b"".join(parts) for name, parts in FILINGS["dk"](day_of(sittings, **changes))}


def texts(files, element):
    roots = map(ElementTree.fromstring, files.values())
    return [found.text for root in roots for found in root.iterfind(f".//{{*}}{element}")]


def end_of_day(files):
    reports = {name: xml for name, xml in files.items() if name.startswith("EndOfDayRapport")}
    figures = (texts(reports, f"EndOfDayRapport{n}") for n in ("AntalSpil", "IndskudSpil"))
    rows = zip(*figures, texts(reports, "EndOfDayRapportGevinster"), strict=True)
    return dict(zip(texts(reports, "ValutaOplysningKode"), rows, strict=True))


@cache
def schema_for(record):
    return xmlschema.XMLSchema(SCHEMAS / f"{record}StrukturType.xsd")


@pytest.mark.skipif(not SCHEMAS.is_dir(), reason="no schemas in ../shared/data/regulators/dk")
@pytest.mark.parametrize(
    "sittings",
    [
        BUSY,
        [],
        [replace(SITTING, title=title, software_version=title) for title in AWKWARD_TITLES],
        [replace(SITTING, staked=MOST * 100)],
    ],
    ids=["busy", "quiet", "awkward text", "the largest amount"],
)
def test_every_file_is_schema_valid(sittings):
    files = filed(sittings)
    assert len(files) == 3 + bool(sittings)
    for name, xml in files.items():
        schema_for(name.partition("-")[0]).validate(xml.decode())


def test_each_currency_totals_its_play_less_its_corrections_in_major_units():
    assert end_of_day(filed(BUSY)) == {
        "DKK": ("5", "299.01", "193.10"),
        "JPY": ("3", "30000", "19505"),
        "KWD": ("0", "-0.100", "-0.195"),
    }


def test_a_currency_that_was_played_is_filed_though_it_is_not_listed():
    assert end_of_day(filed([SITTING], currencies=[])) == {"DKK": ("3", "300.00", "195.05")}


def test_a_quiet_day_has_only_reports_of_nothing():
    files = filed([], currencies=[JPY])
    assert list(files) == ["EndOfDayRapport-2026-03-01-JPY.xml"]
    assert end_of_day(files) == {"JPY": ("0", "0", "0")}


def test_sittings_become_sessions():
    files = filed(BUSY)
    assert texts(files, "KasinospilIndskudSpil") == ["300.00", "0.01", "30000", "1.00", "0.100"]
    assert texts(files, "KasinospilGevinstSpil") == ["195.05", "0.00", "19505", "1.95", "0.195"]
    assert texts(files, "KasinospilAntalTræk") == ["3", "3", "3", "1", "1"]
    assert texts(files, "SpilSalgskanal")[:3] == ["Internet", "Mobil", "Internet"]
    kinds = ["baccarat", "blackjack", "poker", "baccarat", "andet"]
    assert texts(files, "KasinospilKategori") == kinds
    assert texts(files, "SpilKøbDatoTid")[0] == "2026-03-01T12:00:00.000Z"
    assert texts(files, "SpilFaktiskSlutDatoTid")[0] == "2026-03-01T12:01:01.001Z"


def test_only_a_correction_is_marked_as_cancelled():
    files = filed([SITTING, CORRECTION])
    assert texts(files, "SpilAnnullering/{*}SpilAnnullering") == ["1"]
    assert texts(files, "SpilAnnulleringDatoTid") == ["2026-03-01T13:00:00.000Z"]


def test_a_long_day_is_split_into_files_that_add_up_to_its_report(monkeypatch):
    monkeypatch.setattr(denmark, "SITTINGS_IN_A_FILE", 4)
    sittings = [replace(SITTING, id=f"{n:032x}", staked=n) for n in range(9)]
    files = filed(sittings, currencies=[DKK])
    assert [xml.count(b"<KasinospilSession>") for xml in files.values()] == [4, 4, 1, 0]
    assert texts(files, "SpilTransaktionIdentifikation") == [each.id for each in sittings]
    assert sum(map(Decimal, texts(files, "KasinospilIndskudSpil"))) == Decimal("0.36")
    assert end_of_day(files)["DKK"][1] == "0.36"


def test_no_more_than_one_files_sittings_are_read_ahead(monkeypatch):
    monkeypatch.setattr(denmark, "SITTINGS_IN_A_FILE", 4)
    passes = []

    def sittings():
        passes.append(iter([SITTING] * 10))
        return passes[-1]

    next(FILINGS["dk"](replace(day_of([]), sittings=sittings)))
    assert len(list(passes[-1])) == 6


def test_a_file_is_given_out_in_small_pieces():
    _, pieces = next(FILINGS["dk"](day_of([SITTING] * 300)))
    sizes = [len(piece) for piece in pieces]
    assert max(sizes) < sum(sizes) / 10


def test_filing_again_gives_the_same_bytes_and_other_files_have_other_ids():
    assert filed(BUSY) == filed(BUSY)
    filings = (filed(BUSY), filed(BUSY, day=date(2026, 3, 2)), filed(BUSY, log_id="another"))
    assert len({each for files in filings for each in texts(files, "SpilFilIdentifikation")}) == 12


@pytest.mark.parametrize(("title", "read"), AWKWARD_TITLES.items(), ids=range(len(AWKWARD_TITLES)))
def test_text_stays_text(title, read):
    assert texts(filed([replace(SITTING, title=title)]), "SpilProduktNavn") == [read]


@pytest.mark.parametrize(
    ("setting", "value"),
    [("licence", ""), ("licence", "x" * 46), ("website", " "), ("website", "x" * 101)],
)
def test_a_missing_or_overlong_setting_is_refused_before_any_file(setting, value):
    with pytest.raises(BadInput) as refusal:
        FILINGS["dk"](day_of(BUSY, **{setting: value}))
    assert refusal.value.field == setting


@pytest.mark.parametrize(
    "sittings",
    [
        [replace(SITTING, paid=MOST * 100), replace(SITTING, paid=1)],
        [replace(SITTING, paid=MOST * 100 + 1), CORRECTION],
    ],
    ids=["the total", "one sitting"],
)
def test_an_amount_that_the_schema_cannot_hold_is_refused_before_any_file(sittings):
    with pytest.raises(NotNow, match=r"9,999,999,999\.01 DKK"):
        FILINGS["dk"](day_of(sittings))
