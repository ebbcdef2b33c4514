import { money, words } from "../../../lib/format.js";
import { zonedTime } from "../../../lib/time.js";
import { useLoad } from "../../../lib/loading.js";
import { Card, Empty, Facts, Loaded } from "../../../lib/ui.js";
import { classes, html } from "../../../lib/view.js";
import { api, may } from "../../session.js";
import { Switch } from "../games/switches.js";
import { awaitsRequest, isOperators, KEPT_FRESH, readLimits } from "./account.js";
import { EndExclusion, Exclude, WithdrawExclusion } from "./exclusion_commands.js";
import { SetLimit, SETTERS, whenItApplies } from "./limit_command.js";
import { RecordReturn } from "./return_command.js";

export function Protection({ player, exclusion, stops }) {
  const limits = useLoad((signal) => readLimits(player.id, signal), [player.id], KEPT_FRESH);
  const visit = useLoad((signal) => api.get(`/v1/players/${player.id}/visit`, {}, signal), [player.id], KEPT_FRESH);
  const mayRecordReturn = may("end_exclusion") || may("ask_to_return");
  const exclusionCommands = html`
    ${may("exclude_player") && (!exclusion?.indefinite || isOperators(exclusion) || awaitsRequest(exclusion)) && html`<${Exclude} exclusion=${exclusion} player=${player} />`}
    ${mayRecordReturn && exclusion?.may_ask_to_return && html`<${RecordReturn} player=${player} />`}
    ${may("end_exclusion") && exclusion?.indefinite && !awaitsRequest(exclusion) && html`<${EndExclusion} player=${player} />`}
    ${may("withdraw_exclusion") && exclusion?.withdrawable && html`<${WithdrawExclusion} player=${player} />`}
  `;
  return html`
    <div class="columns ragged">
      <${Card} title="Limits" actions=${may("set_limit") && html`<${SetLimit} player=${player} />`}>
        <${Loaded} from=${limits}>
          ${(items) =>
            items.length
              ? html`<div class="stack">${items.map((limit) => html`<${Limit} limit=${limit} />`)}</div>`
              : html`<${Empty} title="No limits">Nothing caps this player's deposits, stakes or losses.<//>`}
        <//>
      <//>
      <div class="stack">
        <${Card} title="Exclusion" actions=${exclusionCommands}>
          ${exclusion ? html`<${Exclusion} exclusion=${exclusion} />` : html`<p class="muted">This player is not excluded.</p>`}
        <//>
        <${Card} title="Play" actions=${html`<${Switch} stops=${stops} player=${player} />`}>
          <${Loaded} from=${stops} lines=${1}>
            ${() => html`<p class="muted">${stops.of(player.id) ? "Staff have stopped this player's new rounds." : "Staff have not stopped this player's play."}</p>`}
          <//>
          ${visit.data?.reality_check_minutes && html`<${RealityCheck} visit=${visit.data} />`}
        <//>
      </div>
    </div>
  `;
}

const RealityCheck = ({ visit: { reality_check_minutes: minutes, own_reality_check_minutes: own } }) =>
  html`<p class="muted">A reality check comes every ${minutes === 1 ? "minute" : `${minutes} minutes`}, as the ${own ? "player chose" : "settings say"}.</p>`;

function Limit({ limit }) {
  const shown = (amount) => money(amount, limit.currency);
  const share = limit.amount ? Math.min(1, limit.used / limit.amount) : 1;
  const setters = SETTERS.filter((party) => limit[`${party}_limit`] !== null).map(
    (party) => `the ${party}'s limit is ${shown(limit[`${party}_limit`])}`,
  );
  return html`
    <div class="limit">
      <div class="row">
        <h3>${words(limit.kind)} limit for a ${limit.period}</h3>
        <span>${shown(limit.used)} used of <strong>${shown(limit.amount)}</strong></span>
      </div>
      <div class=${classes("limit-bar", !limit.remaining && "reached")}><span style=${{ width: `${share * 100}%` }}></span></div>
      <small>${[`${shown(limit.remaining)} left`, ...setters].join(" · ")}</small>
      ${limit.waiting.map(
        ({ requested_by, amount, ...wait }) => html`
          <small>
            <strong>Waiting:</strong> the ${requested_by}'s limit ${amount === null ? "ends" : `becomes ${shown(amount)}`} ${whenItApplies(wait)}
          </small>
        `,
      )}
    </div>
  `;
}

function Exclusion({ exclusion, exclusion: { kind, requested_by, since, until, may_end_at, returns_at, imported, withdrawable } }) {
  const facts = [
    kind !== "exclusion" && ["Kind", kind === "time-out" ? "Time-out" : "Self-exclusion"],
    imported ? ["Came from", "An earlier system"] : ["Asked for by", `The ${requested_by}`],
    [imported ? "In force here since" : "Since", zonedTime(since)],
    until && ["Until", zonedTime(until)],
    may_end_at && [awaitsRequest(exclusion) ? "May ask to return from" : "May be ended from", zonedTime(may_end_at)],
    returns_at && ["Asked to return", `The wait ends ${zonedTime(returns_at)}`],
    ["Can be withdrawn", withdrawable ? "The operator’s part, by an admin" : "Never"],
  ];
  return html`<${Facts} facts=${facts} />`;
}
