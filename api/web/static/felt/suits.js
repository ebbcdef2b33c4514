// The four suits, each drawn in a square of 20 about its centre, and where the pips of a card lie.
import { html } from "../lib/view.js";

const STEM = "M-.9 2C-.9 6-2 8.2-4 10H4C2 8.2.9 6 .9 2Z";
const leaf = (x, y) => `M${x - 4.5} ${y}a4.5 4.5 0 0 1 9 0a4.5 4.5 0 0 1-9 0Z`;

const OUTLINES = {
  c: [leaf(0, -5.4), leaf(-5, 2), leaf(5, 2), "M0-4 4 2H-4Z", STEM],
  d: ["M0-10Q3.4-4.4 7.8 0Q3.4 4.4 0 10Q-3.4 4.4-7.8 0Q-3.4-4.4 0-10Z"],
  h: [
    "M0 9.5C-2.5 4.5-9.2.5-9.2-4.4C-9.2-10.4-1.4-11 0-4.8" +
      "C1.4-11 9.2-10.4 9.2-4.4C9.2.5 2.5 4.5 0 9.5Z",
  ],
  s: [
    "M0-10C-2.5-5.5-8.8-2.2-8.8 2.4C-8.8 7.4-2 7.8 0 3" +
      "C2 7.8 8.8 7.4 8.8 2.4C8.8-2.2 2.5-5.5 0-10Z",
    STEM,
  ],
};

export function Pip({ suit, x, y, size, upsideDown = false }) {
  const scale = (size / 20) * (upsideDown ? -1 : 1);
  return html`<g fill="currentColor" transform="translate(${x} ${y}) scale(${scale})">
    ${OUTLINES[suit].map((outline) => html`<path d=${outline} />`)}
  </g>`;
}

const sides = (...rows) => rows.flatMap((y) => [34, 66].map((x) => ({ x, y })));
const middle = (...rows) => rows.map((y) => ({ x: 50, y }));

export const PIP_PLACES = {
  2: middle(28, 112),
  3: middle(28, 70, 112),
  4: sides(28, 112),
  5: [...sides(28, 112), ...middle(70)],
  6: sides(28, 70, 112),
  7: [...sides(28, 70, 112), ...middle(49)],
  8: [...sides(28, 70, 112), ...middle(49, 91)],
  9: [...sides(28, 56, 84, 112), ...middle(70)],
  T: [...sides(28, 56, 84, 112), ...middle(42, 98)],
};
