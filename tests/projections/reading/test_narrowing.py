from random import Random

from sqlalchemy import select

from domain.house.calendar import QUARTER_HOUR_MS
from domain.times import rfc3339
from projections.models import search_aids
from projections.reading import narrowing
from projections.storage import schema
from tests.support.busy_day import busy_day
from tests.support.client import ok
from tests.support.site import Site

LISTS = {
    "/v1/rounds": "opened_at",
    "/v1/audit": "at",
    "/v1/payments": "requested_at",
    "/v1/significant-events": "at",
}


def test_a_period_finds_what_reading_every_row_would_even_if_the_clock_went_back(site):
    began_ms, chance = site.clock(), Random(3)
    busy_day(site)
    ended_ms = site.clock()
    site.clock.advance(minutes=-40)
    late = site.admin.new_player()
    late.finish(ok(late.bet()))
    for path, time in LISTS.items():
        everything = site.admin.items(path)
        moments = [each[time] for each in everything]
        moments += [rfc3339(each) for each in (began_ms - 1, ended_ms + QUARTER_HOUR_MS)]
        periods = [sorted(chance.choices(moments, k=2)) for _ in range(8)]
        for since, until in [*periods, *([each] * 2 for each in (moments[0], *moments[-2:]))]:
            due = [each for each in everything if since <= each[time] <= until]
            assert site.admin.items(path, **{"from": since, "to": until}) == due
        assert site.admin.items(path, to=moments[0]) == [
            each for each in everything if each[time] <= moments[0]
        ]


def test_part_of_an_id_is_found_in_any_block_and_never_across_two_ids(site, monkeypatch):
    monkeypatch.setattr(search_aids, "NAMES_IN_A_BLOCK", 2)
    names = ["Anna", "bob", "STRASSE", "100%", "cyd", "joanna", "dan", "a_b", "hannah"]
    for name in names:
        ok(site.admin.post("/v1/players", {"external_id": name, "currency": "EUR"}))
        ok(site.admin.post("/v1/guests"))

    def found(text):
        return [each["external_id"] for each in site.admin.items("/v1/players", search=text)]

    for most_ranges in (100, 1):
        monkeypatch.setattr(narrowing, "MOST_RANGES", most_ranges)
        assert found("ANN") == ["hannah", "joanna", "Anna"]
        assert (found("straße"), found("%"), found("_")) == (["STRASSE"], ["100%"], ["a_b"])
        assert found("abob") == found("nobody") == []
    with site.services.projector.database.reading() as connection:
        assert connection.scalars(select(schema.name_blocks.c["count"])).all().count(2) == 4


def test_searches_are_whole_while_an_earlier_releases_tables_lack_the_aids(config):
    with Site(config, background=False) as site:
        player = site.admin.new_player()
        projector = site.services.projector
        projector.catch_up()
        with projector.database.writing() as connection:
            connection.execute(schema.name_blocks.delete())
            connection.execute(schema.time_spans.delete())
            connection.execute(schema.progress.update().values(version=schema.VERSION - 1))
        part = player.account()["external_id"][3:12]
        assert [each["id"] for each in site.admin.items("/v1/players", search=part)] == [player.id]
        assert len(site.admin.items("/v1/payments", **{"from": "2026-01-01"})) == 1
