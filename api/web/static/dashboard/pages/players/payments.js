import { Command } from "../../../lib/dialog.js";
import { money, words } from "../../../lib/format.js";
import { usePages } from "../../../lib/loading.js";
import { Badge, Card, Choice, Copy, Empty, Money, PagedTable, Time } from "../../../lib/ui.js";
import { html } from "../../../lib/view.js";
import { go } from "../../router.js";
import { api, may } from "../../session.js";
import { filled, inMajorUnits, Reason, Typed } from "../records/forms.js";
import { useAfresh } from "./changes.js";

const TONES = { pending: "warn", confirmed: "good", cancelled: undefined, reversed: "bad" };

// What may be done to a payment, and what that means for a deposit and for a withdrawal.
const ENDINGS = {
  confirm: {
    from: "pending",
    deposit: "It is added to the balance.",
    withdrawal: "It is recorded as paid out.",
  },
  cancel: {
    from: "pending",
    deposit: "Nothing is added to the balance.",
    withdrawal: "It returns to the balance.",
  },
  reverse: {
    from: "confirmed",
    deposit: "It is taken from the balance, and what is not there becomes a debt.",
    withdrawal: "It returns to the balance.",
  },
};

function Ending({ verb, payment, onDone }) {
  const { id, direction, amount, currency, reference } = payment;
  const what = `${direction} of ${money(amount, currency)}`;
  async function submit(fields, key) {
    const { status } = await api
      .post(`/v1/payments/${id}/${verb}`, filled(fields), key)
      .catch(inMajorUnits(currency));
    return `The ${what} is ${status}.`;
  }
  const title = `${words(verb)} the ${direction}`;
  return html`
    <${Command} label=${words(verb)} class="small" title=${title} danger=${verb !== "confirm"} submit=${submit} onDone=${onDone}>
      <p>The ${what} has the reference <strong><${Typed} text=${reference} /></strong>. ${ENDINGS[verb][direction]}</p>
      ${verb === "reverse" && html`<${Reason} required=${false} />`}
    <//>
  `;
}

export function Payments({ player, query: { status = "" }, changes, onDone }) {
  const payments = useAfresh(usePages(api, "/v1/payments", { player: player.id, status }), changes);
  const verbs = Object.keys(ENDINGS).filter((verb) => may(`${verb}_payment`));
  const endings = (payment) =>
    verbs
      .filter((verb) => ENDINGS[verb].from === payment.status)
      .map(
        (verb) => html`<${Ending} key=${verb} verb=${verb} payment=${payment} onDone=${onDone} />`,
      );
  const columns = [
    {
      title: "Requested",
      time: true,
      optional: true,
      cell: (p) => html`<${Time} at=${p.requested_at} />`,
    },
    {
      title: "Payment",
      cell: (p) =>
        html`${words(p.direction)}<small class="beneath on-phone"><${Typed} text=${p.reference} /></small>`,
    },
    { title: "Reference", optional: true, cell: (p) => html`<${Typed} text=${p.reference} />` },
    { title: "Method", optional: true, cell: (p) => html`<${Typed} text=${p.method ?? "—"} />` },
    {
      title: "Id",
      optional: true,
      cell: (p) => html`<${Copy} text=${p.id} label="Copy the payment's id" />`,
    },
    {
      title: "Amount",
      number: true,
      cell: (p) => html`<${Money} amount=${p.amount} currency=${p.currency} />`,
    },
    {
      title: "Status",
      cell: (p) =>
        html`<div class="row spread"><${Badge} tone=${TONES[p.status]}>${words(p.status)}<//><div class="row">${endings(p)}</div></div>`,
    },
  ];
  const statuses = [["", "All"], ...Object.keys(TONES).map((each) => [each, words(each)])];
  const filter = html`<${Choice} label="Status" options=${statuses} value=${status} onChange=${(status) => go(location.pathname, { status })} />`;
  return html`
    <${Card} flush title="Payments" actions=${filter}>
      <${PagedTable} label="Deposits and withdrawals" from=${payments} columns=${columns} rowKey=${(p) => p.id}
        empty=${html`<${Empty} title="No ${status} payments" />`} />
    <//>
  `;
}
