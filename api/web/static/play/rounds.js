// Playing a round: the bet, the actions, and finding the round again after a reload.
import { randomHex } from "../lib/api.js";
import { sum } from "./bets.js";
import { holdOutcome } from "./dealing.js";
import { memory, remember } from "./memory.js";
import { holdTo, pledge, witness } from "./proof.js";
import { api, command } from "./server.js";
import { gameNamed, state, update } from "./state.js";

/** A player may keep a seat while playing alone, so each kind of round has its own place. */
export async function showRound(round) {
  const kind = round.table ? "sharedRound" : "round";
  const before = state[kind];
  if (before?.id === round.id && before.step > round.step) return;
  update({ [kind]: round });
  const dealt = holdOutcome(before, round);
  if (round.seat !== null && !gameNamed(round.game)) {
    const game = await api.get(`/v1/rounds/${round.id}/rules`);
    update({ withdrawn: [...state.withdrawn, game] });
  }
  if (round.seat === null) return;
  if (round.status === "open") remember({ unfinished: round.id });
  else if (round.id === memory.unfinished) remember({ unfinished: null });
  await witness(round);
  await dealt;
}

export async function deal(game, bets) {
  const pledged = pledge(state.account.commitment, game);
  const body = {
    game: game.id,
    bets: Object.entries(bets).map(([spot, amount]) => ({ spot, amount })),
    client_seed: pledged.clientSeed,
    commitment: pledged.commitment,
  };
  remember({ slip: { body, pledged, key: randomHex() } });
  await sendSlip().catch((problem) => {
    throw Object.assign(problem, { bet: { game, stake: sum(Object.values(bets)) } });
  });
  remember({ lastBets: { ...memory.lastBets, [game.id]: bets } });
}

async function sendSlip() {
  const { body, pledged, key } = memory.slip;
  try {
    const round = await command("/v1/rounds", body, key);
    holdTo(round, pledged);
    await showAnswer(round);
  } finally {
    remember({ slip: null });
  }
}

export async function act(round, action, details) {
  const body = { action, step: round.step, ...details };
  await showAnswer(await command(`/v1/rounds/${round.id}/actions`, body));
}

/** The answer's balance is shown at once, in case the network drops before the account is read. */
async function showAnswer(round) {
  await showRound(round);
  update({ account: { ...state.account, balance: round.balance } });
}

/**
 * A bet was on its way when the page went. While its commitment stands it was not taken, and is
 * dropped. Otherwise its key fetches the answer, and the stale commitment bars a second bet.
 */
export async function recoverSlip() {
  if (!memory.slip) return;
  if (memory.slip.pledged.commitment === state.account.commitment) return remember({ slip: null });
  await sendSlip().catch((problem) => {
    if (problem.status !== 409) throw problem;
  });
}

/** The house, another tab or an admin may have moved the round on, voided it or opened another. */
export async function catchUpWithRounds() {
  for (const id of new Set([state.round?.id, memory.unfinished, state.account.open_round])) {
    if (!id) continue;
    const shown = state.round;
    const round = await api.get(`/v1/rounds/${id}`);
    // A move that was answered meanwhile is the later news.
    if (state.round === shown) await showRound(round);
  }
}
