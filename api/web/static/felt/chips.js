// Chips. A `unit` is what the smallest chip is worth, in minor units.
import { exponentOf } from "../lib/format.js";
import { html } from "../lib/view.js";

export const CHIP_VALUES = [1, 5, 25, 100];
const TALLEST_STACK = 7;

/** One of the currency, or ten or a hundred where bets go in such steps, as they do in yen. */
export function chipUnit(currency, step = 100) {
  let unit = 10 ** exponentOf(currency);
  while (unit * 10 <= step) unit *= 10;
  return unit;
}

export function Chip({ value, label = "" }) {
  return html`<svg class="felt-chip felt-chip-${value}" viewBox="-20 -20 40 40" aria-hidden="true">
    <circle r="19.5" fill="var(--clay)" stroke="#0007" />
    <circle r="16.5" fill="none" stroke="var(--inlay)" stroke-width="5" pathLength="24" stroke-dasharray="1.4 2.6" />
    <circle r="12" fill="var(--clay)" stroke="var(--inlay)" stroke-width="0.8" stroke-dasharray="2 1.2" />
    <text y="0.5" fill="var(--inlay)" font-size=${label.length > 3 ? 8.5 : 11.5}>${label}</text>
  </svg>`;
}

/** A picture of an amount, largest chips at the bottom. The exact figure is always beside it. */
export function ChipStack({ amount, unit }) {
  const stack = [];
  let left = Math.max(1, Math.floor(amount / unit));
  for (const value of [...CHIP_VALUES].reverse()) {
    for (; left >= value && stack.length < TALLEST_STACK; left -= value) stack.push(value);
  }
  return html`<span class="felt-stack">
    ${stack.map((value, height) => html`<span style=${{ "--height": height }}><${Chip} value=${value} /></span>`)}
  </span>`;
}
