import { money, words } from "../../../lib/format.js";
import { zonedTime } from "../../../lib/time.js";
import { useLoad } from "../../../lib/loading.js";
import { Card, Empty, Facts, Loaded } from "../../../lib/ui.js";
import { classes, html } from "../../../lib/view.js";
import { may } from "../../session.js";
import { Switch } from "../games/switches.js";
import { isOperators, KEPT_FRESH, readLimits } from "./account.js";
import { EndExclusion, Exclude, WithdrawExclusion } from "./exclusion_commands.js";
import { SetLimit, SETTERS } from "./limit_command.js";

export function Protection({ player, exclusion, stops }) {
  const limits = useLoad((signal) => readLimits(player.id, signal), [player.id], KEPT_FRESH);
  const exclusionCommands = html`
    ${may("exclude_player") && (!exclusion?.indefinite || isOperators(exclusion)) && html`<${Exclude} exclusion=${exclusion} player=${player} />`}
    ${may("end_exclusion") && exclusion?.indefinite && html`<${EndExclusion} player=${player} />`}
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
        <//>
      </div>
    </div>
  `;
}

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
        ({ requested_by, amount, effective_at }) => html`
          <small>
            <strong>Waiting:</strong> the ${requested_by}'s limit ${amount === null ? "ends" : `becomes ${shown(amount)}`} at ${zonedTime(effective_at)}
          </small>
        `,
      )}
    </div>
  `;
}

function Exclusion({ exclusion: { requested_by, since, until, may_end_at, imported, withdrawable } }) {
  const facts = [
    imported ? ["Came from", "An earlier system"] : ["Asked for by", `The ${requested_by}`],
    [imported ? "In force here since" : "Since", zonedTime(since)],
    until && ["Until", zonedTime(until)],
    may_end_at && ["May be ended from", zonedTime(may_end_at)],
    ["Can be withdrawn", withdrawable ? "The operator’s part, by an admin" : "Never"],
  ];
  return html`<${Facts} facts=${facts} />`;
}
