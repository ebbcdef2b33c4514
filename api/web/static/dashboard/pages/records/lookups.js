import { api } from "../../session.js";

/** Every staff key there has been, newest first. */
export async function allKeys(signal) {
  const keys = [];
  for (let cursor; cursor !== null;) {
    const { items, next } = await api.get("/v1/keys", { limit: 1000, cursor }, signal);
    keys.push(...items);
    cursor = next;
  }
  return keys.reverse();
}

/**
 * Pitledger's id, from that id or the operator's reference. Wallets may share a reference, and have
 * an account for each currency, so the page's other filters choose among those.
 */
export async function playerId(name, signal, { wallet, currency } = {}) {
  const named = async (among) => (await api.get("/v1/players", { external_id: name, ...among }, signal)).items;
  const all = await named();
  const fitting = all.length > 1 ? await named({ wallet, currency }) : all;
  if (fitting.length > 1) {
    throw new Error("several accounts have that reference. Choose a wallet, or give the id from the player’s page");
  }
  const items = fitting.length ? fitting : all;
  if (!items.length && !/^[0-9a-f]{32}$/.test(name)) {
    throw Object.assign(new Error("no player has that reference or id"), { status: 404 });
  }
  return items[0]?.id ?? name;
}

/** A page's `from` and `to` are gaming days. A list's own parameters of those names are UTC. */
export const inGamingDays = ({ from, to, ...query }) => ({ ...query, first_day: from, last_day: to });

/** For `usePages`: the API, except that a `player` filter may be the operator's reference too. */
export const byPlayerName = {
  async get(path, { player, ...query }, signal) {
    return api.get(path, { ...query, player: player && (await playerId(player, signal, query)) }, signal);
  },
};
