const either = new Intl.ListFormat("en-GB", { type: "disjunction" });

const HOLE_CARD = {
  checked:
    "The dealer’s second card is face down. Under an Ace or a ten the dealer looks at it, and a blackjack ends the round.",
  "checked-under-ace":
    "The dealer’s second card is face down. The dealer looks at it only under an Ace, and a blackjack then ends the round. One found later also takes doubles and splits.",
  none: "The dealer takes a second card only after you have played. A blackjack then also takes doubles and splits.",
  exposed: "Both of the dealer’s cards are face up, and a dealer’s blackjack ends the round.",
};

const blackjackOdds = (game) => game.blackjack_pays.join(" to ");
const seventeen = (game) => (game.dealer_hits_soft_17 ? "hits soft 17" : "stands on all 17s");

export function summary(game) {
  const trait =
    { none: "no hole card", exposed: "both dealer’s cards up" }[game.hole_card] ??
    (game.surrender ? "surrender" : `split to ${game.hands_per_box} hands`);
  return `${game.decks} ${game.decks > 1 ? "decks" : "deck"}, ${game.boxes} ${game.boxes > 1 ? "boxes" : "box"}, ${trait}`;
}

export const legend = (game) => [
  `Blackjack pays ${blackjackOdds(game)}`,
  [
    `Dealer ${seventeen(game)}`,
    game.insurance && "Insurance pays 2 to 1",
    game.dealer_wins_ties && "Dealer wins ties",
  ]
    .filter(Boolean)
    .join(" · "),
];

export const pays = (game) => [
  ["Blackjack", blackjackOdds(game)],
  ["Any other win", "1 to 1"],
  ...(game.insurance ? [["Insurance", "2 to 1"]] : []),
];

function doubling({ double_on_hard: hard, double_on_soft: soft, double_after_split: afterSplit }) {
  const totals = (kind, allowed) =>
    allowed === "any"
      ? `any ${kind} total`
      : allowed.length && `${kind} ${either.format(allowed.map(String))}`;
  const allowed = [totals("hard", hard), totals("soft", soft)].filter(Boolean);
  if (!allowed.length) return "You may not double.";
  const when =
    hard === "any" && soft === "any"
      ? "any two cards"
      : `two cards that make ${allowed.join(", or ")}`;
  return `Double on ${when}, ${afterSplit ? "also" : "but not"} after a split: bet as much again and take exactly one card.`;
}

export const rules = (game) =>
  [
    "Get nearer to 21 than the dealer without going over. Faces count 10. An Ace counts 11, which makes the hand soft, unless that would bust it; then it counts 1.",
    `Playing alone, you may bet on any of the boxes, and each is played in turn. Hit to take a card, or stand. A hand stands by itself at 21.`,
    `A blackjack is 21 on the first two cards of a hand that was never split. It ${game.blackjack_always_wins ? "beats even" : "ties with"} the dealer’s.`,
    HOLE_CARD[game.hole_card],
    game.insurance &&
      "Against an Ace you may insure a box for half its bet. That wins if the dealer has a blackjack.",
    doubling(game),
    game.hands_per_box > 1
      ? `Split two cards of one value for an equal bet, into at most ${game.hands_per_box} hands. Split Aces get one card each.`
      : "You may not split.",
    game.surrender
      ? "Surrender as your first move on an unsplit hand, except against an Ace, and half the bet comes back."
      : "There is no surrender.",
    `The dealer draws to 17 and ${seventeen(game)}. ${game.dealer_wins_ties ? "The dealer wins when totals are equal." : "Equal totals return your bet."}`,
    "If you leave a round unfinished, the house declines insurance and stands for you.",
  ].filter(Boolean);
