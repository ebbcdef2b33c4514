// A seat at a shared table: its commands, and the stream that keeps it live.
import { randomHex } from "../lib/api.js";
import { betFault } from "./bets.js";
import { memory, remember } from "./memory.js";
import { holdTo, pledge } from "./proof.js";
import { showRound } from "./rounds.js";
import { api, command, loadAccount } from "./server.js";
import { gameNamed, ownSeat, state, update } from "./state.js";

const RECONNECT_MS = 1500;
// The server sends a comment every 15 seconds, so a longer silence is a dead connection.
const SILENCE_MS = 25_000;

const atTable = async (verb, body) =>
  showTable(await command(`/v1/tables/${state.table.id}/${verb}`, body));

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

/** Chips gather in a draft, so that quick clicks all count and a bet can grow to the minimum. */
export function addToDraft(amount) {
  update({ draft: (state.draft ?? ownSeat().bet ?? 0) + amount });
}

export async function offerDraft() {
  const amount = state.draft;
  if (amount === null || betFault(gameNamed(state.table.game), amount)) return;
  try {
    await atTable("bet", { amount, ...seeds() });
  } finally {
    if (state.draft === amount) update({ draft: null });
  }
}

export function clearBet() {
  update({ draft: null });
  return atTable("clear");
}

export const repeatBet = () => atTable("repeat", seeds());
export const pressDeal = () => atTable("deal");
export const leaveTable = () => atTable("leave");

/** Follows the table until `signal` aborts or the seat is lost. */
export async function watchTable(id, signal) {
  while (!signal.aborted && state.table?.id === id) {
    try {
      await readStream(id, signal);
    } catch (problem) {
      if (signal.aborted) break;
      const seatIsGone = [404, 409].includes(problem.status);
      update(seatIsGone ? { table: null, refusal: { code: "not-seated" } } : { streamLost: true });
    }
    await new Promise((resolve) => setTimeout(resolve, RECONNECT_MS));
  }
  update({ streamLost: false });
}

async function readStream(id, signal) {
  const body = await api.open(`/v1/tables/${id}/stream`, signal);
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  update({ streamLost: false });
  for (let unread = ""; ;) {
    const watchdog = setTimeout(() => reader.cancel(), SILENCE_MS);
    const { value, done } = await reader.read().finally(() => clearTimeout(watchdog));
    if (done) return;
    const lines = (unread + value).split("\n");
    unread = lines.pop();
    for (const line of lines) {
      if (state.table?.id !== id) return;
      if (line.startsWith("data: ")) await onChange(JSON.parse(line.slice("data: ".length)));
    }
  }
}

async function onChange(table) {
  if (!table.seat && !state.busy) update({ refusal: { code: "not-seated" } });
  await showTable(table);
  const { round } = table;
  const isOpen = round?.status === "open";
  // Others' moves deal this seat in and settle its bet.
  const moneyMoved =
    round?.seat &&
    (round.balance !== state.account.balance || isOpen !== Boolean(state.account.open_round));
  if (moneyMoved) await loadAccount();
}
