"""An operator's wallet on loopback: `beexar`'s own server over a small ledger, with faults."""

import json
import os
import threading
import time
from collections import namedtuple
from contextlib import suppress
from decimal import Decimal
from http.server import BaseHTTPRequestHandler

import beexar
from beexar import Money, WalletError

from tests.support.client import fresh, ok
from tests.support.loopback import LoopbackServer

SECRET_ENV = "TEST_WALLET_SECRET"
SECRET = os.environ.setdefault(SECRET_ENV, "a secret for tests only")

# `kind` is bet, win, rollback, finish or balance.
Received = namedtuple("Received", "kind body")
Booking = namedtuple("Booking", "id kind account amount round")


class Ledger:
    """Behaves as the package's example does, with its traps: a repeat gives the old balance."""

    def __init__(self):
        self.balances, self.bookings, self.blocked = {}, [], set()
        self.finished, self._answers, self._rolled_back = set(), {}, set()

    def _balance(self, account):
        if account not in self.balances:
            raise WalletError.invalid_player()
        return Money.parse(f"{self.balances[account]:f}")

    def balance(self, request, context):
        return beexar.BalanceResult(self._balance(request.account_id))

    def finish(self, request, context):
        self.finished.add(request.round_id)
        return beexar.FinishResult(self._balance(request.account_id))

    def bet_win(self, request, context):
        account, before = request.account_id, self._balance(request.account_id)
        ids = [each.id_provider for each in request.transactions]
        if ids[0] not in self._answers:
            if account in self.blocked:
                raise WalletError.player_disabled()
            if self._rolled_back & set(ids):
                raise WalletError.already_rolled_back()
            new = [
                Booking(t.id_provider, t.type, account, Decimal(str(t.amount)), request.round_id)
                for t in request.transactions
            ]
            if sum(each.amount for each in new if each.kind == "bet") > self.balances[account]:
                raise WalletError.insufficient_funds(before)
            self._book(new, request.round_id, request.finished)
        results = [beexar.BetWinTransactionResult(each, f"w-{each}") for each in ids]
        return beexar.BetWinResult(request.round_id, self._answers[ids[0]], results)

    def rollback(self, request, context):
        [undo], account = request.transactions, request.account_id
        self._balance(account)
        if undo.id_provider not in self._answers:
            self._rolled_back.add(undo.original_id_provider)
            bets = [each for each in self.bookings if each.id == undo.original_id_provider]
            assert all(each.kind == "bet" for each in bets), "a win was rolled back"
            new = [each._replace(id=undo.id_provider, kind="rollback") for each in bets]
            self._book(new, request.round_id_provider, request.finished)
            self._answers[undo.id_provider] = self._balance(account)
        result = beexar.RollbackTransactionResult(undo.id_provider, "")
        return beexar.RollbackResult(self._answers[undo.id_provider], "r", [result])

    def _book(self, bookings, round_id, finished):
        for each in bookings:
            self.balances[each.account] += -each.amount if each.kind == "bet" else each.amount
        self._answers |= {each.id: self._balance(each.account) for each in bookings}
        self.bookings += bookings
        self.finished |= {round_id} if finished else set()


class Wallet:
    """A fault is a function of `book`, which books the call and gives its status and body."""

    def __init__(self, name="site", timeout_seconds=5):
        self.name, self.timeout_seconds = name, timeout_seconds
        self.ledger, self.received, self.faults = Ledger(), [], {}
        self._server = beexar.WalletServer(self.ledger, SECRET)
        self._lock = threading.Lock()

    def __enter__(self):
        self._http = LoopbackServer(_Handler)
        self._http.wallet = self
        self._http.socket.listen(256)
        self.url = f"http://127.0.0.1:{self._http.server_port}"
        threading.Thread(target=self._http.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._http.shutdown()
        self._http.socket.close()

    def settings(self):
        section = {"protocol": "beexar", "url": self.url, "secret_env": SECRET_ENV}
        return {self.name: section | {"timeout_seconds": self.timeout_seconds}}

    def toml(self):
        [section] = self.settings().values()
        lines = (f"{key} = {json.dumps(value)}\n" for key, value in section.items())
        return f"[wallets.{self.name}]\n{''.join(lines)}"

    def new_player(self, admin, balance="1000.00", currency="EUR", account=None, **more):
        account = account or fresh()
        self.ledger.balances[account] = Decimal(balance)
        body = {"external_id": account, "currency": currency, "wallet": self.name} | more
        player = admin.sign_in(ok(admin.post("/v1/players", body))["id"])
        player.external_id = account
        return player

    def cents(self, player):
        return int(self.ledger.balances[player.external_id] * 100)

    def booked(self, player):
        own = (each for each in self.ledger.bookings if each.account == player.external_id)
        return [(each.kind, int(each.amount * 100)) for each in own]

    def calls(self, *kinds):
        return [each.body for each in self.received if each.kind in kinds]

    def fail(self, fault, *kinds):
        self.faults |= dict.fromkeys(
            kinds or ("bet", "win", "rollback", "finish", "balance"), fault
        )

    def mend(self):
        self.faults = {}

    def answer(self, path, raw, signature):
        route, body = beexar.route_from_path(path), json.loads(raw)
        kind = body["transactions"][0]["type"] if "transactions" in body else route[1:]
        self.received.append(Received(kind, body))

        def book():
            with self._lock:
                return self._server.dispatch(route, raw, signature)[:2]

        return self.faults.get(kind, lambda book: book())(book)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        raw = self.rfile.read(int(self.headers["Content-Length"]))
        answer = self.server.wallet.answer(self.path, raw, self.headers["X-REQUEST-SIGN"])
        self.close_connection = answer is None
        if answer:
            with suppress(OSError):
                self.send_response(answer[0])
                self.send_header("Content-Length", str(len(answer[1])))
                self.send_header("Location", "/betwin")
                self.end_headers()
                self.wfile.write(answer[1])

    def log_message(self, *_):
        pass


def answers(status, body=b"", *, after_booking=False):
    def fault(book):
        if after_booking:
            book()
        return status, body

    return fault


def hangs_up(*, after_booking):
    def fault(book):
        if after_booking:
            book()

    return fault


def is_slow(seconds, *, books_first):
    def fault(book):
        answer = books_first and book()
        time.sleep(seconds)
        return answer or book()

    return fault


class Gate:
    """A fault that books the call, and holds its answer back until the gate is opened."""

    def __init__(self):
        self.reached, self._opened = threading.Event(), threading.Event()

    def __call__(self, book):
        answer = book()
        self.reached.set()
        self._opened.wait(60)
        return answer

    def open(self):
        self._opened.set()


WIN, LOSS, DOUBLE = "T 7 T T", "T T 7 T", "56 T 45 789"


def settled(site, player, ranks, amount=1000):
    return player.finish(site.deal(player, ranks, amount))


def transfers(site, player, **query):
    found = site.admin.items("/v1/wallet-transfers", player=player.id, **query)
    return [(each["kind"], each["state"], each["amount"]) for each in reversed(found)]
