"""A forgery that the real key has signed is still found, and where it was made."""

import pytest
from msgspec.structs import replace

from domain.accounts.account import CommitmentIssued, PlayMoneyGranted
from domain.accounts.payment import PaymentReversed
from domain.games.rule_set import digest_of
from domain.house.house import HOUSE, GameWithdrawn
from domain.rounds.round import RoundReversed
from domain.tables.table import BettingOpened
from tests.support.forged_log import ForgedLog, examined, honest_leaves


def changed(topic, where=None, **fields):
    """A function among the fields is given the honest value."""

    def forge(log):
        index = log.find(topic, **where or {})
        old = log[index]
        new = {k: v(getattr(old, k)) if callable(v) else v for k, v in fields.items()}
        return log.change(index, **new)

    return forge


def more(amount):
    return amount + 100


def other_card(card):
    return "2c" if card != "2c" else "3c"


def sent_by(topic, role, **where):
    def forge(log):
        index = log.find(topic, **where)
        player = log.stream(log.find("account.opened")) if role == "player" else None
        log.change(log.record_of(index), role=role, actor=player, session=None)
        return index

    return forge


def without(topic, blamed):
    def forge(log):
        index = log.drop(log.find(topic))
        return log.find(blamed, after=log.record_of(index - 1))

    return forge


def at_first_table(log):
    return log.find("round.opened", after=log.find("table.round_dealt"))


def lost_quietly(log):
    """The round, the account and every later balance agree on a win that was paid as a push."""
    index = log.change(log.find("round.wager_settled"), paid=1000)
    log.change(log.find("round.ended"), paid=1000)
    paid = log.find("account.paid")
    log.change(paid, amount=1000, ending=replace(log[paid].ending, paid=1000), balance=1_000_000)
    del log.entries[paid + 2 :]
    return index


def commitment_with_the_bet(log):
    issued = log.find("account.commitment_issued")
    player, event = log.stream(issued), log[issued]
    log.drop(issued)
    return log.insert(log.find("round.opened"), player, event) + 1


def commitment_issued_again(log):
    first = log.find("account.commitment_issued")
    return log.change(log.find("account.commitment_issued", after=first), seed=log[first].seed)


def salt_used_again(log):
    salt, index = log[log.find("account.commitment_issued")].seed.salt, len(log.entries) - 1
    while log[index].topic != "account.commitment_issued":
        index -= 1
    return log.change(index, seed=replace(log[index].seed, salt=salt))


def commitment_swapped(log):
    index = log.find("account.commitment_issued")
    seed = replace(log[index].seed, commitment="a", salt="b")
    return log.append((log.stream(index), CommitmentIssued(seed)))


def tables_seed_swapped_after_a_bet(log):
    index = log.find("table.bet_offered")
    del log.entries[index + 1 :]
    log.repair()
    seed = replace(log[log.find("table.betting_opened")].seed, commitment="a", salt="b")
    return log.append((log.stream(index), BettingOpened(seed, None)))


def offered(**fields):
    def forge(log):
        log.change(log.find("table.bet_offered"), **fields)
        return at_first_table(log)

    return forge


def rules_edited(log, old='"banker":[19,20]', new='"banker":[1,2]', sealed=False):
    index = log.find("house.rules_published", game="baccarat")
    text = log[index].text.replace(old, new)
    return log.change(index, text=text, digest=digest_of(text) if sealed else log[index].digest)


def game_withdrawn(log):
    log.insert(log.find("house.key_created"), HOUSE, GameWithdrawn("baccarat"))
    return log.find("round.opened")


def open_round(topic, **fields):
    def forge(log):
        ended = {entry.stream for entry in log.entries if hasattr(entry.event, "server_seed")}
        opened = (e.stream for e in log.entries if e.event.topic == "round.opened")
        round_id = next(stream for stream in opened if stream not in ended)
        return log.change(log.find(topic, stream=round_id), **fields)

    return forge


def house_cuts_in(log):
    index = log.find("round.choice_made", after=at_first_table(log), action="stand", by="player")
    return log.change(index, by="house")


def overdrawn(log):
    index = log.find("account.adjusted", amount=-500)
    below = log[index].balance + 500 - 10**6
    del log.entries[index + 1 :]
    return log.change(index, amount=-(10**6), balance=below)


def reversed_twice(log):
    return log.append((log.stream(log.find("round.reversed")), RoundReversed()))


def day_totals(**fields):
    return changed("day.closed", totals=lambda rows: (replace(rows[0], **fields), *rows[1:]))


def same_stream_as_before(topic):
    def forge(log):
        first = log.find(topic)
        return log.move(log.find(topic, after=first), stream=log.stream(first))

    return forge


def round_id_used_again(log):
    first = log.find("round.opened")
    second = log.find("round.opened", after=first)
    for index in [n for n, entry in enumerate(log.entries) if entry.stream == log.stream(second)]:
        log.move(index, stream=log.stream(first))
    del log.entries[log.find("command.recorded", after=second) :]
    log.repair()
    return second


def event_removed(log):
    del log.entries[index := log.find("round.card_drawn")]
    return index


def record_removed(log):
    del log.entries[index := log.record_of(log.find("round.opened"))]
    return index


FORGERIES = {
    "an event is removed": (event_removed, "a gap"),
    "a command's record is removed": (record_removed, "belongs to no command"),
    "a command runs twice": (same_stream_as_before("command.recorded"), "recorded before"),
    "a payment's id is used twice": (same_stream_as_before("payment.requested"), "a repeat"),
    "a round's id is used twice": (round_id_used_again, "used before"),
    "an event is in another kind of stream": (
        lambda log: log.move(log.find("session.used"), stream=HOUSE),
        "stream of house events",
    ),
    "an event is backdated": (
        lambda log: log.move(log.find("account.paid"), at_ms=5),
        "time is not its command's",
    ),
    "a card is changed": (changed("round.card_drawn", card=other_card), "seed and the rules: card"),
    "a hole card is changed": (changed("round.card_turned", card=other_card), "seed and the rules"),
    "a win is paid as a push throughout": (lost_quietly, "paid is 1000 where 2000 is due"),
    "another seed is revealed": (changed("round.ended", server_seed="ab" * 32), "does not hash"),
    "a seed is not hex": (changed("round.voided", server_seed="zz"), "does not hash"),
    "a choice is illegal": (changed("round.choice_made", action="fold"), "cannot fold now"),
    "the house chooses badly": (
        changed("round.choice_made", {"by": "house", "action": "stand"}, action="hit"),
        "action is hit where stand is due",
    ),
    "the house poses as the player": (sent_by("round.choice_made", "house"), "not in their"),
    "another player chooses": (sent_by("round.choice_made", "player"), "not in their"),
    "the house does not wait at a table": (house_cuts_in, "neither left nor timed out"),
    "the house bets for a player": (sent_by("round.opened", "house"), "command of its player"),
    "the house offers a seat's bet": (sent_by("table.bet_offered", "house"), "seat's player"),
    "a player voids": (sent_by("round.voided", "player"), "not for the role player"),
    "a key never existed": (changed("command.recorded", {"role": "admin"}, actor="x"), "valid key"),
    "a commitment comes with its bet": (commitment_with_the_bet, "not before it"),
    "a commitment is issued again": (commitment_issued_again, "commitment was issued before"),
    "a salt is used again": (salt_used_again, "salt was issued before"),
    "a commitment is swapped": (commitment_swapped, "no round used it"),
    "a table's seed is swapped": (tables_seed_swapped_after_a_bet, "no round used it"),
    "a round has another commitment": (
        changed("round.opened", seed=lambda seed: replace(seed, salt="0")),
        "not the one pending",
    ),
    "no next commitment is issued": (
        lambda log: (
            log.drop(log.find("account.commitment_issued", after=log.find("round.opened")))
            and log.find("round.opened")
        ),
        "without issuing the next",
    ),
    "a seat's client seed is ignored": (offered(client_seed="mine"), "client seed is"),
    "a seat's stake is changed": (offered(amount=700), "stakes are not those"),
    "a seat's echo is made up": (offered(echoed=True), "seats are not those"),
    "a seat bet under other rules": (offered(rules="0"), "rules are not those"),
    "rules are edited": (rules_edited, "does not hash to their digest"),
    "rules are absurd": (lambda log: rules_edited(log, ":8,", ":99999999,", True), "unsound"),
    "rules were never published": (changed("round.opened", rules="0"), "not been published"),
    "rules were withdrawn": (game_withdrawn, "no longer in force"),
    "an open round offers too little": (
        open_round("round.turn_opened", offers={"stand": 0}),
        "does not follow from the rules",
    ),
    "an open round shows no card": (open_round("round.card_drawn", card="1x"), "not a card"),
    "a round is in another currency": (changed("round.opened", currency="JPY"), "plays in JPY"),
    "more is staked than was bet": (changed("account.staked", amount=more), "amount is 1100"),
    "a payout never arrives": (without("account.paid", "round.ended"), "lacks the account.paid"),
    "a void returns too little": (changed("account.round_undone", staked=1), "staked is 1 where"),
    "a void has no round event": (
        without("round.reversed", "account.round_undone"),
        "no round event",
    ),
    "a round is reversed twice": (reversed_twice, "after it was voided"),
    "a deposit has no payment": (
        without("payment.confirmed", "account.payment_completed"),
        "no payment event",
    ),
    "a deposit grows": (
        changed("account.payment_completed", amount=more),
        "disagrees with payment",
    ),
    "a cancelled payment is reversed": (
        lambda log: log.append((log.stream(log.find("payment.cancelled")), PaymentReversed(None))),
        "cancelled cannot be reversed",
    ),
    "a balance is misstated": (changed("account.paid", balance=more), "balance is stated as"),
    "a balance falls below zero": (overdrawn, "below zero"),
    "a debt is made up": (changed("account.payment_undone", debt=more), "the balance lacked 0"),
    "too much debt is collected": (changed("account.debt_settled", amount=10**6), "of a debt of"),
    "real money is granted": (
        lambda log: log.append((log.stream(log.find("account.opened")), PlayMoneyGranted(1, 1))),
        "account of real money",
    ),
    "a day's stakes are understated": (day_totals(staked=1), "staked is 1 where"),
    "a day's balances are understated": (day_totals(balances=1), "balances is 1 where"),
    "a currency is left out of a day": (
        changed("day.closed", totals=lambda rows: rows[1:]),
        "the EUR totals",
    ),
    "a day is cut early": (changed("day.cut", ends_at_ms=lambda ms: ms - 1), "cut wrongly"),
    "a day is never closed": (without("day.closed", "day.closed"), "is closed when"),
    "a time zone does not exist": (
        lambda log: log.change(
            index := log.find("house.policy_published", after=log.find("day.cut")),
            policy=replace(log[index].policy, time_zone="Mars/Olympus"),
        ),
        "Mars/Olympus",
    ),
}


@pytest.mark.parametrize("name", FORGERIES)
def test_a_forgery_is_caught_and_located_in_a_few_failures(name):
    log, (forge, reason) = ForgedLog(honest_leaves()), FORGERIES[name]
    index = forge(log)
    found, forged = examined(log.leaves()), log.entries[index]
    there = [each for each in found.failures if each.index == index and reason in each.reason]
    assert there, found.failures
    assert (there[0].stream, there[0].version) == (forged.stream, forged.version)
    if forged.event.topic.startswith("round."):
        assert there[0].round == forged.stream
    assert found.failure_count <= 8, found.failures
