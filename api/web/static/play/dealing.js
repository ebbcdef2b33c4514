// Lets the cards of one answer arrive one after another, in the order in which they were drawn.
import { useMemo, useRef } from "../lib/view.js";

const BETWEEN_CARDS_MS = 130;
const LAST_CARD_MS = 260;

/** The Felt's `delayOf` and `resultsDelay`. */
export function useDealing(round) {
  const before = useRef(round);
  return useMemo(() => {
    const seen = before.current?.id === round?.id ? (before.current?.cards ?? []) : [];
    before.current = round;
    if (!round) return {};
    const arriving = [...round.cards.keys()].filter((place) => round.cards[place] !== seen[place]);
    const places = placesOfCards(round);
    return {
      delayOf: (hand, index) =>
        Math.max(0, arriving.indexOf(places[hand][index])) * BETWEEN_CARDS_MS,
      resultsDelay: arriving.length && (arriving.length - 1) * BETWEEN_CARDS_MS + LAST_CARD_MS,
    };
  }, [round?.id, round?.step]);
}

/** Twin cards from a shoe of several decks may be taken for each other, which only shifts a delay. */
function placesOfCards({ cards, hands }) {
  const unplaced = [...cards];
  function placeOf(card) {
    const place = unplaced.indexOf(card);
    delete unplaced[place];
    return place;
  }
  return Object.fromEntries(hands.map((hand) => [hand.name, hand.cards.map(placeOf)]));
}
