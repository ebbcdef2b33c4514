"""Projects players' balances, and the tables that depend on them: the audit trail and the books.

Balances are added up from amounts here, not copied from the account's events, so the money is
counted twice by different code. That is on purpose: the ledger is checked against these sums.
"""

from collections.abc import Sequence
from datetime import date
from itertools import chain
from operator import itemgetter

from sqlalchemy import Connection

from domain.accounts.account import (
    AccountImported,
    AccountOpened,
    Adjusted,
    CommitmentIssued,
    DebtSettled,
    Paid,
    PaymentBegun,
    PaymentCompleted,
    PaymentDropped,
    PaymentRedone,
    PaymentUndone,
    PlayMoneyGranted,
    RoundUndone,
    Seated,
    Staked,
    Unseated,
)
from domain.accounts.standing import PersonNamed, StatusChanged
from domain.accounts.transfers import (
    CreditOwed,
    DebitConfirmed,
    RollbackDecided,
    TransferDelivered,
    TransferRefused,
    TransferSettled,
    WalletLinked,
)
from domain.events import BrokenStream, Recorded
from domain.protection.events import (
    ExclusionAdded,
    ExclusionBegun,
    ExclusionEnded,
    ExclusionWithdrawn,
    ReturnRequested,
)
from infra.stores.casino import Entry
from projections.models import significant_events
from projections.models.audit import absent_players, audit_rows, players_of
from projections.models.currencies import note_currencies
from projections.models.ledger import Ledger
from projections.models.standing_words import INDEFINITELY
from projections.models.watch import Watch, players_with_closed_cases
from projections.storage import schema
from projections.storage.case_folding import case_folded
from projections.storage.rows import Row, Rows, insert
from projections.storage.transactions import Transaction

_AMOUNTS = (
    "balance",
    "reserved",
    "in_play",
    "pending_deposits",
    "pending_withdrawals",
    "debt",
    "round_net",
    "wallet_balance",
    "owed",
)
_STATING_A_WALLETS_BALANCE = frozenset({DebitConfirmed, TransferDelivered, TransferRefused})
_STANDING = ("frozen", "closed", "excluded_until_ms")
_standing_of = itemgetter(*_STANDING)
_STATE = (
    *_STANDING,
    "person",
    "wallet",
    "commitment",
    "open_round",
    "table",
    "version",
    "last_played",
    "habits",
)


def project(connection: Connection, transactions: Sequence[Transaction]) -> None:
    concerned = [players_of(transaction) for transaction in transactions]
    absent = absent_players(connection, transactions)
    needed = chain(*concerned, *absent.values(), players_with_closed_cases(transactions))
    players = Rows(connection, schema.players, needed)
    watch = Watch(connection, transactions, players)
    ledger = Ledger(connection, transactions, concerned)
    trail: list[Row] = []
    notable: list[Row] = []
    opened: list[Row] = []
    standings: list[Row] = []
    for transaction, some in zip(transactions, concerned, strict=True):
        if transaction.position in absent:
            some = list(dict.fromkeys([*some, *absent[transaction.position]]))
        before = [players[player]["balance"] if player in players else 0 for player in some]
        for entry in transaction.by_kind.get("account", ()):
            recorded = entry.recorded
            if type(recorded.event) is AccountOpened:
                _open(players, entry, recorded.event, transaction.day)
                opened.append(players[recorded.stream])
                notable += significant_events.of_opening(transaction, entry, opened[-1])
                continue
            player = players[recorded.stream]
            if type(recorded.event) is CommitmentIssued:
                # A third of all account events, and nothing else follows from it.
                _apply(player, recorded)
                continue
            ledger.post((transaction.day, transaction.hour), player, recorded)
            notable += significant_events.of_account(transaction, entry, player)
            standing = _standing_of(player)
            _apply(player, recorded)
            if _standing_of(player) != standing:
                place = {"position": entry.position, "player": player["id"], "day": transaction.day}
                standings.append(place | {name: player[name] for name in _STANDING})
        for kind, entries in transaction.by_kind.items():
            for entry in entries if kind not in ("account", "round") else ():
                notable += significant_events.of_house(transaction, entry)
        watch.follow(transaction)
        after = [players[player]["balance"] for player in some]
        trail += audit_rows(transaction, list(zip(some, before, after, strict=True)))
    watch.save()
    players.save(*_AMOUNTS, *_STATE)
    note_currencies(connection, opened, transactions)
    ledger.save()
    insert(connection, schema.significant_events, notable)
    insert(connection, schema.standings, standings)
    insert(connection, schema.audit, trail)


def _open(players: Rows, entry: Entry, event: AccountOpened, day: date) -> None:
    players.add(
        position=entry.position,
        id=entry.recorded.stream,
        external_id=event.external_id,
        external_id_folded=event.external_id and case_folded(event.external_id),
        mode=event.mode,
        currency=event.currency,
        exponent=event.exponent,
        test=event.test,
        opened_at_ms=entry.recorded.at_ms,
        opened_day=day,
        commitment="",
        open_round=None,
        table=None,
        excluded_until_ms=None,
        last_played="{}",
        habits="",
        wallet="",
        frozen=False,
        closed=False,
        person=None,
        version=entry.recorded.version,
        **dict.fromkeys(_AMOUNTS, 0),
    )


def _apply(player: Row, recorded: Recorded) -> None:
    player["version"] = recorded.version
    event = recorded.event
    if type(event) in _STATING_A_WALLETS_BALANCE:
        stated = getattr(event, "wallet_balance", None)
        player["wallet_balance"] = player["wallet_balance"] if stated is None else stated
    # The commonest come first.
    match event:
        case CommitmentIssued():
            player["commitment"] = event.seed.commitment
            return
        case Staked():
            player["balance"] -= event.amount
            player["in_play"] += event.amount
            player["round_net"] += event.amount
            player["reserved"], player["open_round"] = event.reserved, event.round
        case Paid():
            player["balance"] += event.amount
            player["in_play"] -= event.staked
            player["round_net"] -= event.amount
            if event.ending:
                player.update(reserved=0, round_net=0, open_round=None)
        case Seated() | Unseated():
            player["table"] = event.table if isinstance(event, Seated) else None
            return
        case ExclusionBegun() | ExclusionAdded():
            until_ms = INDEFINITELY if event.indefinite else event.until_ms
            player["excluded_until_ms"] = max(until_ms, player["excluded_until_ms"] or 0)
            return
        case ExclusionWithdrawn():
            left = INDEFINITELY if event.left_indefinite else event.left_until_ms
            player["excluded_until_ms"] = left
            return
        case ReturnRequested():
            left = INDEFINITELY if event.stays_excluded else event.returns_at_ms
            player["excluded_until_ms"] = left
            return
        case StatusChanged():
            player.update(frozen=event.frozen, closed=event.closed)
            return
        case PersonNamed():
            player["person"] = event.person
            return
        case AccountImported():
            player["balance"] += event.amount
            player["debt"] += event.debt
        case PaymentRedone():
            sign = 1 if event.direction == "deposit" else -1
            player["balance"] += sign * event.amount + event.debt - event.recovered
            player["debt"] += event.debt
        case ExclusionEnded():
            player["excluded_until_ms"] = None
            return
        case RoundUndone():
            player["balance"] += event.staked - event.paid + event.debt
            player["debt"] += event.debt
            if event.was_open:
                player.update(reserved=0, in_play=0, round_net=0, open_round=None)
        case WalletLinked():
            player["wallet"] = event.wallet
            return
        case DebitConfirmed():
            player["balance"] += event.amount
        case CreditOwed() | RollbackDecided():
            player["balance"] -= event.amount
            player["owed"] += event.amount
        case TransferDelivered() | TransferSettled():
            player["owed"] -= event.amount
            return
        case PaymentUndone():
            sign = -1 if event.direction == "deposit" else 1
            player["balance"] += sign * event.amount + event.debt
            player["debt"] += event.debt
        case DebtSettled():
            player["debt"] -= event.amount
            player["balance"] -= event.amount if event.how == "collect" else 0
        case PlayMoneyGranted() | Adjusted():
            player["balance"] += event.amount
        case PaymentBegun():
            player[f"pending_{event.direction}s"] += event.amount
            player["balance"] -= event.amount if event.direction == "withdrawal" else 0
        case PaymentCompleted():
            player[f"pending_{event.direction}s"] -= event.amount
            player["balance"] += event.amount if event.direction == "deposit" else 0
        case PaymentDropped():
            player[f"pending_{event.direction}s"] -= event.amount
            player["balance"] += event.amount if event.direction == "withdrawal" else 0
        case _:
            return
    if player["balance"] != event.balance:
        raise BrokenStream(
            f"event {recorded.version} of account {recorded.stream} states a balance of"
            f" {event.balance}, but the amounts add up to {player['balance']}"
        )
