// The buttons under the table.
import { CHIP_VALUES, Chip, chipUnit } from "../felt/chips.js";
import { exponentOf } from "../lib/format.js";
import { classes, html, useEffect, useRef } from "../lib/view.js";
import { cash, heldFor } from "./bets.js";
import { OwnSeed } from "./seed.js";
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

/** A button of the keypad, with all that it will take. It is off without `onPress`. */
export function Key({ label, cost, held, kind, onPress }) {
  const line = (text) => html`${" "}<small>${text}</small>`;
  return html`<${Press} class=${classes("key", kind)} off=${!onPress} onPress=${onPress}>
    ${label}${cost > 0 && line(cash(cost))}${held > 0 && line(`+${cash(held)} held`)}
  <//>`;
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
    <div class="buttons told"><p class="prompt" role="status">${prompt}</p>${clock}</div>
    ${children}
  </section>`;
}

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });

/**
 * With `picked`, a chip is taken up to be put on a spot. Without, a click bets it at once.
 * `stake` is all that Deal would stake, and `lastStake` all that Repeat would put down.
 */
export function BettingButtons({ game, picked, onChip, clear, repeat, deal, stake, lastStake }) {
  const unit = unitFor(game);
  // The chips take the place of the actions, where a double click may have begun.
  const hadFirstClick = useRef(false);
  function press(event, amount) {
    hadFirstClick.current ||= event.detail < 2;
    if (hadFirstClick.current && !state.isDealing) onChip(amount);
  }
  const chip = (value) => {
    const label = compact.format((value * unit) / 10 ** exponentOf(state.account.currency));
    return html`<button
      type="button"
      aria-label="${cash(value * unit)} chip"
      aria-pressed=${picked && picked === value * unit}
      onClick=${(event) => press(event, value * unit)}
    >
      <${Chip} value=${value} label=${label} />
    </button>`;
  };
  const costOf = (amount) => ({ cost: amount, held: heldFor(game, amount) });
  return html`<div class="keypad">
    <div class="upper chips" role="group" aria-label="Chips">${CHIP_VALUES.map(chip)}</div>
    <${OwnSeed} />
    <${Key} label="Clear Bet" onPress=${clear} />
    <${Key} label="Repeat Bet" onPress=${repeat} ...${costOf(lastStake)} />
    <${Key} label="Deal" onPress=${deal} kind="primary" ...${costOf(stake)} />
  </div>`;
}
