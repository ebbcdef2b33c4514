import { money } from "../../../lib/format.js";
import { useLoad, usePages } from "../../../lib/loading.js";
import { Badge, Card, Empty, Money, PagedTable, Time } from "../../../lib/ui.js";
import { html } from "../../../lib/view.js";
import { Page, PlayerLink } from "../../parts.js";
import { api, session } from "../../session.js";
import { WalletFilter } from "../../wallet_filter.js";
import { Filters, Input, only, Select, Typed } from "../records/forms.js";
import { balanceOf, isFrozen } from "./account.js";

export const Marks = ({ player }) => html`
  ${player.closed && html`<${Badge} tone="bad">Closed<//>`}
  ${isFrozen(player) && html`<${Badge} tone="bad">Frozen<//>`}
  ${player.stopped && html`<${Badge} tone="bad">Stopped<//>`}
  ${player.excluded && html`<${Badge} tone="bad">Excluded<//>`}
  ${player.mode === "fun" && html`<${Badge}>Guest<//>`}
  ${player.test && html`<${Badge} tone="info">Test account<//>`}
  ${player.wallet && html`<${Badge}>Wallet ${player.wallet}<//>`}
  ${player.owed > 0 && html`<${Badge} tone="warn">Is owed ${money(player.owed, player.currency)}<//>`}
  ${player.debt > 0 && html`<${Badge} tone="bad">In debt<//>`}
  ${player.pending_deposits + player.pending_withdrawals > 0 && html`<${Badge} tone="warn">Payment pending<//>`}
  ${player.open_round && html`<${Badge} tone="good">In a round<//>`}
`;

const amountOf = (name) => (player) =>
  html`<${Money} amount=${player[name]} currency=${player.currency} />`;

/** A list asks no wallet, so it has only what each last stated. */
export const Balance = ({ player }) => html`
  <span class="money">${balanceOf(player)}</span>
  ${!player.balance_is_current && html`<small class="beneath">${player.balance ? "last known" : "in the wallet"}</small>`}
`;

const COLUMNS = [
  {
    title: "Player",
    cell: (player) => html`<${PlayerLink} id=${player.id} name=${player.external_id} />
        ${player.person && html`<small class="beneath">Person <${Typed} text=${player.person} /></small>`}
        <div class="row on-phone"><${Marks} player=${player} /></div>`,
  },
  {
    title: "Standing",
    optional: true,
    cell: (player) => html`<div class="row"><${Marks} player=${player} /></div>`,
  },
  {
    title: "Opened",
    time: true,
    optional: true,
    cell: (player) => html`<${Time} at=${player.opened_at} />`,
  },
  { title: "In play", number: true, optional: true, cell: amountOf("in_play") },
  { title: "Balance", number: true, cell: (player) => html`<${Balance} player=${player} />` },
];

const MODES = [
  ["", "All"],
  ["money", "For money"],
  ["fun", "Guests"],
];

const STATUSES = [
  ["", "All"],
  ["active", "Active"],
  ["frozen", "Frozen"],
  ["closed", "Closed"],
];

/** The exact match goes first, or `shop-1` would lie under every `shop-1…` that came later. */
function useMatches(asked) {
  const filters = { ...asked, restraints: true };
  const { search, ...rest } = filters;
  const found = usePages(api, "/v1/players", filters);
  const exact = useLoad(
    async () =>
      search ? (await api.get("/v1/players", { external_id: search, ...rest })).items : [],
    [filters],
  );
  const first = exact.error ? [] : exact.data;
  const others = found.data?.filter(({ id }) => !first?.some((each) => each.id === id));
  return { ...found, data: first && others && [...first, ...others] };
}

export function PlayerList({ query }) {
  const filters = only(query, "search", "person", "status", "mode", "currency", "wallet");
  const currencies = [["", "All"], ...session.currencies.map((code) => [code, code])];
  const empty = Object.keys(filters).length
    ? html`<${Empty} title="No player matches">Try a part of your own reference, or the whole of Pitledger's id.<//>`
    : html`<${Empty} title="No players yet">They appear here when your site registers them.<//>`;
  return html`
    <${Page} title="Players">
      <${Filters} query=${filters} submit="Search">
        <${Input} label="Reference or id" name="search" maxlength="128" placeholder="Any part of your reference" />
        <${Input} label="Person" name="person" maxlength="128" placeholder="Their whole id" />
        <${Select} label="Status" name="status" options=${STATUSES} />
        <${Select} label="Kind" name="mode" options=${MODES} />
        <${Select} label="Currency" name="currency" options=${currencies} />
        <${WalletFilter} chosen=${filters.wallet} />
      <//>
      <${Card} flush>
        <${PagedTable} label="Players" from=${useMatches(filters)} columns=${COLUMNS} empty=${empty} />
      <//>
    <//>
  `;
}
