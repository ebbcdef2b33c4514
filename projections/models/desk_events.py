"""The significant events of the compliance desk. A case is never one, since support reads them."""

from domain.desk.approval import ApprovalGranted, ApprovalRejected, ApprovalRequested
from domain.desk.incident import IncidentCompleted, IncidentDeclared
from domain.desk.orders import grounds_of
from domain.desk.refusal import PROTECTIVE_REFUSALS, RefusalsCounted
from domain.events import Recorded
from domain.text import counted
from domain.times import rfc3339
from projections.storage.rows import Row


def describe_desk_event(recorded: Recorded) -> Row | None:
    about = {"subject": recorded.stream}
    match recorded.event:
        case ApprovalRequested(order):
            grounds = grounds_of(order)
            asked = {"after": f"{order.kind} pending", "reason": grounds and grounds.in_words()}
            return about | {"kind": "approval-requested"} | asked
        case ApprovalGranted(_, reason):
            change = {"before": "pending", "after": "approved", "reason": reason}
            return about | {"kind": "approval-granted"} | change
        case ApprovalRejected(_, reason):
            change = {"before": "pending", "after": "rejected", "reason": reason}
            return about | {"kind": "approval-rejected"} | change
        case IncidentDeclared(terms):
            period = f"{terms.game} from {rfc3339(terms.from_ms)} to {rfc3339(terms.to_ms)}"
            winnings = "kept" if terms.keep_winnings else "taken back"
            told = {"after": f"{period}; winnings are {winnings}"}
            return about | {"kind": "incident", "reason": terms.grounds.in_words()} | told
        case IncidentCompleted(standing, by_hand):
            left = f"{counted(standing, 'round')} left standing, {len(by_hand)} to settle by hand"
            return about | {"kind": "incident-completed", "after": left}
        case RefusalsCounted(player, attempt, code, count):
            after = f"{counted(count, attempt)} refused by {PROTECTIVE_REFUSALS[code]}"
            return {"kind": "refusal", "player": player, "after": after}
    return None
