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
from infra.config.settings import SETTINGS_FILE
from projections.filings.records import Edition, File, FilingDay, Sitting, Totals
from projections.filings.xml_file import Elements, xml_file

NAMESPACE = "http://skat.dk/begrebsmodel/2009/01/15/"
SITTINGS_IN_A_FILE = 5000

_LONGEST_NAME, _LONGEST_WEBSITE = 45, 100
_HOLDER_SETTINGS = {
    "licence": "your TamperToken user name",
    "website": "the address where the games are played",
}
_MOST_MAJOR_UNITS = 9_999_999_999
_CATEGORY = "KasinospilSinglePlayer"
_KINDS = {"blackjack": "blackjack", "baccarat": "baccarat", "poker": "poker"}
_MOBILE_CHANNELS = {"mobile", "phone", "tablet", "ios", "android"}
_GENERATOR = "pitledger-shuffle"
_EPOCH = datetime.fromtimestamp(0, UTC)


def files_for(day: FilingDay) -> Iterator[File]:
    """Checks everything before it makes the first file, so that no filing stops halfway."""
    _require_holder(day)
    totals = {currency: Totals() for currency in day.currencies}
    for sitting in day.sittings():
        _check_fits(sitting.currency, sitting.staked, sitting.paid)
        totals.setdefault(sitting.currency, Totals()).add(sitting)
    for currency, total in totals.items():
        _check_fits(currency, total.staked, total.paid)
    return _files(day, totals)


def _require_holder(day: FilingDay) -> None:
    if missing := [name for name in _HOLDER_SETTINGS if not getattr(day, name).strip()]:
        wanted = " and ".join(f"`{name}` to {_HOLDER_SETTINGS[name]}" for name in missing)
        raise BadInput(
            missing[0],
            f"is not set, and a Danish filing needs it. In {SETTINGS_FILE}, in the server's data"
            f" folder, set {wanted}. Then restart the server",
        )
    _check_holder(day)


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
    editions = [(each.licence, each.website, each.closing) for each in _valid_editions(day)]
    is_corrected = any(sitting.cancelled_at_ms is not None for sitting in sittings)
    ids = _file_ids(day, name, [(*each, is_corrected) for each in editions])
    holder = {"SpilCertifikatIdentifikation": day.licence, "SpilKategoriNavn": _CATEGORY}
    sessions = ({"KasinospilSession": _session(each, day.website)} for each in sittings)
    parts: list[Elements] = [
        # This record's schema has no field for the file that it replaces.
        {"FilInformation": _file_information(ids[-1])},
        {"TilladelsesindehaverOgSpil": holder},
        {"KasinospilAggregeretPrSession": sessions},
    ]
    return xml_file("KasinospilPrSessionStruktur", NAMESPACE, [{"KasinospilStruktur": parts}])


def _session(sitting: Sitting, website: str) -> Elements:
    mobile = (sitting.channel or "").strip().lower() in _MOBILE_CHANNELS
    generator = {
        "TilfældighedGeneratorIdentifikation": _GENERATOR,
        "TilfældighedGeneratorSoftwareId": _shortened(f"pitledger-{sitting.software_version}"),
    }
    cancellation = None
    if (at_ms := sitting.cancelled_at_ms) is not None:
        cancellation = {"SpilAnnullering": 1, "SpilAnnulleringDatoTid": _timestamp(at_ms)}
    return {
        "SpilProduktNavn": _shortened(sitting.title),
        "SpilProduktÅbentNetværk": 0,
        "SpillerInformationIdentifikation": sitting.player,
        "SpilTransaktionIdentifikation": sitting.id,
        "SpilKøbDatoTid": _timestamp(sitting.began_at_ms),
        "SpilFaktiskSlutDatoTid": _timestamp(sitting.ended_at_ms),
        "SpilSalgskanal": "Mobil" if mobile else "Internet",
        "KasinospilKategori": _KINDS.get(sitting.family, "andet"),
        "KasinospilIndskudSpil": _major_units(sitting.staked, sitting.currency),
        "KasinospilGevinstSpil": _major_units(sitting.paid, sitting.currency),
        "KasinospilAntalTræk": sitting.rounds,
        "ValutaOplysningKode": sitting.currency.code,
        "SpilSted": {"SpilHjemmeside": website},
        "TilfældighedGeneratorListe": {"TilfældighedGenerator": generator},
        "SpilAnnullering": cancellation,
        "JackpotListe": {},
    }


def _end_of_day(day: FilingDay, name: str, currency: Currency, totals: Totals) -> Iterator[bytes]:
    holder = {
        "SpilCertifikatIdentifikation": day.licence,
        "EndOfDayRapportDato": day.day.isoformat(),
        "ValutaOplysningKode": currency.code,
    }
    summary = {
        "SpilKategoriNavn": _CATEGORY,
        "EndOfDayRapportAntalSpil": max(0, totals.played),
        "EndOfDayRapportIndskudSpil": _major_units(totals.staked, currency),
        "EndOfDayRapportIndskudJackpot": 0,
        "EndOfDayRapportGevinster": _major_units(totals.paid, currency),
        "EndOfDayRapportKommissionRake": 0,
    }
    editions = [
        (each.licence, each.closing, bool(total.corrections))
        for each in _valid_editions(day)
        for total in each.totals
        if total.currency == currency.code
    ]
    *earlier, file_id = _file_ids(day, name, editions or [(day.licence, 1, False)])
    replaces = earlier[-1] if earlier and not day.is_first else None
    parts = [
        {"FilInformation": _file_information(file_id, replaces)},
        {"Tilladelsesindehaver": holder},
        {"SpilOpgørelseListe": {"SpilOpgørelse": summary}},
    ]
    # The schema gives the root and its only child the same name.
    return xml_file("EndOfDayRapportStruktur", NAMESPACE, [{"EndOfDayRapportStruktur": parts}])


def _valid_editions(day: FilingDay) -> list[Edition]:
    """Leaves out editions with an invalid licence or website, which cannot have been filed."""
    possible = []
    for edition in day.editions:
        with suppress(BadInput):
            _check_holder(edition)
            possible.append(edition)
    return possible or [Edition(day.licence, day.website)]


def _file_ids(day: FilingDay, name: str, editions: Sequence[tuple[str | int, ...]]) -> list[str]:
    """The ids that this file has had, oldest first. Equal editions in a row share one id.

    An edition here is whatever shapes the file, and ends with whether the file has corrections.
    Release 0.1.0 wrote corrections differently, so only a first edition without any keeps its id.
    """
    first = f"pitledger:{day.log_id}/dk/{name}"
    names = (
        json.dumps([first, number, *edition]) if number or edition[-1] else first
        for number, (edition, _) in enumerate(groupby(editions))
    )
    return [str(uuid5(NAMESPACE_URL, each)) for each in names]


def _file_information(file_id: str, replaces: str | None = None) -> Elements:
    ids = {"SpilFilIdentifikation": file_id, "SpilFilErstatningIdentifikation": replaces}
    return {"SpilFilVersion": "v2", **ids}


def _shortened(name: str) -> str:
    return name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 1] + "…"


def _major_units(amount: int, currency: Currency) -> str:
    return f"{Decimal(amount).scaleb(-currency.exponent):f}"


def _timestamp(at_ms: int) -> str:
    moment = _EPOCH + timedelta(milliseconds=at_ms)
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")
