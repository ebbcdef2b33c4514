// The server's refusals, in words for a player.
import { money, sentence, words } from "../lib/format.js";
import { zonedTime } from "../lib/time.js";
import { api, own } from "./server.js";

const WORDS = {
  "insufficient-funds": "Your balance does not cover that.",
  "limit-exceeded": "That would take you past one of your limits.",
  excluded: "You are excluded from play. You can still withdraw your balance.",
  "reality-check-due": "It is time to look at how long you have played.",
  "too-soon": "There is a short pause between rounds. Try again in a moment.",
  "round-open": "A round is under way, and must end first.",
  "stale-step": "The round had moved on. This is how it stands now.",
  "illegal-action": "That is no longer possible. This is how the round stands now.",
  "stale-commitment": "The shoe changed before your bet was taken. Please bet again.",
  "rules-changed": "The rules changed before the deal. Please read them and bet again.",
  "bet-expired": "The table was out of service, so your bet was not taken. Please bet again.",
  "game-disabled": "This game is closed for now.",
  "seated-elsewhere": "You have a seat at another table. Leave that one first.",
  "table-full": "Every seat at that table is taken.",
  "table-closed": "Everyone has left that table.",
  "wrong-currency": "That table plays in another currency.",
  "not-seated": "You no longer have a seat. One that goes without a bet for long is given up.",
  "no-bet": "Place a bet first.",
  "no-answer": "The casino cannot be reached. Check your connection and try again.",
  "session-ended":
    "Your session has ended. To carry on, open the games again from your casino’s site. " +
    "Your balance is kept, and the house finishes a round that you do not come back to.",
  unauthenticated: "That token is not known here. Open the games again from your casino’s site.",
  "staff-key": "That is a staff key. Playing takes a player’s session token.",
  "no-guests":
    "This casino does not admit guests. Sign in at its own site, which will bring you here. " +
    "If you run it, put guests = true in pitledger.toml.",
  "no-invitation": "No open table has that invite code.",
};

export const inWords = (refusal) =>
  refusal.words ?? WORDS[refusal.code] ?? `${sentence(refusal.message ?? words(refusal.code))}.`;

const SPANS = { day: "24 hours", week: "7 days", month: "30 days" };

/** Looks up the limit or the exclusion that stands in the way. */
export async function withParticulars(problem) {
  if (problem.code === "limit-exceeded") {
    const limits = (await api.get(own("/limits"))).items.filter(({ kind }) => kind !== "deposit");
    const [tightest] = limits.sort((one, other) => one.remaining - other.remaining);
    if (!tightest) return problem;
    const { kind, amount, period, remaining, currency } = tightest;
    const limit = `${kind} limit of ${money(amount, currency)} in ${SPANS[period]}`;
    return { words: `That would pass your ${limit}. You have ${money(remaining, currency)} left.` };
  }
  if (problem.code === "excluded") {
    const [exclusion] = (await api.get(own("/exclusions"))).items;
    if (!exclusion) return problem;
    const span = exclusion.indefinite ? "with no end date" : `until ${zonedTime(exclusion.until)}`;
    return { words: `You are excluded from play ${span}. You can still withdraw your balance.` };
  }
  return problem;
}
