import { money, words } from "../../../lib/format.js";
import { zonedTime } from "../../../lib/time.js";
import { useLoad } from "../../../lib/loading.js";
import { Card, Empty, Facts, Loaded, Time } from "../../../lib/ui.js";
import { classes, html } from "../../../lib/view.js";
import { api, may } from "../../session.js";
import { useAfresh } from "./changes.js";
import { EndExclusion, Exclude, SetLimit, SwitchPlay } from "./protection_commands.js";

export const exclusionTerm = ({ until }) =>
  until ? `until ${zonedTime(until)}` : "indefinitely";

export function Protection({ player, exclusion, stop, changes, onDone }) {
  const path = `/v1/players/${player.id}/limits`;
  const limits = useAfresh(
    useLoad((signal) => api.get(path, {}, signal), [path]),
    changes,
  );
  const common = { player, onDone };
  const exclusionCommands = html`
    ${may("exclude_player") && !exclusion?.indefinite && html`<${Exclude} lengthens=${Boolean(exclusion)} ...${common} />`}
    ${may("end_exclusion") && exclusion?.indefinite && html`<${EndExclusion} exclusion=${exclusion} ...${common} />`}
  `;
  return html`
    <div class="columns ragged">
      <${Card} title="Limits" actions=${may("set_limit") && html`<${SetLimit} ...${common} />`}>
        <${Loaded} from=${limits}>
          ${({ items }) =>
            items.length
              ? html`<div class="stack">${items.map((limit) => html`<${Limit} limit=${limit} />`)}</div>`
              : html`<${Empty} title="No limits">Nothing caps this player's deposits, stakes or losses.<//>`}
        <//>
      <//>
      <div class="stack">
        <${Card} title="Exclusion" actions=${exclusionCommands}>
          ${exclusion ? html`<${Exclusion} exclusion=${exclusion} />` : html`<p class="muted">This player is not excluded.</p>`}
        <//>
        ${
          may("list_switches") &&
          html`<${Card} title="Play" actions=${may("set_switch") && html`<${SwitchPlay} key=${Boolean(stop)} enabled=${Boolean(stop)} ...${common} />`}>
            <p class="muted">${stop ? "Staff have stopped this player's new rounds." : "Staff have not stopped this player's play."}</p>
          <//>`
        }
      </div>
    </div>
  `;
}

function Limit({ limit }) {
  const shown = (amount) => money(amount, limit.currency);
  const share = limit.amount ? Math.min(1, limit.used / limit.amount) : 1;
  const setters = ["player", "operator", "house"]
    .filter((party) => limit[`${party}_limit`] !== null)
    .map((party) => `the ${party}'s limit is ${shown(limit[`${party}_limit`])}`);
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

function Exclusion({ exclusion: { requested_by, since, until, may_end_at } }) {
  const facts = [
    ["Asked for by", `The ${requested_by}`],
    ["Since", html`<${Time} at=${since} zoned />`],
    until && ["Until", html`<${Time} at=${until} zoned />`],
    may_end_at && ["May be ended from", html`<${Time} at=${may_end_at} zoned />`],
  ];
  return html`<${Facts} facts=${facts} />`;
}
