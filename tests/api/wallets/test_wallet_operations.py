"""Starting without a secret, losing a wallet from the settings, and restoring an older backup."""

import shutil
from dataclasses import replace

from infra.config.settings import Config, read_settings
from tests.support.client import Player, ok, refused
from tests.support.processes import pitledger, wait_until
from tests.support.proof import reasons
from tests.support.site import Clock, Site
from tests.support.wallet import LOSS, SECRET_ENV, WIN, answers, settled, transfers

WHY = {"reason": "checked against the wallet's books"}


def casino_in(folder, settings):
    folder.mkdir(exist_ok=True)
    (folder / "pitledger.toml").write_text(settings)
    return Config(folder, read_settings(folder))


def test_a_server_does_not_start_without_a_wallets_secret(tmp_path, wallet):
    config = casino_in(tmp_path, wallet.toml().replace(SECRET_ENV, "NOT_SET_ANYWHERE"))
    done = pitledger("serve", "--port", "0", config=config)
    assert done.returncode == 2 and "wallets.site.secret_env" in done.stderr


def test_a_wallet_that_has_left_the_settings_is_still_owed(tmp_path, wallet):
    with Site(casino_in(tmp_path, wallet.toml())) as site:
        player = wallet.new_player(site.admin)
        dealt = site.deal(player, WIN)
    with Site(casino_in(tmp_path, "")) as site:
        player.http = site.admin.http
        player.finish(dealt)
        refused(player.bet(), 503, "wallet-unavailable")
        [listed] = site.admin.items("/v1/wallets")
        assert (listed["status"], listed["owed"][0]["amount"]) == ("not-configured", 2000)
        assert site.report("liability", wallet="site")["rows"][0]["owed"] == 2000
    with Site(casino_in(tmp_path, wallet.toml())):
        wait_until(lambda: wallet.cents(player) == 101_000)


def test_a_restore_pays_nothing_twice_that_the_lost_part_had_paid(tmp_path, wallet):
    config, backup = casino_in(tmp_path / "lost", wallet.toml()), tmp_path / "backup.zip"
    with Site(config, Clock("2999-01-01T12:00:00Z")) as site:
        owed, playing, voided = (wallet.new_player(site.admin) for _ in range(3))
        lost, dealt = settled(site, voided, LOSS), site.deal(playing, WIN)
        wallet.fail(answers(500), "win")
        settled(site, owed, WIN)
        pitledger("backup", "--out", backup, config=config, check=True)
        wallet.mend()
        playing.finish(dealt)
        ok(site.admin.post(f"/v1/rounds/{lost['id']}/void", WHY))
        wait_until(lambda: wallet.cents(owed) == 101_000)
    before, calls = dict(wallet.ledger.balances), len(wallet.calls("win"))

    restored = replace(config, data=tmp_path / "restored")
    restored.data.mkdir()
    for name in ("master.key", "signing.key", "signer.json"):
        shutil.copy(config.data / name, restored.data)
    pitledger("restore", backup, "--reason", "fire", config=restored, check=True)
    with Site(restored, site.clock) as site:
        assert transfers(site, owed, state="held") == [("credit", "held", 2000)]
        [refund] = site.admin.items("/v1/wallet-transfers", player=playing.id, state="held")
        assert (refund["purpose"], len(wallet.calls("win"))) == ("refund", calls)
        # The wallet shows that this round was played out and paid, so its refund must not go.
        ok(site.admin.post(f"/v1/wallet-transfers/{refund['id']}/settle", WHY))
        ok(site.admin.post("/v1/wallets/site/retry", WHY))
        ok(site.admin.post(f"/v1/rounds/{lost['id']}/void", WHY))
        wait_until(lambda: site.admin.items("/v1/wallet-transfers", state="pending") == [])
        assert wallet.ledger.balances == before

        again = Player(site.admin.http, playing.secret, playing.id, playing.session)
        assert settled(site, again, WIN)["balance"] == wallet.cents(playing) == 102_000
    assert reasons(restored) == []
