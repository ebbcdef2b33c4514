// A playing card, 100 by 140. `card` is rank then suit, as the API writes it; null is face down.
import { html } from "../lib/view.js";
import { Court } from "./court.js";
import { PIP_PLACES, Pip } from "./suits.js";

const RANKS = "A23456789TJQK";
const RANK_NAMES = "ace two three four five six seven eight nine ten jack queen king".split(" ");
const SUIT_NAMES = { c: "clubs", d: "diamonds", h: "hearts", s: "spades" };

export function cardName(card) {
  if (!card) return "face-down card";
  return `${RANK_NAMES[RANKS.indexOf(card[0])]} of ${SUIT_NAMES[card[1]]}`;
}

export function PlayingCard({ card }) {
  const ink = card && "dh".includes(card[1]) ? "#c4202c" : "#171b24";
  return html`<svg class="playing-card" viewBox="0 0 100 140" color=${ink} role="img" aria-label=${cardName(card)}>
    <rect x="0.5" y="0.5" width="99" height="139" rx="7" fill="#fffefa" stroke="#b9b6ab" />
    ${card ? html`<${Face} rank=${card[0]} suit=${card[1]} />` : html`<${Back} />`}
  </svg>`;
}

function Face({ rank, suit }) {
  const index = (angle) =>
    html`<g transform="rotate(${angle} 50 70)">
      <text x="12" y="23" fill="currentColor" textLength=${rank === "T" ? 19 : undefined} lengthAdjust="spacingAndGlyphs">
        ${rank === "T" ? "10" : rank}
      </text>
      <${Pip} suit=${suit} x=${12} y=${35} size=${14} />
    </g>`;
  return html`${index(0)}${index(180)}<${Middle} rank=${rank} suit=${suit} />`;
}

function Middle({ rank, suit }) {
  if (rank === "A")
    return html`<${Pip} suit=${suit} x=${50} y=${70} size=${suit === "s" ? 52 : 38} />`;
  if ("JQK".includes(rank)) return html`<${Court} rank=${rank} suit=${suit} />`;
  return PIP_PLACES[rank].map(
    ({ x, y }) => html`<${Pip} suit=${suit} x=${x} y=${y} size=${20} upsideDown=${y > 70} />`,
  );
}

const LATTICE = Array.from({ length: 8 * 12 }, (_, cell) => {
  const [x, y] = [15 + (cell % 8) * 10, 10 + Math.floor(cell / 8) * 10];
  return `M${x} ${y}l5 5-5 5-5-5Zm0 3.6l1.4 1.4-1.4 1.4-1.4-1.4Z`;
}).join("");

function Back() {
  return html`<g fill="none" stroke="#ecd9a8">
    <rect x="5.5" y="5.5" width="89" height="129" rx="4" fill="#8c1c2b" stroke="none" />
    <path d=${LATTICE} stroke-width="0.55" opacity="0.7" />
    <rect x="10" y="10" width="80" height="120" />
    <circle cx="50" cy="70" r="18" fill="#8c1c2b" stroke-width="1.4" />
    ${[0, 45, 90, 135, 180, 225, 270, 315].map(
      (angle) =>
        html`<path d="M50 67Q44 61 50 55Q56 61 50 67Z" fill="#ecd9a8" stroke="none" transform="rotate(${angle} 50 70)" />`,
    )}
  </g>`;
}
