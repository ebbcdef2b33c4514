import { withQuery } from "../../../lib/api.js";
import { count, sentence } from "../../../lib/format.js";
import { Icon } from "../../../lib/icons.js";
import { useAction, usePages } from "../../../lib/loading.js";
import { zonedTime } from "../../../lib/time.js";
import { Badge, Card, Empty, Money, Notice, PagedTable } from "../../../lib/ui.js";
import { html } from "../../../lib/view.js";
import { api } from "../../session.js";
import { Input } from "../records/forms.js";

const reportOf = (name, day) => withQuery(`/reports/${name}`, { from: day, to: day });

/** A line for each of the day's currencies, with its play net of voids. */
const perCurrency = (draw) => (day) =>
  day.totals.map((totals, n) => html`<div>${draw({ ...totals, ...day.check.net[n] })}</div>`);

const sum = (title, of, optional = true) => ({
  title,
  optional,
  number: true,
  cell: perCurrency((net) => html`<${Money} amount=${of(net)} currency=${net.currency} />`),
});

const COLUMNS = [
  {
    title: "Gaming day",
    cell: ({ day, closed_at }) =>
      html`<a class="unbroken" href=${reportOf("revenue", day)} title="Closed ${zonedTime(closed_at)}">${day}</a>`,
  },
  {
    title: "Rounds",
    number: true,
    optional: true,
    cell: (day) => (day.totals.length ? perCurrency((net) => count(net.rounds))(day) : 0),
  },
  sum("Staked", (net) => net.staked),
  sum("Paid", (net) => net.paid),
  sum("GGR", (net) => net.staked - net.paid, false),
  sum("Deposits", (net) => net.deposits),
  sum("Withdrawals", (net) => net.withdrawals),
  sum("Balances at close", (net) => net.balances),
  {
    title: "Totals",
    cell: ({ day, check: { variances } }) => html`
      <a href=${reportOf("reconciliation", day)} title="Run the full reconciliation of ${day}">
        <${Badge} tone=${variances ? "bad" : "good"}>${variances ? "Not reconciled" : "Reconciled"}<//>
      </a>
    `,
  },
];

function Filing({ lastClosed }) {
  const { run, busy, error } = useAction((period) => api.download("/v1/filings/dk", period));
  function submit(event) {
    event.preventDefault();
    const day = event.currentTarget.elements.day.value;
    run(event.submitter?.name === "month" ? { month: day.slice(0, 7) } : { day });
  }
  return html`
    <${Card} title="Danish filing">
      <form class="stack" onSubmit=${submit}>
        <div class="period">
          <p class="muted">A closed day, or every day of its month, as a zip of XML records, in the Danish Gambling Authority's format.</p>
          <div class="filters">
            <${Input} label="Gaming day" name="day" type="date" required defaultValue=${lastClosed} />
            <button aria-busy=${busy}><${Icon} name="download" />Download the filing</button>
            <button name="month" aria-busy=${busy}><${Icon} name="download" />Download its whole month</button>
          </div>
        </div>
        ${error && html`<${Notice} tone="bad" title="It was not downloaded">${sentence(error.message)}.<//>`}
      </form>
    <//>
  `;
}

export function ClosedDays() {
  const days = usePages(api, "/v1/days", { limit: 31, check: true });
  return html`
    <${Filing} lastClosed=${days.data?.[0]?.day} />
    <${Card} flush title="Closed days">
      <p class="inset muted">
        Play is net of voids, as in the revenue report. The last column compares the day's totals with the ledger, and leads to the full check of every round and account.
      </p>
      <${PagedTable} label="Closed days" from=${days} columns=${COLUMNS}
        empty=${html`<${Empty} title="No day is closed yet">A gaming day closes by itself when it is over.<//>`} />
    <//>
  `;
}
