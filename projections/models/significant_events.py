"""The events that a regulator wants listed, each with who, why, before and after."""

import json
from bisect import bisect_right
from collections.abc import Iterator
from typing import Any

import msgspec

from domain.accounts.account import (
    AccountImported,
    Adjusted,
    DebtSettled,
    Paid,
    PaymentCompleted,
    PaymentRedone,
    PaymentUndone,
    RoundUndone,
    Staked,
)
from domain.accounts.payment import PaymentPartlyReversed, PaymentReinstated, PaymentReversed
from domain.accounts.standing import PersonNamed, StatusChanged
from domain.accounts.texts import AccountTextsErased
from domain.accounts.transfers import TransferReleased, TransferSettled
from domain.house.clock import ClockAccepted, ClockReturned, ClockStepped, EraMoved, in_words
from domain.house.custody import LogRestored, MasterKeyReplaced, SigningKeyReplaced
from domain.house.days import ClockCorrected
from domain.house.desk_rules import DeskRulesPublished
from domain.house.house import (
    GameWithdrawn,
    KeyCreated,
    KeyRevoked,
    PolicyPublished,
    RulesPublished,
    SwitchSet,
)
from domain.house.logbook import AlarmCleared, AlarmRaised, LogVerified
from domain.house.server_run import ServerStarted, ServerStopped
from domain.house.sign_in import SignedIn, SignedOut, SignInsFailed
from domain.house.webhook import WebhookRestarted
from domain.money import Currency
from domain.protection.events import (
    ExclusionAdded,
    ExclusionBegun,
    ExclusionEnded,
    ExclusionWithdrawn,
    LimitConfirmed,
    LimitSet,
    RealityCheckChosen,
    ReturnRequested,
)
from domain.protection.kept_texts import TextKept
from domain.protection.terms import TermsPublished
from domain.rounds.round import VoidExplained
from domain.text import Grounds
from domain.times import rfc3339
from infra.stores.casino import Entry
from projections.models.consent_words import UNTIL_RETURN, describe_consent, limit_amounts
from projections.models.desk_events import describe_desk_event
from projections.models.ledger import is_real
from projections.models.standing_words import describe_standing
from projections.models.upkeep_events import describe_upkeep
from projections.storage.rows import Row
from projections.storage.transactions import Transaction

_BLANK = dict.fromkeys(
    ("player", "subject", "currency", "amount", "reason", "before", "after", "text")
)


def of_opening(transaction: Transaction, entry: Entry, player: Row) -> list[Row]:
    """A test account's money is kept out of the books, so opening one must not pass unseen."""
    # A log has no desk rules before format 2, and what was filed for those days must stand.
    if not (player["test"] and transaction.house.desk_rules):
        return []
    facts = {"kind": "test-account", "player": player["id"], "currency": player["currency"]}
    return [_row(transaction, entry, **facts, after="opened, and left out of the books")]


def of_account(transaction: Transaction, entry: Entry, player: Row) -> list[Row]:
    """Returns an account event's row if it is significant. `player` is the row before the event."""
    event = entry.recorded.event
    thresholds = transaction.house.policy.thresholds_in(player["currency"])
    facts: dict[str, Any]
    match event:
        case Staked():
            if not (rules := transaction.house.desk_rules):
                return []
            staked = player["in_play"] + event.amount
            if not player["in_play"] < rules.large_wagers.least_in(player["currency"]) <= staked:
                return []
            facts = {"kind": "large-wager", "subject": event.round, "amount": staked}
        case Paid(ending=ending) if ending and ending.paid - ending.staked >= thresholds.large_win:
            facts = {"kind": "large-win", "subject": event.round}
            facts["amount"] = ending.paid - ending.staked
        case Paid():
            return []
        case PaymentCompleted() if event.amount >= thresholds.large_payment:
            facts = {"kind": f"large-{event.direction}", "subject": event.payment}
            facts["amount"] = event.amount
        case RoundUndone():
            facts = {"kind": "void" if event.was_open else "void-settled", "subject": event.round}
            facts |= {"amount": event.staked - event.paid, "reason": _reason_in(transaction)}
        case PaymentUndone():
            facts = {"kind": f"{event.direction}-reversed", "subject": event.payment}
            facts |= {"amount": event.amount, "reason": _reason_in(transaction)}
        case PaymentRedone():
            facts = {"kind": f"{event.direction}-reinstated", "subject": event.payment}
            facts |= {"amount": event.amount, "reason": _reason_in(transaction)}
        case AccountImported() if max(event.amount, event.debt) >= thresholds.large_payment:
            facts = {"kind": "large-opening-balance", "amount": event.amount - event.debt}
        case ExclusionAdded() | ExclusionWithdrawn() | StatusChanged() | PersonNamed():
            described = describe_standing(event, player, transaction.at_ms)
            described["text"] = _text_for(transaction, entry)
            return [_row(transaction, entry, player=player["id"], **described)]
        case Adjusted():
            facts = {"kind": "adjustment", "subject": event.corrects}
            facts |= {"amount": event.amount, "reason": event.grounds.in_words()}
        case DebtSettled():
            facts = {"kind": f"debt-{event.how}"}
            facts |= {"amount": event.amount, "reason": event.grounds.in_words()}
        case TransferSettled() | TransferReleased():
            return [_row(transaction, entry, **_transfer(event, player))]
        case LimitSet() | ExclusionBegun() | ExclusionEnded():
            currency = Currency(player["currency"], player["exponent"])
            described = _restraint(event, currency) | {"text": _text_for(transaction, entry)}
            return [_row(transaction, entry, player=player["id"], **described)]
        case LimitConfirmed() | ReturnRequested() | RealityCheckChosen():
            described = describe_consent(event, Currency(player["currency"], player["exponent"]))
            described["text"] = _text_for(transaction, entry)
            return [_row(transaction, entry, player=player["id"], **described)]
        case AccountTextsErased(count, reason):
            facts = {"kind": "erasure", "subject": "reasons and addresses", "reason": reason}
            facts |= {"before": f"{count} kept", "after": "none kept"}
            return [_row(transaction, entry, player=player["id"], **facts)]
        case _:
            return []
    if not is_real(player):
        if facts["kind"].startswith("large-"):
            return []
        facts["kind"] += " (test account)" if player["test"] else " (play money)"
    currency, owed = Currency(player["currency"], player["exponent"]), player["debt"]
    change = -event.amount if isinstance(event, DebtSettled) else getattr(event, "debt", 0)
    facts |= {
        "player": player["id"],
        "currency": currency.code,
        "before": _balance_text(currency, player["balance"], owed),
        "after": _balance_text(currency, event.balance, owed + change),
    }
    return [_row(transaction, entry, **facts)]


def _transfer(event: TransferSettled | TransferReleased, player: Row) -> Row:
    currency, owed = Currency(player["currency"], player["exponent"]), player["owed"]
    facts = {"player": player["id"], "subject": event.transfer, "reason": event.grounds.in_words()}
    marked = "" if is_real(player) else " (test account)"
    if isinstance(event, TransferReleased):
        return facts | {"kind": f"transfer-released{marked}", "after": "to be sent again"}
    return facts | {
        "kind": f"transfer-settled{marked}",
        "currency": currency.code,
        "amount": event.amount,
        "before": f"owed {currency.format(owed)}",
        "after": f"owed {currency.format(owed - event.amount)}",
    }


def _restraint(event: LimitSet | ExclusionBegun | ExclusionEnded, currency: Currency) -> Row:
    if isinstance(event, ExclusionEnded):
        facts = {
            "kind": "exclusion-ended",
            "reason": event.grounds.in_words(),
            "after": "not excluded",
        }
        return facts | {
            "subject": "exclusion",
            "before": f"excluded since {rfc3339(event.since_ms)}",
        }
    if isinstance(event, ExclusionBegun):
        kind, subject, earlier = "exclusion", "exclusion", event.before_until_ms
        before = f"excluded until {rfc3339(earlier)}" if earlier else "not excluded"
        term = "indefinitely, and at least " if event.indefinite else ""
        after = f"excluded {term}until {rfc3339(event.until_ms)}, by the {event.requested_by}"
        if event.return_wait_ms:
            before = "excluded" if earlier else before
            after = f"self-excluded until {rfc3339(event.until_ms)}, {UNTIL_RETURN}"
    else:
        kind, subject = (
            "limit",
            f"the {event.requested_by}'s {event.kind} limit for a {event.period}",
        )
        before, after = limit_amounts(event.before, event.after, currency)
        if event.waits_until_ms:
            after = f"{before} until {rfc3339(event.waits_until_ms)}, then {after}"
            after += " if the player confirms it" if event.needs_confirmation else ""
    return {
        "kind": kind,
        "subject": subject,
        "reason": event.reason,
        "before": before,
        "after": after,
    }


def of_house(transaction: Transaction, entry: Entry) -> list[Row]:
    house, event = transaction.house, entry.recorded.event
    facts: dict[str, Any]
    match event:
        case RulesPublished() if earlier := house.games.get(event.game):
            facts = _differences(json.loads(earlier.text), json.loads(event.text))
            facts |= {"kind": "rules", "subject": f"{event.game} version {event.version}"}
        case RulesPublished():
            facts = {"kind": "rules", "subject": f"{event.game} version {event.version}"}
            facts["after"] = f"digest {event.digest}"
        case GameWithdrawn():
            facts = {
                "kind": "rules",
                "subject": event.game,
                "before": "dealt",
                "after": "withdrawn",
            }
        case PolicyPublished():
            earlier_policy = msgspec.to_builtins(house.policy) if house.policy_version else {}
            facts = _differences(earlier_policy, msgspec.to_builtins(event.policy))
            facts["kind"] = "policy"
        case DeskRulesPublished(rules):
            earlier_rules = msgspec.to_builtins(house.desk_rules) or {}
            facts = _differences(earlier_rules, msgspec.to_builtins(rules)) | {"kind": "desk-rules"}
        case TermsPublished(terms):
            facts = _differences(msgspec.to_builtins(house.terms), msgspec.to_builtins(terms))
            facts |= {"kind": "policy", "subject": "terms of player protection"}
        case SwitchSet():
            before = "off" if event.name in house.stops else "on"
            after = "on" if event.enabled else "off"
            facts = {"kind": "switch", "subject": event.name, "reason": event.reason}
            facts |= {"before": before, "after": after}
        case KeyCreated():
            facts = {"kind": "key-created", "subject": event.key_id}
            facts["after"] = f"{event.role}: {event.name}"
        case KeyRevoked():
            key = house.keys[event.key_id]
            facts = {"kind": "key-revoked", "subject": key.id, "after": "revoked"}
            facts["before"] = f"{key.role}: {key.name}"
        case SigningKeyReplaced():
            facts = {"kind": "signing-key", "before": house.signing_keys[-1].verifier_key}
            facts |= {"after": event.verifier_key, "reason": None if event.handover else "lost"}
        case MasterKeyReplaced():
            facts = {"kind": "master-key", "before": house.key_id, "after": event.key_id}
        case LogRestored():
            facts = {"kind": "restore", "reason": event.grounds.in_words(), "before": house.origin}
            facts |= {"subject": _loss_in_words(event.entries_lost), "after": event.origin}
        case ClockStepped(server, reading):
            facts = {"kind": "clock-step", "subject": server, "after": in_words(reading)}
        case ClockReturned(server):
            facts = {"kind": "clock-returned", "subject": server, "after": "the clocks agree"}
        case ClockAccepted(server, reading, grounds):
            facts = {"kind": "clock-accepted", "subject": server, "reason": grounds.in_words()}
            facts |= {"before": rfc3339(reading.kept_ms), "after": rfc3339(reading.wall_ms)}
        case ClockCorrected(first_day, _, last_annulled, grounds):
            facts = {"kind": "clock-corrected", "reason": grounds.in_words()}
            facts["subject"] = f"the commands from {first_day} on"
            if last_annulled:
                facts |= {"before": f"{first_day} to {last_annulled} closed", "after": "reopened"}
        case EraMoved(era):
            facts = {"kind": "clock-corrected", "subject": f"gaming days in {era.zone}"}
            facts["before"] = f"from {house.calendar.eras[-1].first_day}"
            facts["after"] = f"from {era.first_day}"
        case AlarmRaised():
            facts = {"kind": "signer-stopped", "reason": event.reason}
        case AlarmCleared(grounds=Grounds() as grounds):
            facts = {
                "kind": "alarm-dismissed",
                "subject": event.signer,
                "reason": grounds.in_words(),
            }
        case AlarmCleared():
            facts = {"kind": "signer-resumed", "subject": event.signer}
        case LogVerified():
            facts = {"kind": "verification-failed" if event.failures else "verification"}
            facts |= {"subject": f"{event.entries} entries", "reason": event.first_failure}
        case SignedIn():
            facts = {"kind": "sign-in", "subject": entry.recorded.stream}
            facts["after"] = f"signed in until {rfc3339(event.expires_at_ms)}"
            facts["text"] = _text_for(transaction, entry)
        case SignedOut():
            facts = {"kind": "sign-out", "subject": entry.recorded.stream, "after": "signed out"}
        case SignInsFailed():
            attempts = "1 attempt" if event.attempts == 1 else f"{event.attempts} attempts"
            facts = {"kind": "sign-in-failed", "subject": attempts}
            facts["reason"] = f"wrong or revoked keys, since {rfc3339(event.since_ms)}"
        case WebhookRestarted():
            facts = {"kind": "webhook-restarted", "subject": event.name}
            facts |= {"reason": event.grounds.in_words(), "after": f"from cursor {event.cursor}"}
        case ServerStarted():
            facts = {"kind": "start", "subject": entry.recorded.stream}
            facts["after"] = f"Pitledger {event.software_version}"
        case ServerStopped():
            facts = {"kind": "stop", "subject": entry.recorded.stream}
        case _:
            if not (facts := describe_desk_event(entry.recorded) or describe_upkeep(event) or {}):
                return []
    return [_row(transaction, entry, **facts)]


def _row(transaction: Transaction, entry: Entry, **facts: Any) -> Row:
    command = transaction.command
    key = transaction.house.keys.get(command.actor or "")
    who = f"{command.role}: {key.name} ({key.id})" if key else command.role
    when = {"position": entry.position, "day": transaction.day, "at_ms": transaction.at_ms}
    by = {"who": who, "command_position": transaction.position}
    return when | by | {"kind": ""} | _BLANK | facts


def _text_for(transaction: Transaction, entry: Entry) -> str | None:
    """The digest of the text that was kept directly after the event, if one was."""
    at = bisect_right(transaction.entries, entry.position, key=lambda each: each.position)
    for _, following in transaction.entries[at : at + 1]:
        if following.stream == entry.recorded.stream and isinstance(following.event, TextKept):
            return following.event.digest
    return None


def _loss_in_words(entries: int) -> str:
    if not entries:
        return "no entry is known to be lost"
    return f"at least {entries:,} {'entry' if entries == 1 else 'entries'} lost"


def _reason_in(transaction: Transaction) -> str | None:
    for _, recorded in transaction.entries:
        if isinstance(recorded.event, VoidExplained):
            return recorded.event.grounds.in_words()
        if isinstance(recorded.event, PaymentReversed | PaymentPartlyReversed | PaymentReinstated):
            return recorded.event.reason
    return None


def _balance_text(currency: Currency, balance: int, debt: int) -> str:
    owing = f", debt {currency.format(debt)}" if debt else ""
    return f"balance {currency.format(balance)}{owing}"


def _differences(before: dict[str, Any], after: dict[str, Any]) -> dict[str, Any]:
    old, new = dict(_settings_in(before)), dict(_settings_in(after))
    return {
        end: "; ".join(f"{key} = {value}" for key, value in this.items() if that.get(key) != value)
        or None
        for end, this, that in (("before", old, new), ("after", new, old))
    }


def _settings_in(section: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for name, value in section.items():
        if isinstance(value, dict):
            yield from _settings_in(value, f"{prefix}{name}.")
        else:
            yield prefix + name, json.dumps(value, ensure_ascii=False)
