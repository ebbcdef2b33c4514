"""The rule on stakes that cancel out, in one round or across a person's accounts.

Stakes in different currencies are compared as shares of each one's `aml_amount`.
"""

from collections.abc import Iterator

from domain.desk.case import Evidence
from domain.desk.habits import MOST_EVIDENCE, Finding, Habits, Moment, Offsets
from domain.desk.person_habits import PersonHabits, Unmatched
from domain.games.baccarat import BANKER, PLAYER
from domain.protection.safeguards import MINUTE_MS
from domain.text import counted

OPPOSITE_SPOTS = {BANKER: PLAYER, PLAYER: BANKER}
MOST_UNMATCHED = 20


def note_sides(
    habits: Habits, now: Moment, round_id: str, sides: dict[str, int], person: PersonHabits | None
) -> Iterator[Finding]:
    """Notes a round's stakes on opposite spots."""
    both, across = min(sides.get(spot, 0) for spot in OPPOSITE_SPOTS), 0
    rounds: list[Evidence] = []
    spot, aml_amount = max(sides, key=sides.__getitem__), max(1, now.thresholds.aml_amount)
    if person and (left := sides[spot] - both):
        bet = Unmatched(now.at_ms, now.player, spot, left, aml_amount, (round_id,))
        across, rounds = _match(person, bet, now.rules.offsetting_minutes)
    if not (both or across):
        return
    if habits.unplayed:
        habits.unplayed.offset += 2 * both + across
    keeper = person or habits
    offsets = keeper.offsets or Offsets()
    if person and habits.offsets:
        offsets, habits.offsets = offsets.plus(habits.offsets), None
    added = Offsets(
        [(now.day, aml_amount, 2 * (both + across))],
        [*rounds, Evidence("round", round_id, now.player)],
    )
    offsets = offsets.after(now.day - now.thresholds.aml_days).plus(added)
    finding = _finding(offsets, now)
    keeper.offsets = None if finding else offsets
    if finding:
        yield finding


def _match(person: PersonHabits, bet: Unmatched, minutes: int) -> tuple[int, list[Evidence]]:
    """How much of the bet other accounts offset, and in which rounds. Remainders are kept."""
    left, rounds, kept = bet.amount, list[Evidence](), []
    for other in person.unmatched:
        if abs(bet.last_at_ms - other.last_at_ms) > minutes * MINUTE_MS:
            continue
        rest = other.amount
        if other.player != bet.player and other.spot != bet.spot:
            worth = other.amount * bet.aml_amount // other.aml_amount
            if matched := min(left, worth):
                left, rest = left - matched, other.amount * (worth - matched) // worth
                earlier = person.offset_later.get(other.player, 0)
                person.offset_later[other.player] = earlier + other.amount - rest
                rounds += [Evidence("round", each, other.player) for each in other.rounds]
        if rest:
            kept.append(other._replace(amount=rest))
    person.unmatched = _with_run(kept, bet._replace(amount=left)) if left else kept
    return bet.amount - left, rounds


def _with_run(runs: list[Unmatched], bet: Unmatched) -> list[Unmatched]:
    others = []
    for run in runs:
        if (run.player, run.spot) == (bet.player, bet.spot):
            rounds = (*run.rounds, *bet.rounds)[-MOST_EVIDENCE:]
            bet = bet._replace(amount=run.amount + bet.amount, rounds=rounds)
        else:
            others.append(run)
    return [*others, bet][-MOST_UNMATCHED:]


def _finding(offsets: Offsets, now: Moment) -> Finding | None:
    days, own = now.thresholds.aml_days, now.thresholds.aml_amount
    total = sum(amount * own // aml_amount for _, aml_amount, amount in offsets.sums)
    least = -(-own * now.rules.offsetting_percent // 100)
    if total < least:
        return None
    is_across = any(each.player != now.player for each in offsets.rounds)
    where = "across this person's accounts" if is_across else "in the same rounds"
    summary = (
        f"Stakes on Banker and on Player that offset each other, {where}, came to"
        f" {now.money(total)} in {counted(days, 'day')}. The threshold is {now.money(least)}."
    )
    since_ms = now.days_ago_ms(days)
    return Finding("aml.offsetting-bets", summary, since_ms, named=tuple(offsets.rounds))
