"""Checks what a log's events say, command by command, with no store and no secret.

After a failure each check carries on from what the log states, so one forgery shows as one failure
or a few.

An entry of a later format may have moved money or changed the rules. From its command on, only the
failures that it cannot have caused are reported: unreadable entries, and wrong dealing in rounds
whose events are all of known kinds.
"""

import sqlite3
from collections.abc import Callable, Iterable
from contextlib import closing, nullcontext
from itertools import chain, groupby
from operator import attrgetter
from typing import TYPE_CHECKING, TypeVar

from msgspec import Struct

from domain.command import CommandRecorded
from domain.house.house import HOUSE, House, PolicyPublished
from projections.verifier.accounts import Accounts
from projections.verifier.alarms import Alarms
from projections.verifier.approvals import Approvals
from projections.verifier.commands import Commands, LaterEntry, read_entry, split_off_strays
from projections.verifier.consent import Consents
from projections.verifier.context import CheckContext
from projections.verifier.counterparts import Counterparts
from projections.verifier.day_totals import DayBooks, ListedCorrection
from projections.verifier.deadlines import Deadlines
from projections.verifier.desk import Desk
from projections.verifier.entries import Entry, Failures
from projections.verifier.findings import Failure
from projections.verifier.house_rules import HouseRules
from projections.verifier.indexes import Indexes
from projections.verifier.listings import (
    CurrencyTotals,
    ListedAdjustment,
    ListedTestAccount,
    Listings,
)
from projections.verifier.notifying import Notifying
from projections.verifier.payments import Payments
from projections.verifier.people import People
from projections.verifier.protection import Protection
from projections.verifier.redeal_pool import RedealPool
from projections.verifier.roles import check_events, check_role
from projections.verifier.rounds import Rounds
from projections.verifier.scratch import Scratch
from projections.verifier.shared_tables import SharedTables
from projections.verifier.sign_ins import SignIns
from projections.verifier.standing import Standings
from projections.verifier.tax import TaxRates
from projections.verifier.texts import Texts
from projections.verifier.transfers import Transfers
from projections.verifier.voids import VoidedRound

if TYPE_CHECKING:
    from projections.verifier.state import VerifiedState

T = TypeVar("T")

# Far more than any command records. What goes beyond it belongs to no command.
_MOST_EVENTS_IN_A_COMMAND = 20_000


class Examination(Struct, frozen=True):
    """The result of `examine`. A list that has a count is capped; its count is not.

    `rounds` includes open and voided ones. `retired_commitments` were replaced unused, after a new
    master key or a restore. `later` is the first entry of a later format, which counts as one
    failure; `house_is_whole` is false if the house's stream has such an entry.
    `not_checked` counts, by description, what the log gave no means to check.
    """

    entries: int
    rounds: int
    open_rounds: int
    closed_days: int
    failures: list[Failure]
    failure_count: int
    voided: list[VoidedRound]
    voided_count: int
    retired_commitments: int
    house: House | None
    later: Failure | None = None
    house_is_whole: bool = True
    corrections: list[ListedCorrection] = []
    notes: list[str] = []
    not_checked: dict[str, int] = {}
    totals: list[CurrencyTotals] = []
    adjustments: list[ListedAdjustment] = []
    adjustment_count: int = 0
    test_accounts: list[ListedTestAccount] = []
    test_account_count: int = 0


def examine(
    batches: Iterable[Iterable[bytes]], jobs: int, state: "VerifiedState | None" = None
) -> Examination:
    """Checks a log's leaves, from the first or from where `state` stopped.

    It leaves its own memory in `state`, to be saved. It raises OSError if its file fails.
    """
    with nullcontext(state.scratch) if state else closing(Scratch()) as scratch:
        examiner: _Examiner
        if state and state.checks:
            examiner = scratch.thaw(state.checks)
        else:
            context = CheckContext(scratch)
            examiner = _Examiner(context, RedealPool(jobs, context.failures))
        try:
            found = examiner.read(chain.from_iterable(batches), jobs)
            if state and not found.failure_count:
                state.checks = scratch.freeze(examiner)
        except sqlite3.OperationalError as error:
            raise OSError(f"the examination's temporary file failed: {error}") from error
    return found


def _is_whole(command: list[Entry]) -> bool:
    record = command[0].event
    return isinstance(record, CommandRecorded) and record.event_count < len(command)


class _Examiner:
    def __init__(self, context: CheckContext, redeal_pool: RedealPool) -> None:
        self._context = context
        self._redeal_pool = redeal_pool
        self._failures = context.failures
        self._entries = 0
        self._later: Failure | None = None
        self._later_streams: set[str | None] = set()
        self._house_is_whole = True
        self._commands = Commands(context)
        self._sign_ins = SignIns(context)
        self._texts = Texts(context)
        self._rules = HouseRules(context)
        self._books = DayBooks(context)
        self._counterparts = counterparts = Counterparts(context)
        self._accounts = accounts = Accounts(context, self._books)
        self._transfers = Transfers(context, accounts)
        self._consents = Consents(self._context)
        self._standings = Standings(context, accounts)
        self._protection = Protection(context)
        self._people = People(context, self._protection)
        deadlines = Deadlines(context, self._protection)
        self._tables = tables = SharedTables(context, counterparts, deadlines)
        self._rounds = Rounds(context, self._rules, accounts, tables, counterparts, redeal_pool)
        payments = Payments(context, accounts, counterparts)
        self._indexes = Indexes(context, accounts, payments)
        notifying = Notifying(context)
        self._desk = desk = Desk(context, tables)
        self._tax_rates = TaxRates(context)
        self._approvals = Approvals(context, accounts, self._people, desk, self._rounds)
        self._listings = Listings(context, accounts, desk)
        self._followers: dict[str, Callable[[Entry], None]] = {
            "account": self._follow_account,
            "alert": notifying.follow_alert,
            "approval": desk.follow_approval,
            "case": self._follow_case,
            "currency": self._indexes.follow,
            "day": self._books.follow,
            "house": self._follow_house,
            "incident": desk.follow_incident,
            "log": Alarms(context).follow,
            "name": self._indexes.follow,
            "payment": payments.follow,
            "person": self._follow_person,
            "refusal": desk.follow_refusal,
            "session": self._commands.follow_session,
            "sign_in": self._follow_sign_in,
            "table": tables.follow,
            "tax": self._follow_tax,
            "webhook": notifying.follow_webhook,
        }

    def read(self, leaves: Iterable[bytes], jobs: int) -> Examination:
        self._redeal_pool.restart(jobs)
        with closing(self._redeal_pool):
            found = self._read(leaves)
        self._redeal_pool.restart(jobs)
        self._entries = found.entries
        return found

    def _read(self, leaves: Iterable[bytes]) -> Examination:
        context, index = self._context, self._entries - 1
        command: list[Entry] = []
        for index, leaf in enumerate(leaves, self._entries):
            entry = read_entry(index, leaf)
            if isinstance(entry, LaterEntry):
                if command and (entry.topic == CommandRecorded.topic or _is_whole(command)):
                    self._examine(command)
                    command = []
                self._note_later_format(entry)
                continue
            if isinstance(entry, Failure):
                self._failures.add([entry])
                continue
            begins = isinstance(entry.event, CommandRecorded)
            if command and (begins or len(command) > _MOST_EVENTS_IN_A_COMMAND):
                self._examine(command)
                command = []
            command.append(entry)
        if command:
            record = command[0].event
            if (
                isinstance(record, CommandRecorded)
                and command[0].index + record.event_count > index
            ):
                context.fail(command[0], "the log ends in the middle of this command")
            else:
                self._examine(command)
        open_rounds = self._rounds.finish()
        self._redeal_pool.finish()
        return Examination(
            entries=index + 1,
            rounds=self._rounds.count,
            open_rounds=open_rounds,
            closed_days=self._books.closed_days,
            failures=self._failures.earliest(),
            failure_count=self._failures.count,
            voided=self._rounds.voided,
            voided_count=self._rounds.voided_count,
            retired_commitments=context.retired_commitments,
            house=context.house if context.house_is_open else None,
            later=self._later,
            house_is_whole=self._house_is_whole,
            corrections=self._books.corrections,
            notes=[*context.notes, *self._transfers.notes],
            not_checked=dict(context.not_checked),
            totals=self._listings.totals(self._books.since_the_start()),
            adjustments=self._listings.adjustments,
            adjustment_count=self._listings.adjustment_count,
            test_accounts=self._listings.test_accounts,
            test_account_count=self._listings.test_account_count,
        )

    def _note_later_format(self, entry: LaterEntry) -> None:
        if self._later is None:
            self._later = entry
            self._failures.add([entry])
            # The other checks still run, to track rules and rounds, but their failures are dropped.
            self._context.failures = Failures()
        self._house_is_whole &= entry.stream != HOUSE
        self._rounds.abandon(entry.stream or "")
        if len(self._later_streams) <= _MOST_EVENTS_IN_A_COMMAND:
            self._later_streams.add(entry.stream)

    def _examine(self, entries: list[Entry]) -> None:
        if later := self._later_streams - {HOUSE}:
            entries = [entry for entry in entries if entry.stream not in later]
        self._later_streams.clear()
        if not entries:
            return
        context, first = self._context, entries[0]
        entries, strays = split_off_strays(entries)
        self._guarded(first, self._examine_command, entries)
        self._counterparts.end_command()
        self._tables.end_command()
        self._rounds.end_command()
        self._transfers.end_command()
        self._people.end_command()
        if not context.house_is_open:
            context.fail_once(first, "the log does not begin with the opening of the house")
        self._guarded(first, Scratch.spill_if_full, context.scratch)
        if strays:
            self._examine(strays)

    def _examine_command(self, entries: list[Entry]) -> None:
        context, commands, first = self._context, self._commands, entries[0]
        command = first.event if isinstance(first.event, CommandRecorded) else None
        context.command, context.command_index = command, first.index
        context.note_time(first.at_ms)
        events = entries[1:] if command else entries
        if command:
            commands.place([first])
            commands.check_caller(first, command)
            self._sign_ins.check_caller(first, command)
            check_role(context, first, command)
            check_events(context, command, events)
        else:
            context.fail(first, "the event belongs to no command")
        self._guarded(first, self._books.begin_command, first.at_ms)
        for _, together in groupby(events, attrgetter("stream")):
            kind, placed = commands.place(list(together))
            if kind == "round" and placed:
                self._transfers.note_round_event()
                self._protection.check_switches(placed)
                self._guarded(placed[0], self._rounds.follow, placed)
            elif kind in self._followers:
                for entry in placed:
                    self._guarded(entry, self._followers[kind], entry)
        if command:
            commands.check_record(first, command, events)
            self._approvals.check(command, events)

    def _guarded(self, entry: Entry, check: Callable[[T], None], subject: T) -> None:
        """Runs a check and reports any exception as a failure: forged values can cause any."""
        try:
            check(subject)
        except (sqlite3.OperationalError, MemoryError):
            raise
        except Exception as error:
            self._context.fail(entry, f"no command could have recorded this: {error}")

    def _follow_account(self, entry: Entry) -> None:
        self._counterparts.meet(entry)
        self._accounts.follow(entry)
        self._transfers.follow(entry)
        self._standings.follow(entry)
        self._consents.follow(entry)
        self._indexes.follow(entry)
        self._texts.follow(entry)
        self._people.follow_account(entry)
        self._listings.follow(entry)
        self._protection.follow(entry)

    def _follow_person(self, entry: Entry) -> None:
        self._standings.follow(entry)
        self._people.follow_person(entry)

    def _follow_case(self, entry: Entry) -> None:
        self._desk.follow_case(entry)
        self._texts.follow(entry)

    def _follow_sign_in(self, entry: Entry) -> None:
        self._sign_ins.follow(entry)
        self._texts.follow(entry)

    def _follow_tax(self, entry: Entry) -> None:
        self._tax_rates.follow(entry, self._books.last_cut)

    def _follow_house(self, entry: Entry) -> None:
        self._rules.follow(entry, self._books.last_cut)
        self._desk.follow_house(entry)
        if isinstance(entry.event, PolicyPublished):
            self._books.note_policy()
