// How a game's actual return stands to its tolerance band.
import { percent } from "../../../lib/format.js";
import { Badge } from "../../../lib/ui.js";
import { html } from "../../../lib/view.js";

export const PERIODS = {
  month: ["30 days", { days: 30 }],
  quarter: ["90 days", { days: 90 }],
  year: ["Year", { days: 365 }],
};

const VERDICTS = {
  ok: ["good", "In band"],
  "too-few-rounds": [undefined, "Too few rounds"],
  overpaying: ["bad", "Overpaying"],
  underpaying: ["bad", "Underpaying"],
};

export const Verdict = ({ verdict }) =>
  html`<${Badge} tone=${VERDICTS[verdict][0]}>${VERDICTS[verdict][1]}<//>`;

// The same as in projections/reports/games.py, so that a screen agrees with its PDF.
const HIGHEST_USEFUL_PERCENT = 200;

/** A band over few rounds is too wide to tell a reader anything, unless the return has left it. */
export const hasBand = ({ verdict, high_percent: high }) =>
  verdict === "ok" ? high <= HIGHEST_USEFUL_PERCENT : verdict !== "too-few-rounds";

export const bandInWords = (row) =>
  hasBand(row) ? `${percent(row.low_percent)} to ${percent(row.high_percent)}` : "too few rounds";

/** The band fills the middle of the gauge, with a tick at the theory and a dot at the return. */
export function Gauge({ row }) {
  if (!hasBand(row)) return html`<span class="muted">—</span>`;
  const { low_percent: low, high_percent: high } = row;
  const place = (value) => ({
    left: `${Math.min(98, Math.max(2, 12 + (76 * (value - low)) / (high - low)))}%`,
  });
  const label = `${percent(row.actual_percent)}, in a band from ${bandInWords(row)}`;
  return html`
    <span class="gauge ${VERDICTS[row.verdict][0] ?? ""}" role="img" aria-label=${label} title=${label}>
      <i style=${place(row.theoretical_percent)}></i><b style=${place(row.actual_percent)}></b>
    </span>
  `;
}
