"""Records that alerts were raised and cleared."""

from collections.abc import Collection

from domain.events import Change
from domain.house import alert_board
from domain.house.alert_board import ALERT_BOARD, AlertBoard, AlertFacts, AlertRaised
from infra.runner.callers import THE_HOUSE, Call
from infra.runner.pit import Command, Pit
from infra.runner.work import Work
from infra.system.ids import new_id


async def board_of(work: Work) -> AlertBoard:
    return await work.find(AlertBoard, ALERT_BOARD) or AlertBoard()


async def record_alerts(pit: Pit, new: Collection[AlertFacts], gone: Collection[str]) -> None:
    async def decide(work: Work) -> None:
        raised = [AlertRaised(new_id(work.now_ms), facts) for facts in new]
        work.record(Change(ALERT_BOARD, alert_board.update(await board_of(work), raised, gone)))

    await pit.execute(Call(THE_HOUSE), Command("alert.record", ALERT_BOARD), decide)
