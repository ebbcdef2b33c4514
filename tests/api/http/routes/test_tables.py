"""Shared tables, under a clock that the test moves."""

import asyncio
import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from random import Random

import pytest
from msgspec.structs import replace

from api.http.table_watch import MOST_STREAMS_PER_CALLER
from domain.games.catalogue import CATALOGUE
from infra.commands.house import publish_rules
from infra.commands.tables import keep_time
from infra.config.settings import Config, Settings
from tests.support.client import Player, ok, refused
from tests.support.processes import pitledger, wait_until
from tests.support.site import Site, seed_for

LOW, NO_ACE = "23456", "23456789T"


class Table:
    """Players take the seats in the order given."""

    def __init__(self, site, *players, kind="public"):
        self.site = site
        self.opened = ok(players[0].post("/v1/tables", {"kind": kind}), 201)
        self.id = self.opened["id"]
        for player in players[1:]:
            ok(self.post(player, "join"))

    def post(self, player, move, body=None, key=None):
        return player.post(f"/v1/tables/{self.id}/{move}", body, key)

    def bet(self, player, amount=1000, seed="s", **more):
        return self.post(player, "bet", {"amount": amount, "client_seed": seed} | more)

    def bet_last(self, player, ranks, after="", amount=1000):
        """The last seat to bet picks the seed under which the shoe begins with these ranks."""
        seed = seed_for(self.site.next_seed(self), ranks, decks=4, after=after)
        return ok(self.bet(player, amount, seed, commitment=self.look()["commitment"]))

    def deal(self, *players):
        """An open round, with the first seat to play."""
        for player in players[:-1]:
            ok(self.bet(player))
        ranks = " ".join([LOW] * len(players) + ["789"] + [NO_ACE] * len(players))
        self.bet_last(players[-1], ranks, after="s," * (len(players) - 1))
        return [ok(self.post(player, "deal")) for player in players][-1]["round"]

    def look(self, client=None):
        return ok((client or self.site.admin).get(f"/v1/tables/{self.id}"))

    def wait(self, seconds):
        self.site.clock.advance(seconds=seconds)
        self.site.run_timers()
        return self.look()


@pytest.fixture
def site(tmp_path):
    with Site(Config(tmp_path, Settings())) as running:
        yield running


@pytest.fixture
def players(site):
    return [site.admin.new_player() for _ in range(3)]


def test_three_players_go_through_time_outs_a_disconnection_and_a_restart(config):
    with Site(config) as site:
        one, two, three = players = [site.admin.new_player() for _ in range(3)]
        table = Table(site, *players)
        ok(table.bet(one, 500, "one"))
        ok(table.bet(two, 100, "two"))
        ok(table.bet(two, 200, "two"))
        table.bet_last(three, f"{LOW} {LOW} {LOW} A {LOW} {LOW} {LOW} {LOW}", "one,two,", 300)
        ok(table.post(one, "deal"))
        assert table.wait(29)["status"] == "betting"
        assert [player.account()["balance"] for player in players] == [100_000] * 3

        dealt = table.wait(1)
        assert dealt["round"]["fairness"]["commitment"] == table.opened["commitment"]
        assert dealt["round"]["fairness"]["client_seed"].startswith("one,two,")
        assert [player.account()["in_play"] for player in players] == [500, 200, 300]
        ok(one.act(table.look(one)["round"], "insure"))
        site.clock.advance(seconds=20)
        before = table.look(three)

    # Seat 2 never comes back. Its deadline passes while no server runs.
    with Site(config, site.clock) as site:
        table.site = site
        one, three = (Player(site.admin.http, p.secret, p.id, p.session) for p in (one, three))
        assert table.look(three) == before
        assert table.wait(9)["round"]["turn"]["seat"] == 2
        assert table.wait(1)["round"]["turn"]["seat"] == 3
        ok(three.act(table.look(three)["round"], "decline"))
        ok(one.act(table.look(one)["round"], "stand"))
        table.wait(30)
        ended = ok(three.act(table.look(three)["round"], "double"))
        assert (ended["status"], ended["staked"], ended["seat"]) == ("settled", 600, 3)
        assert ended["fairness"]["provably_fair"] and not ended["finished_by_house"]

        path = f"/v1/rounds/{ended['id']}"
        choices = [e["data"] for e in three.items(f"{path}/events") if "by" in e["data"]]
        assert [(c["seat"], c["action"], c["by"]) for c in choices] == [
            (1, "insure", "player"),
            (2, "decline", "house"),
            (3, "decline", "player"),
            (1, "stand", "player"),
            (2, "stand", "house"),
            (3, "double", "player"),
        ]
        for player, staked in zip(players, (750, 200, 600), strict=True):
            seen = ok(site.admin.get(path, player=player.id))
            assert (seen["staked"], seen["balance"]) == (staked, 100_000 - staked + seen["paid"])
            (found,) = site.admin.items("/v1/rounds", player=player.id)
            assert (found["paid"], found["finished_by_house"]) == (seen["paid"], player is two)
            assert (
                site.admin.items("/v1/audit", player=player.id)[0]["balance_after"]
                == seen["balance"]
            )
        assert ok(three.get(f"{path}/replay"))["verified"]
        assert pitledger("replay", ended["id"], config=config).returncode == 0
        assert table.look()["commitment"] != table.opened["commitment"]


def test_cards_are_dealt_once_everyone_has_pressed_deal_in_one_transaction(site, players):
    table = Table(site, *players)
    assert table.deal(*players)["status"] == "open"
    log = site.log()
    start = max(n for n, each in enumerate(log) if each.event.topic == "command.recorded")
    staked = [each.stream for each in log[start:] if each.event.topic == "account.staked"]
    assert staked == [player.id for player in players]
    refused(table.bet(players[0]), 409, "round-open")
    refused(table.post(players[0], "clear"), 409, "round-open")
    refused(players[0].bet(), 409, "round-open")


def test_after_a_minute_whoever_has_bet_is_dealt_in_and_the_rest_sit_out(site, players):
    table = Table(site, *players)
    site.clock.advance(seconds=50)
    table.bet_last(players[1], f"{LOW} 789")
    ok(table.post(players[1], "deal"))
    assert table.wait(9.999)["status"] == "betting"
    assert [hand["name"] for hand in table.wait(0.001)["round"]["hands"]] == ["2", "dealer"]
    watched = table.look(players[0])["round"]
    assert (watched["seat"], watched["staked"], watched["actions"]) == (None, 0, [])


def test_an_empty_minute_writes_nothing_and_the_next_bet_starts_the_clock(site, players):
    table = Table(site, *players)
    events = len(site.log())
    assert table.wait(200)["deadline"] == "2026-01-01T12:01:00.000Z" and len(site.log()) == events
    table.bet_last(players[0], f"{LOW} 789")
    assert table.wait(59)["status"] == "betting"
    assert table.wait(1)["status"] == "playing"


def test_a_first_bet_in_the_last_seconds_starts_the_minute_again(site, players):
    table = Table(site, *players)
    site.clock.advance(seconds=57)
    offered = table.bet_last(players[0], f"{LOW} 789")
    assert offered["deadline"] == offered["deals_at"] == "2026-01-01T12:01:57.000Z"
    assert table.wait(59.999)["status"] == "betting"
    assert table.wait(0.001)["status"] == "playing"


@pytest.mark.parametrize(
    ("move", "seats"), [("clear", [1]), ("leave", [1]), ("deal", [1, 2]), (None, [1, 2])]
)
def test_a_late_bet_can_be_taken_back_but_puts_the_deal_off_only_once(site, players, move, seats):
    one, two, three = players
    table = Table(site, *players)
    ok(table.bet(one))
    ok(table.post(one, "deal"))
    site.clock.advance(seconds=29)
    late = ok(table.bet(two))
    assert late["deadline"] == "2026-01-01T12:00:30.000Z"
    assert late["deals_at"] == "2026-01-01T12:00:39.000Z"

    assert table.wait(9.999)["round"] is None
    for player in (two, three):
        refused(table.bet(player, 2000), 409, "round-open")
    dealt = ok(table.post(two, move)) if move else table.wait(0.001)
    assert [(w["seat"], w["staked"]) for w in dealt["round"]["wagers"]] == [
        (seat, 1000) for seat in seats
    ]


def test_a_deadline_holds_before_the_timer_notices(tmp_path):
    with Site(Config(tmp_path, Settings(table_turn_seconds=5)), background=False) as site:
        one, two = site.admin.new_player(), site.admin.new_player()
        table = Table(site, one, two)
        table.bet_last(one, f"{LOW} 789")
        site.clock.advance(seconds=60)
        refused(table.bet(two), 409, "round-open")
        site.clock.advance(seconds=5)
        refused(one.act(table.look(one)["round"], "hit"), 409, "stale-step")


def test_a_deadline_fires_once_with_several_processes(config):
    with (
        Site(config, background=False) as site,
        Site(config, site.clock, background=False) as other,
    ):
        players = [site.admin.new_player() for _ in range(3)]
        table = Table(site, *players)
        round_ = table.deal(*players)
        site.clock.advance(seconds=30)

        async def fire(pit):
            await asyncio.gather(*(keep_time(pit, table.id) for _ in range(5)))

        with ThreadPoolExecutor() as pool:
            list(pool.map(lambda each: each.run(fire(each.pit)), (site, other)))
        events = site.admin.items(f"/v1/rounds/{round_['id']}/events")
        assert [e["data"]["seat"] for e in events if e["type"] == "round.choice_made"] == [1]


def test_only_the_seat_whose_turn_it_is_may_act(site, players):
    table = Table(site, *players[:2])
    round_ = table.deal(*players[:2])
    assert round_["actions"] == [] and "hit" in table.look(players[0])["round"]["actions"]
    refused(players[1].act(round_, "hit"), 409, "illegal-action")
    refused(players[2].act(round_, "hit"), 404)


def test_a_bet_can_be_changed_cleared_and_repeated(site, players):
    one, two, _ = players
    table = Table(site, one, two)
    refused(table.post(one, "repeat", {"client_seed": "s"}), 409, "no-bet")
    ok(table.bet(one))
    ok(table.post(one, "deal"))
    assert not ok(table.bet(one, 700))["seats"][0]["ready"]
    assert ok(table.post(one, "clear"))["seats"][0]["bet"] is None
    refused(table.post(one, "deal"), 409, "no-bet")
    refused(table.bet(one, 150), 422)
    refused(table.bet(one, seed="a,b"), 422)

    table.deal(one, two)
    table.wait(30)
    table.wait(30)
    stale = {"client_seed": "t", "commitment": table.opened["commitment"]}
    refused(table.post(one, "repeat", stale), 409, "stale-commitment")
    first = table.post(one, "repeat", {"client_seed": "t"}, key="k")
    assert ok(first)["seats"][0]["bet"] == 1000
    ok(table.post(one, "clear"))
    assert table.post(one, "repeat", {"client_seed": "t"}, key="k").content == first.content


def test_a_seat_whose_money_has_gone_sits_out_and_holds_nobody_up(site, players):
    one, two, _ = players
    table = Table(site, one, two, site.admin.new_player(balance=0))
    ok(table.bet(one, 5000))
    ok(table.post(one, "deal"))
    ok(site.admin.pay(one.id, "withdrawals", 99_000))
    table.bet_last(two, f"{LOW} 789")
    dealt = ok(table.post(two, "deal"))
    # Seat 1 could still bet less, so it is given until the clock runs out.
    assert (dealt["status"], dealt["seats"][0]["sat_out"]) == ("betting", None)
    assert table.look(one)["seats"][0]["sat_out"] == "insufficient-funds"
    ok(site.admin.pay(one.id, "withdrawals", 1000))
    assert [wager["seat"] for wager in ok(table.post(two, "deal"))["round"]["wagers"]] == [2]


def test_the_house_plays_at_once_for_someone_who_has_left(site, players):
    one, two, three = players
    table = Table(site, one, two)
    round_ = table.deal(one, two)
    assert ok(table.post(one, "leave"))["round"]["turn"]["seat"] == 2
    assert ok(table.post(three, "join"))["seat"] == 1
    assert ok(two.act(table.look(two)["round"], "stand"))["status"] == "settled"
    left = ok(one.get(f"/v1/rounds/{round_['id']}"))
    assert left["finished_by_house"] and left["balance"] == 99_000 + left["paid"]
    assert three.account()["balance"] == 100_000


def test_idle_seats_are_given_up_and_an_empty_table_closes(site, players):
    one, two, three = players
    table = Table(site, one)
    site.clock.advance(seconds=100)
    ok(table.post(two, "join"))
    (kept,) = table.wait(200)["seats"]
    assert (kept["seat"], kept["kept_until"]) == (2, "2026-01-01T12:06:40.000Z")
    assert (one.account()["table"], two.account()["table"]) == (None, table.id)
    assert table.wait(100)["status"] == "closed"
    refused(table.post(three, "join"), 409, "table-closed")
    assert site.admin.items("/v1/tables") == []


def test_a_private_table_has_one_player_and_no_clocks(site, players):
    table = Table(site, players[0], kind="private")
    refused(table.post(players[1], "join"), 404)
    table.bet_last(players[0], f"{LOW} 789")
    assert table.wait(1000)["status"] == "betting"
    assert ok(table.post(players[0], "deal"))["deadline"] is None
    assert table.wait(23 * 3600)["status"] == "playing"
    after_a_day = table.wait(3600)
    assert after_a_day["status"] == "betting" and after_a_day["round"]["finished_by_house"]


def test_a_group_table_is_joined_by_its_code_which_is_not_stored(site, players):
    one, two, _ = players
    table = Table(site, one, kind="group")
    code = table.opened["invite_code"]
    for answer in (
        table.post(two, "join"),
        two.get(f"/v1/tables/{table.id}"),
        two.post("/v1/tables/join", {"invite_code": code[:-1]}),
    ):
        refused(answer, 404)
    assert two.items("/v1/tables") == []
    assert ok(two.post("/v1/tables/join", {"invite_code": code}))["seat"] == 2
    assert code[4:] not in str(site.log())


def test_only_the_host_can_ask_for_the_invite_code_again(site, players):
    host, friend, stranger = players
    table = Table(site, host, kind="group")
    code, path = table.opened["invite_code"], f"/v1/tables/{table.id}/invitation"
    ok(friend.post("/v1/tables/join", {"invite_code": code}))
    table.deal(host)
    for _ in range(2):
        table.wait(30)
    assert table.look()["commitment"] != table.opened["commitment"]
    assert ok(site.admin.sign_in(host.id).get(path)) == {"invite_code": code}
    assert ok(friend.get(path)) == {"invite_code": None}
    refused(stranger.get(path), 404)
    refused(site.admin.get(path), 403)


def test_a_repeated_request_for_a_group_table_gets_the_same_code(site, players):
    first, again = (players[0].post("/v1/tables", {"kind": "group"}, key="k") for _ in range(2))
    assert ok(first, 201) == ok(again, 201) and again.headers["Idempotent-Replayed"]
    other = ok(players[1].post("/v1/tables", {"kind": "group"}, key="k"))
    assert other["invite_code"] != ok(first)["invite_code"]


def test_a_long_round_costs_nobody_a_turn_or_a_seat(tmp_path):
    settings = Settings(round_timeout_seconds=10, table_turn_seconds=400)
    with Site(Config(tmp_path, settings)) as site:
        one, two = site.admin.new_player(), site.admin.new_player()
        table = Table(site, one)
        table.deal(one)
        ok(table.post(two, "join"))
        assert table.wait(399)["status"] == "playing"
        assert len(table.wait(1)["seats"]) == len(table.wait(299)["seats"]) == 2


def test_a_bet_is_not_dealt_under_rules_that_came_after_it(site, players):
    table = Table(site, players[0])
    ok(table.bet(players[0]))
    game = CATALOGUE["blackjack-four-deck"]
    meaner = replace(game, rules=replace(game.rules, blackjack_pays=(6, 5)))
    site.run(publish_rules(site.pit, CATALOGUE | {game.game: meaner}))
    after = table.wait(60)
    assert (after["round"], after["seats"][0]["sat_out"]) == (None, "rules-changed")


def test_who_may_join(site, players):
    table = Table(site, *players)
    assert ok(table.post(players[1], "join"))["seat"] == 2
    refused(players[1].post("/v1/tables", {}), 409, "seated-elsewhere")
    late = site.admin.new_player()
    refused(table.post(late, "join"), 409, "table-full")
    refused(table.bet(late), 409, "not-seated")
    refused(late.post("/v1/tables", {"game": "baccarat"}), 422)
    assert late.items("/v1/tables", min_free_seats=1) == []

    ok(table.post(players[0], "leave"))
    assert [found["id"] for found in late.items("/v1/tables", min_free_seats=1)] == [table.id]
    guest = Player(late.http, ok(site.admin.post("/v1/guests"))["token"], None, None)
    for stranger in (guest, site.admin.new_player(currency="GBP")):
        refused(table.post(stranger, "join"), 409, "wrong-currency")
        assert stranger.items("/v1/tables") == []


def test_players_are_not_told_who_else_is_at_the_table(site, players):
    one, two, _ = players
    table = Table(site, one, two)
    round_ = table.deal(one, two)
    table.wait(30)
    table.wait(30)
    paths = [f"/v1/rounds/{round_['id']}{tail}" for tail in ("", "/events", "/replay")]
    for path in (*paths, "/v1/rounds", "/v1/tables", f"/v1/tables/{table.id}"):
        assert one.id in site.admin.get(path).text
        assert one.id not in json.dumps(ok(two.get(path)))


def stream(table, player):
    headers = {"Authorization": f"Bearer {player.secret}"}
    return player.http.stream("GET", f"/v1/tables/{table.id}/stream", headers=headers)


def views(response):
    return (json.loads(line[5:]) for line in response.iter_lines() if line.startswith("data:"))


def test_the_stream_follows_play_on_another_server_and_ends_with_the_seat(config):
    with Site(config) as site, Site(config, site.clock, background=False) as other:
        one, two = site.admin.new_player(), other.admin.new_player()
        table = Table(site, one, two)
        with stream(table, one) as response:
            assert response.headers["content-type"].startswith("text/event-stream")
            seen = views(response)
            assert next(seen) == table.look(one)
            ok(table.bet(two, 700))
            assert next(seen)["seats"][1]["bet"] == 700
            table.deal(one, two)
            playing = next(view for view in seen if view["status"] == "playing")
            assert playing == table.look(one) and None in playing["round"]["cards"]
            ok(table.post(one, "leave"))
            assert [view["seat"] for view in seen] == [None]
        refused(one.get(f"/v1/tables/{table.id}/stream"), 409, "not-seated")


def test_the_stream_tells_of_a_void_of_the_last_round(site, players, monkeypatch):
    monkeypatch.setattr("api.http.routes.tables.HEARTBEAT_SECONDS", 0.05)
    table, player = Table(site, players[0]), players[0]
    table.deal(player)
    round_ = table.wait(30)["round"]
    with stream(table, player) as response:
        seen = views(response)
        assert next(seen)["round"]["status"] == "settled"
        ok(site.admin.post(f"/v1/rounds/{round_['id']}/void", {"reason": "a fault"}))
        assert next(seen)["round"]["status"] == "voided"


def test_streams_are_bounded_and_counted_out_when_the_client_goes(site, players):
    table, player = Table(site, players[0]), players[0]

    def status_of_one_more():
        with stream(table, player) as response:
            return response.status_code

    with ExitStack() as streams:
        for _ in range(MOST_STREAMS_PER_CALLER):
            assert streams.enter_context(stream(table, player)).status_code == 200
        assert status_of_one_more() == 429
    wait_until(lambda: status_of_one_more() == 200)


def test_random_play_at_a_table_conserves_money_and_always_comes_to_an_end(site):
    chance = Random(5)
    state_file = site.admin.new_player()
    players = [state_file, *(site.admin.new_player(3000) for _ in range(3))]
    table = Table(site, state_file)
    for _ in range(500):
        player, seen = chance.choice(players), table.look()
        if seen["status"] == "closed":
            table = Table(site, state_file)
        elif chance.random() < 0.1:
            site.clock.advance(seconds=chance.choice([1, 10, 30]))
        elif seen["status"] == "playing" and chance.random() < 0.8:
            action = chance.choice(["hit", "stand", "double", "split", "insure", "decline"])
            assert player.act(seen["round"], action).status_code in (200, 404, 409)
        else:
            move = chance.choices(["join", "leave", "clear", "deal", "bet"], [3, 1, 1, 6, 5])[0]
            answer = table.bet(player, 500) if move == "bet" else table.post(player, move)
            assert answer.status_code in (200, 409)
    wait_until(lambda: table.wait(30)["status"] == "closed")

    for player in players:
        rounds, account = player.items("/v1/rounds"), player.account()
        won = sum(found["paid"] - found["staked"] for found in rounds)
        assert account["balance"] == (100_000 if player is state_file else 3000) + won
        assert (account["in_play"], account["open_round"], account["table"]) == (0, None, None)
        assert all(ok(player.get(f"/v1/rounds/{r['id']}/replay"))["verified"] for r in rounds)
    assert len(site.admin.items("/v1/rounds")) > 10
