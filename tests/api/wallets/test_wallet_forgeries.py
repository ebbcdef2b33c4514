"""`verify` finds a transfer that was forged with the real key, and says where."""

import pytest

from domain.accounts.account import Adjusted
from domain.accounts.transfers import (
    RollbackDecided,
    TransferDelivered,
    TransferSettled,
    WalletLinked,
)
from domain.house.desk_rules import ApprovalRules, DeskRules
from domain.text import Grounds
from infra.config.settings import Config, Settings
from tests.api.wallets.test_wallet_play import poker
from tests.support.client import ok
from tests.support.forged_log import ForgedLog, examined, leaves_of
from tests.support.site import Site
from tests.support.wallet import WIN, Wallet, answers, settled


@pytest.fixture(scope="module")
def honest(tmp_path_factory):
    """A win, a fold, and then a win that is still owed."""
    with Wallet() as wallet:
        config = Config(tmp_path_factory.mktemp("data"), Settings(wallets=wallet.settings()))
        with Site(config, background=False) as site:
            player = wallet.new_player(site.admin)
            settled(site, player, WIN)
            ok(player.act(ok(poker(player)), "fold"))
            wallet.fail(answers(500), "win")
            settled(site, player, WIN)
            return leaves_of(site.pit.casino)


def changed(topic, **fields):
    return lambda log: log.change(log.find(topic), **fields)


def account_of(log):
    return log.stream(log.find("account.opened"))


def owed(log):
    return log[len(log.entries) - 1]


def never_confirmed(log):
    return log.find("account.staked", after=log.drop(log.find("account.debit_confirmed")))


def confirmed_after_the_cards(log):
    event = log[index := log.find("account.debit_confirmed")]
    log.drop(index)
    return log.insert(log.find("account.staked"), account_of(log), event)


def never_intended(log):
    log.drop(log.find("account.debit_intended"))
    return log.find("account.debit_confirmed")


def win_kept(log):
    return log.drop(len(log.entries) - 1) - 1


def id_used_again(log):
    first = log[log.find("account.credit_owed")]
    return log.change(len(log.entries) - 1, transfer=first.transfer)


def appended(event_for):
    return lambda log: log.append((account_of(log), event_for(log)))


def rolled_back_early(log):
    intent = log[index := log.find("account.debit_intended")]
    del log.entries[index + 1 :]
    return log.append((account_of(log), RollbackDecided(intent.transfer, "deadline", True, 0, 0)))


def settled_by_one_admin(log):
    rules = log.find("house.desk_rules_published")
    log.change(rules, rules=DeskRules(approvals=ApprovalRules()))
    index = log.append((account_of(log), TransferSettled(owed(log).transfer, 2000, Grounds("x"))))
    log.change(index - 1, role="admin", actor=log[log.find("house.key_created")].key_id)
    return index


FORGERIES = [
    (rolled_back_early, "before its deadline"),
    (settled_by_one_admin, "needed a second person"),
    (never_confirmed, "a movement of -1000"),
    (confirmed_after_the_cards, "confirmed after the cards"),
    (never_intended, "no transfer with this id is open"),
    (win_kept, "not what was won"),
    (id_used_again, "id was used before"),
    (changed("account.debit_confirmed", amount=900), "must be 1000"),
    (changed("account.transfer_delivered", amount=1), "must be 2000"),
    (changed("account.rollback_decided", amount=0), "must be 2000"),
    (appended(lambda log: log[log.find("account.transfer_delivered")]), "no transfer with this id"),
    (appended(lambda log: TransferDelivered(owed(log).transfer, 1000, None)), "must be 2000"),
    (appended(lambda log: TransferSettled(owed(log).transfer, 2000, Grounds("x"))), "role house"),
    (appended(lambda log: WalletLinked("another")), "just opened"),
    (appended(lambda log: Adjusted(5, Grounds("x"), None, 5)), "money is in a wallet"),
]


def test_an_honest_log_passes_and_says_what_is_owed(honest):
    found = examined(honest)
    assert found.failures == []
    assert found.notes == ["20.00 EUR is still owed to players of the wallet site."]


@pytest.mark.parametrize(("forge", "reason"), FORGERIES)
def test_a_forgery_is_caught_and_located(honest, forge, reason):
    index = forge(log := ForgedLog(honest))
    failures = examined(log.leaves()).failures
    assert [each for each in failures if each.index == index and reason in each.reason], failures
