import { money } from "../lib/format.js";
import { classes, html } from "../lib/view.js";
import { ChipStack } from "./chips.js";

const RESULTS = {
  win: "Win",
  blackjack: "Blackjack",
  push: "Push",
  lose: "Lose",
  bust: "Bust",
  surrender: "Surrender",
  fold: "Fold",
  fee: "Fee",
  void: "Void",
};

/** A place for a wager: its chips, its amount and its result. `mark` is printed inside it. */
export function Spot({ felt, name, title, mark, caption, small = false }) {
  const played = felt.wagers.find((each) => each.name === name);
  const wager = played && felt.voided ? { ...played, result: "void", paid: played.staked } : played;
  const amount = wager?.staked ?? felt.bets[name] ?? 0;
  const figure = amount ? money(amount, felt.currency) : "";
  const inside = amount
    ? html`<${ChipStack} amount=${amount} unit=${felt.unit} />`
    : html`<span class="felt-mark" aria-hidden="true">${mark}</span>`;
  const lost = wager?.result && wager.paid === 0;
  return html`<div class=${classes("felt-spot", small && "is-small", lost && "is-lost")} role="group" aria-label=${title}>
    ${
      felt.onSpot && felt.openSpots.includes(name)
        ? html`<button type="button" class="felt-ring" aria-label="Bet on ${title}${!amount && mark && mark !== name ? `, ${mark}` : ""}" onClick=${() => felt.onSpot(name)}>
          ${inside}
        </button>`
        : html`<span class="felt-ring">${inside}</span>`
    }
    ${caption && html`<span class="felt-caption">${caption}</span>`}
    <span class="felt-amount">${figure}</span>
    <span class="felt-outcome">${wager?.result && html`<${Result} wager=${wager} currency=${felt.currency} />`}</span>
  </div>`;
}

function Result({ wager, currency }) {
  const net = wager.paid - wager.staked;
  return html`<span class=${classes("felt-result", net > 0 && "is-won", net < 0 && "is-lost")}>
    ${RESULTS[wager.result] ?? wager.result}${net > 0 && html`${" "}<span>+${money(net, currency)}</span>`}
  </span>`;
}
