"""The specification's worked example and its verifier, which shares no code with Pitledger."""

import json
import re
import subprocess
import sys
from base64 import b64encode
from hashlib import sha256
from itertools import islice

import msgspec
import pytest
from cryptography.exceptions import InvalidSignature

from domain.games.catalogue import CATALOGUE
from domain.games.engine import Bet
from domain.games.shuffle import shuffled_shoe
from domain.proof.merkle import inclusion_spans, leaf_hash, root_of
from infra.keys.checkpoints import Checkpoint
from infra.keys.signed_notes import NoteSigner, VerifierKey, to_base64
from projections.verifier.verdict import VerifyOptions, verify_file
from tests.support.paths import ROOT
from tests.support.signed_samples import SPOTS, baccarat_receipt

DOCS = ROOT / "docs/audit"
EXAMPLE = DOCS / "example-receipt.json"
PAGE = (DOCS / "log-format.md").read_text()
(PROGRAM,) = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)
SHOWN = dict(re.findall(r"^\| (.+?) \| `(.+)` \|$", PAGE.split("## Worked")[1], re.MULTILINE))
KEY = SHOWN["verifier key"]

page = {"__name__": "check"}
exec(PROGRAM, page)


def example():
    return json.loads(EXAMPLE.read_text())


def pitledger_accepts(path, key):
    return not verify_file(path, VerifyOptions([VerifierKey.read(key)]), None).failure_count


def signed_afresh(receipt):
    """What a dishonest holder of a trusted key can do: every proof and the signature are right."""
    entries = [receipt["rules"], receipt["commitment"], *receipt["events"]]
    origin, size, _ = Checkpoint.read(receipt["checkpoint"])
    leaves = {entry["index"]: entry["leaf"].encode() for entry in entries}
    hashes = [leaf_hash(leaves.get(index, b"")) for index in range(size)]
    for entry in entries:
        spans = inclusion_spans(entry["index"], size)
        entry["proof"] = [to_base64(root_of(hashes[start:end])) for start, end in spans]
    signer = NoteSigner(origin, bytes(32))
    receipt["checkpoint"] = signer.sign(Checkpoint(origin, size, root_of(hashes)).text)
    receipt["keys"] = [{"verifier_key": str(signer.key), "handover": None}]
    return receipt, str(signer.key)


def test_the_pages_program_verifies_the_example_without_pitledger(tmp_path):
    imported = set(re.findall(r"^\s*(?:from|import) (\w+)", PROGRAM, re.MULTILINE))
    assert imported - sys.stdlib_module_names == {"cryptography"}
    (tmp_path / "check.py").write_text(PROGRAM)
    command = [sys.executable, "-I", "check.py", EXAMPLE, KEY]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stdout) == (0, f"{SHOWN['the program prints']}\n")


def test_pitledger_still_verifies_the_example():
    assert pitledger_accepts(EXAMPLE, KEY)


def test_the_values_in_the_page_are_the_examples():
    receipt = example()
    size, root = page["signed_tree"](receipt["checkpoint"], KEY)
    card = receipt["events"][3]
    digest, sibling = sha256(b"\0" + card["leaf"].encode()).digest(), card["proof"][0]
    seed = bytes.fromhex(json.loads(receipt["events"][-1]["leaf"])[3][1][1])
    client_seed = json.loads(receipt["events"][0]["leaf"])[3][1][7]
    words = list(islice(page["words"](seed, client_seed), 4))
    cards = islice(page["shuffled"](page["words"](seed, client_seed), 8), 4)
    assert {
        "verifier key": receipt["keys"][0]["verifier_key"],
        "entries": str(size),
        "root": b64encode(root).decode(),
        "the first card's index": str(card["index"]),
        "its leaf": card["leaf"],
        "its leaf hash": b64encode(digest).decode(),
        "the first hash of its proof": sibling,
        "server seed": seed.hex(),
        "its SHA-256, the commitment": sha256(seed).hexdigest(),
        "client seed": client_seed,
        "first words": " ".join(map(str, words)),
        "places swapped with 0 to 3, of 416": " ".join(
            str(i + word % (416 - i)) for i, word in enumerate(words)
        ),
        "first cards": " ".join(cards),
        "the program prints": page["check"](receipt, KEY),
    } == SHOWN


def test_the_pages_program_verifies_fresh_rounds(shared_site):
    player, key = shared_site.admin.new_player(10**6), shared_site.admin.get("/v1/log/key").text
    for _ in range(3):
        before = player.account()["balance"]
        said = page["check"](json.loads(baccarat_receipt(player)), key.strip())
        assert said == f"Verified: staked 5000, paid {player.account()['balance'] - before + 5000}."


def test_the_pages_program_deals_and_pays_as_the_house_does():
    rule_set = CATALOGUE["baccarat"]
    bets = rule_set.accept([Bet(spot=spot, amount=1000) for spot in SPOTS], "EUR")
    placed = [["round.bet_placed", 1, bet.spot, "bet", 1000] for bet in bets]
    pays = msgspec.to_builtins(rule_set.rules.pays)
    for client_seed in map(str, range(1500)):
        game = rule_set.deal(bets, shuffled_shoe(bytes(32), client_seed, 8), "EUR")
        dealt = [[event.topic, *msgspec.structs.astuple(event)] for event in game.events]
        shoe = page["shuffled"](page["words"](bytes(32), client_seed), 8)
        assert [*placed, *page["baccarat"](shoe, placed, pays)] == dealt


def changed(old, new):
    receipt = example()
    for entry in receipt["events"]:
        entry["leaf"] = entry["leaf"].replace(old, new)
    assert receipt != example()
    return receipt


def test_the_pages_program_rejects_what_was_not_signed():
    with pytest.raises(SystemExit, match="is not in the signed log"):
        page["check"](changed("1950", "1900"), KEY)
    with pytest.raises(SystemExit, match="did not sign"):
        page["check"](signed_afresh(example())[0], KEY)
    receipt = example()
    receipt["checkpoint"] = receipt["checkpoint"].replace(f"\n{SHOWN['entries']}\n", "\n64\n")
    with pytest.raises(InvalidSignature):
        page["check"](receipt, KEY)


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("1000,1950", "1000,1900", "do not follow from the seeds"),
        (f'0,"player","{SHOWN["first cards"][:2]}"', '0,"player","As"', "do not follow"),
        ('"lucky"', '"other"', "do not follow from the seeds"),
        (SHOWN["server seed"], "00" * 32, "does not fit the commitment"),
        (SHOWN["its SHA-256, the commitment"], "00" * 32, "another round's commitment"),
    ],
    ids=["payout", "card", "client seed", "server seed", "commitment"],
)
def test_both_verifiers_reject_a_forgery_that_the_house_signed(tmp_path, old, new, reason):
    assert page["check"](*signed_afresh(example())) == SHOWN["the program prints"]
    receipt, key = signed_afresh(changed(old, new))
    with pytest.raises(SystemExit, match=reason):
        page["check"](receipt, key)
    (tmp_path / "forged").write_text(json.dumps(receipt))
    assert not pitledger_accepts(tmp_path / "forged", key)
