// A game's rules in words. All that a rule set can vary is read from the one that is served.
import * as baccarat from "./words/baccarat.js";
import * as blackjack from "./words/blackjack.js";
import * as poker from "./words/poker.js";

const FAMILIES = { baccarat, blackjack, poker };

const told = (part, otherwise) => (game) =>
  FAMILIES[game.rules.family]?.[part]?.(game.rules) ?? otherwise;

export const summaryOf = told("summary", "");
export const legendOf = told("legend", []);
export const marksOf = told("marks", {});
export const paysOf = told("pays", []);
export const rulesOf = told("rules", []);
