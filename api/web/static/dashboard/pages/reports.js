import { useLoad } from "../../lib/loading.js";
import { Empty, Loaded } from "../../lib/ui.js";
import { html } from "../../lib/view.js";
import { Page, Tabs } from "../parts.js";
import { api } from "../session.js";
import { ClosedDays } from "./reports/days.js";
import { ReportViewer } from "./reports/viewer.js";

const ABOUT = {
  revenue: "Stakes, payouts, GGR and duty, by day, currency and game.",
  "game-performance": "Each game's actual return beside its theoretical one.",
  liability: "What is owed to players, from each day's opening to its closing.",
  "player-summary": "Each player's money, day by day.",
  statement: "Every movement of one player's balance.",
  "significant-events": "Voids, adjustments, large sums and changes, with who and why.",
  "interrupted-rounds": "Rounds left open, voided while open, or finished by the house.",
  "trial-balance": "Debits and credits for each book and currency.",
  journal: "Every posting of the double-entry ledger.",
  aml: "Payments that reach a threshold, and withdrawals after little play.",
  "wallet-transfers": "Each debit, credit and rollback at an operator’s own wallet.",
  "tax-return": "Each month’s GGR and the duty due on it, in the reporting currency.",
  balances: "Who holds what at a day’s end, and who is dormant or excluded.",
  "test-accounts": "What moved through test accounts, which the books leave out.",
  "player-file": "One player’s statement, protection and rounds, for a regulator or a dispute.",
  rounds: "Every round in columns, or a sample that anyone can draw again.",
  reconciliation: "Whether the log, the ledger and the balances agree.",
};

const PRESETS = { "tax-return": "Last month", balances: "Yesterday", "player-file": "This month" };

const TABS = [
  ["Reports", "/reports"],
  ["Closed days and filings", "/reports/days"],
];

const Shelf = ({ reports }) => html`
  <div class="shelf">
    ${reports.map(
      ({ name, title }) =>
        html`<a class="card" href="/reports/${name}"><h2>${title}</h2><span class="muted">${ABOUT[name]}</span></a>`,
    )}
  </div>
`;

function OneReport({ report, query }) {
  if (!report)
    return html`<${Empty} title="There is no such report"><a href="/reports">See them all</a><//>`;
  return html`
    <${Page} title=${report.title} about=${ABOUT[report.name]} parent=${["Reports", "/reports"]}>
      <${ReportViewer} name=${report.name} playerUse=${report.player} options=${report.options} query=${query} preset=${PRESETS[report.name] ?? "Last 7 days"} />
    <//>
  `;
}

export default function Reports({ parts: [name], query }) {
  const reports = useLoad(async (signal) => (await api.get("/v1/reports", {}, signal)).items, []);
  if (name && name !== "days") {
    return html`
      <${Loaded} from=${reports}>
        ${(all) => html`<${OneReport} key=${name} report=${all.find((each) => each.name === name)} query=${query} />`}
      <//>
    `;
  }
  return html`
    <${Page} title="Reports">
      <${Tabs} label="Reports" tabs=${TABS} />
      ${name ? html`<${ClosedDays} />` : html`<${Loaded} from=${reports}>${(all) => html`<${Shelf} reports=${all} />`}<//>`}
    <//>
  `;
}
