"""Denmark's standard records, version 2: KasinospilPrSession and EndOfDayRapport."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from itertools import count, groupby, islice
from uuid import NAMESPACE_URL, uuid5

from domain.money import Currency
from domain.refusals import BadInput, NotNow
from domain.text import check_text
from projections.filings.markup import document, field, group, long_group, shortened
from projections.filings.records import Edition, File, FilingDay, Sitting, Totals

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
    _check_holder(day)
    totals = {currency: Totals() for currency in day.currencies}
    for sitting in day.sittings():
        _check_fits(sitting.currency, sitting.staked, sitting.paid)
        totals.setdefault(sitting.currency, Totals()).add(sitting)
    for currency, total in totals.items():
        _check_fits(currency, total.staked, total.paid)
    return _files(day, totals)


def _check_holder(holder: FilingDay | Edition) -> None:
    check_text("licence", holder.licence, _LONGEST_NAME)
    check_text("website", holder.website, _LONGEST_WEBSITE)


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
    editions = [(each.licence, each.website, each.closing) for each in _editions(day)]
    is_corrected = any(sitting.cancelled_at_ms is not None for sitting in sittings)
    ids = _file_ids(day, name, [(*each, is_corrected) for each in editions])
    heading = (
        # This record's schema has no field for the file that it replaces.
        _file_information(ids[-1]),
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
        field("EndOfDayRapportAntalSpil", max(0, totals.played)),
        field("EndOfDayRapportIndskudSpil", _major_units(totals.staked, currency)),
        field("EndOfDayRapportIndskudJackpot", 0),
        field("EndOfDayRapportGevinster", _major_units(totals.paid, currency)),
        field("EndOfDayRapportKommissionRake", 0),
    )
    editions = [
        (each.licence, each.closing, bool(total.corrections))
        for each in _editions(day)
        for total in each.totals
        if total.currency == currency.code
    ]
    *earlier, file_id = _file_ids(day, name, editions or [(day.licence, 1, False)])
    information = _file_information(file_id, earlier[-1] if earlier and not day.is_first else None)
    parts = (information, holder, group("SpilOpgørelseListe", summary))
    # The schema gives the root and its only child the same name.
    root = "EndOfDayRapportStruktur"
    return document(root, NAMESPACE, long_group(root, parts))


def _editions(day: FilingDay) -> list[Edition]:
    """Those that would have been refused were never filed."""
    possible = []
    for edition in day.editions:
        with suppress(BadInput):
            _check_holder(edition)
            possible.append(edition)
    return possible or [Edition(day.licence, day.website)]


def _file_ids(day: FilingDay, name: str, editions: Sequence[tuple[str | int, ...]]) -> list[str]:
    """An id for each run of editions that are alike in all that shapes this file.

    The last of those things is whether it has corrections. Release 0.1.0 wrote them otherwise, so
    only a first edition without any keeps the id that it had then.
    """
    first = f"pitledger:{day.log_id}/dk/{name}"
    return [
        str(
            uuid5(
                NAMESPACE_URL, json.dumps([first, number, *shape]) if number or shape[-1] else first
            )
        )
        for number, (shape, _) in enumerate(groupby(editions))
    ]


def _file_information(file_id: str, replaces: str | None = None) -> str:
    return group(
        "FilInformation",
        field("SpilFilVersion", "v2"),
        field("SpilFilIdentifikation", file_id),
        field("SpilFilErstatningIdentifikation", replaces) if replaces else "",
    )


def _licence(day: FilingDay) -> str:
    return field("SpilCertifikatIdentifikation", day.licence)


def _major_units(amount: int, currency: Currency) -> str:
    return f"{Decimal(amount).scaleb(-currency.exponent):f}"


def _moment(at_ms: int) -> str:
    moment = _EPOCH + timedelta(milliseconds=at_ms)
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")
