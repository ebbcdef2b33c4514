// Lets the cards of one answer arrive one after another, in the order in which they were drawn.
import { useMemo, useRef } from "../lib/view.js";
import { state, update } from "./state.js";

const BETWEEN_CARDS_MS = 130;
const LAST_CARD_MS = 260;
const motion = matchMedia("(prefers-reduced-motion: no-preference)");

export const DEALING = "Dealing…";

function arrivingPlaces(before, round) {
  const seen = before?.id === round.id ? before.cards : [];
  return [...round.cards.keys()].filter((place) => round.cards[place] !== seen[place]);
}

const timeFor = (arriving) =>
  arriving.length && (arriving.length - 1) * BETWEEN_CARDS_MS + LAST_CARD_MS;

let lastCard;

/** Resolves once an ended round's cards have arrived, so that nothing tells its outcome sooner. */
export function holdOutcome(before, round) {
  const delay = timeFor(arrivingPlaces(before, round));
  const hasOutcome = round.status === "settled" && round.seat !== null;
  if (delay && hasOutcome && state.phase === "playing" && motion.matches) {
    update({ isDealing: true });
    lastCard = new Promise((resolve) => setTimeout(resolve, delay)).then(() =>
      update({ isDealing: false }),
    );
  }
  return lastCard;
}

/** The Felt's `delayOf` and `resultsDelay`. */
export function useDealing(round) {
  const before = useRef(round);
  return useMemo(() => {
    const earlier = before.current;
    before.current = round;
    if (!round) return {};
    const arriving = arrivingPlaces(earlier, round);
    const places = placesOfCards(round);
    return {
      delayOf: (hand, index) =>
        Math.max(0, arriving.indexOf(places[hand][index])) * BETWEEN_CARDS_MS,
      resultsDelay: timeFor(arriving),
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
