"""What a command's play means for an operator's wallet. It is recorded in the same transaction."""

import hashlib
from collections.abc import Callable, Iterator, Sequence

from domain.accounts.account import Account, Paid, RoundUndone, Staked
from domain.accounts.debits import fitting, link_of, roll_back, round_in_play, total
from domain.accounts.transfers import (
    SECURED_AHEAD,
    CreditOwed,
    DebitConfirmed,
    DebitIntended,
    DebitStaked,
    TransferEvent,
    WalletRound,
)
from domain.events import Event
from domain.refusals import NotNow


class SettlingUp:
    """Decides one account's transfers. `account` is as the command's `moves` have left it.

    `table_bet` is what the player has on offer at a shared table, or None if that was not read.
    """

    def __init__(
        self,
        account: Account,
        moves: Sequence[Event],
        table_bet: int | None,
        restores: int,
        new_id: Callable[[], str],
    ) -> None:
        self._account = account
        self._moves = moves
        self._table_bet = table_bet
        self._restores = restores
        self._new_id = new_id

    def events(self) -> list[Event]:
        events: list[Event] = []
        for step in (self._stake_what_was_secured, self._return_what_is_unused, self._pay_out):
            for event in step():
                self._account = self._account.after_transfer(event)
                events.append(event)
        self._check_nothing_is_left()
        return events

    def _stake_what_was_secured(self) -> Iterator[TransferEvent]:
        link = link_of(self._account)
        if stakes := [move for move in self._moves if isinstance(move, Staked)]:
            debited = sum(
                move.amount
                for move in self._moves
                if isinstance(move, DebitConfirmed) and not move.kept
            )
            secured = link.secured("raise") or link.secured("table-bet")
            for debit in fitting(secured, sum(stake.amount for stake in stakes) - debited):
                yield DebitStaked(debit.id, stakes[0].round)

    def _return_what_is_unused(self) -> Iterator[TransferEvent]:
        link = link_of(self._account)
        unused = [] if self._account.reserved else link.secured("raise")
        if self._table_bet is not None:
            offered = link.secured("table-bet")
            unused += [each for each in offered if each not in fitting(offered, self._table_bet)]
        for debit in unused:
            yield roll_back(self._account, debit, "not-staked")

    def _pay_out(self) -> Iterator[TransferEvent]:
        payouts = [move for move in self._moves if isinstance(move, Paid)]
        won, finishes = sum(paid.amount for paid in payouts), any(paid.ending for paid in payouts)
        if won or finishes:
            round_id, balance = payouts[0].round, self._account.balance - won
            yield CreditOwed(
                self._new_id(),
                "win",
                round_id,
                round_in_play(self._account),
                finishes,
                won,
                balance,
            )
        for move in self._moves:
            if isinstance(move, RoundUndone):
                yield from self._undo(move)

    def _undo(self, undone: RoundUndone) -> Iterator[TransferEvent]:
        """Moves a void's net. A win is never rolled back, since a wallet may take back less."""
        if undone.was_open:
            wallet_round, transfer_id = round_in_play(self._account), self._new_id()
        else:
            wallet_round = WalletRound(undone.round, undone.game, None, self._restores)
            # If a restore loses this void and it is made again, the wallet knows it for a repeat.
            name = f"void {undone.round} {self._account.id}"
            transfer_id = hashlib.sha256(name.encode()).hexdigest()[:32]
        if undone.debt:
            yield DebitIntended(transfer_id, "debt", undone.debt, undone.round, wallet_round, None)
        elif (refund := undone.staked - undone.paid) or undone.was_open:
            balance = self._account.balance - refund
            yield CreditOwed(
                transfer_id, "refund", undone.round, wallet_round, True, refund, balance
            )

    def _check_nothing_is_left(self) -> None:
        """Counts the money a second time, so that no command deals on a stake that is not there."""
        account, link = self._account, link_of(self._account)
        if (
            account.balance != total(link.secured(*SECURED_AHEAD))
            or account.reserved != total(link.secured("raise"))
            or self._table_bet not in (None, total(link.secured("table-bet")))
        ):
            raise NotNow(
                "stale-step", "the stake changed while the wallet was answering: send it again"
            )
