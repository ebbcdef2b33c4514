import { words } from "../../../lib/format.js";
import { usePages } from "../../../lib/loading.js";
import { Badge, Card, Empty, Money, PagedTable, Time } from "../../../lib/ui.js";
import { html } from "../../../lib/view.js";
import { PlayerLink, RoundLink } from "../../parts.js";
import { DayRange, Filters, Input, only, Select, Typed } from "../records/forms.js";
import { byPlayerName } from "../records/lookups.js";

// The API matches a kind by how it begins.
const KINDS = [
  ["", "Any"],
  ["adjustment", "Adjustments"],
  ["deposit-reversed", "Chargebacks"],
  ["clock", "Clocks"],
  ["debt", "Debts settled"],
  ["exclusion", "Exclusions"],
  ["withdrawal-reversed", "Failed payouts"],
  ["large", "Large wins and payments"],
  ["limit", "Limits"],
  ["policy", "Policy"],
  ["restore", "Restores"],
  ["rules", "Rules"],
  ["start", "Server starts"],
  ["sign-in", "Sign-ins"],
  ["key", "Staff keys"],
  ["switch", "Switches"],
  ["verification", "Verifications"],
  ["void", "Voids"],
];

const TONES = [
  [/failed|signer-stopped|restore|clock-(step|corrected)/, "bad"],
  [/^(void|adjustment|debt|switch|exclusion)|reversed/, "warn"],
  [/^(large|limit)/, "info"],
  [/^verification/, "good"],
];

const Kind = ({ kind }) =>
  html`<${Badge} tone=${TONES.find(([pattern]) => pattern.test(kind))?.[1]}>${words(kind)}<//>`;

function Details({
  event: { at, kind, who, player, external_id, subject, reason, before, after },
}) {
  const isAboutRound = /^(void|large-win)/.test(kind);
  const change = [before, after].filter(Boolean).join(" → ");
  return html`
    <div class="row on-phone"><${Kind} kind=${kind} /><small><${Time} at=${at} /></small></div>
    ${reason && html`<div><${Typed} text=${reason} /></div>`}
    ${change && html`<div class=${reason ? "muted" : ""}><${Typed} text=${change} /></div>`}
    <small class="beneath">
      ${player && html`Player <${PlayerLink} id=${player} name=${external_id} /> · `}
      ${isAboutRound ? html`round <${RoundLink} id=${subject} player=${player} /> · ` : subject && html`<${Typed} text=${subject} /> · `}
      by <${Typed} text=${who} />
    </small>
  `;
}

const COLUMNS = [
  { title: "Time", time: true, optional: true, cell: (event) => html`<${Time} at=${event.at} />` },
  { title: "Kind", optional: true, cell: ({ kind }) => html`<${Kind} kind=${kind} />` },
  { title: "What happened", cell: (event) => html`<${Details} event=${event} />` },
  {
    title: "Amount",
    number: true,
    cell: ({ amount, currency }) =>
      amount !== null && html`<${Money} amount=${amount} currency=${currency} />`,
  },
];

export function SignificantEvents({ query }) {
  const filters = only(query, "kind", "player", "from", "to");
  const events = usePages(byPlayerName, "/v1/significant-events", filters);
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
