import { words } from "../../lib/format.js";
import { Badge, Card, Money, Table, Time } from "../../lib/ui.js";
import { html } from "../../lib/view.js";
import { PlayerLink } from "../parts.js";

const MOVEMENTS = {
  "account.staked": "Stake",
  "account.paid": "Settlement",
  "account.round_undone": "Void",
};

/** The account's own record, so that "I was not paid" can be answered from it. */
export function Movements({ story }) {
  const money = (amount, signed) =>
    html`<${Money} amount=${amount} currency=${story.currency} signed=${signed} />`;
  const columns = [
    { title: "Time", time: true, optional: true, cell: ({ at }) => html`<${Time} at=${at} />` },
    { title: "What", cell: ({ type }) => MOVEMENTS[type] ?? type },
    { title: "Amount", number: true, cell: ({ amount }) => money(amount, true) },
    { title: "Balance after", number: true, cell: ({ balance }) => money(balance) },
  ];
  return html`<${Card} title="On the player's account" flush>
    <${Table} label="Movements" columns=${columns} rows=${story.movements} />
  <//>`;
}

export function Seats({ story }) {
  const wagers = (seat) => story.steps.at(-1).wagers.filter((wager) => wager.seat === seat);
  const results = (seat) => wagers(seat).map(({ result }) => words(result ?? "undecided"));
  const columns = [
    { title: "Seat", cell: ({ seat }) => seat },
    {
      title: "Player",
      cell: (seat) => html`<${PlayerLink} id=${seat.player} name=${seat.external_id} />`,
    },
    { title: "Result", cell: ({ seat }) => results(seat).join(", ") },
    {
      title: html`<span class="unseen">Show</span>`,
      number: true,
      cell: ({ player }) =>
        player === story.player
          ? html`<${Badge}>Shown<//>`
          : html`<a href="/rounds/${story.round}?player=${player}">Show this seat</a>`,
    },
  ];
  return html`<${Card} title="Seats" flush><${Table} label="Seats" columns=${columns} rows=${story.seats} /><//>`;
}
