// A seat at a shared table: what the page knows of it, and its commands.
import { randomHex } from "../lib/api.js";
import { betFault } from "./bets.js";
import { memory, remember } from "./memory.js";
import { holdTo, pledge } from "./proof.js";
import { showRound } from "./rounds.js";
import { api, command } from "./server.js";
import { gameNamed, ownSeat, state, update } from "./state.js";

const atTable = async (verb, body) =>
  showTable(await command(`/v1/tables/${state.table.id}/${verb}`, body));

/** An action's answer can come before the stream tells of it. */
export function latestRound() {
  const { sharedRound, table } = state;
  return sharedRound?.id === table.round?.id ? sharedRound : table.round;
}

export async function showTable(table) {
  if (table.id === state.table?.id && table.version < state.table.version) return;
  const { round } = table;
  const offered = memory.offered?.table === table.id && memory.offered;
  if (offered && round?.seat && round.id !== offered.afterRound) {
    holdTo(round, offered);
    remember({ offered: null });
  }
  const draft = table.status === "betting" ? state.draft : null;
  update(table.seat ? { table, draft } : { table: null, draft: null });
  if (round) await showRound(round);
}

export async function openTable(game, kind) {
  const table = await command("/v1/tables", { game: game.id, kind });
  remember({ invitation: { table: table.id, code: table.invite_code } });
  await showTable(table);
}

/** A guest has the code that they typed. The host can ask for it in any tab. */
export async function inviteCodeOf({ id, kind }, signal) {
  if (kind !== "group") return null;
  if (memory.invitation?.table === id) return memory.invitation.code;
  return (await api.get(`/v1/tables/${id}/invitation`, {}, signal)).invite_code;
}

export async function joinPublicTable(id) {
  await showTable(await command(`/v1/tables/${id}/join`));
}

export async function joinGroup(code) {
  const table = await api.post("/v1/tables/join", { invite_code: code }, randomHex());
  remember({ invitation: { table: table.id, code } });
  await showTable(table);
}

/** One seed serves a commitment, so it is the same whichever of the seat's bets is dealt. */
function seeds() {
  const { id, commitment, game, round } = state.table;
  if (memory.offered?.commitment !== commitment) {
    const pledged = pledge(commitment, gameNamed(game));
    remember({ offered: { ...pledged, table: id, afterRound: round?.id } });
  }
  return { commitment, client_seed: memory.offered.clientSeed };
}

async function offer(verb, terms) {
  try {
    await atTable(verb, { ...terms, ...seeds() });
  } catch (problem) {
    if (problem.code === "round-open" && !state.account.open_round) {
      problem.words = "Betting has closed for this round, so that chip was not taken.";
    }
    throw problem;
  }
}

/** Chips gather in a draft, so that quick clicks all count and a bet can grow to the minimum. */
export function addToDraft(amount) {
  update({ draft: (state.draft ?? ownSeat().bet ?? 0) + amount });
}

export async function offerDraft() {
  const amount = state.draft;
  if (amount === null || betFault(gameNamed(state.table.game), amount)) return;
  try {
    await offer("bet", { amount });
  } finally {
    if (state.draft === amount) update({ draft: null });
  }
}

export function clearBet() {
  update({ draft: null });
  return atTable("clear");
}

export const repeatBet = () => offer("repeat");
export const pressDeal = () => atTable("deal");

export async function leaveTable() {
  const before = latestRound();
  await atTable("leave");
  const round = state.sharedRound;
  // The cards may have been dealt while the request was on its way.
  const wasCutShort = round?.seat && (before?.id !== round.id || before.status === "open");
  if (wasCutShort) remember({ leftRound: round.id });
}
