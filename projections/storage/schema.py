"""The projections' tables. `position` is the place in the log of the command that made a row.

A rebuild drops them by name, so the prefix keeps it away from anyone else's tables.
"""

from typing import Any

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    ColumnElement,
    Date,
    Index,
    Integer,
    MetaData,
    SmallInteger,
    Table,
    Text,
    cast,
    func,
    literal_column,
)

from projections.storage.database import Id

# Raise this with any change to a table or to what fills it: the next start rebuilds them all.
VERSION = 16

# A key in the `info` of an index that SQLite does without.
POSTGRES_ONLY = "postgres_only"

# With room on its own page, PostgreSQL updates a row in place and need not wait for a vacuum.
_OFTEN_UPDATED = {"fillfactor": 45}

metadata = MetaData()

# SQLite uses only an INTEGER primary key as the rowid, which saves an index.
_Position = BigInteger().with_variant(Integer, "sqlite")


def _position() -> Column[int]:
    return Column("position", _Position, primary_key=True, autoincrement=False)


def _required(kind: Any, *names: str) -> list[Column[Any]]:
    return [Column(name, kind, nullable=False) for name in names]


def _partial_index(name: str, *columns: Column[Any], where: ColumnElement[bool]) -> None:
    """The planner uses it only for a query that has the same condition, with the same literals."""
    Index(name, *columns, sqlite_where=where, postgresql_where=where)


def _api_id(table: Table) -> ColumnElement[str]:
    return func.replace(cast(table.c.id, Text), literal_column("'-'"), literal_column("''"))


def short_id(table: Table) -> ColumnElement[str]:
    """The last 8 digits of a row's id, which lists show. Literals let a query match the index."""
    return func.substr(_api_id(table), literal_column("25"))


progress = Table(
    "projected_progress",
    metadata,
    Column("version", Integer, primary_key=True, autoincrement=False),
    *_required(BigInteger, "position"),
    # A hash of the event at `position`, to detect that the log was replaced or rolled back.
    Column("landmark", Text, nullable=False),
    # A random id for each rebuild, so that a reader can detect that the tables were replaced.
    Column("build", Text, nullable=False),
)

players = Table(
    "projected_players",
    metadata,
    _position(),
    Column("id", Id, nullable=False, unique=True),
    Column("external_id", Text, index=True),
    # Case-folded in Python for searches, since each database and locale folds differently.
    Column("external_id_folded", Text),
    *_required(Text, "mode", "currency"),
    *_required(Boolean, "test"),
    *_required(BigInteger, "exponent", "opened_at_ms", "balance", "reserved", "in_play"),
    *_required(BigInteger, "pending_deposits", "pending_withdrawals", "debt"),
    # The account's version, and what its open round has taken less what it has paid.
    *_required(BigInteger, "version", "round_net"),
    *_required(Text, "commitment"),
    Column("open_round", Id),
    Column("table", Id),
    Column("excluded_until_ms", BigInteger),
    # By game, as JSON: the hour in which a real-money round last ended.
    *_required(Text, "last_played"),
    # Here and in other tables, `wallet` is empty if Pitledger holds the money itself.
    *_required(Text, "wallet"),
    # The last balance that the wallet stated, and what is still to be delivered to it.
    *_required(BigInteger, "wallet_balance", "owed"),
    *_required(Boolean, "frozen", "closed"),
    Column("person", Text),
    # As JSON, what the case rules remember. It is empty until they have seen something.
    *_required(Text, "habits"),
    *_required(Date, "opened_day"),
    Index("projected_players_by_wallet", "wallet", "position"),
    postgresql_with=_OFTEN_UPDATED,
)
is_test_account = players.c.test == literal_column("true")
_partial_index("projected_players_by_person", players.c.person, where=players.c.person.is_not(None))
_partial_index("projected_players_in_debt", players.c.position, where=players.c.debt > 0)
_partial_index("projected_players_for_tests", players.c.position, where=is_test_account)

# The case-folded external ids of a run of players, a line each. A search for part of an id reads
# these few short rows, and then only the players of the blocks that have it.
name_blocks = Table(
    "projected_name_blocks",
    metadata,
    Column("id", _Position, primary_key=True, autoincrement=False),
    *_required(BigInteger, "first_position", "last_position", "count"),
    *_required(Text, "names"),
)

# Where in the log the commands of each quarter-hour lie. It stands in for an index on the time of
# every table that is listed by position. `id` counts quarter-hours from 1970.
time_spans = Table(
    "projected_time_spans",
    metadata,
    Column("id", _Position, primary_key=True, autoincrement=False),
    *_required(BigInteger, "first_position", "last_position"),
)

# An account's status and exclusion after each change, so that a past day's can be told.
standings = Table(
    "projected_standings",
    metadata,
    _position(),
    *_required(Id, "player"),
    *_required(Date, "day"),
    *_required(Boolean, "frozen", "closed"),
    Column("excluded_until_ms", BigInteger),
    Index("projected_standings_by_player", "player", "position"),
)

# `id` is the currency code. `real` is true if any account in this currency holds real money.
currencies = Table(
    "projected_currencies",
    metadata,
    Column("id", Text, primary_key=True),
    *_required(Integer, "exponent"),
    *_required(Boolean, "real"),
)

payments = Table(
    "projected_payments",
    metadata,
    _position(),
    Column("id", Id, nullable=False, unique=True),
    *_required(Id, "player"),
    *_required(Text, "direction", "reference", "status", "currency"),
    Column("method", Text),
    *_required(BigInteger, "amount", "reversed", "requested_at_ms"),
    Column("ended_at_ms", BigInteger),
    Column("ended_day", Date),
    Index("projected_payments_by_player", "player", "position"),
    Index("projected_payments_by_reference", "reference"),
)
_waits = payments.c.status == "pending"
_partial_index("projected_payments_pending", payments.c.requested_at_ms, where=_waits)

open_sessions = Table(
    "projected_open_sessions",
    metadata,
    Column("id", Id, primary_key=True),
    *_required(Id, "player"),
    *_required(BigInteger, "idle_limit_ms", "idle_at_ms", "position", "opened_at_ms"),
    Column("channel", Text),
    Index("projected_open_sessions_by_player", "player", "position"),
    Index("projected_open_sessions_by_deadline", "idle_at_ms"),
)

shared_tables = Table(
    "projected_shared_tables",
    metadata,
    _position(),
    Column("id", Id, nullable=False, unique=True),
    *_required(Text, "game", "kind", "currency", "state"),
    *_required(Integer, "free_seats"),
    Column("due_at_ms", BigInteger, index=True),
)

# A row for each seat at a round. Its position is that of the seat's own event.
rounds = Table(
    "projected_rounds",
    metadata,
    _position(),
    *_required(BigInteger, "opened_at_ms", "played_at_ms", "staked", "paid"),
    *_required(Id, "id", "player"),
    Column("voided_at_ms", BigInteger),
    *_required(Integer, "seat", "rules_version"),
    # How many endings the round's stream and the player's account each record for this round.
    *_required(SmallInteger, "endings", "account_endings"),
    *_required(Date, "opened_day"),
    Column("ended_day", Date, index=True),
    Column("voided_day", Date),
    *_required(Boolean, "finished_by_house", "settled", "real"),
    # The opening bets by spot, as JSON, until the round ends.
    Column("bets", Text),
    # The account of the round in one line: how it was played out, and what a void did.
    Column("play_text", Text),
    Column("void_text", Text),
    *_required(Text, "game", "currency", "status", "wallet"),
    Index("projected_rounds_by_id", "id"),
    Index("projected_rounds_by_player", "player", "position"),
    Index("projected_rounds_by_game", "game", "position"),
)
_is_open = rounds.c.status == "open"
_was_voided, _on_a_wallet = rounds.c.voided_day.is_not(None), rounds.c.wallet != ""
round_is_not_settled = rounds.c.status != literal_column("'settled'")
_partial_index("projected_rounds_open", rounds.c.played_at_ms, where=_is_open)
_partial_index("projected_rounds_by_voided_day", rounds.c.voided_day, where=_was_voided)
_partial_index("projected_rounds_by_wallet", *rounds.c["wallet", "position"], where=_on_a_wallet)
_partial_index(
    "projected_rounds_by_status", *rounds.c["status", "position"], where=round_is_not_settled
)

wallet_transfers = Table(
    "projected_wallet_transfers",
    metadata,
    _position(),
    *_required(BigInteger, "made_at_ms", "changed_at_ms", "amount", "owed"),
    Column("deadline_ms", BigInteger),
    *_required(Id, "id", "player", "wallet_round"),
    Column("round", Id),
    Column("original", Id),
    *_required(Date, "day"),
    *_required(Integer, "restores"),
    *_required(Boolean, "is_open", "real"),
    *_required(Text, "wallet", "currency", "game", "kind", "purpose", "state"),
    # Why a rollback was decided, and the wallet's last refusal.
    Column("cause", Text),
    Column("code", Text),
    Index("projected_wallet_transfers_by_id", "id"),
    Index("projected_wallet_transfers_by_round", "round"),
    Index("projected_wallet_transfers_by_day", "day"),
    Index("projected_wallet_transfers_by_player", "player", "position"),
    Index("projected_wallet_transfers_by_wallet", "wallet", "position"),
)
transfer_is_open = wallet_transfers.c.is_open == literal_column("true")
_partial_index(
    "projected_wallet_transfers_open",
    *wallet_transfers.c["wallet", "position"],
    where=transfer_is_open,
)

for _table in (players, payments, rounds):
    _table.append_constraint(Index(f"{_table.name}_by_short_id", short_id(_table)))
    # The SQL views show a uuid as text. A hash index takes half the room of a tree of that text.
    _table.append_constraint(
        Index(
            f"{_table.name}_by_api_id",
            _api_id(_table),
            postgresql_using="hash",
            info={POSTGRES_ONLY: True},
        ).ddl_if(dialect="postgresql")
    )

# A row for each command, and for each further player whose account or hand it touched.
audit = Table(
    "projected_audit_trail",
    metadata,
    _position(),
    *_required(BigInteger, "at_ms", "command_position"),
    Column("balance_before", BigInteger),
    Column("balance_after", BigInteger),
    Column("player", Id),
    Column("session", Id),
    Column("subject", Id),
    # Null when the player acted.
    Column("staff_key", Id),
    # The player who acted, if it was not this row's: at a table, one seat's move can pay another.
    Column("other_player", Id),
    *_required(Boolean, "no_effect"),
    *_required(Text, "command", "role", "request_id"),
    Index("projected_audit_by_player", "player", "position"),
    Index("projected_audit_by_subject", "subject"),
    Index("projected_audit_by_request", "request_id"),
)
# Bets are most of the rows, so reading backwards finds a page of them without an index.
COMMONEST_COMMAND = "round.bet"
is_uncommon_command = audit.c.command != literal_column(f"'{COMMONEST_COMMAND}'")
_by_staff = audit.c.staff_key.is_not(None)
_partial_index("projected_audit_by_key", *audit.c["staff_key", "position"], where=_by_staff)
_partial_index(
    "projected_audit_by_command", *audit.c["command", "position"], where=is_uncommon_command
)

# One row: the gaming day, the hour and the house's state at the projector's position.
booking = Table(
    "projected_booking",
    metadata,
    Column("day", Date, primary_key=True),
    *_required(Integer, "hour"),
    *_required(Text, "house"),
)

# A row for each day that has been cut, with the policy that was then in force.
days = Table(
    "projected_days",
    metadata,
    _position(),
    Column("day", Date, nullable=False, unique=True),
    *_required(BigInteger, "starts_at_ms", "ends_at_ms"),
    *_required(Text, "zone", "policy"),
    Column("totals", Text),
    Column("closed_at_ms", BigInteger),
)


def _daily(name: str, *columns: Column[Any] | Index, **options: Any) -> Table:
    """Defines a table of daily sums, whose `id` is the day joined with the other keys."""
    return Table(
        f"projected_{name}",
        metadata,
        Column("id", Text, primary_key=True),
        *_required(Date, "day"),
        *_required(Text, "currency", "wallet"),
        *columns,
        Index(f"projected_{name}_by_day", "day", "currency"),
        **options,
    )


# The ledger's postings, of real money only. The postings themselves are read from the log.
ledger_days = _daily(
    "ledger_days",
    *_required(Text, "book", "game", "kind"),
    *_required(BigInteger, "debit", "credit"),
)

HELD = ("balance", "in_play", "pending", "debt", "owed")
PLAYER_FLOWS = (
    *("rounds", "staked", "paid", "ggr", "corrections", "voids", "adjustments", "reversals"),
    *("deposits", "deposits_count", "deposits_largest"),
    *("withdrawals", "withdrawals_count", "withdrawals_largest"),
    *("withdrawals_requested", "voided_stakes", "from_wallet", "to_wallet", "imported"),
)
player_days = _daily(
    "player_days",
    *_required(Id, "player"),
    *_required(Boolean, "real"),
    # The range of the account's events that were booked on the day.
    *_required(BigInteger, "first_version", "last_version"),
    *_required(BigInteger, *(f"{end}_{held}" for end in ("opening", "closing") for held in HELD)),
    *_required(BigInteger, *PLAYER_FLOWS),
    Index("projected_player_days_by_player", "player", "day"),
    postgresql_with=_OFTEN_UPDATED,
)

# Real-money play, from the rounds' events. A row with `corrects_day` reverses that day's rounds.
GAME_FLOWS = (
    *("rounds", "staked", "paid", "largest_bet"),
    *("voided_rounds", "voided_stakes", "in_play_change"),
)
game_days = _daily(
    "game_days",
    *_required(Text, "game", "turnover"),
    *_required(Integer, "rules_version"),
    Column("corrects_day", Date),
    *_required(BigInteger, *GAME_FLOWS),
)

# Real money by game, and for all games together. `hour` counts from the start of the gaming day.
HOUR_FLOWS = (
    *("rounds", "staked", "paid", "corrections"),
    *("players", "liability_change", "in_play_change"),
)
play_hours = _daily(
    "play_hours",
    *_required(Integer, "hour"),
    *_required(Text, "game", "arrivals"),
    *_required(BigInteger, *HOUR_FLOWS),
)

# `sort` is case, approval or incident. An incident's `kind` is its game.
desk_items = Table(
    "projected_desk_items",
    metadata,
    _position(),
    Column("id", Id, nullable=False, unique=True),
    *_required(Text, "sort", "kind", "status"),
    Column("player", Id),
    Column("assignee", Id),
    Index("projected_desk_items_by_status", "sort", "status", "position"),
    Index("projected_desk_items_by_player", "player", "position"),
)

# What the rules have found and no case holds yet. `last_position` ends the command that showed it.
findings = Table(
    "projected_findings",
    metadata,
    Column("id", Id, primary_key=True),
    *_required(Id, "player"),
    *_required(BigInteger, "at_ms", "last_position"),
    *_required(Text, "kind", "finding"),
)

# The accounts in the evidence of a case's findings. `id` is derived from the other two.
case_accounts = Table(
    "projected_case_accounts",
    metadata,
    Column("id", Id, primary_key=True),
    *_required(Id, "case_id", "player"),
    Index("projected_case_accounts_by_player", "player"),
)

# By person, as JSON: what the laundering rules remember across their accounts.
person_habits = Table(
    "projected_person_habits",
    metadata,
    Column("id", Text, primary_key=True),
    *_required(Text, "habits"),
)

significant_events = Table(
    "projected_significant_events",
    metadata,
    _position(),
    Column("day", Date, nullable=False, index=True),
    *_required(BigInteger, "at_ms", "command_position"),
    *_required(Text, "kind", "who"),
    Column("player", Id),
    Column("amount", BigInteger),
    *(Column(name, Text) for name in ("subject", "currency", "reason", "before", "after")),
    # The digest of a reason that lies beside the log, so that it can be erased.
    Column("text", Text),
    Index("projected_significant_events_by_kind", "kind", "at_ms"),
    Index("projected_significant_events_by_command", "command_position"),
    Index("projected_significant_events_by_player", "player", "position"),
)
