// A transfer in words, for the Wallets page and the replay viewer alike.
import { words } from "../../../lib/format.js";

export const KINDS = { debit: "Debit", credit: "Credit", rollback: "Rollback", finish: "End of round" };

/** Each is [label, tone]. */
export const STATES = {
  pending: ["Pending", "warn"],
  held: ["Held", "bad"],
  refused: ["Refused", "bad"],
  secured: ["Secured", "info"],
  confirmed: ["Confirmed", "good"],
  delivered: ["Delivered", "good"],
  "rolled-back": ["Rolled back"],
  "settled-by-hand": ["Settled by hand", "info"],
};

const PURPOSES = {
  stake: "a stake",
  raise: "a raise",
  "table-bet": "a table bet",
  debt: "a debt",
  win: "a win",
  refund: "a void",
};

// Each can follow "The wallet says that".
const REFUSALS = {
  "insufficient-funds": "the player has too little money",
  "unknown-player": "it does not know the player",
  "bet-limit-reached": "the player has reached a betting limit",
  "largest-bet-exceeded": "the bet is above its largest",
  "game-forbidden": "the player may not play this game",
  "player-disabled": "the player’s account is disabled",
  "country-restricted": "the game is not allowed in the player’s country",
  "currency-not-allowed": "the player may not use this currency",
  "bad-request": "the request is not valid",
  "wrong-signature": "the signature is wrong, so check the shared secret",
  "rolled-back": "this was rolled back already",
};

const CAUSES = {
  "no-answer": "The wallet did not answer the debit.",
  refused: "The wallet refused the debit, but may have booked an earlier try.",
  deadline: "The debit was still open at its deadline.",
  "not-dealt": "The round could no longer be dealt.",
  "not-staked": "The money was not staked after all.",
};

/** "Credit for a win". */
export function titleOf({ kind, purpose }) {
  if (kind === "finish") return KINDS.finish;
  return `${KINDS[kind]} ${kind === "rollback" ? "of" : "for"} ${PURPOSES[purpose] ?? purpose}`;
}

export const refusalOf = ({ code }) =>
  Object.hasOwn(REFUSALS, code)
    ? `The wallet says that ${REFUSALS[code]}.`
    : `The wallet’s reason: ${words(code).toLowerCase()}.`;

/** Why it is in its state, if that needs saying. */
export function explanationOf(transfer) {
  const { state, cause, is_queued: isQueued } = transfer;
  if (state === "refused") return refusalOf(transfer);
  if (state === "held") return "The log was restored, so it is not sent until an admin releases it.";
  if (state === "secured") return "Taken from the wallet, and not staked yet.";
  if (state === "pending") return isQueued ? "It is sent again until the wallet answers." : "No card is dealt until the wallet says yes.";
  return CAUSES[cause];
}

/** A report has one column for a refusal's code and a rollback's cause. */
export const reasonOf = (reason) => CAUSES[reason] ?? refusalOf({ code: reason });
