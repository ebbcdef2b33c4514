"""An auditor who comes back each month, and has only what they download."""

import csv
import io
import json
from hashlib import sha256

import openpyxl
import pytest

from domain.proof.merkle import peak_spans
from domain.refusals import BadInput
from infra.config.settings import Config, Settings
from projections.verifier.exports import checkpoint_in
from projections.verifier.sections import SECTION_SIZE
from tests.support.client import ok, refused
from tests.support.desk import LOSS, OPEN, WHY, played
from tests.support.processes import pitledger
from tests.support.proof import copy_of, export, key_of, play, verdict_on
from tests.support.site import Site

DAYS = {"from": "2026-01-01", "to": "2026-01-01"}


def download(site, path, since=0):
    answer = site.admin.get("/v1/log/export", since=since)
    assert answer.status_code == 200, answer.text
    path.write_bytes(answer.content)
    return path


def test_increments_reach_the_verdict_of_a_full_check(site, tmp_path):
    state, player = tmp_path / "state", site.admin.new_player()
    [early], left_open = play(site, 1), site.deal(player, OPEN)
    size = verdict_on(download(site, tmp_path / "0"), state=state).checkpoint.size

    def go_on():
        nonlocal size
        increment = download(site, tmp_path / str(size), size)
        verdict = verdict_on(increment, state=state, trusted=[key_of(site)])
        whole = verdict_on(download(site, tmp_path / "whole"))
        assert (verdict.failures, verdict.resumed_at) == ([], size)
        assert verdict.examination == whole.examination
        size = verdict.checkpoint.size
        return increment.read_text()

    play(site, 40)
    assert early not in go_on()
    player.finish(left_open)
    ok(site.admin.post(f"/v1/rounds/{early}/void", WHY))
    go_on()
    site.clock.advance(hours=24)
    site.run_timers()
    go_on()
    go_on()
    refused(site.admin.get("/v1/log/export", since=size + 1), 422)


@pytest.mark.parametrize("size", [1, 255, 256, 257, 512])
def test_an_increment_may_begin_anywhere_in_a_section(casino, tmp_path, size):
    assert sum(end - start for start, end in peak_spans(size)) == size
    increment = download(casino, tmp_path / "increment", size)
    state = tmp_path / "state"
    verdict_on(casino.log_file, state=state)
    assert verdict_on(increment, state=state).failures == []
    header, rest = increment.read_bytes().split(b"\n", 1)
    increment.write_bytes(b"\n".join([header, rest.replace(b'"banker"', b'"player"', 1)]))
    verdict = verdict_on(increment, state=state)
    failure, *more = verdict.failures
    assert failure.reason == "this entry is not as it was signed" and failure.index >= size
    # The root of the state's checkpoint is computed from the entries of its last section.
    known = verdict.resumed_at
    is_in_last_section = failure.index // SECTION_SIZE == (known - 1) // SECTION_SIZE
    fork = f"the log does not extend your checkpoint of {known:,} entries"
    assert [each.reason for each in more] == [fork] * is_in_last_section


def test_a_gap_and_a_fork_are_refused_and_leave_the_state_as_it_was(tmp_path, request):
    config, state = Config(tmp_path / "data", Settings()), tmp_path / "state"
    with Site(config) as site:
        play(site, 1)
    first, twin = export(config, tmp_path / "first"), copy_of(config, tmp_path / "twin", request)
    files = {}
    for name, each, since in (("a", config, "first"), ("b", config, "a"), ("fork", twin, "first")):
        with Site(each) as site:
            play(site, 3 if name == "fork" else 1)
        files[name] = out = tmp_path / name
        done = pitledger("export", "--since", tmp_path / since, "--out", out, config=each)
        assert done.returncode == 0, done.stderr
    assert pitledger("verify", first, "--state", state).returncode == 0
    with pytest.raises(BadInput, match="there is a gap"):
        verdict_on(files["b"], state=state)
    with pytest.raises(BadInput, match="needed for an increment"):
        verdict_on(files["a"])
    assert verdict_on(files["a"], state=state).failures == []
    assert "does not extend" in verdict_on(files["fork"], state=state).failures[0].reason
    assert "verified before" in pitledger("verify", files["b"], "--state", state).stdout
    (tmp_path / "note").write_text(checkpoint_in(files["fork"]))
    done = pitledger("export", "--since", tmp_path / "note", "--out", first, config=config)
    assert done.returncode == 1


def test_another_release_needs_a_whole_export_that_extends_the_state(site, tmp_path, monkeypatch):
    state = tmp_path / "state"
    older = download(site, tmp_path / "older")
    play(site, 1)
    size = verdict_on(download(site, tmp_path / "first"), state=state).checkpoint.size
    play(site, 1)
    increment = download(site, tmp_path / "increment", size)
    monkeypatch.setattr("projections.verifier.state._CHECKING_CODE", ("domain/",))
    with pytest.raises(BadInput, match="another release"):
        verdict_on(increment, state=state)
    assert "fewer than your checkpoint" in verdict_on(older, state=state).failures[0].reason
    verdict = verdict_on(download(site, tmp_path / "whole"), state=state)
    assert (verdict.failures, verdict.resumed_at) == ([], 0)
    assert verdict_on(increment, state=state).failures == []


@pytest.fixture(scope="module")
def casino(tmp_path_factory):
    folder = tmp_path_factory.mktemp("audit")
    with Site(Config(folder / "data", Settings(time_zone="Europe/Copenhagen"))) as site:
        site.player = site.admin.new_player()
        site.rounds = [played(site, site.player, LOSS)["id"], *play(site, 50)]
        site.clock.advance(hours=24)
        site.run_timers()
        site.filed = {
            (name, form): site.admin.get(f"/v1/reports/{name}", format=form, **DAYS | more).content
            for name, form, more in [
                ("revenue", "json", {}),
                ("revenue", "csv", {}),
                ("revenue", "xlsx", {"by": "month", "currency": "EUR"}),
                ("revenue", "pdf", {}),
                ("statement", "xlsx", {"player": site.player.id}),
                ("player-file", "xlsx", {"player": site.player.id, "rounds": site.rounds[0]}),
            ]
        }
        ok(site.admin.post(f"/v1/rounds/{site.rounds[1]}/void", WHY))
        site.log_file = download(site, folder / "log.jsonl")
        yield site


def from_export(casino, *arguments):
    return pitledger(*arguments, "--export", casino.log_file, "--key", key_of(casino))


def test_rounds_are_listed_and_sampled_by_a_rule_that_anyone_can_repeat(casino):
    rows = casino.report("rounds", **DAYS)["rows"]
    assert [row["round"] for row in rows] == casino.rounds
    [day] = casino.report("liability", **DAYS)["rows"]
    assert sum(row["staked"] for row in rows) == day["staked"]
    arguments = ("report", "rounds", "--json", "--to", "2026-01-01", "--sample", 5, "--seed", "x")
    drawn = {row["round"] for row in json.loads(from_export(casino, *arguments).stdout)["rows"]}
    assert drawn == set(
        sorted(casino.rounds, key=lambda id: sha256(f"x {id}".encode()).digest())[:5]
    )
    refused(casino.admin.get("/v1/reports/rounds", sample=5), 422)


def test_a_round_is_replayed_and_its_receipt_cut_from_the_export(casino, tmp_path):
    round_id, out = casino.rounds[0], tmp_path / "receipt.json"
    assert json.loads(from_export(casino, "replay", round_id, "--json").stdout)["verified"]
    assert from_export(casino, "receipt", round_id, "--out", out).returncode == 0
    verdict = verdict_on(out, trusted=[key_of(casino)])
    assert (verdict.failures, verdict.round.id) == ([], round_id)
    assert from_export(casino, "receipt", "f" * 32).returncode == 2


def compared(casino, tmp_path, content):
    (path := tmp_path / "filed").write_bytes(content)
    done = from_export(casino, "compare", path, "--json")
    found = json.loads(done.stdout).get("differences")
    assert done.returncode == (2 if found is None else int(bool(found))), done.stderr
    return (
        done.stderr
        if found is None
        else [(each["column"], each["filed"], each["log"]) for each in found]
    )


def test_each_difference_in_a_filed_report_is_named(casino, tmp_path):
    filed = json.loads(casino.filed["revenue", "json"])
    assert compared(casino, tmp_path, json.dumps(filed).encode()) == []
    _, blackjack = filed["rows"]
    filed["rows"] = [blackjack | {"ggr": 400}]
    filed["notes"][0] = filed["notes"][0].replace("staked 60", "staked 50")
    total, missing, changed = compared(casino, tmp_path, json.dumps(filed).encode())
    assert (total[0], missing[:2], changed) == ("total", (None, None), ("ggr", "4.00", "10.00"))
    assert "PDF" in compared(casino, tmp_path, casino.filed["revenue", "pdf"])


def test_a_figure_cannot_hide_behind_a_missing_or_renamed_column(casino, tmp_path):
    filed = json.loads(casino.filed["revenue", "json"])

    def changed(**parts):
        return compared(casino, tmp_path, json.dumps(filed | parts).encode())

    def without(name, row):
        return {key: cell for key, cell in row.items() if key != name}

    first, second = filed["rows"]
    found = changed(rows=[without("staked", first), second | {"staked": 1}])
    assert [(column, stated) for column, stated, _ in found] == [("staked", ""), ("staked", "0.01")]
    renamed = [without("staked", row) | {"stakes": 1} for row in filed["rows"]]
    assert changed(rows=renamed) == [("staked", None, None)]
    assert changed(sections=[{"name": "more", "rows": [first]}]) == [(None, "1 row", None)]
    assert changed(rows=[without("staked", row) for row in filed["rows"]]) == []
    said = from_export(casino, "compare", tmp_path / "filed").stdout
    assert "Not compared: the column staked" in said and "The rest of the report agrees" in said


def test_a_sample_agrees_whatever_its_seed(casino, tmp_path):
    sample = {"sample": 5, "seed": 'the "auditor\'s" pick\\', "format": "csv"}
    filed = casino.admin.get("/v1/reports/rounds", **DAYS | sample).content
    log = download(casino, tmp_path / "log.jsonl")
    (path := tmp_path / "filed").write_bytes(filed)
    assert "The report agrees" in pitledger("compare", path, "--export", log).stdout


def test_a_report_that_a_spreadsheet_saved_again_still_agrees(casino, tmp_path):
    rows = csv.reader(io.StringIO(casino.filed["revenue", "csv"].decode()))
    saved = io.StringIO()
    csv.writer(saved, delimiter=";").writerows(
        [cell.replace("2026-01-01", "01.01.2026").replace("false", "FALSE") for cell in row]
        for row in [["Revenue"], [], *rows]
    )
    assert compared(casino, tmp_path, saved.getvalue().encode("utf-8-sig")) == []
    assert compared(casino, tmp_path, casino.filed["statement", "xlsx"]) == []
    assert compared(casino, tmp_path, casino.filed["player-file", "xlsx"]) == []

    book = openpyxl.load_workbook(io.BytesIO(casino.filed["revenue", "xlsx"]))
    [cell] = [row[6] for row in book["revenue"].iter_rows() if row[2].value == "blackjack-six-deck"]
    cell.value = 0.01
    book.save(changed := io.BytesIO())
    assert compared(casino, tmp_path, changed.getvalue()) == [("paid", "0.01", "0.00")]
