"""A seeded month, against books that the test keeps for itself from the API's answers alone."""

import secrets
from collections import Counter, defaultdict
from datetime import UTC, datetime, timedelta
from random import Random
from zoneinfo import ZoneInfo

import pytest

from api.http import refusal_counts
from domain.games.catalogue import CATALOGUE
from infra.config.settings import Config, Settings
from projections.reports.catalogue import REPORTS, use_of_player
from tests.support.client import ok
from tests.support.processes import pitledger
from tests.support.site import Clock, Site

ZONE, CUTOFF_HOUR = ZoneInfo("Europe/Copenhagen"), 4
MONTH = {"from": "2026-10-01", "to": "2026-10-31"}
SETTINGS = Settings(
    time_zone=ZONE.key,
    cutoff_hour=CUTOFF_HOUR,
    duty=[{"from": "2026-01-01", "percent": 25}, {"from": "2026-10-16", "percent": 50}],
    thresholds={"large_win": 3000, "aml_amount": 15_000},
)
HELD = ("closing", "in_play", "pending_withdrawals", "debts")


class Model:
    """Each fact is added to the day on which it happens. Nothing is derived from the log."""

    def __init__(self, site):
        self.site, self.chance = site, Random(7)
        self.revenue = defaultdict(Counter)
        self.moves = defaultdict(Counter)
        self.seen = Counter()
        self.players, self.rounds, self.payments, self.excluded = [], {}, [], set()
        for number, currency in enumerate(["EUR", "EUR", "GBP", "GBP", "JPY", "JPY", "EUR"]):
            body = {"external_id": f"p{number}", "currency": currency, "test": number == 6}
            self.players.append(ok(site.admin.post("/v1/players", body)))

    @property
    def day(self):
        local = datetime.fromtimestamp(self.site.clock() / 1000, ZONE).replace(tzinfo=None)
        return (local - timedelta(hours=CUTOFF_HOUR)).date().isoformat()

    def move(self, player, **amounts):
        if not player["test"]:
            self.moves[self.day, player["currency"]].update(amounts)

    def earn(self, player, round_, sign=1, corrects=None):
        if not player["test"]:
            key = (self.day, player["currency"], round_["game"], corrects)
            self.revenue[key].update(
                rounds=sign, staked=sign * round_["staked"], paid=sign * round_["paid"]
            )

    def take(self, player, amount, spare):
        """What the balance cannot give becomes debt."""
        taken = min(amount, spare)
        self.move(player, closing=-taken, debts=amount - taken)
        self.seen["debt"] += taken < amount

    def spare(self, player):
        account = ok(self.site.admin.get(f"/v1/players/{player['id']}"))
        return account["balance"] - account["reserved"]

    def saw(self, player, round_):
        before = self.rounds.get(round_["id"], {"staked": 0, "paid": 0, "day": self.day})
        net = round_["staked"] - before["staked"] - round_["paid"] + before["paid"]
        self.move(player, closing=-net, in_play=net)
        if round_["status"] == "settled":
            self.move(player, in_play=round_["paid"] - round_["staked"])
            self.earn(player, round_)
            self.seen["across the cut-off"] += before["day"] != self.day
        self.rounds[round_["id"]] = round_ | {"day": self.day, "owner": player}
        return round_

    def play(self, player, leave_open=False):
        chance, client = self.chance, self.site.admin.sign_in(player["id"])
        if round_id := client.account()["open_round"]:
            round_ = self.rounds[round_id]
        else:
            game = chance.choice(list(CATALOGUE.values()))
            bets = [
                {"spot": chance.choice(game.rules.spots()), "amount": chance.choice([100, 2500])}
            ]
            answer = client.bet(game=game.game, bets=bets)
            assert player["id"] not in self.excluded or answer.json()["code"] == "excluded"
            if answer.status_code == 409:
                self.seen[answer.json()["code"]] += 1
                return
            round_ = self.saw(player, ok(answer))
        while round_["status"] == "open" and not leave_open:
            round_ = ok(client.get(f"/v1/rounds/{round_['id']}"))
            needs_details = ("exchange", "insure") if "poker" in round_["game"] else ()
            action = chance.choice([a for a in round_["actions"] if a not in needs_details])
            round_ = self.saw(player, ok(client.act(round_, action)))

    def pay(self, player):
        chance, admin = self.chance, self.site.admin
        direction = chance.choice(["deposits", "deposits", "withdrawals"])
        amount, pending = chance.randint(1, 20_000), chance.random() < 0.3
        reference = f"r{chance.random()}"
        answer = admin.pay(player["id"], direction, amount, pending=pending, reference=reference)
        if answer.status_code != 409:
            payment = ok(answer) | {"owner": player}
            self.payments.append(payment)
            if direction == "withdrawals":
                self.move(player, closing=-amount, pending_withdrawals=amount)
            if not pending:
                self.confirmed(payment)

    def confirmed(self, payment):
        player, amount = payment["owner"], payment["amount"]
        if payment["direction"] == "deposit":
            self.move(player, closing=amount, deposits=amount)
        else:
            self.move(player, pending_withdrawals=-amount, withdrawals=amount)

    def follow_up_a_payment(self, _):
        if not (
            candidates := [p for p in self.payments[-9:] if p["status"] in ("pending", "confirmed")]
        ):
            return
        payment = self.chance.choice(candidates)
        player, amount, is_deposit = (
            payment["owner"],
            payment["amount"],
            payment["direction"] == "deposit",
        )
        step = (
            self.chance.choice(["confirm", "cancel"])
            if payment["status"] == "pending"
            else "reverse"
        )
        spare, answer = (
            self.spare(player),
            self.site.admin.post(f"/v1/payments/{payment['id']}/{step}"),
        )
        if answer.status_code == 409 and player["id"] in self.excluded:
            return
        payment["status"] = ok(answer)["status"]
        self.seen[step] += 1
        if step == "confirm":
            self.confirmed(payment)
        elif step == "reverse" and is_deposit:
            self.take(player, amount, spare)
        elif not is_deposit:
            self.move(player, closing=amount, pending_withdrawals=-amount * (step == "cancel"))

    def void(self, _):
        rounds = [r for r in list(self.rounds.values())[-25:] if r["status"] != "voided"]
        still_open = [r for r in rounds if r["status"] == "open"]
        if rounds:
            round_ = self.chance.choice(still_open or rounds)
            player, net = round_["owner"], round_["staked"] - round_["paid"]
            self.take(player, -net, self.spare(player))
            ok(self.site.admin.post(f"/v1/rounds/{round_['id']}/void", {"reason": "a fault"}))
            if round_["status"] == "open":
                self.move(player, in_play=-net)
            else:
                self.earn(player, round_, -1, corrects=round_["day"])
            self.seen[f"void {round_['status']}"] += 1
            round_["status"] = "voided"

    def adjust(self, player):
        amount = self.chance.choice([500, -min(300, self.spare(player))]) or 1
        path = f"/v1/players/{player['id']}/adjustments"
        ok(self.site.admin.post(path, {"amount": amount, "reason": "goodwill"}))
        self.move(player, closing=amount)

    def lose_a_spent_deposit(self, player):
        """Chance seldom makes a debt, so one is made on purpose."""
        admin, amount = self.site.admin, 4000
        deposit = ok(admin.pay(player["id"], "deposits", amount, reference="spent")) | {
            "owner": player
        }
        self.confirmed(deposit)
        spent = self.spare(player) - 1000
        ok(admin.pay(player["id"], "withdrawals", spent, reference="out"))
        self.move(player, closing=-spent, withdrawals=spent)
        ok(admin.post(f"/v1/payments/{deposit['id']}/reverse"))
        self.take(player, amount, 1000)

    def live_a_day(self, day):
        """From noon until just past the cut-off that ends it."""
        chance, clock = self.chance, self.site.clock
        clock.set(datetime(2026, 10, day, 12, tzinfo=ZONE).isoformat())
        if day in (12, 20):
            player = self.players[day % 5]
            ok(self.site.admin.post(f"/v1/players/{player['id']}/exclusions", {"indefinite": True}))
            self.excluded.add(player["id"])
        if day == 25:
            self.lose_a_spent_deposit(self.players[1])
        deeds = [self.play, self.pay, self.follow_up_a_payment, self.void, self.adjust]
        for _ in range(12):
            clock.advance(minutes=chance.randint(1, 60))
            chance.choices(deeds, [12, 6, 2, 2, 1])[0](chance.choice(self.players))

        cut_off = datetime(2026, 10, day, CUTOFF_HOUR, tzinfo=ZONE) + timedelta(days=1)
        clock.set((cut_off.astimezone(UTC) - timedelta(milliseconds=1)).isoformat())
        night_owls = chance.sample(self.players, 2)
        for player in night_owls:
            self.play(player, leave_open=True)
        clock.advance(seconds=0.001)
        if day % 2:
            self.site.run_timers()
        if day % 3 == 0:
            self.void(None)
        for player in night_owls:
            self.play(player)


def reports(site):
    made = {}
    for name in REPORTS:
        player = {"player": "p0"} if use_of_player(name) == "required" else {}
        made[name] = site.report(name, **MONTH, **player)
    return made


def live_the_month(config):
    with pytest.MonkeyPatch.context() as patch:
        # Seeds and ids come from here, so both stores are dealt the very same month.
        patch.setattr(secrets, "token_bytes", Random(1).randbytes)
        # Repeated refusals are recorded by the real clock, which would shift what follows them.
        patch.setattr(refusal_counts, "PAUSES_SECONDS", (3600,))
        with Site(config, Clock("2026-10-01T09:00:00Z"), background=False) as site:
            model = Model(site)
            for day in range(1, 32):
                model.live_a_day(day)
            site.run_timers()
            first = reports(site)
            days = site.admin.items("/v1/days")
            assert pitledger("rebuild", config=config).returncode == 0
            assert reports(site) == first
    return model, first, days


@pytest.fixture(scope="module")
def month(tmp_path_factory):
    return live_the_month(Config(tmp_path_factory.mktemp("month"), SETTINGS))


def test_the_month_reconciles_to_the_unit_with_the_model(month):
    model, made, days = month
    for what in ("across the cut-off", "void open", "void settled", "debt", "reverse", "excluded"):
        assert model.seen[what], what
    assert not any(report["provisional"] for report in made.values())
    assert [name for name, report in made.items() if not report["rows"]] == ["wallet-transfers"]
    assert {row["result"] for row in made["reconciliation"]["rows"]} == {"ok"}
    assert len(made["reconciliation"]["rows"]) == 6

    assert {
        (row["day"], row["currency"], row["game"], row["corrects_day"]): {
            name: row[name] for name in ("rounds", "staked", "paid")
        }
        for row in made["revenue"]["rows"]
    } == {key: dict(sums) for key, sums in model.revenue.items() if key[0] <= MONTH["to"]}
    for row in made["revenue"]["rows"]:
        percent = 25 if (row["corrects_day"] or row["day"]) < "2026-10-16" else 50
        assert row["ggr"] == row["staked"] - row["paid"]
        assert abs(row["duty"] * 100 - row["ggr"] * percent) <= 50

    held = defaultdict(Counter)
    closed = {(day["day"], each["currency"]): each for day in days for each in day["totals"]}
    for row in made["liability"]["rows"]:
        moved, so_far = model.moves[row["day"], row["currency"]], held[row["currency"]]
        assert row["opening"] == so_far["closing"]
        so_far.update(moved)
        assert [row[name] for name in HELD] == [so_far[name] for name in HELD]
        assert (row["deposits"], row["withdrawals"]) == (moved["deposits"], moved["withdrawals"])
        assert closed[row["day"], row["currency"]]["balances"] == so_far["closing"]
    assert held.keys() == {"EUR", "GBP", "JPY"}

    journal = Counter()
    for row in made["journal"]["rows"]:
        journal[row["currency"], row["debit"]] += row["amount"]
        journal[row["currency"], row["credit"]] -= row["amount"]
    trial = Counter()
    for row in made["trial-balance"]["rows"]:
        trial[row["currency"], row["account"].split()[0]] += row["closing"]
    assert trial == journal
    assert [-trial[code, "balances"] for code in held] == [held[code]["closing"] for code in held]

    hours = {
        day["day"]: (
            datetime.fromisoformat(day["ends_at"]) - datetime.fromisoformat(day["starts_at"])
        )
        for day in days
    }
    assert Counter(hours.values()) == {timedelta(hours=24): 30, timedelta(hours=25): 1}
    assert hours["2026-10-24"] == timedelta(hours=25)


def test_both_stores_give_the_same_reports(postgres, month, tmp_path):
    assert live_the_month(Config(tmp_path, SETTINGS, postgres.new_database()))[1:] == month[1:]
