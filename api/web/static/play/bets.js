import { money } from "../lib/format.js";
import { limitsOf, state } from "./state.js";

export const cash = (amount) => money(amount, state.account.currency);

export const sum = (amounts) => amounts.reduce((total, amount) => total + amount, 0);

/** What a bet holds of the balance besides its stake: in poker, the raise. */
export const heldFor = (game, stake) => (game.rules.family === "poker" ? 2 * stake : 0);

/** Null for a bet that needs no more than its stake. */
export function needsInWords(game, stake) {
  const held = heldFor(game, stake);
  if (!held) return null;
  return `An ante of ${cash(stake)} needs ${cash(stake + held)}, as ${cash(held)} is held for the raise.`;
}

export function limitsInWords(game) {
  const { min, max } = limitsOf(game);
  return `${cash(min)} to ${cash(max)}`;
}

/** Why the game would refuse this opening bet, if it would. */
export function betFault(game, amount) {
  const { min, max, step } = limitsOf(game);
  if (amount < min) return `The least bet is ${cash(min)}.`;
  if (amount > max) return `The most on one spot is ${cash(max)}.`;
  return amount % step ? `Bets go in steps of ${cash(step)}.` : null;
}

/** Why these bets are more than the game or the balance allows, if they are. */
export function excess(game, amounts) {
  const most = Math.max(...amounts);
  if (most > limitsOf(game).max) return betFault(game, most);
  const stake = sum(amounts);
  if (stake + heldFor(game, stake) <= state.account.balance) return null;
  return [needsInWords(game, stake), "Your balance does not cover that."].filter(Boolean).join(" ");
}
