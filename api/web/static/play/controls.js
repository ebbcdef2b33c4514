// The buttons under the table.
import { CHIP_VALUES, Chip, chipUnit } from "../felt/chips.js";
import { exponentOf } from "../lib/format.js";
import { html, useEffect, useRef } from "../lib/view.js";
import { cash } from "./bets.js";
import { limitsOf, state } from "./state.js";

export const unitFor = (game) => chipUnit(state.account.currency, limitsOf(game).step);

/**
 * The second click of a double click, and a held key, do nothing: on a quick connection they
 * would reach the next decision. It is never `disabled`, which would lose the keyboard's place.
 */
export function Press({ onPress, off = false, children, ...button }) {
  const isOff = off || state.busy;
  return html`<button
    type="button"
    aria-disabled=${isOff}
    onClick=${(event) => !isOff && event.detail < 2 && onPress()}
    onKeyDown=${(event) => event.repeat && event.key === "Enter" && event.preventDefault()}
    ...${button}
  >
    ${children}
  </button>`;
}

/** When the focused button gives way to others, the focus stays here. */
export function Controls({ prompt, clock, children }) {
  const panel = useRef();
  const hadFocus = useRef(false);
  hadFocus.current ||= panel.current?.contains(document.activeElement);
  useEffect(() => {
    if (hadFocus.current && document.activeElement === document.body) {
      panel.current.focus({ preventScroll: true });
    }
    hadFocus.current = false;
  });
  return html`<section ref=${panel} class="controls card" aria-label="Controls" tabindex="-1">
    <div class="buttons"><p class="prompt" role="status">${prompt}</p>${clock}</div>
    ${children}
  </section>`;
}

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });

/** With `picked`, a chip is taken up to be put on a spot. Without, a click bets it at once. */
export function BettingButtons({ game, picked, onChip, clear, repeat, deal, dealLabel = "Deal" }) {
  const unit = unitFor(game);
  const chip = (value) => {
    const label = compact.format((value * unit) / 10 ** exponentOf(state.account.currency));
    return html`<button
      type="button"
      aria-label="${cash(value * unit)} chip"
      aria-pressed=${picked && picked === value * unit}
      onClick=${() => onChip(value * unit)}
    >
      <${Chip} value=${value} label=${label} />
    </button>`;
  };
  return html`<div class="buttons">
    <div class="chips" role="group" aria-label="Chips">${CHIP_VALUES.map(chip)}</div>
    <div class="buttons">
      <${Press} off=${!clear} onPress=${clear}>Clear Bet<//>
      <${Press} off=${!repeat} onPress=${repeat}>Repeat Bet<//>
      <${Press} off=${!deal} onPress=${deal} class="primary">${dealLabel}<//>
    </div>
  </div>`;
}
