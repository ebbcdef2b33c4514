"""`pitledger wallet check`. It needs the settings and the wallet's secret, but no log."""

import asyncio
from collections import Counter
from typing import TYPE_CHECKING, Annotated

import typer
from msgspec.structs import asdict

from api.cli.common import DEFAULT_DATA, AsJson, Data, print_json
from api.cli.wallet_name import WalletName, wallet_named
from api.cli.wallet_text import print_lines
from domain.games.catalogue import CATALOGUE
from domain.money import Currency
from domain.text import LONGEST_REFERENCE, check_text
from infra.config.currencies import currency_named

if TYPE_CHECKING:
    from infra.wallets.checking import Checked

_FIRST_GAME = next(iter(CATALOGUE))


def check(
    name: WalletName,
    account: Annotated[
        str, typer.Option(metavar="ID", help="The wallet's id of an account that nobody plays on.")
    ],
    currency: Annotated[str, typer.Option(metavar="CODE", help="The account's currency.")],
    game: Annotated[str, typer.Option(help="The game that the calls name.")] = _FIRST_GAME,
    session: Annotated[
        str | None, typer.Option(metavar="ID", help="A launch's id, if the wallet needs one.")
    ] = None,
    as_json: AsJson = False,
    data: Data = DEFAULT_DATA,
) -> None:
    """Test a wallet with small bets, and leave the balance as it was. A failed check exits 1."""
    from infra.wallets.checking import check_wallet
    from infra.wallets.port import Customer

    for option, text in {"--account": account, "--game": game, "--session": session}.items():
        if text is not None:
            check_text(option, text, LONGEST_REFERENCE)
    customer = Customer(account, currency_named(currency.upper(), "--currency"))
    checked = asyncio.run(check_wallet(name, wallet_named(name, data), customer, game, session))
    if as_json:
        about = {"wallet": name, "account": account, "currency": customer.currency.code}
        print_json(about | {"passed": checked.passed} | asdict(checked))
    else:
        print_lines(_lines(checked, customer.currency))
    if not checked.passed:
        raise typer.Exit(1)


def _lines(checked: "Checked", currency: Currency) -> list[str]:
    advice = checked.checks[0].advice
    lines = [advice, ""] if advice else []
    for each in checked.checks[:1] if advice else checked.checks:
        result = each.result.upper() if each.result == "failed" else each.result
        lines.append(f"{result:8} {each.name:18} {each.claim}")
        facts = {"Sent": each.sent, "Got": each.got, "Wanted": each.wanted, "In play": each.cost}
        lines += [f"{'':9}{title + ':':9}{fact}" for title, fact in facts.items() if fact]
    counts = Counter(each.result for each in checked.checks)
    summary = ", ".join(f"{count} {result}" for result, count in counts.items())
    balance = "No money was moved." if advice else _about_the_balance(checked, currency)
    unanswered = (f"Never answered, so it may yet be booked: {c}." for c in checked.unanswered)
    return [*lines, "", f"{summary}. {balance}", *unanswered]


def _about_the_balance(checked: "Checked", currency: Currency) -> str:
    before, after = checked.balance_before or 0, checked.balance_after
    if after == before:
        return f"The balance is {currency.format(before)}, as it was."
    if after is None:
        return (
            "The wallet stopped stating the balance, so it may not be as it was:"
            f" see that it is {currency.format(before)}."
        )
    return (
        f"The balance could not be put back: it was {currency.format(before)} and is"
        f" {currency.format(after)}. {'Add' if after < before else 'Take off'}"
        f" {currency.format(abs(after - before))} by hand."
    )
