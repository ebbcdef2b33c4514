// Fresh reads of one player, for the page and for its dialogs.
import { money } from "../../../lib/format.js";
import { zonedTime } from "../../../lib/time.js";
import { api } from "../../session.js";

/** A player's heading and tabs load again at one pace, so that they do not disagree for long. */
export const KEPT_FRESH = { everyMs: 10_000 };

export const readPlayer = (id, signal) => api.get(`/v1/players/${id}`, {}, signal);

export const readExclusion = async (id, signal) =>
  (await api.get(`/v1/players/${id}/exclusions`, {}, signal)).items[0];

export const readLimits = async (id, signal) =>
  (await api.get(`/v1/players/${id}/limits`, {}, signal)).items;

export const readTerms = (signal) => api.get("/v1/protection-terms", {}, signal);

export const readLinked = async (id, signal) =>
  (await api.get(`/v1/players/${id}/linked`, { limit: 1000 }, signal)).items;

/** The player, with their `exclusion` and the person's other accounts as `others`. */
export async function readWithTies(id, signal) {
  const player = await readPlayer(id, signal);
  const [exclusion, others] = await Promise.all([readExclusion(id, signal), readLinked(id, signal)]);
  // An exclusion holds on all of them, and that list does not say so.
  return { ...player, exclusion, others: others.map((other) => ({ ...other, excluded: Boolean(exclusion) })) };
}

export const otherAccounts = ({ length }) => (length === 1 ? "other account" : `${length} other accounts`);

export const isFrozen = ({ status }) => status === "frozen";

/** A closed account's `status` hides that it is closed for as long as it is frozen. */
export const statusOf = (player) => (player.closed && isFrozen(player) ? "closed and frozen" : player.status);

export const awaitsRequest = (exclusion) => exclusion?.kind === "self-exclusion" && exclusion.indefinite;

export function exclusionTerm(exclusion) {
  if (exclusion.until) return `until ${zonedTime(exclusion.until)}`;
  if (!awaitsRequest(exclusion) || isOperators(exclusion)) return "indefinitely";
  const term = exclusion.may_ask_to_return ? "" : `until at least ${zonedTime(exclusion.may_end_at)}, and `;
  return `${term}until they ask to return`;
}

/** `withdrawable` is also true where the operator only added time to someone else's exclusion. */
export const isOperators = ({ requested_by: party }) => party === "operator";

export const exclusionOrigin = ({ imported, requested_by: party }) =>
  imported ? "It was imported from an earlier system" : `The ${party} asked for it`;

/** What a round does not hold for a raise. */
export const available = ({ balance, reserved }) => balance - reserved;

/** A wallet that has never stated a balance has a zero in its place, which must not be shown. */
export const balanceOf = ({ balance, currency, balance_is_current: isCurrent }) =>
  isCurrent || balance ? money(balance, currency) : "—";
