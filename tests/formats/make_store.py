"""Writes a small store that holds every kind of event: `python -m tests.formats.make_store FILE`.

Make one for each new format version or kind of event, and never replace one that was released.
Its keys are made for it, and guard nothing.
"""

import io
import json
import sys
import tempfile
import zipfile
from decimal import Decimal
from pathlib import Path

import beexar
from msgspec.structs import replace

from domain.aggregates import EVENTS
from domain.events import Change
from domain.house import clock
from domain.house.alert_board import AlertFacts
from domain.house.clock import Reading
from domain.house.desk_rules import ApprovalRules, DeskRules
from domain.house.house import HOUSE
from domain.house.logbook import AlarmRaised, LogVerified
from domain.house.server_run import OutageEnded
from domain.house.sign_in import SignInsFailed
from domain.protection.restraints import ExclusionRequest, LimitRequest
from domain.protection.safeguards import Limit, Safeguards
from domain.text import Grounds
from domain.times import rfc3339
from infra.commands import alarms, custody, erasure, house, protection, sign_ins, webhooks
from infra.commands.alert_board import record_alerts
from infra.commands.importing.checking import check_list
from infra.commands.importing.writing import write_customers
from infra.commands.program_check import ProgramCheck
from infra.commands.tax import publish_tax
from infra.config.known_to_log import EMPTY_LOG
from infra.config.settings import Config, read_settings
from infra.config.tax import read_tax
from infra.customer_lists.listing import Spelling, read_list
from infra.customer_lists.spool import open_spool
from infra.runner.callers import THE_CONSOLE, THE_HOUSE, Call
from infra.runner.pit import Command
from infra.runner.work import Work
from projections.processes.restoring import restore
from projections.reports.catalogue import REPORTS, use_of_player
from tests.support.busy_day import Floor, busy_day
from tests.support.client import fresh, ok
from tests.support.desk import WHY, baccarat, cases_of, second_admin
from tests.support.notices import end_of
from tests.support.processes import pitledger
from tests.support.proof import key_of, note_of, play, verdict_on
from tests.support.site import Site
from tests.support.wallet import SECRET, WIN, Wallet

SETTINGS = 'operator = "Format test"\nguests = true\nsession_idle_seconds = 3600\n'
DAYS = {"from": "2026-01-01", "to": "2026-01-04"}


def protect(site):
    floor, policy = Floor(site), site.run(site.pit.read_unconfirmed(Work.house)).policy
    limits = {"EUR": (Limit("loss", "day", 500_000),)}
    strict = Safeguards(reality_check_minutes=1, indefinite_exclusion_days=1, limits=limits)
    site.run(house.publish_policy(site.pit, replace(policy, protection=strict)))
    player = floor.player()
    floor.win(player)
    floor.wait(minutes=2)
    floor.do(protection.acknowledge_reality_check, player, player.id)
    floor.do(protection.exclude, player, player.id, ExclusionRequest(None, "player"))
    floor.wait(hours=25)
    floor.staff(protection.end_exclusion, player.id, Grounds("asked in writing"))


def take_the_players_word(site):
    floor, policy = Floor(site), site.run(site.pit.read_unconfirmed(Work.house)).policy
    site.run(house.publish_policy(site.pit, replace(policy, jurisdiction="great-britain")))
    player = floor.player()
    floor.do(protection.choose_reality_check, player, player.id, 30)
    floor.do(protection.exclude, player, player.id, ExclusionRequest(200, "player"))
    for amount in (1000, 2000):
        wish = LimitRequest("deposit", "day", amount, "player")
        floor.do(protection.set_limit, player, player.id, wish)
    site.clock.advance(hours=200 * 24)
    operator = site.admin.with_role("operator")
    raised = {"kind": "deposit", "period": "day", "amount": 2000}
    ok(operator.post(f"/v1/players/{player.id}/limits/confirm", raised))
    ok(operator.post(f"/v1/players/{player.id}/exclusions/return"))
    site.run(house.publish_policy(site.pit, policy))


def keep_time_badly(site):
    def report(step_ms):
        reading = Reading(site.clock(), site.clock() + step_ms, 0, None, None)

        async def decide(work):
            work.record(Change(HOUSE, clock.report((await work.house()).clocks, "a", reading)))

        site.run(site.pit.execute(Call(THE_HOUSE), Command("clock.watch", HOUSE), decide))

    for step_ms in (60_000, 0, 60_000):
        report(step_ms)
    ok(site.admin.post("/v1/clock/accept", {"reason": "a drill"}))

    policy = site.run(site.pit.read_unconfirmed(Work.house)).policy
    site.clock.advance(hours=72)
    site.admin.new_player()
    site.run_timers()
    site.run(house.publish_policy(site.pit, replace(policy, cutoff_hour=1)))
    site.clock.advance(hours=-72)
    ok(site.admin.post("/v1/clock/correct", {"reason": "a drill"}))


def play_on_a_wallet(site, wallet):
    """Nothing is left to send, so the store opens without the wallet."""
    wallet.ledger.balances["41"] = Decimal(1000)
    launch = {"game": "baccarat", "account": {"id": "41", "currency": "EUR"}, "session_id": "s-1"}
    beexar.Client(wallet.name, SECRET, base_url=site.url).launch_real(launch)
    player, why = wallet.new_player(site.admin, account="41"), {"reason": "a drill"}
    slip = {
        "game": "poker-caribbean",
        "bets": [{"spot": "ante", "amount": 100}],
        "client_seed": "s",
    }
    for action in ("fold", "raise"):
        ok(player.act(ok(player.post("/v1/rounds", slip)), action))
    dealt = site.deal(player, WIN)
    wallet.ledger.blocked.add("41")
    player.finish(dealt)
    [stuck] = site.admin.items("/v1/wallet-transfers", stuck=True)
    for step in ("retry", "settle"):
        ok(site.admin.post(f"/v1/wallet-transfers/{stuck['id']}/{step}", why))


def run_an_accounts_life(site):
    admin, why = site.admin, {"reason": "a drill"}
    listing = b"external_id,currency,balance,excluded_until\nmoved,EUR,12.50,indefinite\n"
    policy = site.run(site.pit.read_unconfirmed(Work.house)).policy
    with (
        read_list(io.BytesIO(listing), Spelling(None, None, ()), ignore) as rows,
        open_spool() as due,
    ):
        site.run(check_list(site.pit, policy, rows, due, ignore))
        for batch in due.batches():
            site.run(write_customers(site.pit, batch))
    player = admin.new_player(balance=0)
    own = f"/v1/players/{player.id}"
    deposit = f"/v1/payments/{ok(admin.pay(player.id, 'deposits', 1000))['id']}"
    for step in ("reverse", "reinstate"):
        ok(admin.post(f"{deposit}/{step}", {"amount": 400, "reference": "cb-1"}))
    for person in ("p-2", None):
        ok(admin.send("PUT", f"{own}/person", json={"person": person}))
    ok(admin.post(f"{own}/exclusions", why | {"days": 7}))
    ok(admin.post(f"{own}/exclusions/withdraw", why))
    ok(admin.send("PUT", f"{own}/status", json=why | {"status": "closed"}))
    ok(admin.post(f"{own}/erase", why))


def give_notice(site):
    pit, facts = site.pit, AlertFacts("play-stopped", "critical", *[None] * 8)
    site.run(record_alerts(pit, [facts], []))
    site.run(record_alerts(pit, [], [facts.key]))
    site.run(webhooks.add_webhook(pit, "warehouse", "0"))
    run = pit.casino.load(webhooks.webhook_stream("warehouse")).state.run
    site.run(webhooks.advance_webhook(pit, "warehouse", run, end_of(site.admin)))
    site.run(webhooks.restart_webhook(pit, Call(THE_CONSOLE), "warehouse", "0", Grounds("x"), None))


def work_the_desk(site):
    admin, other, policy = (
        site.admin,
        second_admin(site),
        site.run(site.pit.read_unconfirmed(Work.house)).policy,
    )
    officer, player = admin.with_role("compliance"), admin.new_player()
    own = f"/v1/players/{player.id}"
    site.run(house.publish_policy(site.pit, policy, DeskRules(approvals=ApprovalRules(100))))
    site.clock.advance(seconds=1)
    baccarat(player, banker=30_000, player=30_000)
    path = f"/v1/cases/{cases_of(site, player)[0]['id']}"
    ok(officer.post(f"{path}/assign", {"assignee": ok(officer.get("/v1/me"))["id"]}))
    ok(officer.post(f"{path}/close", {"outcome": "no-action", "text": "a drill"}))
    ok(officer.post(f"{path}/erase", WHY))
    ok(admin.post(f"{own}/adjustments", WHY | {"amount": 100}))
    period = dict.fromkeys(("from", "to"), rfc3339(site.clock()))
    for verb in ("reject", "approve"):
        asked = ok(admin.post("/v1/incidents", WHY | period | {"game": "baccarat"}), 202)
        ok(other.post(f"/v1/approvals/{asked['approval']['id']}/{verb}"))
    ok(officer.send("PUT", f"{own}/status", json=WHY | {"status": "frozen"}))
    assert player.bet().status_code == 409
    site.run(house.publish_policy(site.pit, policy, DeskRules()))


def keep_up_the_house(site):
    rates = [{"currency": code, "from": "2026-01-01", "rate": "1.15"} for code in ("GBP", "JPY")]
    site.run(publish_tax(site.pit, read_tax({"reporting_currency": "EUR"}, rates, EMPTY_LOG)))
    site.run(house.record_run(site.pit, fresh(), OutageEnded(fresh(), "crash", site.clock(), 1)))
    site.run(ProgramCheck(site.pit, fresh()).run_if_due())


def ignore(*_):
    pass


def live(site, folder, wallet):
    """Gives what the casino's users would have kept."""
    pit, services, call = site.pit, site.services, Call(THE_CONSOLE)
    first_key, day = key_of(site), busy_day(site)
    (folder / "checkpoint.txt").write_text(note_of(site))
    shared = site.admin.get(f"/v1/rounds/{day.at_tables[0]}/receipt")
    (folder / "receipt.json").write_bytes(shared.content)

    protect(site)
    play_on_a_wallet(site, wallet)
    run_an_accounts_life(site)
    give_notice(site)
    work_the_desk(site)
    keep_up_the_house(site)
    keep_time_badly(site)
    take_the_players_word(site)
    ok(site.admin.http.post("/v1/sign-in", json={"key": site.admin.secret}))
    ok(site.admin.http.delete("/v1/sign-in"))
    [signed_in] = [each.stream for each in site.log() if each.event.topic == "sign_in.text_kept"]
    site.run(erasure.record_lost_texts(pit, call, {signed_in: 1}))
    site.run(sign_ins.record_failures(pit, fresh(), SignInsFailed(3, site.clock())))
    site.run(custody.enter_in_logbook(pit, AlarmRaised("a drill")))
    site.run(alarms.raise_alarm(pit, signer := fresh(), "a drill"))
    site.run(alarms.clear_alarms(pit, [signer]))
    ok(site.admin.post("/v1/players", {"external_id": "ｗｉｄｅ", "currency": "EUR"}))
    site.run(custody.replace_signing_key(pit, call, services.signer.keys, lost=False))
    site.run(custody.replace_master_key(pit, call))
    site.run(restore(pit, call, services.signer, services.projector, Grounds("a drill")))
    found = verdict_on(site.config)
    site.run(custody.enter_in_logbook(pit, LogVerified(found.checkpoint.size, 0, 0, None)))

    player = site.admin.new_player()
    # Enough for the account to have a snapshot.
    play(site, 90, player)
    seed = site.seed_for(player, "T 789 789 T")
    bet = ok(player.bet(key="kept", client_seed=seed))
    site.run_timers()
    return {
        "now_ms": site.clock(),
        "verifier_key": str(first_key),
        "admin_key": site.admin.secret,
        "player": {"id": player.id, "token": player.secret, "session": player.session},
        "account": player.account(),
        "bet": {"key": "kept", "client_seed": seed, "answer": bet},
        "topics": sorted({recorded.event.topic for recorded in site.log()}),
        "days": DAYS,
        "reports": {
            name: site.report(name, **DAYS)["rows"]
            for name in REPORTS
            if use_of_player(name) != "required"
        },
    }


def main(out):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (data := folder / "data").mkdir()
        (data / "pitledger.toml").write_text(SETTINGS)
        with Wallet() as wallet:
            config = Config(data, replace(read_settings(data), wallets=wallet.settings()))
            with Site(config, background=False) as site:
                kept = live(site, folder, wallet)
        if missing := EVENTS.keys() - kept["topics"]:
            sys.exit(f"nothing recorded {sorted(missing)}")
        pitledger("export", "--out", folder / "export.jsonl", config=config, check=True)
        (folder / "kept.json").write_text(json.dumps(kept))
        with zipfile.ZipFile(out, "w", zipfile.ZIP_LZMA) as archive:
            for path in sorted(folder.rglob("*")):
                if path.is_file() and path.suffix != ".lock":
                    archive.write(path, path.relative_to(folder))


if __name__ == "__main__":
    main(sys.argv[1])
