// A button for each action that the server offers, and for no other. Each has a place of its own.
import { decimal, parseMoney, sentence, words } from "../lib/format.js";
import { html, useLayoutEffect, useRef, useState } from "../lib/view.js";
import { cash, heldFor } from "./bets.js";
import { Key } from "./controls.js";
import { boundInWords } from "./obstacles.js";
import { act } from "./rounds.js";
import { perform } from "./session.js";
import { limitsOf } from "./state.js";

const LABELS = { "buy-card": "Buy a sixth card", "buy-dealer-card": "Buy the dealer a card" };
const labelOf = (action) => LABELS[action] ?? words(action);
const either = new Intl.ListFormat("en-GB", { type: "disjunction" });

/** The upper row of each family. An offer that can be declined is answered in the lower one. */
const PLACES = {
  blackjack: (rules) => ["hit", "stand", "double", "split", rules.surrender && "surrender"],
  poker: ({ style }) => [
    "raise",
    "fold",
    style !== "caribbean" && "exchange",
    ...(style === "russian" ? ["buy-card", "insure"] : []),
  ],
};

const anteOf = (round) => round.wagers.find(({ name }) => name === "ante").staked;
// The raise is held already, so the server lists it as needing nothing more.
const raiseOf = (game, round) => heldFor(game, anteOf(round));
const feeFor = (game, round, cards) => game.rules.exchange_fees[cards.length - 1] * anteOf(round);
const forcesRaise = (game, cards) => cards.length === 5 && game.rules.style === "oasis";

/** The cards picked for an exchange, which last for one step of one round. */
export function useChosenCards(round) {
  const moment = `${round?.id} ${round?.step}`;
  const [choice, setChoice] = useState({});
  const chosen = choice.moment === moment ? choice.cards : [];
  const onCard = (card) => {
    const others = chosen.filter((each) => each !== card);
    setChoice({ moment, cards: chosen.includes(card) ? others : [...chosen, card] });
  };
  return round?.actions.includes("exchange") ? { chosen, onCard } : { chosen: [] };
}

/** What the player is asked, and why an action that the rules allow is not offered. */
export function promptFor(game, round, chosen = []) {
  const { allowance } = round;
  const barred = Object.keys(allowance?.withheld ?? {}).map((each) => labelOf(each).toLowerCase());
  if (chosen.length && feeFor(game, round, chosen) > allowance.amount) {
    barred.push(`exchange ${chosen.length} cards`);
  }
  const why = barred.length > 0 && `You cannot ${either.format(barred)}: ${boundInWords(allowance)}`;
  return html`${question(game, round, chosen)}${why && html`${" "}<small>${why}</small>`}`;
}

function question(game, round, chosen) {
  const { actions, turn } = round;
  const reads = round.hands.find(({ name }) => name === turn.hand)?.reads;
  if (game.rules.family === "blackjack") {
    return actions.includes("decline")
      ? `The dealer shows an Ace. Insurance for box ${turn.hand}?`
      : `Box ${turn.hand} has ${reads}. Your move.`;
  }
  if (actions.includes("decline")) {
    const [ante, raise] = [anteOf(round), raiseOf(game, round)];
    const sure = `The dealer does not qualify. Decline, and your ante wins ${cash(ante)}.`;
    if (!actions.includes("buy-dealer-card")) return sure;
    return html`${sure}${" "}<small>Buying gives that up, and you can then lose the ${cash(ante + raise)} of your ante and raise.</small>`;
  }
  if (forcesRaise(game, chosen)) {
    const [fee, raise] = [feeFor(game, round, chosen), raiseOf(game, round)];
    return `Exchanging all five costs ${cash(fee)}, and also makes the raise of ${cash(raise)}.`;
  }
  const exchange = actions.includes("exchange") ? " To exchange cards, pick them first." : "";
  return `Your hand: ${reads}.${exchange}`;
}

export function Actions({ game, round, chosen = [] }) {
  const [naming, setNaming] = useState(false);
  const choose = (action, details) => perform(() => act(round, action, details));
  const keypad = useRef();
  const wasNaming = useRef(false);
  useLayoutEffect(() => {
    if (!naming && wasNaming.current) keypad.current.querySelector(".insure")?.focus();
    wasNaming.current = naming;
  }, [naming]);
  if (naming) {
    return html`<${Insurance} game=${game} round=${round} onName=${(amount) => choose("insure", { amount })} onCancel=${() => setNaming(false)} />`;
  }

  function button(action) {
    const key = { label: labelOf(action), cost: round.turn.costs[action] };
    key.onPress = () => choose(action);
    if (action === "raise") {
      key.cost = raiseOf(game, round);
    } else if (action === "exchange") {
      key.cost = feeFor(game, round, chosen);
      const isPossible = chosen.length > 0 && key.cost <= round.allowance.amount;
      key.onPress = isPossible && (() => choose(action, { cards: chosen }));
      if (forcesRaise(game, chosen)) {
        Object.assign(key, { label: "Exchange and raise", cost: key.cost + raiseOf(game, round) });
      }
    } else if (action === "insure" && round.turn.most_insurance) {
      Object.assign(key, { label: "Insure…", cost: 0, onPress: () => setNaming(true) });
    }
    return html`<${Key} key=${action} kind=${action} ...${key} />`;
  }
  const vacant = (action) =>
    html`<span key=${action} class="key vacant" aria-hidden="true">${labelOf(action)}</span>`;

  const upper = PLACES[game.rules.family]?.(game.rules).filter(Boolean) ?? round.actions;
  return html`<div class="keypad" ref=${keypad} role="group" aria-label="Actions">
    <div class="upper">${upper.map((each) => (round.actions.includes(each) ? button : vacant)(each))}</div>
    ${round.actions.filter((each) => !upper.includes(each)).map(button)}
  </div>`;
}

/** Back lies where Insure was, so that a second press stakes nothing. */
function Insurance({ game, round, onName, onCancel }) {
  const [least, most] = [round.turn.costs.insure, round.turn.most_insurance];
  const { step } = limitsOf(game);
  const [text, setText] = useState(decimal(least, round.currency));
  const field = useRef();
  useLayoutEffect(() => field.current.focus(), []);
  const amount = parseMoney(text, round.currency);
  const isValid = amount >= least && amount <= most && amount % step === 0;
  const raise = raiseOf(game, round);
  const isCapped = most + least > round.allowance.amount;
  return html`<div class="keypad">
    <div class="upper insurance">
      <${Key} label="Insure and raise" kind="primary" cost=${isValid && amount + raise} onPress=${isValid && (() => onName(amount))} />
      <input
        ref=${field}
        aria-label="Insurance"
        aria-describedby="insurance-terms"
        aria-invalid=${!isValid}
        inputmode="decimal"
        maxlength="16"
        value=${text}
        onInput=${(event) => setText(event.target.value)}
        onKeyDown=${(event) => event.key === "Enter" && !event.repeat && isValid && onName(amount)}
      />
      <${Key} label="Back" onPress=${onCancel} />
    </div>
    <small id="insurance-terms">
      Insure for ${cash(least)} to ${cash(most)}, in steps of ${cash(step)}. The raise adds ${cash(raise)}.
      ${isCapped && ` ${sentence(boundInWords(round.allowance))}`}
    </small>
  </div>`;
}
