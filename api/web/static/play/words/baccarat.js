export const summary = (game) =>
  `${game.decks} ${game.decks > 1 ? "decks" : "deck"}, with tie and pair bets`;

export const legend = () => ["Nearest to nine wins", "A tie returns bets on Player and Banker"];

export function marks({ pays }) {
  const odds = { ...pays, "player-pair": pays.pair, "banker-pair": pays.pair };
  return Object.fromEntries(Object.entries(odds).map(([spot, each]) => [spot, each.join(":")]));
}

export const pays = (game) => [
  ["Player", game.pays.player.join(" to ")],
  ["Banker", game.pays.banker.join(" to ")],
  ["Tie", game.pays.tie.join(" to ")],
  ["Player pair, Banker pair", game.pays.pair.join(" to ")],
];

export const rules = () => [
  "Bet on which hand ends nearer to 9, on a tie, or on any mix of spots. You make no choice after that.",
  "Aces count 1, tens and faces 0, and only the last digit of a total counts.",
  "Each side gets two cards. An 8 or 9 on either side ends the deal. Otherwise Player draws on 5 or less.",
  "If Player stood, Banker draws on 5 or less.",
  "If Player drew, Banker draws on 2 or less; on 3 unless Player’s third card was an 8; on 4 against 2 to 7; on 5 against 4 to 7; and on 6 against 6 or 7.",
  "A tie returns bets on Player and Banker. A pair bet wins when that side’s first two cards have one rank.",
];
