"""The example wallet, as `pitledger wallet example` serves it."""

import csv
import json
import socket
import subprocess

import httpx
import pytest

from infra.wallets.beexar import SIGNATURE_HEADER, sign
from tests.support.processes import PITLEDGER, Server, environment, pitledger

SECRET = "a secret for this test"
WHO = {"account_id": "a", "currency": "EUR", "game_id": "baccarat"}


@pytest.fixture
def wallet(tmp_path):
    command, env = (PITLEDGER, "wallet", "example"), {"WALLET_SECRET": SECRET}
    accounts = ("--account", "a", "--account", "b", "--balance", "10.00")
    with Server(None, tmp_path / "log", *accounts, command=command, env=env) as running:
        yield running


def call(wallet, path, secret=SECRET, **fields):
    """Gives the balance, or the code of the refusal."""
    body = json.dumps(WHO | fields).encode()
    headers = {SIGNATURE_HEADER: sign(body, secret)}
    answer = httpx.post(wallet.url + path, content=body, headers=headers, trust_env=False)
    found = answer.json()
    return found["balance"] if answer.status_code == 200 else int(found["meta"]["api_code"])


def book(wallet, *transactions, **fields):
    listed = [
        dict(zip(("id_provider", "type", "amount"), each, strict=True)) for each in transactions
    ]
    return call(wallet, "/betwin", round_id="r", transactions=listed, **fields)


def roll_back(wallet, id_, original, **fields):
    listed = [{"id_provider": id_, "type": "rollback", "original_id_provider": original}]
    return call(wallet, "/rollback", round_id_provider="r", transactions=listed, **fields)


def test_each_id_is_booked_once_even_across_a_kill(wallet, tmp_path):
    assert book(wallet, ("1", "bet", "3.00"), ("2", "win", "0.50")) == "7.50"
    assert roll_back(wallet, "3", "late") == "7.50"
    wallet.kill()
    wallet.start()
    assert book(wallet, ("1", "bet", "3.00"), ("2", "win", "0.50")) == "7.50"
    assert book(wallet, ("late", "bet", "1.00")) == 409
    assert [roll_back(wallet, id_, "1") for id_ in "445"] == ["10.50"] * 3
    assert book(wallet, ("1", "bet", "3.00")) == 409
    listed = pitledger("wallet", "example", "--csv", cwd=tmp_path).stdout.splitlines()
    assert listed[:2] == [
        "id_provider,type,account_id,currency,amount,round_id",
        "1,bet,a,EUR,3.00,r",
    ]
    assert [row["amount"] for row in csv.DictReader(listed)] == ["3.00", "0.50", "0", "3.00", "0"]


def test_a_refused_call_books_nothing(wallet):
    assert book(wallet, ("1", "bet", "6.00"), ("2", "bet", "6.00")) == 100
    assert book(wallet, ("1", "bet", "6.00"), secret="another") == 403
    assert book(wallet, ("1", "bet", "6.00"), currency="GBP") == 101
    for kind, amount in (("bet", "0"), ("bet", "-1"), ("win", "NaN"), ("win", 1), ("tip", "1")):
        assert book(wallet, ("1", "bet", "1.00"), ("2", kind, amount)) == 400
    assert book(wallet) == call(wallet, "/betwin") == call(wallet, "/balance", currency=[]) == 400
    assert call(wallet, "/finish", round_id="r") == "10.00"
    assert book(wallet, ("1", "bet", "6.00")) == "4.00"
    assert roll_back(wallet, "2", "1", account_id="b") == 400


def test_a_faulty_start_is_explained_in_one_line(tmp_path):
    (tmp_path / "text").write_text("This is not a database.")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for arguments, words in (
            (["--secret-env", "NOT_SET"], "NOT_SET"),
            (["--balance", "1,000"], "--balance"),
            (["--csv", "--file", "missing"], "does not exist"),
            (["--file", "text"], "not a database"),
            (["--port", str(taken.getsockname()[1])], "cannot listen"),
        ):
            done = subprocess.run(
                [PITLEDGER, "wallet", "example", *arguments],
                cwd=tmp_path,
                env=environment() | {"WALLET_SECRET": SECRET},
                capture_output=True,
                text=True,
                timeout=60,
            )
            assert (done.returncode, done.stderr.count("\n")) == (2, 1) and words in done.stderr
