"""Denmark's rules for ids, as the schemas' annotations give them."""

import io
import zipfile
from collections import Counter
from dataclasses import replace
from decimal import Decimal
from uuid import NAMESPACE_URL, uuid5
from xml.etree import ElementTree

from infra.commands.house import publish_policy
from infra.config.settings import Settings
from tests.projections.filings.test_danish_filing import SCHEMAS, end_of_day, schema_for, texts
from tests.support.client import ok
from tests.support.site import Site

WINS, LOSES = "T 7 9 T", "T 9 7 T"
HOLDER = {"licence": "12345", "website": "casino.example"}
SESSIONS, REPORT = "KasinospilPrSession-2026-01-01-0001.xml", "EndOfDayRapport-2026-01-01-DKK.xml"


def casino(config, **holder):
    return Site(replace(config, settings=Settings(**holder)), background=False)


def close_the_day(site):
    site.clock.advance(hours=24)
    site.run_timers()


def filing(site, day="2026-01-01", **query):
    site.services.projector.catch_up()
    answer = site.admin.get("/v1/filings/dk", day=day, **query)
    with zipfile.ZipFile(io.BytesIO(answer.content)) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    for name, xml in files.items() if SCHEMAS.is_dir() else ():
        schema_for(name.partition("-")[0]).validate(xml.decode())
    return files


def transactions(files):
    """Each one's id, whether it is a cancellation, and all else that it says."""
    for xml in files.values():
        for session in ElementTree.fromstring(xml).iterfind(".//{*}KasinospilSession"):
            fields = {each.tag.partition("}")[2]: each.text for each in session}
            cancels = fields.pop("SpilAnnullering", False) is not False
            yield fields.pop("SpilTransaktionIdentifikation"), cancels, fields


def ids(files, name):
    one = {name: files[name]}
    return (*texts(one, "SpilFilIdentifikation"), *texts(one, "SpilFilErstatningIdentifikation"))


def test_an_id_comes_again_only_to_cancel_that_whole_purchase(config):
    with casino(config, **HOLDER) as site:
        player = site.admin.new_player(currency="DKK")
        played = [
            player.finish(site.deal(player, ranks, 1000 * number))
            for number, ranks in enumerate((WINS, LOSES, LOSES, WINS, LOSES), 1)
        ]
        for voided_today in (played[:3], played[4:], played[3:4]):
            for round_ in voided_today:
                ok(site.admin.post(f"/v1/rounds/{round_['id']}/void", {"reason": "a fault"}))
            close_the_day(site)
        days = [filing(site, f"2026-01-0{number}") for number in (1, 2, 3)]
        revenue = Counter()
        for row in site.report("revenue")["rows"]:
            revenue[row["day"]] += row["staked"]

    standing, used, listed = {}, set(), []
    for transaction, cancels, fields in (each for day in days for each in transactions(day)):
        if cancels:
            assert standing.pop(transaction) == fields
        else:
            assert transaction not in used
            standing[transaction] = fields
        used.add(transaction)
        listed.append((-1 if cancels else 1) * int(fields["KasinospilAntalTræk"]))
    assert (listed, standing) == ([5, -5, 2, -2, 1, -1], {})
    totals = [end_of_day(day)["DKK"] for day in days]
    assert totals == [("2", "90.00", "80.00"), ("0", "-50.00", "0.00"), ("0", "-40.00", "-80.00")]
    assert [Decimal(staked) * 100 for _, staked, _ in totals] == list(revenue.values())


def test_a_replacement_has_a_new_id_and_names_the_old(config):
    def correct(**holder):
        site.run(publish_policy(site.pit, Settings(**HOLDER | holder).policy()))
        return filing(site)

    with casino(config) as site:
        player = site.admin.new_player(currency="DKK")
        player.finish(site.deal(player, WINS))
        close_the_day(site)
        # With no licence until now, the day cannot have been filed.
        first = correct()
        assert correct(operator="Another name") == first
        second = correct(licence="54321")
        never_delivered = filing(site, first=True)
        moved = correct(licence="54321", website="new.example")
        back = correct()
        log_id = site.log()[1].event.log_id

    for name in (SESSIONS, REPORT):
        assert ids(first, name) == (str(uuid5(NAMESPACE_URL, f"pitledger:{log_id}/dk/{name}")),)
    assert len({ids(each, SESSIONS) for each in (first, second, moved, back)}) == 4
    (a,), (b, b_replaces), (c, c_replaces) = (ids(each, REPORT) for each in (first, second, back))
    assert (b_replaces, c_replaces, len({a, b, c})) == (a, b, 3)
    assert moved[REPORT] == second[REPORT]
    assert ids(never_delivered, REPORT) == (b,)


def test_a_day_that_is_closed_a_second_time_replaces_its_first_filing(config):
    with casino(config, **HOLDER) as site:
        player = site.admin.new_player(currency="DKK")
        player.finish(site.deal(player, WINS))
        close_the_day(site)
        early = filing(site)
        site.clock.advance(hours=-24, minutes=1)
        ok(site.admin.post("/v1/clock/correct", {"reason": "the clock ran ahead"}))
        # The day is open meanwhile, so nothing can be filed under this licence from that closing.
        site.run(publish_policy(site.pit, Settings(**HOLDER | {"licence": "54321"}).policy()))
        player = site.admin.sign_in(player.id)
        player.finish(site.deal(player, LOSES))
        close_the_day(site)
        again = filing(site)
        site.services.projector.clear()
        assert filing(site) == again

    assert [end_of_day(each)["DKK"][0] for each in (early, again)] == ["1", "2"]
    assert ids(early, SESSIONS) != ids(again, SESSIONS)
    (old,), (new, replaces) = ids(early, REPORT), ids(again, REPORT)
    assert replaces == old != new


def test_a_reopened_day_is_filed_with_the_times_by_which_it_was_booked(config):
    with casino(config, **HOLDER) as site:
        player = site.admin.new_player(currency="DKK")

        def at(moment):
            site.clock.set(f"2026-{moment}Z")
            site.run_timers()
            return site.admin.sign_in(player.id)

        player.finish(site.deal(player))
        player = at("02-25T12:00")
        wrong = player.finish(site.deal(player))
        ok(site.admin.post(f"/v1/rounds/{wrong['id']}/void", {"reason": "r"}))
        left_open = site.deal(player)
        player = at("01-01T15:05")
        player.finish(left_open)
        ok(site.admin.post("/v1/clock/correct", {"reason": "the time server was wrong"}))
        close_the_day(site)
        files = {SESSIONS: filing(site)[SESSIONS]}

    first, rest = "2026-01-01T12:00:00", "2026-01-01T15:05:00"
    for field in ("SpilKøbDatoTid", "SpilFaktiskSlutDatoTid"):
        assert [time[:19] for time in texts(files, field)] == [first, rest, rest, rest]
    assert b"2026-02-25" not in files[SESSIONS]
