// Fresh reads of one player, for the page and for its dialogs.
import { money } from "../../../lib/format.js";
import { api } from "../../session.js";

/** A player's heading and tabs load again at one pace, so that they do not disagree for long. */
export const KEPT_FRESH = { everyMs: 10_000 };

export const readPlayer = (id, signal) => api.get(`/v1/players/${id}`, {}, signal);

export const readExclusion = async (id, signal) =>
  (await api.get(`/v1/players/${id}/exclusions`, {}, signal)).items[0];

export const readLimits = async (id, signal) =>
  (await api.get(`/v1/players/${id}/limits`, {}, signal)).items;

/** What a round does not hold for a raise. */
export const available = ({ balance, reserved }) => balance - reserved;

/** A wallet that has never stated a balance has a zero in its place, which must not be shown. */
export const balanceOf = ({ balance, currency, balance_is_current: isCurrent }) =>
  isCurrent || balance ? money(balance, currency) : "—";
