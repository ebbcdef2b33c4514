// Which limit, exclusion or lack of money stands in a player's way, in the same words everywhere.
import { useLoad } from "../lib/loading.js";
import { Notice } from "../lib/ui.js";
import { html } from "../lib/view.js";
import { cash, needsInWords } from "./bets.js";
import { inWords } from "./refusals.js";
import { AskToReturn, exclusionInWords } from "./returning.js";
import { api, own } from "./server.js";
import { state } from "./state.js";

const SPANS = { day: "24 hours", week: "7 days", month: "30 days" };

const limitInWords = ({ kind, amount, period }) =>
  `${kind} limit of ${cash(amount)} in ${SPANS[period]}`;

/** Why an action costs too much, from a round's `allowance`. It can follow a colon. */
export function boundInWords({ amount, set_by: setBy, limit }) {
  if (setBy === "exclusion") return "you are excluded from play, and can only finish this round.";
  if (setBy === "status") return "your account is frozen, so you can only finish this round.";
  return `your ${limit ? limitInWords(limit) : "balance"} leaves ${cash(amount)}.`;
}

async function limitPassed() {
  const limits = (await api.get(own("/limits"))).items.filter(({ kind }) => kind !== "deposit");
  const [limit] = limits.sort((one, other) => one.remaining - other.remaining);
  return (
    limit && `That would pass your ${limitInWords(limit)}. You have ${cash(limit.remaining)} left.`
  );
}

export const readExclusion = async () => (await api.get(own("/exclusions"))).items[0] ?? null;

function exclusion(found) {
  if (!found) return null;
  const { wallet, status } = state.account;
  const money = wallet || status === "frozen" ? "Your balance stays with your casino." : "You can still withdraw your balance.";
  return `${exclusionInWords(found)} ${money}`;
}

/** Looks up the limit or exclusion behind a refusal. `bet` is `{ game, stake }`, if it was one. */
export async function withParticulars(refusal) {
  const { code, bet } = refusal;
  const lookUp = { "limit-exceeded": limitPassed, excluded: () => readExclusion().then(exclusion) }[code];
  const words = (await lookUp?.()) ?? inWords(refusal);
  const isAboutMoney = ["limit-exceeded", "insufficient-funds"].includes(code);
  const needs = bet && isAboutMoney && needsInWords(bet.game, bet.stake);
  return { code, words: needs ? `${needs} ${words}` : words };
}

/** The words for a refusal of which only the code is known, such as a seat's `sat_out`. */
export function RefusalWords({ code }) {
  const { data } = useLoad(() => withParticulars({ code }), [code]);
  return inWords(data ?? { code });
}

/** Tells an excluded or frozen player before they try to bet. It draws nothing for anyone else. */
export function Barred() {
  const { data, reload } = useLoad(readExclusion, []);
  const frozen = state.account.status === "frozen" && inWords({ code: "account-frozen" });
  const unlessTold = (code, text, more) => text && state.refusal?.code !== code && html`<${Notice} tone="warn">${text}${more}<//>`;
  const wayBack = data?.may_ask_to_return && html`<${AskToReturn} onAsked=${reload} />`;
  return html`${unlessTold("excluded", exclusion(data), wayBack)}${unlessTold("account-frozen", frozen)}`;
}
