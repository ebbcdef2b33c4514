// The address names the place: nothing for the lobby, a game's id, or the shared table.
import { state, update } from "./state.js";

export const SHARED_TABLE = "/table";

export const place = () => location.hash.slice(1);

export function go(to) {
  if (to !== place()) history.pushState(null, "", to ? `#${to}` : location.pathname);
  update({});
}

/** Where the player has an open round or a seat, if anywhere. */
export function placeOfPlay() {
  const { round, table } = state;
  if (round?.status === "open") return round.game;
  return table ? SHARED_TABLE : null;
}
