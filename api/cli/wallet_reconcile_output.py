"""What `pitledger wallet reconcile` prints, for people and as JSON."""

from collections import Counter
from collections.abc import Iterator

from msgspec.structs import asdict, astuple

from domain.money import Currency
from domain.text import LONGEST_LABEL, moment, quoted
from projections.wallet_lists.listing import Listing
from projections.wallet_lists.reconciling import Comparison


def as_view(listing: Listing, comparison: Comparison) -> dict[str, object]:
    view: dict[str, object] = {
        "columns": {name: listing.header.title(name) for name in listing.header.places},
        "listed": len(listing.entries),
        "left_out": listing.left_out,
        **asdict(comparison),
    }
    if span := comparison.span:
        first, last = map(moment, span.between_ms) if span.between_ms else (None, None)
        view["span"] = {"from": span.first_day, "to": span.last_day, "first": first, "last": last}
    return view


def as_lines(listing: Listing, comparison: Comparison) -> Iterator[str]:
    header = listing.header
    columns = ", ".join(f"{name} from {quoted(header.title(name))}" for name in header.places)
    yield f"Read {len(listing.entries):,} transactions: {columns}."
    if listing.left_out:
        yield f"Rows left out: {_counted(listing.left_out)}."
    yield from _span(comparison)
    yield from _totals(comparison)
    yield ""
    for each in comparison.differences:
        row = f" (row {each.row})" if each.row else ""
        yield f"{each.kind} {each.transaction[:LONGEST_LABEL] or 'with no id'}{row}: {each.detail}"
    kinds = Counter[str](each.kind for each in comparison.differences)
    yield f"Differences: {_counted(kinds)}." if kinds else "No differences."
    yield from _held(comparison)


def _counted(counts: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in counts.items())


def _span(comparison: Comparison) -> Iterator[str]:
    span, matched = comparison.span, f"{comparison.matched:,} match a transfer of ours."
    if span is None:
        yield "None matches a transfer of ours: see that the id column holds Pitledger's ids."
    elif span.between_ms:
        first, last = map(moment, span.between_ms)
        yield f"{matched} Ours were compared over the span that these cover, {first} to {last}."
    else:
        yield f"{matched} Ours were compared for gaming days {span.first_day} to {span.last_day}."
    if comparison.not_compared and (span is None or span.between_ms):
        yield (
            f"Transfers of ours that were not compared: {comparison.not_compared:,}."
            " Give --from and --to to compare whole days."
        )


def _totals(comparison: Comparison) -> Iterator[str]:
    rows = [["", "Count", "Debits", "Credits", "Rollbacks", "Type unknown"]]
    for each in comparison.totals:
        currency = Currency(each.currency, each.exponent)
        for side, sums in (("Wallet", each.wallet), ("Ours", each.ours)):
            rows.append([side, f"{sums.count:,}", *map(currency.format, astuple(sums)[1:])])
    if not any(each.wallet.other for each in comparison.totals):
        rows = [row[:-1] for row in rows]
    if comparison.totals:
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        yield ""
        for side, *cells in rows:
            yield "  ".join([side.ljust(widths[0]), *map(str.rjust, cells, widths[1:])])


def _held(comparison: Comparison) -> Iterator[str]:
    if comparison.held:
        yield ""
    for each in comparison.held:
        fate = "Released" if each.released else "Would release" if each.is_safe else "Still held"
        what = each.kind
        if each.amount:
            what += f" of {Currency(each.currency, each.exponent).format(each.amount)}"
        yield f"{fate}: {what} for {quoted(each.account)} ({each.transfer}): {each.reason}."
    if any(each.released for each in comparison.held):
        yield "A running server sends what was released."
