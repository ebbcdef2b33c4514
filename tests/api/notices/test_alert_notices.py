from api.child_processes import alert_watch_for
from domain.house import alert_board
from domain.house.alert_board import AlertBoard, AlertRaised
from infra.system.errors import Unavailable
from projections.figures.alert_changes import MOST_STANDING_OF_A_KIND, AlertChanges
from projections.figures.alerts import Alert
from tests.api.notices.test_notices import WORDS, check_shapes
from tests.support.client import ok
from tests.support.notices import notices_of


def test_an_alert_is_recorded_once_and_not_cleared_while_it_cannot_be_checked(site):
    def look():
        site.run(alert_watch_for(site.services).look())
        return [(n["type"], n["data"]["kind"]) for n in notices_of(site.admin, types="alert.")]

    async def behind():
        raise Unavailable("projections-behind", "they are")

    player = site.admin.new_player()
    round_, head = site.deal(player), site.pit.casino.head()
    assert look() == [] and site.pit.casino.head() == head
    ok(site.admin.post(f"/v1/rounds/{round_['id']}/void", WORDS))
    assert look() == look() == [("alert.raised", "void")]
    site.clock.advance(hours=25)
    site.services.queries.wait_for_head = behind
    site.run(alert_watch_for(site.services).look())
    del site.services.queries.wait_for_head
    assert len(notices_of(site.admin, types="alert.")) == 1
    assert look() == [("alert.raised", "void"), ("alert.cleared", "void")]
    check_shapes(notices_of(site.admin))


class Board:
    def __init__(self):
        self.changes, self.standing = AlertChanges(), {}

    def see(self, seconds, alerts, kind):
        board = AlertBoard(dict(self.standing))
        new, gone = self.changes.due(board, alerts, {kind}, seconds, 0)
        for event in alert_board.update(board, [AlertRaised("", facts) for facts in new], gone):
            if self.standing.pop(event.facts.key, None) is None:
                self.standing[event.facts.key] = event
        return len(new), len(gone)


def test_what_comes_and_goes_does_not_flap():
    board, lag = Board(), [Alert("projector-lag", "critical", "")]
    looks = [(0, lag), (5, []), (6, lag), (15, lag), (16, lag), (17, []), (18, lag), (19, [])]
    changes = [board.see(*look, "projector-lag") for look in [*looks, (22, [])]]
    assert changes == [(0, 0)] * 4 + [(1, 0)] + [(0, 0)] * 3 + [(0, 1)]


def test_a_flood_is_bounded_and_a_list_that_was_cut_short_clears_nothing():
    board = Board()
    debts = [Alert("debt", "warning", "", player=str(number)) for number in range(2000)]
    assert board.see(0, debts[:1001], "debt") == (MOST_STANDING_OF_A_KIND, 0)
    assert board.see(1, debts[999:], "debt") == (0, 0)
    assert board.see(2, debts[1:500], "debt") == (1, 1)
