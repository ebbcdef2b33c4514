import asyncio
from contextlib import closing

import pytest

from domain.accounts.session import SessionOpened, SessionUsed
from domain.events import Recorded
from infra.runner.queues import MOST_WAITING_PER_STREAM, StreamQueues
from infra.runner.writer import Commit, Writer
from infra.stores.casino import Casino
from infra.stores.store import Stale
from infra.system.errors import TooManyRequests, Unavailable


def stream(number):
    return f"{number:032x}"


@pytest.fixture
def commit_together(config):
    """Gives each commit's failure or None, and the size of each append that succeeded."""
    with closing(Casino.open(config, create=True)) as casino:
        sizes, append = [], casino.append
        casino.append = lambda events, *rest: (append(events, *rest), sizes.append(len(events)))

        async def run(commits):
            writer = Writer(casino)
            waiting = [writer.commit(Commit(*commit, casino.store.epoch)) for commit in commits]
            failures = await asyncio.gather(*waiting, return_exceptions=True)
            await writer.close()
            return [failure and type(failure) for failure in failures], sizes

        yield lambda *commits: asyncio.run(run(commits))


def opening(number, saw=None, channel=None):
    event = Recorded(stream(number), 1, 0, SessionOpened("p", channel, 1))
    return [event], {stream(number): 0} | (saw or {})


def test_all_that_is_waiting_goes_into_one_transaction(commit_together):
    assert commit_together(*map(opening, range(50))) == ([None] * 50, [50])


def test_a_conflict_fails_only_its_own_command(commit_together):
    ahead = ([Recorded(stream(9), 4, 0, SessionUsed())], {stream(9): 3})
    assert commit_together(opening(1), ahead, opening(2)) == ([None, Stale, None], [2])


def test_a_stale_command_does_not_wait_through_an_outage_a_second_time(
    commit_together, monkeypatch
):
    save = Casino.save

    def fail_unless_stale(casino, *batch, expected, **options):
        if stream(9) not in expected:
            raise Unavailable("store-unavailable", "the log is locked")
        save(casino, *batch, expected=expected, **options)

    monkeypatch.setattr(Casino, "save", fail_unless_stale)
    ahead = ([Recorded(stream(9), 4, 0, SessionUsed())], {stream(9): 3})
    assert commit_together(opening(1), ahead) == ([Unavailable, Unavailable], [])


def test_of_two_commands_for_one_stream_the_second_is_stale(commit_together):
    assert commit_together(opening(1), opening(1), opening(2))[0] == [None, Stale, None]


def test_a_command_never_lands_after_a_change_to_what_it_read(commit_together):
    before, after = opening(1, saw={stream(2): 0}), opening(3, saw={stream(2): 0})
    assert commit_together(before, opening(2), after)[0] == [None, None, Stale]


def test_an_event_that_cannot_be_encoded_fails_only_its_own_command(commit_together):
    failures, _ = commit_together(opening(1), opening(2, channel="\ud800"), opening(3))
    assert failures == [None, UnicodeEncodeError, None]


def test_a_streams_queue_is_bounded_and_holds_up_no_other():
    async def run():
        queues = StreamQueues()
        waiting = [asyncio.create_task(queues.enter("a")) for _ in range(MOST_WAITING_PER_STREAM)]
        await asyncio.sleep(0)
        with pytest.raises(TooManyRequests):
            await queues.enter("a")
        await queues.enter("b")
        assert [task.done() for task in waiting[:2]] == [True, False]
        queues.leave("a")
        await waiting[1]

    asyncio.run(run())
