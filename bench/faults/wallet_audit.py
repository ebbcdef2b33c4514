"""Holds the wallet's own ledger to the clients' books, and its calls to the protocol's rules."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from bench.faults.books import Books
from tests.support.wallet import Wallet


def check_wallet(wallet: Wallet, books: Books) -> Iterator[str]:
    ledger = wallet.ledger
    for player, account in books.wallet_accounts.items():
        if (found := int(ledger.balances[account] * 100)) != (own := books.balances[player]):
            yield f"the wallet has {found} for player {player}, who counted {own}"
    secured = Counter[str]()
    for each in ledger.bookings:
        secured[each.round] += int(each.amount * 100) * {"bet": 1, "rollback": -1}.get(each.kind, 0)
    for round_id, staked in books.wallet_stakes.items():
        if secured[round_id] != staked:
            yield f"round {round_id} staked {staked}, and the wallet paid {secured[round_id]}"
    for round_id in {each for each, stakes in secured.items() if stakes} - ledger.finished:
        yield f"the wallet was never told that round {round_id} is over"
    rollbacks = defaultdict(set)
    for _, call in wallet.received:
        transactions = call.get("transactions", ())
        if len({each["type"] for each in transactions}) > 1:
            yield f"a call had a bet and a win: {call}"
        for each in transactions:
            rollbacks[each.get("original_id_provider")].add(each["id_provider"])
    for debit, ids in rollbacks.items():
        if debit and len(ids) > 1:
            yield f"debit {debit} was rolled back under {len(ids)} ids"
