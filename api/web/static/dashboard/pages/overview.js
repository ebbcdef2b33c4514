import { keepInAddress, useLoad } from "../../lib/loading.js";
import { Card, Empty, Loaded, Loading } from "../../lib/ui.js";
import { html, stylesheet, useEffect, useRef } from "../../lib/view.js";
import { Choosers, queryNow, useChosen } from "../choosers.js";
import { Page } from "../parts.js";
import { go } from "../router.js";
import { api, session } from "../session.js";
import { WalletFilter, walletInWords } from "../wallet_filter.js";
import { Alerts, useAlerts } from "./overview/alerts.js";
import { ActivityChart, RevenueChart } from "./overview/charts.js";
import { FirstSteps } from "./overview/first_steps.js";
import { Health } from "./overview/health.js";
import { LiveRounds, useNewestRounds } from "./overview/live.js";
import { useFresh, useNews } from "./overview/news.js";
import { ByGame, TopPlayers } from "./overview/tables.js";
import { Tiles } from "./overview/tiles.js";

await stylesheet("/static/dashboard/pages/overview.css");

const PERIODS = {
  today: ["Today", {}],
  yesterday: ["Yesterday", { to: "yesterday" }],
  week: ["7 days", { days: 7 }],
  month: ["30 days", { days: 30 }],
};
const GAP_MS = 2000;
// A new hour or day changes the figures even when nobody plays.
const FIGURES_EVERY_MS = 30_000;

export default function Overview() {
  const news = useNews();
  const chosen = useChosen(PERIODS);
  const { currency, period } = chosen;
  const { wallet } = queryNow();
  const asked = { ...chosen.asked, wallet };
  const load = (signal) => (currency ? api.get("/v1/figures", asked, signal) : undefined);
  const figures = useLoad(load, [asked], { everyMs: FIGURES_EVERY_MS });
  const alerts = useAlerts(news);
  const rounds = useNewestRounds();
  useFresh(chosen, news, currency ? GAP_MS : 0);
  useFresh(figures, news, GAP_MS);
  // Else a link would open on another currency once the casino has more of them.
  useEffect(() => {
    if (!currency || location.pathname !== "/") return;
    const view = { period, currency, ...queryNow() };
    Object.entries(view).forEach(([name, value]) => keepInAddress(name, value));
  });

  const newest = rounds.data?.items;
  const ownRound = newest?.find((round) => round.external_id !== null);
  // Once shown, the steps stay until the page is left, so that the last is seen to be ticked.
  const isNew = useRef(false);
  if (newest && chosen.data) isNew.current ||= !newest.length || !(currency || ownRound);

  const narrow = ({ target }) => go("/", { ...queryNow(), wallet: target.value }, { replace: true });
  const choosers = html`
    <${Choosers} chosen=${chosen} />
    ${currency && html`<${WalletFilter} bare chosen=${wallet} value=${wallet ?? ""} onChange=${narrow} />`}
  `;
  const about = scopeOf(figures.data, wallet);
  return html`
    <${Page} title="Overview" actions=${choosers}>
      <${Health} alerts=${alerts} news=${news} />
      ${isNew.current && html`<${FirstSteps} round=${ownRound} news=${news} />`}
      <${Loaded} from=${chosen}>
        ${() => (currency ? html`<${Figures} figures=${figures} about=${about} />` : html`<${NoFigures} newest=${newest} />`)}
      <//>
      <${Part} title="Right now" about=${session.wallets.length ? "Every account, currency and wallet" : "Every account and currency"}>
        <div class="columns" id="alerts"><${Alerts} alerts=${alerts} /><${LiveRounds} rounds=${rounds} news=${news} /></div>
      <//>
      ${
        currency &&
        html`<${Part} title="Real money by game and player" about=${about}>
          <div class="overview-tables"><${ByGame} figures=${figures} /><${TopPlayers} asked=${asked} news=${news} /></div>
        <//>`
      }
    <//>
  `;
}

const Part = ({ title, about, children }) => html`
  <section class="overview-part" aria-label=${title}>
    <header><h2>${title}</h2><small>${about}</small></header>
    ${children}
  </section>
`;

function scopeOf(figures, wallet) {
  if (!figures) return "";
  const { currency, from, to, zone } = figures;
  return `${currency}, gaming ${from === to ? `day ${to}` : `days ${from} to ${to}`} (${zone})${wallet ? `, only ${walletInWords(wallet)}` : ""}`;
}

const Figures = ({ figures, about }) => html`
  <${Part} title="Real money" about=${about}>
    <div class="stack overview-figures">
      <${Loaded} from=${figures} lines=${12}>
        ${(data) => html`
          <${Tiles} figures=${data} />
          <div class="columns"><${RevenueChart} figures=${data} /><${ActivityChart} figures=${data} /></div>
        `}
      <//>
    </div>
  <//>
`;

function NoFigures({ newest = [] }) {
  if (!newest.length) return null;
  // The round has come a moment before its currency.
  if (newest.some((round) => round.real_money)) return html`<${Loading} />`;
  return html`
    <${Card}>
      <${Empty} title="Only guests and test accounts have played">They are never counted. Figures begin with the first real-money account.<//>
    <//>
  `;
}
