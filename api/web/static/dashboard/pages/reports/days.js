import { withQuery } from "../../../lib/api.js";
import { count, sentence } from "../../../lib/format.js";
import { Icon } from "../../../lib/icons.js";
import { useAction, usePages } from "../../../lib/loading.js";
import { Card, Empty, Money, Notice, PagedTable, Time } from "../../../lib/ui.js";
import { html } from "../../../lib/view.js";
import { api } from "../../session.js";
import { Input } from "../records/forms.js";

/** A line for each of the day's currencies. */
const perCurrency = (draw) => (day) => day.totals.map((totals) => html`<div>${draw(totals)}</div>`);

const sum = (title, of, optional = true) => ({
  title,
  optional,
  number: true,
  cell: perCurrency(
    (totals) => html`<${Money} amount=${of(totals)} currency=${totals.currency} />`,
  ),
});

const COLUMNS = [
  {
    title: "Gaming day",
    cell: ({ day }) =>
      html`<a class="unbroken" href=${withQuery("/reports/revenue", { from: day, to: day })}>${day}</a>`,
  },
  { title: "Closed", time: true, optional: true, cell: (day) => html`<${Time} at=${day.closed_at} />` },
  {
    title: "Rounds",
    number: true,
    cell: (day) => (day.totals.length ? perCurrency((t) => count(t.rounds))(day) : 0),
  },
  sum("Staked", (t) => t.staked),
  sum("Paid", (t) => t.paid),
  sum("GGR", (t) => t.staked - t.paid + t.corrections, false),
  sum("Deposits", (t) => t.deposits),
  sum("Withdrawals", (t) => t.withdrawals),
  sum("Balances at close", (t) => t.balances),
];

function Filing({ lastClosed }) {
  const { run, busy, error } = useAction((day) => api.download("/v1/filings/dk", { day }));
  function submit(event) {
    event.preventDefault();
    run(event.currentTarget.elements.day.value);
  }
  return html`
    <${Card} title="Danish filing">
      <form class="stack" onSubmit=${submit}>
        <div class="period">
          <p class="muted">One closed day as a zip of XML records, in the Danish Gambling Authority's format.</p>
          <div class="filters">
            <${Input} label="Day" name="day" type="date" required defaultValue=${lastClosed} />
            <button aria-busy=${busy}><${Icon} name="download" />Download the filing</button>
          </div>
        </div>
        ${error && html`<${Notice} tone="bad" title="It was not downloaded">${sentence(error.message)}.<//>`}
      </form>
    <//>
  `;
}

export function ClosedDays() {
  const days = usePages(api, "/v1/days", { limit: 31 });
  return html`
    <${Filing} lastClosed=${days.data?.[0]?.day} />
    <${Card} flush title="Closed days">
      <${PagedTable} label="Closed days" from=${days} columns=${COLUMNS}
        empty=${html`<${Empty} title="No day is closed yet">A gaming day closes by itself when it is over.<//>`} />
    <//>
  `;
}
