import { money } from "../../../lib/format.js";
import { zonedTime } from "../../../lib/time.js";
import { useLoad, usePages } from "../../../lib/loading.js";
import { Card, Copy, Empty, Loaded, Notice, PagedTable, Stat } from "../../../lib/ui.js";
import { html } from "../../../lib/view.js";
import { Page, RoundLink, roundColumns, Tabs } from "../../parts.js";
import { api } from "../../session.js";
import { PlayersCases } from "../cases/list.js";
import { StopNotices, useStops } from "../games/switches.js";
import { ReportViewer } from "../reports/viewer.js";
import { balanceOf, exclusionOrigin, exclusionTerm, isFrozen, KEPT_FRESH, otherAccounts, readWithTies } from "./account.js";
import { Administration, PersonLink } from "./administration.js";
import { Marks } from "./list.js";
import { MoneyCommands } from "./money_commands.js";
import { Payments } from "./payments.js";
import { Protection } from "./protection.js";
import { Timeline } from "./timeline.js";

function Rounds({ player }) {
  const rounds = usePages(api, "/v1/rounds", { player: player.id, limit: 25 }, KEPT_FRESH);
  return html`
    <${Card} flush title="Recent rounds" actions=${html`<a href="/rounds?player=${player.id}">Search their rounds</a>`}>
      <${PagedTable} label="Rounds" from=${rounds} columns=${roundColumns({ withPlayer: false })}
        empty=${html`<${Empty} title="This player has not played yet" />`} />
    <//>
  `;
}

const Statement = ({ player, query }) =>
  html`<${ReportViewer} name="statement" options=${["totals"]} player=${player.id} query=${query} preset="This month" />`;

const TABS = {
  "": ["Rounds", Rounds],
  timeline: ["Timeline", Timeline],
  payments: ["Payments", Payments],
  statement: ["Statement", Statement],
  protection: ["Limits", Protection],
  cases: ["Cases", PlayersCases],
  account: ["Account", Administration],
};

export function Player({ id, tab = "", query }) {
  const account = useLoad((signal) => readWithTies(id, signal), [id], KEPT_FRESH);
  const stops = useStops(account.data?.id);
  const [, Tab] = Object.hasOwn(TABS, tab) ? TABS[tab] : TABS[""];
  const wallet = account.data?.wallet;
  const tabs = Object.entries(TABS).map(([name, [label]]) =>
    wallet && name === "payments"
      ? ["Transfers", `/wallets/transfers?player=${id}`]
      : [label, `/players/${id}${name && "/"}${name}`],
  );
  return html`
    <${Loaded} from=${account} lines=${8}>
      ${({ exclusion, others, ...player }) => html`
        <${Page} title=${player.external_id ?? "Guest"} parent=${["Players", "/players"]}
          badges=${html`<${Marks} player=${player} />`} about=${html`<${Identity} player=${player} others=${others} />`}
          actions=${html`<${MoneyCommands} player=${player} />`}>
          <${StatusNotice} player=${player} />
          ${exclusion && html`<${Notice} tone="warn" title="Excluded ${exclusionTerm(exclusion)}">${exclusionOrigin(exclusion)}. ${wallet ? "New rounds" : "Deposits and new rounds"} are refused.<//>`}
          <${StopNotices} stops=${stops} player=${player} />
          <${Standing} player=${player} />
          <${Tabs} label="This player" tabs=${tabs} />
          <${Tab} player=${player} query=${query} exclusion=${exclusion} others=${others} stops=${stops} />
        <//>
      `}
    <//>
  `;
}

function StatusNotice({ player, player: { closed, wallet } }) {
  if (closed) {
    const paying = isFrozen(player) ? "Nothing can be paid out until the freeze is lifted." : !wallet && "The balance can still be withdrawn.";
    return html`<${Notice} tone="warn" title=${isFrozen(player) ? "Closed and frozen" : "Closed"}>The player cannot sign in${wallet ? " or play" : ", play or deposit"}. ${paying}<//>`;
  }
  return isFrozen(player) && html`<${Notice} tone="warn" title="Frozen">${wallet ? "New rounds" : "New rounds, deposits and withdrawals"} are refused.<//>`;
}

const Identity = ({ player, others }) => html`
  <div class="row">
    <span><code>${player.id}</code><${Copy} text=${player.id} label="Copy the id" /></span>
    <span>${player.currency} · opened ${zonedTime(player.opened_at)}</span>
    ${player.person && html`<span>· person <${PersonLink} person=${player.person} /></span>`}
    ${others.length > 0 && html`<span>· <a href="/players/${player.id}/account">${others.length === 1 && "1 "}${otherAccounts(others)}</a></span>`}
  </div>
`;

function aboutTheBalance({ wallet, balance_is_current: isCurrent, reserved, currency }) {
  if (wallet) return isCurrent ? `In the wallet ${wallet}, which takes deposits and withdrawals` : `The wallet ${wallet} did not state it just now`;
  return reserved ? `${money(reserved, currency)} of it is reserved for a raise` : "None of it is reserved";
}

function Standing({ player }) {
  const shown = (name) => money(player[name], player.currency);
  return html`
    <div class="stats standing" role="group" aria-label="Standing">
      <${Stat} label=${player.balance_is_current ? "Balance" : "Last known balance"} value=${balanceOf(player)}>${aboutTheBalance(player)}<//>
      <${Stat} label="In play" value=${shown("in_play")}>
        ${player.open_round ? html`In round <${RoundLink} id=${player.open_round} player=${player.id} />` : "No open round"}
      <//>
      ${
        player.wallet
          ? html`
            <${Stat} label="Secured" value=${shown("secured")}>Taken for a table bet or a raise, and not staked yet<//>
            <${Stat} label="Owed to the player" value=${shown("owed")}>Wins and refunds that the wallet has not taken yet<//>
          `
          : html`
            <${Stat} label="Pending deposits" value=${shown("pending_deposits")}>Not yet in the balance<//>
            <${Stat} label="Pending withdrawals" value=${shown("pending_withdrawals")}>Already out of it<//>
          `
      }
      ${player.debt > 0 && html`<${Stat} label="Debt" value=${html`<span class="loss">${shown("debt")}</span>`}>Left by a reversal or a void, or imported<//>`}
    </div>
  `;
}
