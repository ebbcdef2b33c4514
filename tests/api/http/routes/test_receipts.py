"""A receipt is all that a player needs to check a round."""

import json

import pytest

from tests.support.busy_day import busy_day
from tests.support.client import ok, refused
from tests.support.processes import pitledger, wait_until
from tests.support.proof import key_of, reasons, verdict_on
from tests.support.site import forge


@pytest.fixture
def saved(tmp_path):
    def save(receipt):
        (path := tmp_path / "receipt.json").write_text(json.dumps(receipt))
        return path

    return save


@pytest.fixture(scope="module")
def day(shared_site):
    return busy_day(shared_site)


def receipt_of(client, round_id, **query):
    return ok(client.get(f"/v1/rounds/{round_id}/receipt", **query))


def test_a_player_checks_their_round_the_moment_that_it_ends(site, saved):
    player = site.admin.new_player()
    opened = site.deal(player)
    refused(player.get(f"/v1/rounds/{opened['id']}/receipt"), 409, "round-open")
    path = saved(receipt_of(player, player.finish(opened)["id"]))

    unsure, sure = pitledger("verify", path), pitledger("verify", path, "--key", key_of(site))
    assert (unsure.returncode, sure.returncode) == (0, 0)
    assert "signer is unconfirmed" in unsure.stdout
    assert "unconfirmed" not in sure.stdout
    assert opened["id"] in sure.stdout


def test_every_ended_round_has_a_receipt_that_verifies(shared_site, day, saved):
    trusted = [key_of(shared_site)]
    for round_id in (*day.settled, *day.at_tables, *day.voided_open, *day.voided_settled):
        verdict = verdict_on(saved(receipt_of(shared_site.admin, round_id)), trusted=trusted)
        assert (verdict.failures, verdict.round.id) == ([], round_id)


def test_a_shared_rounds_receipt_shows_every_seat_but_names_only_its_own(shared_site, day, saved):
    rounds = [shared_site.pit.casino.load(round_id).state for round_id in day.at_tables]
    round_ = max(rounds, key=lambda each: len(each.seats()))
    *others, own = [taken.player for taken in round_.seats()]
    receipt = receipt_of(shared_site.admin.sign_in(own), round_.id, player=others[0])

    text = json.dumps(receipt)
    assert own in text
    assert not any(other in text for other in others)
    verdict = verdict_on(saved(receipt))
    assert verdict.failures == []
    assert verdict.round.bets() == round_.bets()
    assert list(verdict.round.choices()) == list(round_.choices())
    assert [json.loads(bet["leaf"])[3][1][3] for bet in receipt["bets"]] == (
        round_.opening.client_seed.split(",")
    )
    assert own not in json.dumps(receipt_of(shared_site.admin, round_.id))


def test_staffs_reason_for_a_void_is_not_in_a_receipt(shared_site, day):
    receipt = receipt_of(shared_site.admin, day.voided_open[0])
    assert "round.void_explained" in receipt["events"]
    assert "camera" not in json.dumps(receipt)


def _anothers_proof(receipt, other):
    receipt["events"][4] |= {key: other["events"][4][key] for key in ("index", "proof")}


FORGERIES = {
    _anothers_proof: "its proof does not lead",
    lambda receipt, other: receipt["events"].__setitem__(4, other["events"][4]): "stands where",
    lambda receipt, other: receipt["events"].pop(4): "stands where",
    lambda receipt, other: receipt["events"].pop(): "has no ending",
    lambda receipt, other: receipt["events"].__setitem__(4, "round.void_explained"): "replay gives",
    lambda receipt, other: receipt["events"].__setitem__(1, "round.seat_taken"): "made no bet",
    lambda receipt, other: receipt.update(commitment=other["commitment"]): "not the commitment",
    lambda receipt, other: receipt.update(rules=other["rules"]): "does not hash to the digest",
    lambda receipt, other: receipt.update(round=other["round"]): "stands where",
}


@pytest.mark.parametrize(("forgery", "reason"), FORGERIES.items())
def test_a_receipt_pieced_together_from_true_parts_fails(shared_site, day, saved, forgery, reason):
    def under_one_checkpoint():
        pair = [receipt_of(shared_site.admin, day.settled[n]) for n in (1, -1)]
        return pair[0]["checkpoint"] == pair[1]["checkpoint"] and pair

    # The server's timers may add to the log between the two.
    receipt, other = wait_until(under_one_checkpoint)
    forgery(receipt, other)
    assert reason in " ".join(reasons(saved(receipt)))


def test_another_rounds_proof_is_located_on_either_store(site, saved):
    player = site.admin.new_player()
    rounds = [player.finish(site.deal(player))["id"] for _ in range(2)]
    other, receipt = (receipt_of(player, round_id) for round_id in reversed(rounds))
    _anothers_proof(receipt, other)
    first = verdict_on(saved(receipt)).failures[0]
    assert (first.round, first.version) == (rounds[0], 5)


def test_a_receipt_from_another_casino_fails_against_your_key(site, shared_site, day, saved):
    path = saved(receipt_of(shared_site.admin, day.settled[0]))
    assert reasons(path, trusted=[key_of(site)]) == [
        "the checkpoint is not signed by the key that you gave"
    ]


def test_a_signed_receipt_for_a_wrong_payout_fails(site, saved):
    player = site.admin.new_player()
    round_ = player.finish(site.deal(player))
    with site.services.signer.state_file.lock():
        forge(site.config, round_["id"], round_["step"], lambda was: was.replace(",1000,", ",999,"))
        (site.config.data / "signer.json").unlink(missing_ok=True)
    (failure,) = verdict_on(saved(receipt_of(player, round_["id"]))).failures
    assert (failure.topic, failure.round) == ("round.ended", round_["id"])
