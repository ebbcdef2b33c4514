"""An operator's wallet, small enough to copy. It needs only Python's standard library.

It answers the four calls of the `beexar` protocol on loopback, and keeps its money in SQLite.
"""

import csv
import hashlib
import hmac
import json
import re
import sqlite3
import threading
from decimal import Decimal, localcontext
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, TextIO

Json = dict[str, Any]

AMOUNT = re.compile(r"[0-9]{1,18}(\.[0-9]{1,16})?")
LARGEST_BODY_BYTES = 64 * 1024

# Amounts are decimal text in major units, and never floats. `balance` is the one afterwards.
_SCHEMA = """
PRAGMA journal_mode = WAL;
CREATE TABLE IF NOT EXISTS accounts (
    id TEXT, currency TEXT, balance TEXT, PRIMARY KEY (id, currency));
CREATE TABLE IF NOT EXISTS transactions (
    id INTEGER PRIMARY KEY, id_provider TEXT UNIQUE, type TEXT, account_id TEXT, currency TEXT,
    amount TEXT, round_id TEXT, original TEXT, balance TEXT);
CREATE INDEX IF NOT EXISTS rollbacks ON transactions (original);
"""


class RefusedCall(Exception):
    """A final no. Raising it undoes all that the call has booked."""

    def __init__(self, api_code: int, message: str) -> None:
        self.meta = {"api_code": str(api_code), "api_message": message}


class ExampleWallet:
    def __init__(self, file: Path) -> None:
        self._db = sqlite3.connect(file, check_same_thread=False)
        self._db.row_factory = sqlite3.Row
        self._db.executescript(_SCHEMA)
        self._lock = threading.Lock()

    def open_account(self, account_id: str, currency: str, balance: str) -> None:
        """An account that exists keeps its balance."""
        with self._lock, self._db:
            row = (account_id, currency, balance)
            self._db.execute("INSERT OR IGNORE INTO accounts VALUES (?, ?, ?)", row)

    def answer(self, path: str, call: Json) -> Json:
        # One transaction for each call: all of it is booked or none, and before it is answered.
        with self._lock, self._db, localcontext(prec=60):
            self._db.execute("BEGIN IMMEDIATE")
            before = f"{self._balance(call):f}"
            if path in ("/balance", "/finish"):
                return {"balance": before}
            round_id = call["round_id" if path == "/betwin" else "round_id_provider"]
            book = self.bet_or_win if path == "/betwin" else self.roll_back
            try:
                rows = [book(call, round_id, each) for each in call["transactions"]]
            except RefusedCall as refusal:
                refusal.meta["balance"] = before
                raise
            booked = [
                {"id_provider": row["id_provider"], "id": str(row["id"]), "bonus_amount": "0.00"}
                for row in rows
            ]
            return {"round_id": round_id, "transactions": booked, "balance": rows[-1]["balance"]}

    def bet_or_win(self, call: Json, round_id: str, asked: Json) -> sqlite3.Row:
        # A bet can arrive after its own rollback, and must not be booked then.
        if self._find("original", asked["id_provider"]):
            raise RefusedCall(409, "this transaction was rolled back")
        if repeated := self._find("id_provider", asked["id_provider"]):
            return repeated
        if not (AMOUNT.fullmatch(asked["amount"]) and (amount := Decimal(asked["amount"]))):
            raise RefusedCall(400, "an amount must be a decimal above zero")
        change = {"bet": -amount, "win": amount}[asked["type"]]
        if change < 0 and self._balance(call) < amount:
            raise RefusedCall(100, "not enough funds")
        return self._book(call, round_id, asked, change)

    def roll_back(self, call: Json, round_id: str, asked: Json) -> sqlite3.Row:
        if repeated := self._find("id_provider", asked["id_provider"]):
            return repeated
        original_id, change = asked["original_id_provider"], Decimal(0)
        # If the original is unknown, this row moves nothing, and stays as its tombstone.
        if original := self._find("id_provider", original_id):
            if any(original[key] != call[key] for key in ("account_id", "currency")):
                raise RefusedCall(400, "the original is another account's")
            if not self._find("original", original_id):
                change = Decimal(original["amount"]) * {"bet": 1, "win": -1}[original["type"]]
        return self._book(call, round_id, asked | {"type": "rollback"}, change, original_id)

    def write_csv(self, out: TextIO) -> None:
        columns = ("id_provider", "type", "account_id", "currency", "amount", "round_id")
        with self._lock:
            rows = self._db.execute(f"SELECT {', '.join(columns)} FROM transactions ORDER BY id")
            csv.writer(out).writerow(columns)
            csv.writer(out).writerows(rows)

    def close(self) -> None:
        with self._lock:
            self._db.close()

    def _balance(self, call: Json) -> Decimal:
        query = "SELECT balance FROM accounts WHERE id = :account_id AND currency = :currency"
        if row := self._db.execute(query, call).fetchone():
            return Decimal(row["balance"])
        raise RefusedCall(101, "no such account in this currency")

    def _find(self, column: str, value: str) -> sqlite3.Row | None:
        query = f"SELECT * FROM transactions WHERE {column} = ?"
        row: sqlite3.Row | None = self._db.execute(query, [value]).fetchone()
        return row

    def _book(
        self, call: Json, round_id: str, asked: Json, change: Decimal, original: str | None = None
    ) -> sqlite3.Row:
        account, balance = (call["account_id"], call["currency"]), self._balance(call) + change
        self._db.execute("REPLACE INTO accounts VALUES (?, ?, ?)", (*account, f"{balance:f}"))
        row: sqlite3.Row = self._db.execute(
            "INSERT INTO transactions VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING *",
            (
                *(asked["id_provider"], asked["type"], *account),
                *(f"{abs(change):f}", round_id, original, f"{balance:f}"),
            ),
        ).fetchone()
        return row


class WalletServer(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, wallet: ExampleWallet, secret: str, port: int) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.wallet, self.secret = wallet, secret.encode(errors="surrogateescape")
        self.url = f"http://127.0.0.1:{self.server_port}"


class _Handler(BaseHTTPRequestHandler):
    server: WalletServer
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    timeout = 30

    def do_POST(self) -> None:
        if self.path not in ("/balance", "/betwin", "/rollback", "/finish"):
            self.send_error(404)
            return
        # Only a final no is a 400. Any other failure drops the connection, which means "unknown".
        try:
            self._send(200, self.server.wallet.answer(self.path, self._signed_call()))
        except RefusedCall as refusal:
            self._refuse(refusal)
        except (ValueError, LookupError, TypeError, sqlite3.ProgrammingError):
            self._refuse(RefusedCall(400, "the request is malformed"))

    def _refuse(self, refusal: RefusedCall) -> None:
        self.close_connection, meta = True, refusal.meta
        self._send(400, {"code": "invalid_argument", "msg": meta["api_message"], "meta": meta})

    def _signed_call(self) -> Json:
        if not 0 <= (length := int(self.headers.get("Content-Length", 0))) <= LARGEST_BODY_BYTES:
            raise RefusedCall(400, "the request is too long")
        # The signature covers the bytes as they came, so check it before parsing them.
        body = self.rfile.read(length)
        due = hmac.new(self.server.secret, body, hashlib.sha256).hexdigest()
        if not hmac.compare_digest(self.headers.get("X-REQUEST-SIGN", "").encode(), due.encode()):
            raise RefusedCall(403, "the signature is wrong")
        return dict(json.loads(body))

    def _send(self, status: int, answer: Json) -> None:
        body = json.dumps(answer).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Connection", "close" if self.close_connection else "keep-alive")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        """Calls are not logged, since the transactions are the record."""
