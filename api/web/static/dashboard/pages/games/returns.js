import { count, money, percent } from "../../../lib/format.js";
import { shortDay } from "../../../lib/time.js";
import { useLoad } from "../../../lib/loading.js";
import { Card, Empty, Facts, Loaded } from "../../../lib/ui.js";
import { html } from "../../../lib/view.js";
import { Chart } from "../../chart.js";
import { Choosers, useChosen } from "../../choosers.js";
import { api } from "../../session.js";
import { bandInWords, hasBand, PERIODS, Verdict } from "./band.js";

const EVERY_MS = 30_000;

/** `game` is one version of it: each has a theory of its own. */
export function Returns({ game }) {
  const chosen = useChosen(PERIODS);
  const { asked, currency } = chosen;
  const load = (signal) =>
    currency ? api.getSlow(`/v1/games/${game.id}/returns`, asked, signal) : { series: [] };
  const returns = useLoad(load, [asked], { everyMs: EVERY_MS });
  function draw({ series }) {
    const points = series.filter(({ version }) => version === game.version);
    return points.length
      ? html`<${Played} points=${points} currency=${currency} />`
      : html`<${Empty} title="No real-money play">No round under version ${game.version} of the rules ended in this period${currency && `, in ${currency}`}.<//>`;
  }
  return html`
    <${Card} title="Return to players" class="returns" actions=${html`<${Choosers} chosen=${chosen} />`}>
      <${Loaded} from=${chosen.data ? returns : chosen} lines=${10}>${draw}<//>
    <//>
  `;
}

/** An early band is so wide that it would flatten the rest, so the latest sets the scale. */
function rangeOf(points) {
  const { low_percent: low, high_percent: high } = points.at(-1);
  const returns = points.map((point) => point.actual_percent);
  const room = (high - low) / 2;
  const step = 10 ** Math.floor(Math.log10(room));
  return {
    min: Math.floor(Math.min(low - room, ...returns) / step) * step,
    max: Math.ceil(Math.max(high + room, ...returns) / step) * step,
  };
}

function Played({ points, currency }) {
  const last = points.at(-1);
  const facts = [
    ["Verdict", html`<${Verdict} verdict=${last.verdict} />`],
    ["Return", percent(last.actual_percent)],
    ["Theory", percent(last.theoretical_percent)],
    ["Band", bandInWords(last)],
    ["Rounds", count(last.rounds)],
    ["GGR", money(last.ggr, currency)],
  ];
  return html`
    <${Facts} facts=${facts} />
    ${hasBand(last) && html`<${BandChart} points=${points.filter(hasBand)} />`}
    <p class="band-note"><small>
      ${aboutBand(last)} A return is 100% plus the players' net over their opening bets.
    </small></p>
  `;
}

function aboutBand(point) {
  if (!hasBand(point)) {
    return "Over so few rounds, chance could explain almost any return. The band and its chart appear as more are played.";
  }
  const belowZero = " It begins below zero because a round can lose more than its opening bet.";
  return `The band allows for chance, unequal stakes and poor play, and narrows as rounds are played.${point.low_percent < 0 ? belowZero : ""}`;
}

function BandChart({ points }) {
  const last = points.at(-1);
  // One day's band has no width to be drawn in.
  const drawn = points.length > 1 ? points : [last, last];
  const values = (name) => drawn.map((point) => point[name]);
  const series = [
    { label: "Return so far", tone: "accent", kind: "line", values: values("actual_percent") },
    { label: "Theory", tone: "muted", kind: "dashes", values: values("theoretical_percent") },
    {
      label: "Tolerance band",
      tone: "info",
      kind: "band",
      values: drawn.map((point) => [point.low_percent, point.high_percent]),
    },
  ];
  return html`
    <${Chart}
      label="The return has reached ${percent(last.actual_percent)}, and its band is ${bandInWords(last)}"
      labels=${values("day").map(shortDay)}
      series=${series}
      range=${rangeOf(points)}
      format=${percent}
      tick=${(value) => percent(value, Number.isInteger(value) ? 0 : 1)}
    />
  `;
}
