// The live stream that keeps a shared table up to date.
import { showTable } from "./seating.js";
import { api, loadAccount } from "./server.js";
import { ownSeat, state, update } from "./state.js";

const RECONNECT_MS = 1500;
// The server sends a comment every 5 seconds, so missing two means a dead connection.
const SILENCE_MS = 12_000;

/** Follows the table until `signal` aborts or the seat is lost. */
export async function watchTable(id, signal) {
  const isWanted = () => !signal.aborted && state.table?.id === id;
  while (isWanted()) {
    try {
      await readStream(id, signal);
    } catch (problem) {
      if (isWanted() && [404, 409].includes(problem.status)) await loseSeat();
    }
    if (!isWanted()) break;
    update({ streamLost: true });
    await new Promise((resolve) => setTimeout(resolve, RECONNECT_MS));
  }
}

async function readStream(id, signal) {
  const body = await api.open(`/v1/tables/${id}/stream`, signal);
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  const hangUp = () => reader.cancel().catch(() => {});
  try {
    for (let unread = ""; ; ) {
      const watchdog = setTimeout(hangUp, SILENCE_MS);
      const { value, done } = await reader.read().finally(() => clearTimeout(watchdog));
      if (done) return;
      const lines = (unread + value).split("\n");
      unread = lines.pop();
      for (const line of lines) {
        if (state.table?.id !== id) return;
        if (line.startsWith("data: ")) await onChange(JSON.parse(line.slice("data: ".length)));
      }
    }
  } finally {
    hangUp();
  }
}

async function loseSeat() {
  update({ table: null, draft: null, refusal: { code: "not-seated" } });
  await Promise.allSettled([loadAccount()]);
}

async function onChange(table) {
  const wasLost = state.streamLost;
  update({ streamLost: false });
  if (!table.seat && !state.busy) update({ refusal: { code: "not-seated" } });
  await showTable(table);
  const { round } = table;
  const isPlaying = round?.status === "open" && round.seat !== null;
  // Others' moves deal this seat in and settle its bet.
  const moneyMoved =
    round &&
    (round.balance !== state.account.balance ||
      isPlaying !== (state.account.open_round === round.id));
  // A wallet gets back a bet that the table has dropped.
  const wasReturned = state.account.secured > 0 && !ownSeat()?.bet && !state.account.open_round;
  if (moneyMoved || wasReturned || wasLost) await loadAccount();
}
