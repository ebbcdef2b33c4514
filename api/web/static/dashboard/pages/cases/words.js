import { count, words } from "../../../lib/format.js";

export const KINDS = {
  "aml.little-play": "Withdrawal after little play",
  "aml.offsetting-bets": "Offsetting bets",
  "aml.split-sums": "Split sums",
  "aml.cumulative-sums": "Large or cumulative sums",
  "aml.other-method": "Payout by another method",
  "aml.suspicion": "Suspicion of laundering",
  "harm.chasing-losses": "Chasing losses",
  "harm.rising-deposits": "Rising deposits",
  "harm.night-play": "Night play",
  "harm.long-visit": "Long visit",
  "harm.cancelled-withdrawals": "Cancelled withdrawals",
  "harm.repeated-refusals": "Repeated refusals",
  "harm.net-deposits": "Net deposits",
  "harm.net-losses": "Net losses",
  "harm.concern": "Concern about harm",
  interaction: "Interaction",
  complaint: "Complaint",
  note: "Note",
};

export const OUTCOMES = {
  "no-action": "No action was needed",
  contacted: "The player was contacted",
  restricted: "The account was restricted",
  reported: "Reported to the authorities",
  upheld: "The complaint was upheld",
  "not-upheld": "The complaint was not upheld",
  resolved: "Resolved in another way",
};

export const kindName = (kind) => KINDS[kind] ?? words(kind);
export const isConfidential = (kind) => kind.startsWith("aml.");

export const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

export function duration(seconds) {
  if (seconds < 60) return "under a minute";
  if (seconds < 3600) return counted(Math.floor(seconds / 60), "minute");
  return seconds < 2 * 86_400 ? counted(Math.floor(seconds / 3600), "hour") : counted(Math.floor(seconds / 86_400), "day");
}
