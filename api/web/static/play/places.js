// The address names the place: nothing for the lobby, a game's id, or the shared table.
// `?history` lays the history over it, and `?history=<id>` one past round.
import { state, update } from "./state.js";

export const SHARED_TABLE = "/table";

export const place = () => location.hash.slice(1);

export function go(to) {
  if (to !== place()) history.pushState(null, "", to ? `#${to}` : location.pathname);
  update({});
}

/** A round's id, "" for the list of rounds, or null while the history is closed. */
export const historyShown = () => new URLSearchParams(location.search).get("history");

export function showHistory(shown) {
  const address = new URL(location);
  if (shown === null) address.search = "";
  else address.searchParams.set("history", shown);
  history.pushState(null, "", address);
  update({});
}

/** Where the player has an open round or a seat, if anywhere. */
export function placeOfPlay() {
  const { round, table } = state;
  if (round?.status === "open") return round.game;
  return table ? SHARED_TABLE : null;
}
