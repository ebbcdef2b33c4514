// A button for each action that the server offers, and for no other.
import { decimal, parseMoney, words } from "../lib/format.js";
import { Field } from "../lib/ui.js";
import { html, useState } from "../lib/view.js";
import { cash } from "./bets.js";
import { Press } from "./controls.js";
import { act } from "./rounds.js";
import { perform } from "./session.js";
import { limitsOf } from "./state.js";

const LABELS = { "buy-card": "Buy a sixth card", "buy-dealer-card": "Buy the dealer a card" };

const anteOf = (round) => round.wagers.find(({ name }) => name === "ante").staked;

/** The cards picked for an exchange, which last for one step of one round. */
export function useChosenCards(round) {
  const moment = `${round?.id} ${round?.step}`;
  const [choice, setChoice] = useState({});
  const chosen = choice.moment === moment ? choice.cards : [];
  const onCard = (card) => {
    const others = chosen.filter((each) => each !== card);
    setChoice({ moment, cards: chosen.includes(card) ? others : [...chosen, card] });
  };
  return { chosen, onCard: round?.actions.includes("exchange") ? onCard : undefined };
}

export function promptFor(game, round, chosen = []) {
  const { actions, turn } = round;
  const reads = round.hands.find(({ name }) => name === turn.hand)?.reads;
  if (game.rules.family === "blackjack") {
    return actions.includes("decline")
      ? `The dealer shows an Ace. Insurance for box ${turn.hand}?`
      : `Box ${turn.hand} has ${reads}. Your move.`;
  }
  if (actions.includes("decline"))
    return "The dealer does not qualify. Decline, and your ante wins.";
  if (chosen.length === 5 && game.rules.style === "oasis") {
    return `Exchanging all five also makes the raise of ${cash(2 * anteOf(round))}.`;
  }
  const exchange = actions.includes("exchange") ? " To exchange cards, pick them first." : "";
  return `Your hand: ${reads}.${exchange}`;
}

export function Actions({ game, round, chosen = [] }) {
  const [naming, setNaming] = useState(false);
  const choose = (action, details) => perform(() => act(round, action, details));
  if (naming) {
    return html`<${Insurance} game=${game} round=${round} onName=${(amount) => choose("insure", { amount })} onCancel=${() => setNaming(false)} />`;
  }

  function button(action) {
    const offer = { cost: round.turn.costs[action], press: () => choose(action) };
    if (action === "raise") {
      // It is held already, so the server lists it as needing nothing more.
      offer.cost = 2 * anteOf(round);
    } else if (action === "exchange") {
      offer.cost = game.rules.exchange_fees[chosen.length - 1] * anteOf(round);
      offer.press = chosen.length ? () => choose(action, { cards: chosen }) : null;
    } else if (action === "insure" && round.turn.most_insurance) {
      Object.assign(offer, { cost: 0, press: () => setNaming(true) });
    }
    return html`<${Press} key=${action} off=${!offer.press} onPress=${offer.press}>
      ${LABELS[action] ?? words(action)}${offer.cost > 0 && html`${" "}<small>${cash(offer.cost)}</small>`}
    <//>`;
  }
  return html`<div class="buttons" role="group" aria-label="Actions">${round.actions.map(button)}</div>`;
}

function Insurance({ game, round, onName, onCancel }) {
  const [least, most] = [round.turn.costs.insure, round.turn.most_insurance];
  const { step } = limitsOf(game);
  const [text, setText] = useState(decimal(least, round.currency));
  const amount = parseMoney(text, round.currency);
  const isValid = amount >= least && amount <= most && amount % step === 0;
  function submit(event) {
    event.preventDefault();
    if (isValid) onName(amount);
  }
  return html`<form class="buttons" onSubmit=${submit}>
    <${Field} label="Insurance" hint="${cash(least)} to ${cash(most)}, in steps of ${cash(step)}">
      <input inputmode="decimal" maxlength="16" value=${text} aria-invalid=${!isValid} onInput=${(event) => setText(event.target.value)} />
    <//>
    <${Press} off=${!isValid} onPress=${() => onName(amount)} class="primary">
      Insure and raise <small>${cash(2 * anteOf(round))}</small>
    <//>
    <${Press} onPress=${onCancel}>Back<//>
  </form>`;
}
