"""The views that docs/integrate/sql.md describes.

Users build on them, and PostgreSQL can replace a view in place only if its columns keep their
names, types and order. So add a column only at the end, and make any other change in a `v2_` view.
"""

from projections.storage.views.columns import Column, View, api_id, money, stored, time

# 9999-12-31 stands for an exclusion with no end, since most clients cannot read `infinity`.
_LAST_DAY_MS = 253_402_214_400_000
_EXCLUDED_UNTIL = (
    f"CASE WHEN p.excluded_until_ms > {_LAST_DAY_MS} THEN {_LAST_DAY_MS}"
    " ELSE p.excluded_until_ms END"
)

_KIND_OF_ACCOUNT = (
    *stored("text", "p", "mode"),
    *stored("boolean", "p", "test"),
    Column("real_money", "boolean", "p.mode = 'money' AND NOT p.test"),
)
# From the players' table, so that its index serves a search for one player's rows.
_PLAYER = (api_id("player", "p.id"), *stored("text", "p", "external_id"))


def _wallet(table: str) -> Column:
    return Column("wallet", "text", f"nullif({table}.wallet, '')")


PLAYERS = View(
    "v1_players",
    ("projected_players",),
    # PostgreSQL would let a view of one plain table be written through.
    "{projected_players} p CROSS JOIN (SELECT 1) read_only",
    (
        api_id("id", "p.id"),
        *stored("text", "p", "external_id", "person", "currency"),
        _wallet("p"),
        *_KIND_OF_ACCOUNT,
        Column(
            "status",
            "text",
            "CASE WHEN p.frozen THEN 'frozen' WHEN p.closed THEN 'closed' ELSE 'active' END",
        ),
        *stored("boolean", "p", "closed"),
        time("opened_at", "p.opened_at_ms"),
        time("excluded_until", _EXCLUDED_UNTIL),
        *money(
            "p.exponent",
            balance="CASE WHEN p.wallet = '' THEN p.balance END",
            in_play="p.in_play",
            pending_deposits="p.pending_deposits",
            pending_withdrawals="p.pending_withdrawals",
            debt="p.debt",
            owed="p.owed",
        ),
    ),
)

ROUNDS = View(
    "v1_rounds",
    ("projected_rounds", "projected_players"),
    "{projected_rounds} r JOIN {projected_players} p ON p.id = r.player",
    (
        api_id("id", "r.id"),
        *stored("integer", "r", "seat"),
        *_PLAYER,
        *stored("text", "r", "game", "currency"),
        _wallet("r"),
        *_KIND_OF_ACCOUNT,
        *stored("text", "r", "status"),
        Column("was_settled", "boolean", "r.settled"),
        *stored("boolean", "r", "finished_by_house"),
        time("opened_at", "r.opened_at_ms"),
        time("ended_at", "CASE WHEN r.status != 'open' THEN r.played_at_ms END"),
        time("voided_at", "r.voided_at_ms"),
        Column("day", "date", "r.ended_day"),
        *stored("date", "r", "voided_day"),
        *money(
            "p.exponent",
            staked="r.staked",
            paid="r.paid",
            ggr="CASE WHEN r.status = 'settled' THEN r.staked - r.paid ELSE 0 END",
        ),
    ),
)

PAYMENTS = View(
    "v1_payments",
    ("projected_payments", "projected_players"),
    "{projected_payments} m JOIN {projected_players} p ON p.id = m.player",
    (
        api_id("id", "m.id"),
        *_PLAYER,
        *stored("text", "m", "direction", "status", "reference", "method", "currency"),
        *_KIND_OF_ACCOUNT,
        time("requested_at", "m.requested_at_ms"),
        time("ended_at", "m.ended_at_ms"),
        Column("day", "date", "m.ended_day"),
        *money(
            "p.exponent",
            amount="m.amount",
            # Format 1's table has only the status, until it is rebuilt.
            reversed="CASE WHEN m.status = 'reversed' THEN m.amount ELSE m.reversed END",
        ),
    ),
)

POSTINGS = View(
    "v1_postings",
    ("projected_ledger_days", "projected_currencies"),
    "{projected_ledger_days} l JOIN {projected_currencies} c ON c.id = l.currency",
    (
        *stored("date", "l", "day"),
        *stored("text", "l", "currency"),
        _wallet("l"),
        Column("account", "text", "trim(l.book || ' ' || l.game)"),
        *stored("text", "l", "book"),
        Column("game", "text", "nullif(l.game, '')"),
        *stored("text", "l", "kind"),
        *money("c.exponent", debit="l.debit", credit="l.credit"),
    ),
)

REVENUE = View(
    "v1_revenue",
    ("projected_game_days", "projected_currencies"),
    "{projected_game_days} g JOIN {projected_currencies} c ON c.id = g.currency WHERE g.rounds != 0"
    " GROUP BY g.day, g.currency, g.wallet, g.game, g.corrects_day, c.exponent",
    (
        *stored("date", "g", "day"),
        *stored("text", "g", "currency"),
        _wallet("g"),
        *stored("text", "g", "game"),
        Column(
            "kind", "text", "CASE WHEN g.corrects_day IS NULL THEN 'play' ELSE 'correction' END"
        ),
        *stored("date", "g", "corrects_day"),
        Column("rounds", "bigint", "sum(g.rounds)"),
        *money(
            "c.exponent", staked="sum(g.staked)", paid="sum(g.paid)", ggr="sum(g.staked - g.paid)"
        ),
    ),
)

VIEWS = (PLAYERS, ROUNDS, PAYMENTS, POSTINGS, REVENUE)
