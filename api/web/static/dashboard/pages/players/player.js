import { learnCurrency, money } from "../../../lib/format.js";
import { zonedTime } from "../../../lib/time.js";
import { useLoad, usePages } from "../../../lib/loading.js";
import { Card, Copy, Empty, Loaded, Notice, PagedTable, Stat } from "../../../lib/ui.js";
import { html, useEffect, useState } from "../../../lib/view.js";
import { Page, RoundLink, roundColumns, Tabs } from "../../parts.js";
import { api, may } from "../../session.js";
import { Typed } from "../records/forms.js";
import { ReportViewer } from "../reports/viewer.js";
import { useAfresh } from "./changes.js";
import { Marks } from "./list.js";
import { MoneyCommands } from "./money_commands.js";
import { Payments } from "./payments.js";
import { exclusionTerm, Protection } from "./protection.js";
import { Timeline } from "./timeline.js";

function Rounds({ player, changes }) {
  const rounds = useAfresh(usePages(api, "/v1/rounds", { player: player.id, limit: 25 }), changes);
  return html`
    <${Card} flush title="Recent rounds" actions=${html`<a href="/rounds?player=${player.id}">Search their rounds</a>`}>
      <${PagedTable} label="Rounds" from=${rounds} columns=${roundColumns({ withPlayer: false })}
        empty=${html`<${Empty} title="This player has not played yet" />`} />
    <//>
  `;
}

const Statement = ({ player, query, changes }) =>
  html`<${ReportViewer} key=${changes} name="statement" player=${player.id} query=${query} preset="This month" />`;

const TABS = {
  "": ["Rounds", Rounds],
  timeline: ["Timeline", Timeline],
  payments: ["Payments", Payments],
  statement: ["Statement", Statement],
  protection: ["Limits", Protection],
};

async function loadAccount(id, signal) {
  const path = `/v1/players/${id}`;
  const player = await api.get(path, {}, signal);
  // Amounts are typed on this page, and the currency may be newer than the sign-in.
  learnCurrency(player.currency, player.exponent);
  const [exclusions, stops] = await Promise.all([
    api.get(`${path}/exclusions`, {}, signal),
    may("list_switches") && api.get("/v1/switches", { target: id }, signal),
  ]);
  return { player, exclusion: exclusions.items[0], stop: stops.items?.[0] };
}

export function Player({ id, tab = "", query }) {
  const account = useLoad((signal) => loadAccount(id, signal), [id], { everyMs: 10_000 });
  const [changes, setChanges] = useState(0);
  const [news, setNews] = useState();
  useEffect(() => setNews(), [tab]);
  useAfresh(account, changes);

  function onDone(message) {
    setNews(message);
    setChanges((count) => count + 1);
  }
  const [, Tab] = Object.hasOwn(TABS, tab) ? TABS[tab] : TABS[""];
  const tabs = Object.entries(TABS).map(([name, [label]]) => [
    label,
    `/players/${id}${name && "/"}${name}`,
  ]);
  return html`
    <${Loaded} from=${account} lines=${8}>
      ${({ player, ...restraints }) => html`
        <${Page} title=${player.external_id ?? "Guest"} parent=${["Players", "/players"]}
          badges=${html`<${Marks} player=${player} />`} about=${html`<${Identity} player=${player} />`}
          actions=${html`<${MoneyCommands} player=${player} onDone=${onDone} />`}>
          ${news && html`<${Notice} tone=${news.warning ? "warn" : "good"}>${news.warning ?? news}<//>`}
          <${Restraints} ...${restraints} />
          <${Standing} player=${player} />
          <${Tabs} label="This player" tabs=${tabs} />
          <${Tab} player=${player} query=${query} changes=${changes} onDone=${onDone} ...${restraints} />
        <//>
      `}
    <//>
  `;
}

const Identity = ({ player }) => html`
  <div class="row">
    <span><code>${player.id}</code><${Copy} text=${player.id} label="Copy the id" /></span>
    <span>${player.currency} · opened ${zonedTime(player.opened_at)}</span>
  </div>
`;

const Restraints = ({ exclusion, stop }) => html`
  ${exclusion && html`<${Notice} tone="warn" title="Excluded ${exclusionTerm(exclusion)}">Deposits and new rounds are refused.<//>`}
  ${stop && html`<${Notice} tone="warn" title="This player's play is stopped"><${Typed} text=${stop.reason} /><//>`}
`;

function Standing({ player }) {
  const shown = (name) => money(player[name], player.currency);
  return html`
    <div class="stats standing" role="group" aria-label="Standing">
      <${Stat} label="Balance" value=${shown("balance")}>
        ${player.reserved ? `${shown("reserved")} of it is reserved for a raise` : "None of it is reserved"}
      <//>
      <${Stat} label="In play" value=${shown("in_play")}>
        ${player.open_round ? html`In round <${RoundLink} id=${player.open_round} player=${player.id} />` : "No open round"}
      <//>
      <${Stat} label="Pending deposits" value=${shown("pending_deposits")}>Not yet in the balance<//>
      <${Stat} label="Pending withdrawals" value=${shown("pending_withdrawals")}>Already out of it<//>
      ${player.debt > 0 && html`<${Stat} label="Debt" value=${html`<span class="loss">${shown("debt")}</span>`}>Left by a reversal or a void<//>`}
    </div>
  `;
}
