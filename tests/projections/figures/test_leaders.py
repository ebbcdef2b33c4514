from dataclasses import replace
from datetime import timedelta
from random import Random

from projections.figures import leaders
from projections.reports.catalogue import open_books
from tests.support.client import ok


def test_the_board_ranks_as_adding_up_everyone_does_and_mostly_without_that(site, monkeypatch):
    monkeypatch.setattr(leaders, "CANDIDATES_EACH", 2)
    monkeypatch.setattr(leaders, "BEST_READ", 4)
    chance, board, projector = Random(5), leaders.LeaderBoard(), site.services.projector
    players = [site.admin.new_player(10**7).id for _ in range(14)]
    in_full, add_up_everyone, asked = [], leaders.leaders, 0

    def counted(*arguments):
        in_full.append(arguments)
        return add_up_everyone(*arguments)

    monkeypatch.setattr(leaders, "leaders", counted)
    for sitting in range(6):
        site.clock.advance(hours=12)
        for player in chance.sample(players, 10):
            bets = [{"spot": "player", "amount": 100 * 2 ** chance.randrange(9)}]
            ok(site.admin.sign_in(player).bet(game="baccarat", bets=bets))
        projector.catch_up()
        with open_books(projector, lambda today, began: (began, today), site.clock(), 0) as opened:
            whole = opened[0]
            periods = [whole, replace(whole, last=whole.last - timedelta(1))]
            for books in periods if sitting else ():
                for most in (1, 2, 3, 20):
                    assert board.leaders(books, "EUR", most) == add_up_everyone(books, "EUR", most)
                    asked += 1
    assert len(in_full) < asked


def test_a_player_who_leads_neither_the_past_nor_today_can_lead_both_together(site, monkeypatch):
    monkeypatch.setattr(leaders, "BEST_READ", 1)
    early, steady, late = (site.admin.new_player().id for _ in range(3))
    for wins in ({early: 3000, steady: 2000}, {late: 3000, steady: 2000}):
        site.clock.advance(hours=24)
        for player, amount in wins.items():
            (player := site.admin.sign_in(player)).finish(site.deal(player, "T 7 9 T", amount))
    found = ok(site.admin.get("/v1/figures/players", currency="EUR", days=2, limit=1))
    assert [(each["player"], each["net"]) for each in found["winners"]] == [(steady, 4000)]
