// Holds the server to what it showed before the bet. Each round is checked against the commitment
// and the seed that this browser remembered, never against those that the server repeats.
import { checkRound } from "../felt/fairness.js";
import { randomHex } from "../lib/api.js";
import { memory, remember } from "./memory.js";
import { gameNamed, update } from "./state.js";

const MOST_RECORDS = 200;

const failed = (reason) => ({ verdict: "failed", reason });

/** A seed that the player chose serves only the commitment that was on show. Empty is none. */
export function chooseSeed(commitment, seed) {
  remember({ chosen: seed ? { commitment, seed } : null });
  if (memory.offered?.commitment === commitment) remember({ offered: null });
  update({});
}

export const chosenSeed = (commitment) =>
  memory.chosen?.commitment === commitment ? memory.chosen.seed : null;

/** The player's own client seed, or else a new one, made only now that the commitment is known. */
export function pledge(commitment, game) {
  const { rules, rules_digest: digest } = game;
  return { commitment, clientSeed: chosenSeed(commitment) ?? randomHex(), decks: rules.decks, digest };
}

export const recordOf = (roundId) => memory.records?.[roundId];

function record(roundId, changes) {
  const records = { ...memory.records, [roundId]: { ...recordOf(roundId), ...changes } };
  remember({ records: Object.fromEntries(Object.entries(records).slice(-MOST_RECORDS)) });
}

export function holdTo(round, pledged) {
  if (!recordOf(round.id)?.pledged) record(round.id, { pledged });
}

/** Notes what the round shows, and once it has ended gives the verdict. A failure is final. */
export async function witness(round) {
  const { shown = [], step = 0, check } = recordOf(round.id) ?? {};
  const isOldNews = round.status === "open" && round.step < step;
  if (isOldNews || check?.verdict === "failed") return;
  const fault = contradiction(round, shown);
  record(round.id, { shown: round.cards, step: round.step });
  const found = fault ?? (round.status !== "open" && (await judge(round)));
  if (!found || recordOf(round.id).check?.verdict === "failed") return;
  record(round.id, { check: found });
  if (found.verdict === "failed") remember({ alarm: { round: round.id, reason: found.reason } });
  update({});
}

function contradiction(round, shown) {
  const changed = shown.findIndex((card, place) => card && card !== round.cards[place]);
  if (changed >= 0) return failed(`Card ${changed + 1} changed after it was shown.`);
  // The felt draws the hands, while the seeds vouch for the list of cards.
  const drawn = [...round.cards];
  for (const card of round.hands.flatMap((hand) => hand.cards)) {
    if (!drawn.includes(card)) return failed(`A hand holds ${card}, which was not drawn.`);
    drawn.splice(drawn.indexOf(card), 1);
  }
  if (round.status === "settled" && round.cards.includes(null)) {
    return failed("A card was never turned over.");
  }
  return null;
}

async function judge(round) {
  const { pledged } = recordOf(round.id);
  const dealt = { serverSeed: round.fairness.server_seed, cards: round.cards };
  if (!pledged) return judgeOnTrust(round, dealt);

  // At a shared table the other seats' seeds are known only from the server.
  const seats = [...new Set(round.wagers.map(({ seat }) => seat))].sort();
  const seeds = pledged.table ? round.fairness.client_seed.split(",") : [pledged.clientSeed];
  if (pledged.table && seeds[seats.indexOf(round.seat)] !== pledged.clientSeed) {
    return failed("Your seed was left out of the shuffle.");
  }
  const check = await checkRound({ ...pledged, ...dealt, clientSeed: seeds.join() });
  return check.verdict === "failed" && round.rules_digest !== pledged.digest
    ? failed(`${check.reason} The rules were changed after this page showed them.`)
    : check;
}

async function judgeOnTrust(round, dealt) {
  const unchecked = (reason) => ({ verdict: "unchecked", reason });
  const game = gameNamed(round.game);
  if (game?.rules_digest !== round.rules_digest) {
    return unchecked("This round was dealt under earlier rules. Its receipt can still be checked.");
  }
  const { commitment, client_seed: clientSeed } = round.fairness;
  const check = await checkRound({ commitment, clientSeed, decks: game.rules.decks, ...dealt });
  return check.verdict === "verified"
    ? unchecked("The cards follow from the seeds, but this tab did not see them before the bet.")
    : check;
}
