import { money, sentence, words } from "../../../lib/format.js";
import { clockTime } from "../../../lib/time.js";
import { usePages } from "../../../lib/loading.js";
import { ActionButton, Card, Choice, Empty, Loaded, Money } from "../../../lib/ui.js";
import { classes, html } from "../../../lib/view.js";
import { go } from "../../router.js";
import { api, gameTitle } from "../../session.js";
import { commandName } from "../records/commands.js";
import { Typed } from "../records/forms.js";
import { useAfresh } from "./changes.js";

const TOPICS = ["rounds", "payments", "adjustments", "protection", "sessions"];

export function Timeline({ player, query: { topic = "" }, changes }) {
  const moments = useAfresh(usePages(api, `/v1/players/${player.id}/timeline`, { topic }), changes);
  const topics = [["", "All"], ...TOPICS.map((each) => [each, words(each)])];
  const filter = html`<${Choice} label="Topic" options=${topics} value=${topic} onChange=${(topic) => go(location.pathname, { topic })} />`;
  return html`
    <${Card} flush class="timeline" title="Timeline" actions=${filter}>
      <${Loaded} from=${moments} lines=${6}>
        ${(found) => html`
          ${!found.length && html`<${Empty} title="Nothing of this kind has happened" />`}
          ${[...Map.groupBy(found, ({ at }) => at.slice(0, 10))].map(
            ([day, ofDay]) => html`
              <h3>${day} (UTC)</h3>
              <ol>${ofDay.map((moment) => html`<${Moment} moment=${moment} currency=${player.currency} />`)}</ol>
            `,
          )}
          ${moments.more && html`<div class="more"><${ActionButton} act=${moments.more}>Show earlier<//></div>`}
        `}
      <//>
    <//>
  `;
}

function titleOf({ command, significant }, change) {
  if (command === "round.act") return change > 0 ? "Paid" : "Staked more";
  if (command === "round.bet" && change >= 0) return "Bet placed and paid";
  if (command === "switch.set" && significant) {
    return significant.after === "off" ? "Play stopped" : "Play resumed";
  }
  return commandName(command);
}

function Moment({ moment, currency }) {
  const { at, command, round, payment, significant, balance_before, balance_after } = moment;
  const change = balance_before === null ? 0 : balance_after - balance_before;
  const kind = classes(
    round && "round",
    payment && "payment",
    significant && "significant",
    command.startsWith("session.") && "session",
  );
  return html`
    <li class=${kind}>
      <time datetime=${at}>${clockTime(at)}</time>
      <span class="dot"></span>
      <div>
        <strong>${titleOf(moment, change)}</strong>
        ${round && html` · <${AboutRound} round=${round} withOutcome=${!significant} />`}
        ${payment && html` · ${money(payment.amount, currency)}, reference <${Typed} text=${payment.reference} />`}
        ${significant && html`<${Why} event=${significant} />`}
      </div>
      ${
        change !== 0 &&
        html`<div class="moved">
          <${Money} amount=${change} currency=${currency} signed />
          <small class="beneath money">${money(balance_after, currency)}</small>
        </div>`
      }
    </li>
  `;
}

function AboutRound({ round: { id, player, game, status, staked, paid, currency }, withOutcome }) {
  const net = money(paid - staked, currency, { signed: true });
  const outcome = status === "settled" ? `The round's net was ${net}` : `The round is ${status}`;
  return html`
    <a href="/rounds/${id}?player=${player}">${gameTitle(game)}</a>
    ${withOutcome && html`<small class="beneath">${outcome}</small>`}
  `;
}

const Why = ({ event: { kind, subject, before, after, reason, who } }) => html`
  ${reason && html`<div><${Typed} text=${reason} /></div>`}
  ${kind !== "switch" && html`<small class="beneath">${kind === "limit" ? `${sentence(subject)}: ${before}` : sentence(before)} → ${after}</small>`}
  <small class="beneath">By <${Typed} text=${who} /></small>
`;
