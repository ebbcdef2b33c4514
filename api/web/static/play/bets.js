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

/**
 * A refusal, if these bets are more than the game or the balance allows. `paid` is the part of
 * them that a wallet has given already, and so is no longer in the balance.
 */
export function excess(game, amounts, paid = 0) {
  const most = Math.max(...amounts);
  if (most > limitsOf(game).max) return { words: betFault(game, most) };
  const stake = sum(amounts);
  const { balance, balance_is_current: isCurrent } = state.account;
  // An old balance is no ground to refuse: the wallet decides.
  if (!isCurrent || stake + heldFor(game, stake) <= balance + paid) return null;
  const words = [needsInWords(game, stake), "Your balance does not cover that."];
  return { code: "insufficient-funds", words: words.filter(Boolean).join(" ") };
}
