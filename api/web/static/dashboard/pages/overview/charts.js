import { count, money } from "../../../lib/format.js";
import { keepInAddress } from "../../../lib/loading.js";
import { Card, Choice } from "../../../lib/ui.js";
import { html, useState } from "../../../lib/view.js";
import { Chart } from "../../chart.js";
import { queryNow } from "../../choosers.js";
import { labelsOf, namesOf } from "./periods.js";

// For the chosen period, then each earlier one that is drawn.
const LINES = [
  { tone: "accent", kind: "line" },
  { tone: "info", kind: "dashes" },
  { tone: "muted", kind: "dots" },
];
const BARS = [
  { tone: "accent", kind: "bars" },
  { tone: "line-strong", kind: "bars" },
];
const MEASURES = [
  ["staked", "Turnover"],
  ["rounds", "Rounds"],
  ["players", "Players"],
  ["liability", "Liability"],
];
const COUNTED = ["rounds", "players"];

const inMoney = (currency) => ({
  format: (amount) => money(amount, currency),
  tick: (amount) => money(amount, currency, { compact: true }),
});

function seriesOf(figures, styles, valuesOf) {
  const names = namesOf(figures);
  return [figures, ...figures.earlier].slice(0, styles.length).map((period, index) => ({
    label: names[index],
    values: valuesOf(period.series),
    ...styles[index],
  }));
}

function runningRevenue(points) {
  let sum = 0;
  return points.map(({ ggr }) => (sum += ggr));
}

export function RevenueChart({ figures }) {
  const { by, currency, totals } = figures;
  return html`
    <${Card} title="GGR, running total">
      <${Chart}
        label="GGR ${by} by ${by}, which has reached ${money(totals.ggr, currency)}"
        labels=${labelsOf(figures)}
        series=${seriesOf(figures, LINES, runningRevenue)}
        ...${inMoney(currency)}
      />
    <//>
  `;
}

export function ActivityChart({ figures }) {
  const [, redraw] = useState();
  const [measure] = MEASURES.find(([name]) => name === queryNow().measure) ?? MEASURES[0];
  function setMeasure(name) {
    keepInAddress("measure", name);
    redraw({});
  }
  const styles = measure === "liability" ? LINES : BARS;
  const series = seriesOf(figures, styles, (points) => points.map((point) => point[measure]));
  const choice = html`<${Choice} label="Measure" options=${MEASURES} value=${measure} onChange=${setMeasure} />`;
  return html`
    <${Card} title="By ${figures.by}" actions=${choice}>
      <${Chart}
        key=${styles[0].kind}
        label="${new Map(MEASURES).get(measure)} by ${figures.by}"
        labels=${labelsOf(figures)}
        series=${series}
        ...${COUNTED.includes(measure) ? { format: count } : inMoney(figures.currency)}
      />
    <//>
  `;
}
