"""Publishing the tax terms and the exchange rates of the settings."""

from domain.events import Change
from domain.house import tax
from domain.house.tax import TAX, Tax
from infra.config.tax import TaxSettings
from infra.runner.callers import THE_HOUSE, Call
from infra.runner.pit import Command, Pit
from infra.runner.work import Work


async def publish_tax(pit: Pit, wanted: TaxSettings) -> None:
    async def decide(work: Work) -> None:
        known = await work.find(Tax, TAX) or Tax()
        today = (await work.house()).calendar.day_of(work.now_ms)
        terms = tax.publish_terms(known, wanted.terms, today)
        if events := [*terms, *tax.publish_rates(known, wanted.rates, today)]:
            work.record(Change(TAX, events))

    await pit.execute(Call(THE_HOUSE), Command("tax.publish", TAX), decide)
