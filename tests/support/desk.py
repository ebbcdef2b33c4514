"""Working the compliance desk from a test."""

from infra.commands.house import create_key
from infra.runner.callers import THE_CONSOLE, Call
from projections.processes.case_filing import file_findings
from tests.support.client import Staff, ok

WIN, LOSS, OPEN = "T 7 T T", "T T 7 T", "T 789 789 T"
WHY = {"reason": "a drill"}


def second_admin(site):
    _, key = site.run(create_key(site.pit, Call(THE_CONSOLE), "admin", "second"))
    return Staff(site.admin.http, key)


def cases_of(site, player, **query):
    """Does what a server does each second, and then lists the player's cases, oldest first."""
    site.services.projector.catch_up()
    site.run(file_findings(site.pit, site.services.queries))
    return site.admin.items("/v1/cases", player=player.id, order="oldest", **query)


def baccarat(player, /, **stakes):
    bets = [{"spot": spot, "amount": amount} for spot, amount in stakes.items()]
    return ok(player.post("/v1/rounds", {"game": "baccarat", "bets": bets, "client_seed": "s"}))


def played(site, player, ranks, amount=1000):
    return player.finish(site.deal(player, ranks, amount))


def fill_the_desk(site):
    """Leaves a case about two accounts of one person, and a finding that is not filed yet."""
    players = [site.admin.new_player() for _ in range(2)]
    for each, spot in zip(players, ("banker", "player"), strict=True):
        ok(site.admin.send("PUT", f"/v1/players/{each.id}/person", json={"person": "one"}))
        baccarat(each, **{spot: 30_000})
    cases_of(site, players[0])
    ok(site.admin.pay(players[0].id, "withdrawals", 100))
    frozen = {"status": "frozen", "reason": "while the case is open"}
    ok(site.admin.send("PUT", f"/v1/players/{players[0].id}/status", json=frozen))
