import { count } from "../../../lib/format.js";
import { usePages } from "../../../lib/loading.js";
import { Badge, Card, Empty, Money, PagedTable, Time } from "../../../lib/ui.js";
import { html } from "../../../lib/view.js";
import { PlayerLink } from "../../parts.js";
import { DayRange, Filters, Input, only, Select, Typed } from "../records/forms.js";
import { byPlayerName, inGamingDays } from "../records/lookups.js";
import { Change, kindName, withShortIds } from "./change.js";

// The API matches a kind by how it begins.
const KINDS = [
  ["", "Any"],
  ["adjustment", "Adjustments"],
  ["deposit-reversed", "Chargebacks"],
  ["deposit-reinstated", "Chargebacks won back"],
  ["clock", "Clocks"],
  ["debt", "Debts settled"],
  ["erasure", "Erasures"],
  ["exchange-rate", "Exchange rates"],
  ["exclusion", "Exclusions"],
  ["withdrawal-reversed", "Failed payouts"],
  ["withdrawal-reinstated", "Failed payouts reinstated"],
  ["large", "Large wagers, wins, payments and imports"],
  ["limit", "Limits"],
  ["person", "Links to a person"],
  ["outage", "Outages"],
  ["policy", "Policy"],
  ["program", "Program checks"],
  ["reality-check", "Reality checks chosen"],
  ["restore", "Restores"],
  ["rules", "Rules"],
  ["start", "Server starts"],
  ["sign-in", "Sign-ins"],
  ["key", "Staff keys"],
  ["status", "Statuses"],
  ["switch", "Switches"],
  ["test-account", "Test accounts"],
  ["verification", "Verifications"],
  ["void", "Voids"],
  ["transfer", "Wallet transfers"],
];

const TONES = [
  [/failed|signer-stopped|restore|clock-(step|corrected)/, "bad"],
  [/^(void|adjustment|debt|switch|exclusion|transfer|status|erasure|outage|program-changed|test-account)|reversed|reinstated/, "warn"],
  [/^(large|limit|person)/, "info"],
  [/^(verification|program-check)/, "good"],
];

const Kind = ({ event }) =>
  html`<${Badge} tone=${TONES.find(([pattern]) => pattern.test(event.kind))?.[1]}>${kindName(event)}<//>`;

const Details = ({ event }) => html`
  <div class="row on-phone"><${Kind} event=${event} /><small><${Time} at=${event.at} zoned /></small></div>
  <${Change} event=${event} />
  <small class="beneath">
    ${event.player && html`Player <${PlayerLink} id=${event.player} name=${event.external_id} /> · `}
    by <${Typed} text=${withShortIds(event.who)} />
  </small>
`;

const COLUMNS = [
  { title: "Time", time: true, optional: true, cell: (event) => html`<${Time} at=${event.at} />` },
  { title: "Kind", optional: true, cell: (event) => html`<${Kind} event=${event} />` },
  { title: "What happened", cell: (event) => html`<${Details} event=${event} />` },
  {
    title: "Amount",
    number: true,
    cell: ({ amount, currency }) =>
      amount !== null && html`<${Money} amount=${amount} currency=${currency} />`,
  },
  { title: "Log position", number: true, optional: true, cell: ({ position }) => count(position) },
];

export function SignificantEvents({ query }) {
  const filters = only(query, "kind", "player", "from", "to");
  const events = usePages(byPlayerName, "/v1/significant-events", inGamingDays(filters));
  return html`
    <${Filters} query=${filters}>
      <${Select} label="Kind" name="kind" options=${KINDS} />
      <${Input} label="Player" name="player" maxlength="128" placeholder="Reference or id" />
      <${DayRange} />
    <//>
    <${Card} flush>
      <${PagedTable} label="Significant events" from=${events} columns=${COLUMNS} empty=${html`<${Empty} title="No event matches" />`} />
    <//>
  `;
}
