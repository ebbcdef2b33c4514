import { withReadableMoney } from "../../lib/format.js";
import { Badge, Card, Money, Table, Time } from "../../lib/ui.js";
import { html } from "../../lib/view.js";
import { PlayerLink, RoundLink } from "../parts.js";

const MOVEMENTS = {
  "account.staked": "Stake",
  "account.paid": "Settlement",
  "account.round_undone": "Void",
};

/** The account's own record, so that "I was not paid" can be answered from it. */
export function Movements({ story, seat }) {
  const money = (amount, signed) =>
    html`<${Money} amount=${amount} currency=${story.currency} signed=${signed} />`;
  const columns = [
    { title: "Time", time: true, optional: true, cell: ({ at }) => html`<${Time} at=${at} />` },
    { title: "What", cell: ({ type }) => MOVEMENTS[type] ?? type },
    { title: "Amount", number: true, cell: ({ amount }) => money(amount, true) },
    // A wallet's money only passes through the account, whose balance then says nothing.
    !seat.wallet && { title: "Balance after", number: true, cell: ({ balance }) => money(balance) },
  ];
  return html`<${Card} title=${seat.wallet ? "Staked and paid" : "On the player's account"} flush>
    <${Table} label="Movements" columns=${columns} rows=${story.movements} />
  <//>`;
}

/** Without a `shown` seat, it is the list to choose one from. */
export function Seats({ story, shown }) {
  const columns = [
    { title: "Seat", cell: ({ seat }) => seat },
    {
      title: "Player",
      cell: (seat) => html`
        <${PlayerLink} id=${seat.player} name=${seat.external_id} />
        ${seat.test && html`${" "}<${Badge} tone="info">Test<//>`}
      `,
    },
    {
      title: "Result",
      cell: ({ outcome }) => html`<span class="seat-outcome">${withReadableMoney(outcome?.headline ?? "Still open")}</span>`,
    },
    {
      title: html`<span class="unseen">Show</span>`,
      number: true,
      cell: (seat) =>
        seat === shown
          ? html`<${Badge}>Shown<//>`
          : html`<${RoundLink} id=${story.round} player=${seat.player}>Show this seat<//>`,
    },
  ];
  return html`<${Card} title="Seats" flush><${Table} label="Seats" columns=${columns} rows=${story.seats} /><//>`;
}
