// A notice in a line of words. Its dialog has the exact fields.
import { money, sentence, words } from "../../../lib/format.js";
import { zonedTime } from "../../../lib/time.js";
import { gameTitle } from "../../session.js";
import { statusOf } from "../players/account.js";

const term = (indefinite, until) => (indefinite ? "indefinitely" : `until ${zonedTime(until)}`);

const round = ({ game, staked, paid }, cash) => `${gameTitle(game)}: staked ${cash(staked)}, paid ${cash(paid)}`;
const payment = ({ direction, amount }, cash) => `${direction} of ${cash(amount)}`;
const reversal = ({ direction, amount, payment_amount: whole }, cash) => `${cash(amount)} of a ${direction} of ${cash(whole)}`;
const exclusion = ({ indefinite, until, self_exclusion: isOwn }) =>
  isOwn && indefinite ? `self-excluded until at least ${zonedTime(until)}` : `excluded ${term(indefinite, until)}`;
const alert = ({ kind, severity, subject }) => `${words(kind)} (${severity})${subject ? `: ${subject}` : ""}`;

function limit({ kind, period, requested_by: party, after, takes_effect_at: from }, cash) {
  return `the ${party}’s ${kind} limit for a ${period}: ${after === null ? "none" : cash(after)} from ${zonedTime(from)}`;
}

const SUMMARIES = {
  "round.settled": round,
  "round.voided": round,
  "payment.requested": payment,
  "payment.confirmed": payment,
  "payment.cancelled": payment,
  "payment.reversed": reversal,
  "payment.reinstated": reversal,
  "balance.adjusted": ({ amount }, cash) => cash(amount, { signed: true }),
  "limit.set": limit,
  "limit.requested": (data, cash) => `${limit({ ...data, takes_effect_at: data.may_confirm_at }, cash)}, if they confirm it`,
  "status.changed": statusOf,
  "exclusion.begun": exclusion,
  "exclusion.carried": exclusion,
  "exclusion.imported": exclusion,
  "exclusion.ended": () => "no longer excluded",
  "exclusion.withdrawn": ({ left_indefinite: indefinite, left_until: until }) =>
    until ? `still excluded ${term(indefinite, until)}` : "no longer excluded",
  "exclusion.return_requested": ({ returns_at: at, stays_excluded: stays }) =>
    `the self-exclusion ends at ${zonedTime(at)}${stays ? ", but another goes on" : ""}`,
  "day.closed": ({ day }) => `gaming day ${day}`,
  "day.totals": ({ day, ggr }, cash) => `gaming day ${day}: GGR ${cash(ggr)}`,
  "day.corrected": ({ first_day: day }) => `booked again from ${day}`,
  "alert.raised": alert,
  "alert.cleared": alert,
  "log.restored": ({ entries_lost: lost }) => `entries known to be lost: ${lost}`,
};

export const TYPES = Object.keys(SUMMARIES);

export const summaryOf = ({ type, data }) =>
  sentence(SUMMARIES[type]?.(data, (amount, options) => money(amount, data.currency, options)) ?? "");
