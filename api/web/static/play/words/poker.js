import { words } from "../../lib/format.js";

const either = new Intl.ListFormat("en-GB", { type: "disjunction" });

const SUMMARIES = {
  caribbean: "Five cards: raise or fold",
  oasis: "Exchange cards before you raise",
  russian: "A sixth card and double combinations",
};

export const summary = (game) => SUMMARIES[game.style];

export const legend = () => ["Dealer qualifies with Ace-King"];

export const pays = (game) =>
  Object.entries(game.pays).map(([hand, odds]) => [
    hand === "ace_king" ? "Ace-King" : words(hand),
    `${odds} to 1`,
  ]);

function exchanging({ exchange_fees: fees }) {
  const price =
    new Set(fees).size === 1
      ? `${fees[0]} ${fees[0] === 1 ? "ante" : "antes"}`
      : `${either.format(fees.map(String))} antes in that order`;
  return `You may first exchange one to five cards, for a fee of ${price}. Fees never come back.`;
}

const SHOWDOWN = [
  "If the dealer does not qualify, the ante wins 1 to 1 and the raise comes back.",
  "Otherwise a better hand wins 1 to 1 on the ante and the odds below on the raise. A tie returns both, and a worse hand loses both.",
];

const STYLES = {
  caribbean: () => SHOWDOWN,
  oasis: (game) => [
    `${exchanging(game)} If you exchange all five, the raise is made for you.`,
    ...SHOWDOWN,
  ],
  russian: (game) => [
    `${exchanging(game)} Instead, you may buy a sixth card for one ante.`,
    "If the dealer qualifies, a better hand wins the odds below on the raise, and the ante only comes back. A tie returns both, and a worse hand loses both.",
    "You are paid for your best combination, plus the best other one that uses a card outside it.",
    "If the dealer does not qualify, decline, and the ante wins 1 to 1 and the raise comes back. Or pay one ante to replace the dealer’s highest card: if the dealer still does not qualify, ante and raise come back.",
    "With three of a kind or better you may insure as you raise, for one ante up to the ante times your hand’s odds. Insurance wins 1 to 1 if the dealer does not qualify, loses if you beat a dealer who does, and otherwise comes back.",
  ],
};

export const rules = (game) => [
  "Bet an ante and play five cards against the dealer’s five, of which you see one. Then fold, losing what you staked, or raise two antes. Your balance must cover the raise from the start.",
  "Hands rank as usual. A-2-3-4-5 is the lowest straight, and suits break no tie. The dealer qualifies with Ace-King or better.",
  ...STYLES[game.style](game),
  "If you leave a round unfinished, the house raises for you with a pair or better, and otherwise folds.",
];
