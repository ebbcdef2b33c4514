import { money } from "../lib/format.js";
import { limitsOf, state } from "./state.js";

export const cash = (amount) => money(amount, state.account.currency);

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
  const total = amounts.reduce((sum, amount) => sum + amount, 0);
  if (game.rules.family === "poker" && 3 * total > state.account.balance) {
    return "Your balance must cover the ante and a raise of twice as much.";
  }
  return total > state.account.balance ? "Your balance does not cover that." : null;
}
