"""Replacing the log's keys, declaring a restore, and retiring the commitments made before."""

import secrets
from collections.abc import Sequence

from msgspec.structs import replace

from domain.accounts.account import Account, CommitmentIssued
from domain.events import Change, Event
from domain.house.custody import (
    CommitmentsRetired,
    LogRestored,
    MasterKeyReplaced,
    SigningKey,
    SigningKeyReplaced,
    first_origin,
    master_key_of,
)
from domain.house.house import HOUSE, House
from domain.house.logbook import LOGBOOK, AlarmRaised, Logbook, LogVerified
from domain.tables import seats
from domain.tables.table import Table
from domain.text import Grounds
from infra.commands.dealing import new_seed
from infra.commands.settling import execute_and_settle
from infra.keys.checkpoints import declaration_text, handover_text
from infra.keys.signed_notes import NoteSigner
from infra.keys.signing_keys import SigningKeys
from infra.runner.callers import THE_HOUSE, Call
from infra.runner.pit import Command, Pit
from infra.runner.work import Work


def next_master_key(pit: Pit, house: House) -> str:
    """Returns the id of the file's newest key, first adding a key if that one is in use."""
    if pit.master_keys.ids()[-1] == master_key_of(house.key_id):
        pit.master_keys.file.add()
    return pit.master_keys.ids()[-1]


def next_signing_key(keys: SigningKeys, house: House) -> NoteSigner:
    used = [key.verifier_key for key in house.signing_keys]
    if not keys.file.path.exists() or str(keys.of_log(house.log_id)[-1].key) in used:
        keys.file.add()
    return keys.of_log(house.log_id)[-1]


async def replace_master_key(pit: Pit, call: Call) -> str:
    key_id = next_master_key(pit, await pit.read(call, Work.house))

    async def decide(work: Work) -> None:
        if master_key_of((await work.house()).key_id) != key_id:
            work.record(Change(HOUSE, [MasterKeyReplaced(key_id)]))

    await pit.execute(call, Command("master_key.replace", HOUSE), decide)
    return key_id


async def replace_signing_key(pit: Pit, call: Call, keys: SigningKeys, *, lost: bool) -> str:
    before = await pit.read(call, Work.house)
    if not lost:
        keys.in_use(before)
    new = str(next_signing_key(keys, before).key)

    async def decide(work: Work) -> None:
        house = await work.house()
        if house.signing_keys[-1].verifier_key != new:
            handover = None if lost else keys.in_use(house).sign(handover_text(new))
            work.record(Change(HOUSE, [SigningKeyReplaced(new, handover)]))

    await pit.execute(call, Command("signing_key.replace", HOUSE), decide)
    return new


async def declare_restore(
    pit: Pit,
    call: Call,
    keys: SigningKeys,
    grounds: Grounds,
    *,
    last_checkpoint: str | None,
    last_keys: Sequence[SigningKey],
    kept: int,
    lost: int,
) -> LogRestored:
    """Records a signed restore, and repeats any signing key changes that the restore lost."""
    name = secrets.token_hex(4)

    async def decide(work: Work) -> None:
        later = last_keys[len((await work.house()).signing_keys) :]
        replaced: list[Event] = [SigningKeyReplaced(k.verifier_key, k.handover) for k in later]
        work.record(Change(HOUSE, replaced))
        house = await work.house()
        origin, key_id = f"{first_origin(house.log_id)}/{name}", pit.master_keys.ids()[-1]
        restore = LogRestored(origin, last_checkpoint, kept, lost, f"{key_id}/{name}", grounds, "")
        declaration = keys.in_use(house).sign(declaration_text(restore))
        work.record(Change(HOUSE, [replace(restore, declaration=declaration)]))

    outcome = await pit.execute(call, Command("log.restore", HOUSE), decide)
    return outcome.state_of(House).restores[-1]


async def retire_players_commitment(pit: Pit, player: str) -> None:
    async def decide(work: Work) -> None:
        account, seed = await work.get(Account, player), await new_seed(pit, work)
        if account.seed.key_id != seed.key_id:
            work.record(Change(player, [CommitmentIssued(seed)]))

    await pit.execute(Call(THE_HOUSE), Command("commitment.retire", player, player=player), decide)


async def retire_tables_commitment(pit: Pit, table_id: str) -> None:
    async def decide(work: Work) -> None:
        table, seed = await work.get(Table, table_id), await new_seed(pit, work)
        if table.status == "betting" and table.seed.key_id != seed.key_id:
            work.record(seats.start_betting_again(table, seed, work.now_ms))
            # The accounts are read so that a wallet gets back what it paid for a cleared bet.
            for bet in table.bets():
                await work.get(Account, table.seats[bet.seat].player)

    await execute_and_settle(pit, Call(THE_HOUSE), Command("commitment.retire", table_id), decide)


async def finish_retiring(pit: Pit, key_id: str) -> None:
    async def decide(work: Work) -> None:
        house = await work.house()
        if house.retiring and house.key_id == key_id:
            work.record(Change(HOUSE, [CommitmentsRetired(key_id)]))

    await pit.execute(Call(THE_HOUSE), Command("commitments.retired", HOUSE), decide)


async def enter_in_logbook(pit: Pit, entry: LogVerified | AlarmRaised) -> None:
    """Records a verification or an alarm. An alarm that is already active is not repeated."""

    async def decide(work: Work) -> None:
        logbook = await work.find(Logbook, LOGBOOK)
        if logbook is None or logbook.alarm != entry:
            work.record(Change(LOGBOOK, [entry]))

    name = "log.verify" if isinstance(entry, LogVerified) else "log.alarm"
    await pit.execute(Call(THE_HOUSE), Command(name, LOGBOOK), decide)
