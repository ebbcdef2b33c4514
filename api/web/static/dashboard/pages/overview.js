import { useLoad } from "../../lib/loading.js";
import { Card, Empty, Loaded } from "../../lib/ui.js";
import { html, stylesheet } from "../../lib/view.js";
import { Choosers, useChosen } from "../choosers.js";
import { Page } from "../parts.js";
import { api } from "../session.js";
import { Alerts, useAlerts } from "./overview/alerts.js";
import { ActivityChart, RevenueChart } from "./overview/charts.js";
import { Health } from "./overview/health.js";
import { LiveRounds } from "./overview/live.js";
import { ByGame, TopPlayers } from "./overview/tables.js";
import { Tiles } from "./overview/tiles.js";

await stylesheet("/static/dashboard/pages/overview.css");

const PERIODS = {
  today: ["Today", {}],
  yesterday: ["Yesterday", { to: "yesterday" }],
  week: ["7 days", { days: 7 }],
  month: ["30 days", { days: 30 }],
};
const FIGURES_EVERY_MS = 5000;

export default function Overview({ query }) {
  const chosen = useChosen(query, PERIODS);
  const { asked, currency } = chosen;
  const load = (signal) => (currency ? api.get("/v1/figures", asked, signal) : undefined);
  const figures = useLoad(load, [asked], { everyMs: FIGURES_EVERY_MS });
  const alerts = useAlerts();
  return html`
    <${Page} title="Overview" about=${aboutOf(figures.data)} actions=${html`<${Choosers} chosen=${chosen} />`}>
      <${Health} alerts=${alerts} />
      <${Loaded} from=${chosen}>
        ${() =>
          currency
            ? html`<${Figures} figures=${figures} />`
            : html`<${Card}><${Empty} title="No real money yet">Figures begin with the first real-money account. Guests and test accounts are never counted.<//><//>`}
      <//>
      <div class="columns" id="alerts"><${Alerts} alerts=${alerts} /><${LiveRounds} /></div>
      ${
        currency &&
        html`<div class="overview-tables"><${ByGame} figures=${figures} /><${TopPlayers} asked=${asked} /></div>`
      }
    <//>
  `;
}

function aboutOf(figures) {
  if (!figures) return "Real money";
  const { from, to, zone } = figures;
  return `Real money, gaming ${from === to ? `day ${to}` : `days ${from} to ${to}`} (${zone})`;
}

const Figures = ({ figures }) => html`
  <div class="stack overview-figures">
    <${Loaded} from=${figures} lines=${12}>
      ${(data) => html`
        <${Tiles} figures=${data} />
        <div class="columns"><${RevenueChart} figures=${data} /><${ActivityChart} figures=${data} /></div>
      `}
    <//>
  </div>
`;
