"""What Pitledger relies on a wallet to do, each as a short play against it."""

from collections.abc import Awaitable, Callable
from typing import NamedTuple

from domain.accounts.transfers import Transfer
from domain.money import Currency
from infra.outbound.client import NoAnswer
from infra.wallets.port import INSUFFICIENT_FUNDS, ROLLED_BACK, WRONG_SIGNATURE, Refused
from infra.wallets.probe import Answer, Probe, Step

# Not a round sum, so that a wallet which drops the decimals is caught.
USUAL_STAKE = 101


class Failed(Exception):
    def __init__(self, sent: str, got: str, wanted: str) -> None:
        super().__init__(sent, got, wanted)
        self.sent = sent
        self.got = got
        self.wanted = wanted


class Check(NamedTuple):
    """`cost` is what failing it would mean in real play."""

    name: str
    claim: str
    cost: str
    play: Callable[[Probe], Awaitable[None]]


def said(answer: Answer) -> str:
    if isinstance(answer, Refused):
        return f"a refusal ({answer.code})"
    return f"no usable answer ({answer})" if isinstance(answer, NoAnswer) else "a yes"


def _movement(amount: int, currency: Currency) -> str:
    direction = "down" if amount < 0 else "up"
    return f"{direction} by {currency.format(abs(amount))}" if amount else "unchanged"


def _expect(probe: Probe, step: Step, moved: int, refusal: str = "", how: str = "") -> None:
    code = step.answer.code if isinstance(step.answer, Refused) else None
    if step.moved != moved or not (code == refusal if refusal else step.accepted):
        currency, wanted = probe.customer.currency, said(Refused(refusal) if refusal else None)
        raise Failed(
            f"{step.sent}, {how}" if how else step.sent,
            f"{said(step.answer)}, and the balance {_movement(step.moved, currency)}",
            f"{wanted}, and the balance {_movement(moved, currency)}",
        )


def _stake(probe: Probe) -> int:
    """Small enough that a bet which is wrongly booked twice is not hidden by a lack of money."""
    return min(USUAL_STAKE, probe.balance // 3)


async def _placed_bet(probe: Probe) -> Transfer:
    bet = probe.transfer("debit", _stake(probe))
    _expect(probe, await probe.send(bet), -bet.amount)
    return bet


async def _paid_win(probe: Probe, *, finishes: bool = True) -> Transfer:
    win = probe.transfer("credit", (await _placed_bet(probe)).amount, finishes=finishes)
    _expect(probe, await probe.send(win), win.amount)
    return win


async def _taken_rollback(probe: Probe) -> Transfer:
    rollback = probe.rollback_of(await _placed_bet(probe))
    _expect(probe, await probe.send(rollback), rollback.amount)
    return rollback


async def _bet(probe: Probe) -> None:
    await _placed_bet(probe)


async def _repeated_bet(probe: Probe) -> None:
    _expect(probe, await probe.send(await _placed_bet(probe)), 0, how="for the second time")


async def _win(probe: Probe) -> None:
    await _paid_win(probe)


async def _repeated_win(probe: Probe) -> None:
    _expect(probe, await probe.send(await _paid_win(probe)), 0, how="for the second time")


async def _simultaneous_win(probe: Probe) -> None:
    win = probe.transfer("credit", (await _placed_bet(probe)).amount, finishes=True)
    _expect(probe, await probe.send(win, copies=3), win.amount, how="three times at once")


async def _stated_balance(probe: Probe) -> None:
    stake, as_text = _stake(probe), probe.customer.currency.format
    for transfer in probe.transfer("debit", stake), probe.transfer("credit", stake, finishes=True):
        step = await probe.send(transfer)
        if step.answer != probe.balance:
            got = as_text(step.answer) if isinstance(step.answer, int) else "no readable balance"
            wanted = f"a yes with the balance after it, {as_text(probe.balance)}"
            raise Failed(step.sent, f"{said(step.answer)} with {got}", wanted)


async def _finish(probe: Probe) -> None:
    await _paid_win(probe, finishes=False)
    finish = probe.transfer("finish")
    _expect(probe, await probe.send(finish), 0)
    _expect(probe, await probe.send(finish), 0, how="for the second time")


async def _rollback(probe: Probe) -> None:
    await _taken_rollback(probe)


async def _repeated_rollback(probe: Probe) -> None:
    _expect(probe, await probe.send(await _taken_rollback(probe)), 0, how="for the second time")


async def _rolled_back_unsent(probe: Probe) -> Transfer:
    bet = probe.transfer("debit", _stake(probe))
    _expect(probe, await probe.send(probe.rollback_of(bet)), 0, how="which was never sent")
    return bet


async def _unknown_rollback(probe: Probe) -> None:
    await _rolled_back_unsent(probe)


async def _late_bet(probe: Probe) -> None:
    step = await probe.send(await _rolled_back_unsent(probe))
    _expect(probe, step, 0, ROLLED_BACK, "after its own rollback")


async def _too_little_money(probe: Probe) -> None:
    step = await probe.send(probe.transfer("debit", probe.balance + 1))
    how = "just over the balance, which must itself be under any limit on a bet"
    _expect(probe, step, 0, INSUFFICIENT_FUNDS, how)


async def _two_bets(probe: Probe) -> None:
    stake = _stake(probe)
    too_much = (probe.transfer("debit", each) for each in (stake, probe.balance - stake + 1))
    how = "in one call, with money for either but not for both"
    _expect(probe, await probe.send(*too_much), 0, INSUFFICIENT_FUNDS, how)
    both = (probe.transfer("debit", each) for each in (stake, stake + 1))
    _expect(probe, await probe.send(*both), -2 * stake - 1, how="in one call")


async def _wrong_signature(probe: Probe) -> None:
    how, bet = "signed with a wrong secret", await _placed_bet(probe)
    others = (probe.transfer(kind, bet.amount) for kind in ("debit", "credit"))
    for transfer in (*others, probe.rollback_of(bet), probe.transfer("finish")):
        _expect(probe, await probe.send(transfer, forged=True), 0, WRONG_SIGNATURE, how)
    asked = Step("a request for the balance", await probe.ask_balance(forged=True), 0)
    _expect(probe, asked, 0, WRONG_SIGNATURE, how)


CHECKS = (
    Check(
        "bet",
        "A bet takes exactly its amount.",
        "Players could not bet, or would pay another sum than they staked.",
        _bet,
    ),
    Check(
        "repeated-bet",
        "A bet that is sent again is accepted, and booked once.",
        "A debit that is sent again after a time-out would be taken twice, or count as refused.",
        _repeated_bet,
    ),
    Check(
        "win",
        "A win pays exactly its amount.",
        "Players would not be paid what they won.",
        _win,
    ),
    Check(
        "repeated-win",
        "A win that is sent again is accepted, and booked once.",
        "A win is sent until it is answered, so each lost answer would pay it again, or leave it"
        " owed although it was paid.",
        _repeated_win,
    ),
    Check(
        "simultaneous-win",
        "Copies of a win that arrive together are booked once.",
        "A retry that catches up with a slow first try would pay the win twice.",
        _simultaneous_win,
    ),
    Check(
        "stated-balance",
        "The answer to a bet or a win states the new balance.",
        "Players would be shown a wrong balance after each round.",
        _stated_balance,
    ),
    Check(
        "finish",
        "A round can be finished, even twice, and that moves nothing.",
        "Every lost round ends with this call, and would stay open in the wallet.",
        _finish,
    ),
    Check(
        "rollback",
        "A rollback returns exactly its bet.",
        "Players would lose the stake of a round that was never dealt, and every unused poker"
        " raise.",
        _rollback,
    ),
    Check(
        "repeated-rollback",
        "A rollback that is sent again is accepted, and booked once.",
        "A rollback is sent until it is answered, so each lost answer would refund the bet again,"
        " or leave it stuck.",
        _repeated_rollback,
    ),
    Check(
        "unknown-rollback",
        "A rollback of a bet that never arrived is accepted, and moves nothing.",
        "Each bet that is lost on its way would leave a rollback stuck until an admin settles it.",
        _unknown_rollback,
    ),
    Check(
        "late-bet",
        "A bet that arrives after its rollback is refused.",
        "A delayed bet would take the player's money for a round that is never dealt.",
        _late_bet,
    ),
    Check(
        "too-little-money",
        "A bet above the balance is refused for that reason, and moves nothing.",
        "Players could stake money that they do not have, or would not be told why they cannot.",
        _too_little_money,
    ),
    Check(
        "two-bets",
        "Two bets in one call are booked together or not at all.",
        "Poker debits a stake and its raise in one call. A refusal is not rolled back, so the"
        " player would lose whichever was booked.",
        _two_bets,
    ),
    Check(
        "wrong-signature",
        "A call with a wrong signature is refused for that reason, and moves nothing.",
        "Anyone who can reach the wallet could pay themselves. If only the form of the refusal is"
        " wrong, a wrong secret would look like an outage.",
        _wrong_signature,
    ),
)
