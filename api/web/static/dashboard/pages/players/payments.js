import { money, words } from "../../../lib/format.js";
import { usePages } from "../../../lib/loading.js";
import { gamingDay, zonedTime } from "../../../lib/time.js";
import { Badge, Card, Choice, Copy, Empty, Money, PagedTable, Time } from "../../../lib/ui.js";
import { html } from "../../../lib/view.js";
import { go } from "../../router.js";
import { api } from "../../session.js";
import { Typed } from "../records/forms.js";
import { KEPT_FRESH } from "./account.js";
import { PaymentCommands } from "./payment_commands.js";
import { ReversalCommands } from "./reversal_commands.js";

const TONES = { pending: "warn", confirmed: "good", cancelled: undefined, reversed: "bad" };
const STATUSES = [["", "All"], ...Object.keys(TONES).map((each) => [each, words(each)])];

/** Before the cut-off hour, a time belongs to the gaming day of the date before. */
function Requested({ at }) {
  const isNight = !zonedTime(at).startsWith(gamingDay(at));
  return html`<${Time} at=${at} />${isNight && html`<small class="beneath">Gaming day ${gamingDay(at)}</small>`}`;
}

const isPartlyReversed = ({ status, reversed }) => status === "confirmed" && reversed > 0;

const COLUMNS = [
  {
    title: "Requested",
    time: true,
    optional: true,
    cell: (p) => html`<${Requested} at=${p.requested_at} />`,
  },
  {
    title: "Payment",
    cell: (p) => html`
      ${words(p.direction)}${p.method && html`<span class="muted"> · <${Typed} text=${p.method} /></span>`}
      <small class="beneath"><${Typed} text=${p.reference} /></small>
      <small class="beneath on-phone">${zonedTime(p.requested_at)}</small>
    `,
  },
  {
    title: "Id",
    optional: true,
    cell: (p) => html`<${Copy} text=${p.id} label="Copy the payment's id" />`,
  },
  {
    title: "Amount",
    number: true,
    cell: (p) => html`
      <${Money} amount=${p.amount} currency=${p.currency} />
      ${isPartlyReversed(p) && html`<small class="beneath loss">${money(p.reversed, p.currency)} reversed</small>`}
    `,
  },
  {
    title: "Status",
    cell: (p) => html`
      <div class="row spread">
        <${Badge} tone=${TONES[p.status]}>${words(p.status)}<//>
        <div class="row"><${PaymentCommands} payment=${p} /><${ReversalCommands} payment=${p} /></div>
      </div>
    `,
  },
];

export function Payments({ player, query: { status = "" } }) {
  const payments = usePages(api, "/v1/payments", { player: player.id, status }, KEPT_FRESH);
  const filter = html`<${Choice} label="Status" options=${STATUSES} value=${status} onChange=${(status) => go(location.pathname, { status })} />`;
  return html`
    <${Card} flush class="payments" title="Payments" actions=${filter}>
      <${PagedTable} label="Deposits and withdrawals" from=${payments} columns=${COLUMNS} rowKey=${(p) => p.id}
        empty=${html`<${Empty} title="No ${status} payments" />`} />
    <//>
  `;
}
