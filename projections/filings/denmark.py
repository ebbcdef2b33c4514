"""Denmark's standard records, version 2: KasinospilPrSession and EndOfDayRapport."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from itertools import count, islice
from uuid import NAMESPACE_URL, uuid5

from domain.money import Currency
from domain.refusals import NotNow
from domain.text import check_text
from projections.filings.markup import document, field, group, long_group, shortened
from projections.filings.records import File, FilingDay, Sitting, Totals

NAMESPACE = "http://skat.dk/begrebsmodel/2009/01/15/"
SITTINGS_IN_A_FILE = 5000

_LONGEST_NAME, _LONGEST_WEBSITE = 45, 100
_MOST_MAJOR_UNITS = 9_999_999_999
_CATEGORY = field("SpilKategoriNavn", "KasinospilSinglePlayer")
_KINDS = {"blackjack": "blackjack", "baccarat": "baccarat", "poker": "poker"}
_MOBILE_CHANNELS = {"mobile", "phone", "tablet", "ios", "android"}
_GENERATOR = "pitledger-shuffle"
_EPOCH = datetime.fromtimestamp(0, UTC)


def files_for(day: FilingDay) -> Iterator[File]:
    """Any refusal comes from this call, so that no filing stops halfway."""
    check_text("licence", day.licence, _LONGEST_NAME)
    check_text("website", day.website, _LONGEST_WEBSITE)
    totals = {currency: Totals() for currency in day.currencies}
    for sitting in day.sittings():
        _check_fits(sitting.currency, sitting.staked, sitting.paid)
        totals.setdefault(sitting.currency, Totals()).add(sitting)
    for currency, total in totals.items():
        _check_fits(currency, total.staked, total.paid)
    return _files(day, totals)


def _check_fits(currency: Currency, *amounts: int) -> None:
    largest = max(map(abs, amounts))
    if largest > _MOST_MAJOR_UNITS * 10**currency.exponent:
        raise NotNow(
            "too-large-to-file",
            f"{currency.format(largest)} is more than the {_MOST_MAJOR_UNITS:,}"
            " that Denmark's records can hold",
        )


def _files(day: FilingDay, totals: dict[Currency, Totals]) -> Iterator[File]:
    sittings, numbers = day.sittings(), count(1)
    while batch := list(islice(sittings, SITTINGS_IN_A_FILE)):
        name = f"KasinospilPrSession-{day.day}-{next(numbers):04}.xml"
        yield name, _sessions(day, name, batch)
    for currency in sorted(totals):
        name = f"EndOfDayRapport-{day.day}-{currency.code}.xml"
        yield name, _end_of_day(day, name, currency, totals[currency])


def _sessions(day: FilingDay, name: str, sittings: Sequence[Sitting]) -> Iterator[bytes]:
    heading = (
        _file_information(day, name),
        group("TilladelsesindehaverOgSpil", _licence(day), _CATEGORY),
    )
    sessions = (_session(sitting, day.website) for sitting in sittings)
    body = long_group(
        "KasinospilStruktur", heading, long_group("KasinospilAggregeretPrSession", sessions)
    )
    return document("KasinospilPrSessionStruktur", NAMESPACE, body)


def _session(sitting: Sitting, website: str) -> str:
    mobile = (sitting.channel or "").strip().lower() in _MOBILE_CHANNELS
    software = shortened(f"pitledger-{sitting.software_version}", _LONGEST_NAME)
    generator = group(
        "TilfældighedGenerator",
        field("TilfældighedGeneratorIdentifikation", _GENERATOR),
        field("TilfældighedGeneratorSoftwareId", software),
    )
    return group(
        "KasinospilSession",
        field("SpilProduktNavn", shortened(sitting.title, _LONGEST_NAME)),
        field("SpilProduktÅbentNetværk", 0),
        field("SpillerInformationIdentifikation", sitting.player),
        field("SpilTransaktionIdentifikation", sitting.id),
        field("SpilKøbDatoTid", _moment(sitting.began_at_ms)),
        field("SpilFaktiskSlutDatoTid", _moment(sitting.ended_at_ms)),
        field("SpilSalgskanal", "Mobil" if mobile else "Internet"),
        field("KasinospilKategori", _KINDS.get(sitting.family, "andet")),
        field("KasinospilIndskudSpil", _major_units(sitting.staked, sitting.currency)),
        field("KasinospilGevinstSpil", _major_units(sitting.paid, sitting.currency)),
        field("KasinospilAntalTræk", sitting.rounds),
        field("ValutaOplysningKode", sitting.currency.code),
        group("SpilSted", field("SpilHjemmeside", website)),
        group("TilfældighedGeneratorListe", generator),
        _cancellation(sitting.cancelled_at_ms),
        group("JackpotListe"),
    )


def _cancellation(at_ms: int | None) -> str:
    if at_ms is None:
        return ""
    when = field("SpilAnnulleringDatoTid", _moment(at_ms))
    return group("SpilAnnullering", field("SpilAnnullering", 1), when)


def _end_of_day(day: FilingDay, name: str, currency: Currency, totals: Totals) -> Iterator[bytes]:
    holder = group(
        "Tilladelsesindehaver",
        _licence(day),
        field("EndOfDayRapportDato", day.day.isoformat()),
        field("ValutaOplysningKode", currency.code),
    )
    summary = group(
        "SpilOpgørelse",
        _CATEGORY,
        field("EndOfDayRapportAntalSpil", totals.rounds),
        field("EndOfDayRapportIndskudSpil", _major_units(totals.staked, currency)),
        field("EndOfDayRapportIndskudJackpot", 0),
        field("EndOfDayRapportGevinster", _major_units(totals.paid, currency)),
        field("EndOfDayRapportKommissionRake", 0),
    )
    parts = (_file_information(day, name), holder, group("SpilOpgørelseListe", summary))
    # The schema gives the root and its only child the same name.
    root = "EndOfDayRapportStruktur"
    return document(root, NAMESPACE, long_group(root, parts))


def _file_information(day: FilingDay, name: str) -> str:
    file_id = uuid5(NAMESPACE_URL, f"pitledger:{day.log_id}/dk/{name}")
    return group(
        "FilInformation",
        field("SpilFilVersion", "v2"),
        field("SpilFilIdentifikation", str(file_id)),
    )


def _licence(day: FilingDay) -> str:
    return field("SpilCertifikatIdentifikation", day.licence)


def _major_units(amount: int, currency: Currency) -> str:
    return f"{Decimal(amount).scaleb(-currency.exponent):f}"


def _moment(at_ms: int) -> str:
    moment = _EPOCH + timedelta(milliseconds=at_ms)
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")
