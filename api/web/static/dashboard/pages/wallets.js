import { useLoad, usePages } from "../../lib/loading.js";
import { Card, Empty, Loaded, PagedTable } from "../../lib/ui.js";
import { html } from "../../lib/view.js";
import { Page, Tabs } from "../parts.js";
import { api, loadWallets } from "../session.js";
import { Filters, Input, only, Select } from "./records/forms.js";
import { byPlayerName } from "./records/lookups.js";
import { transferColumns } from "./wallets/columns.js";
import { WalletHealth } from "./wallets/health.js";
import { KINDS, STATES } from "./wallets/words.js";

const KEPT_FRESH = { everyMs: 5000 };
const ABOUT = "Operators’ own wallets keep their players’ money. Pitledger asks them for each stake, and sends them each win.";
const TABS = [
  ["Health", "/wallets"],
  ["All transfers", "/wallets/transfers"],
];

export default function Wallets({ parts: [tab], query }) {
  const wallets = useLoad(loadWallets, [], KEPT_FRESH);
  const draw = (all) => html`
    <${Tabs} label="Wallets" tabs=${TABS} />
    ${tab ? html`<${Search} wallets=${all} query=${query} />` : html`<${Health} wallets=${all} />`}
  `;
  return html`
    <${Page} title="Wallets" about=${ABOUT}>
      <${Loaded} from=${wallets} lines=${6}>${(all) => (all.length ? draw(all) : html`<${NoWallets} />`)}<//>
    <//>
  `;
}

const NoWallets = () => html`
  <${Card}>
    <${Empty} title="No wallet is set up">
      Pitledger holds every player’s money. To let players stake from your own wallet, add${" "}
      <code>[wallets.NAME]</code> to <code>pitledger.toml</code>. Its health and its transfers then show here.
    <//>
  <//>
`;

function Health({ wallets }) {
  const stuck = usePages(api, "/v1/wallet-transfers", { stuck: true }, KEPT_FRESH);
  const empty = html`<${Empty} title="Nothing is stuck">A transfer shows here if it is refused, held after a restore, or unanswered for over half a minute.<//>`;
  return html`
    <div class="columns ragged">${wallets.map((wallet) => html`<${WalletHealth} key=${wallet.name} wallet=${wallet} />`)}</div>
    <${Card} title="Stuck transfers" flush>
      <${PagedTable} label="Stuck" from=${stuck} columns=${transferColumns()} rowKey=${({ id }) => id} empty=${empty} />
    <//>
  `;
}

const ANY = ["", "Any"];

function Search({ wallets, query }) {
  const filters = only(query, "id", "wallet", "player", "round", "kind", "state");
  const found = usePages(byPlayerName, "/v1/wallet-transfers", filters);
  const empty = html`<${Empty} title=${Object.keys(filters).length ? "No transfer matches" : "No transfers yet"} />`;
  return html`
    <${Filters} query=${filters} submit="Search">
      <${Input} label="Transfer" name="id" pattern="[0-9a-f]{32}" placeholder="Its whole id" title="The transfer’s whole id, of 32 characters" />
      <${Select} label="Wallet" name="wallet" options=${[ANY, ...wallets.map(({ name }) => [name, name])]} />
      <${Input} label="Player" name="player" maxlength="128" placeholder="Reference or id" />
      <${Input} label="Round" name="round" pattern="[0-9a-f]{32}" placeholder="Its whole id" title="The round’s whole id, of 32 characters" />
      <${Select} label="Kind" name="kind" options=${[ANY, ...Object.entries(KINDS)]} />
      <${Select} label="State" name="state" options=${[ANY, ...Object.entries(STATES).map(([state, [label]]) => [state, label])]} />
    <//>
    <${Card} flush>
      <${PagedTable} label="Transfers" from=${found} columns=${transferColumns()} rowKey=${({ id }) => id} empty=${empty} />
    <//>
  `;
}
