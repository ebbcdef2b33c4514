// All that the page knows. Cards and money get here only from the server's answers.
import { useEffect, useLayoutEffect, useState } from "../lib/view.js";

const SIGNED_OUT = {
  caller: null,
  account: null,
  visit: null,
  round: null,
  sharedRound: null,
  table: null,
  draft: null,
  refusal: null,
  busy: false,
  unanswered: null,
  slowRequests: 0,
  isOutOfDate: false,
  streamLost: false,
  isDealing: false,
};

export const state = {
  ...SIGNED_OUT,
  phase: "starting",
  games: [],
  withdrawn: [],
  clockOffset: 0,
};
const listeners = new Set();

export function update(changes) {
  Object.assign(state, changes);
  listeners.forEach((listener) => listener({}));
}

export const reset = (changes) => update({ ...SIGNED_OUT, ...changes });

/** The root uses this, and so everything is drawn again after any change. */
export function useUpdates() {
  const [, redraw] = useState();
  useLayoutEffect(() => {
    listeners.add(redraw);
    return () => listeners.delete(redraw);
  }, []);
}

/** The server's time, ticking. The browser's own clock may be wrong by any amount. */
export function useServerTime() {
  const [, tick] = useState();
  useEffect(() => {
    const timer = setInterval(() => tick({}), 250);
    return () => clearInterval(timer);
  }, []);
  return Date.now() + state.clockOffset;
}

/** A withdrawn game leaves the lobby, but its open round can still be finished. */
export const gameNamed = (id) =>
  [...state.games, ...state.withdrawn].find((game) => game.id === id);
export const limitsOf = (game) => game.currency_limits[state.account.currency] ?? game.limits;
export const ownSeat = () => state.table?.seats.find(({ seat }) => seat === state.table.seat);
