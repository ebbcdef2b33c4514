"""Working out a game variant's odds for a server: once, and in a process of its own."""

import asyncio
import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial

import structlog

from domain.games.engine import Rules
from domain.games.rule_set import RuleSet
from infra.config.settings import Config
from infra.odds.house_edges import Edges, KnownHouseEdges
from infra.odds.par_sheets import cached_par_sheet, shared_edges
from infra.system.errors import Unavailable
from infra.system.worker_pool import WORKERS, JobFailed

# Time for a caller who gave up to ask again, before the work is dropped.
ABANDON_SECONDS = 2
BRIEF_WAIT_SECONDS = 3
RETRY_SECONDS = 60

log = structlog.get_logger()


@dataclass
class _Analysis:
    task: asyncio.Task[bool]
    began: float = field(default_factory=time.monotonic)
    waiting: int = 0
    must_finish: bool = False


class OddsQueue:
    def __init__(self, config: Config | None) -> None:
        """Par sheets are cached in the data folder if the user's cache folder is read-only."""
        self._data = config.data if config else None
        self._edges: dict[Rules, Edges] = {}
        self._analyses: dict[Rules, _Analysis] = {}
        self._one_at_a_time = asyncio.Lock()

    def known(self) -> KnownHouseEdges:
        return KnownHouseEdges(dict(self._edges))

    async def wait_for(self, rule_set: RuleSet) -> None:
        if rule_set.rules in self._edges:
            return
        analysis = self._begin(rule_set)
        analysis.waiting += 1
        try:
            succeeded = await asyncio.shield(analysis.task)
        finally:
            analysis.waiting -= 1
            loop = asyncio.get_running_loop()
            loop.call_later(ABANDON_SECONDS, self._drop_if_unwanted, rule_set.rules, analysis)
        if not succeeded:
            raise Unavailable("overloaded", f"the odds of {rule_set.game} could not be worked out")

    async def wait_briefly_for(self, rule_sets: Iterable[RuleSet]) -> bool:
        """Starts the analyses, which outlive this call. Returns whether any ended in time."""
        wanted = list(rule_sets)
        analyses = [self._begin(each) for each in wanted if each.rules not in self._edges]
        for analysis in analyses:
            analysis.must_finish = True
        if analyses:
            left = max(each.began for each in analyses) + BRIEF_WAIT_SECONDS - time.monotonic()
            await asyncio.wait([each.task for each in analyses], timeout=max(0, left))
        return any(each.rules in self._edges for each in wanted)

    def _begin(self, rule_set: RuleSet) -> _Analysis:
        if rule_set.rules not in self._analyses:
            self._analyses[rule_set.rules] = _Analysis(asyncio.create_task(self._find(rule_set)))
        return self._analyses[rule_set.rules]

    def _drop_if_unwanted(self, rules: Rules, analysis: _Analysis) -> None:
        is_current = self._analyses.get(rules) is analysis
        if is_current and not (analysis.waiting or analysis.must_finish) and analysis.task.cancel():
            del self._analyses[rules]

    async def _find(self, rule_set: RuleSet) -> bool:
        try:
            if sheet := await asyncio.to_thread(cached_par_sheet, rule_set, self._data):
                self._edges[rule_set.rules] = sheet.edge_percent
                return True
            async with self._one_at_a_time:
                log.info("working out odds", game=rule_set.game)
                job = partial(shared_edges, rule_set, self._data)
                # Do not reuse the process, because an analysis leaves it holding much memory.
                self._edges[rule_set.rules] = await WORKERS.run(job, reuse=False)
            return True
        except (Unavailable, JobFailed) as error:
            log.error("odds could not be worked out", game=rule_set.game, cause=str(error))
            asyncio.get_running_loop().call_later(RETRY_SECONDS, self._analyses.pop, rule_set.rules)
            return False
