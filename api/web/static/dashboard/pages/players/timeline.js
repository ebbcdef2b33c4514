import { money, sentence, words } from "../../../lib/format.js";
import { usePages } from "../../../lib/loading.js";
import { calendar, clockTime, gamingDay, zonedTime } from "../../../lib/time.js";
import { ActionButton, Card, Choice, Empty, Loaded, Money } from "../../../lib/ui.js";
import { classes, html } from "../../../lib/view.js";
import { RoundLink } from "../../parts.js";
import { go } from "../../router.js";
import { api, gameTitle } from "../../session.js";
import { BeforeAndAfter, kindName, Why } from "../audit/change.js";
import { commandName } from "../records/commands.js";
import { Typed } from "../records/forms.js";
import { KEPT_FRESH } from "./account.js";
import { stateOf } from "./reversal_commands.js";

const TOPICS = ["rounds", "payments", "adjustments", "protection", "sessions"];

export function Timeline({ player, query: { topic = "" } }) {
  const moments = usePages(api, `/v1/players/${player.id}/timeline`, { topic }, KEPT_FRESH);
  const topics = [["", "All"], ...TOPICS.map((each) => [each, words(each)])];
  const filter = html`<${Choice} label="Topic" options=${topics} value=${topic} onChange=${(topic) => go(location.pathname, { topic })} />`;
  return html`
    <${Card} flush class="timeline" title="Timeline" actions=${filter}>
      <${Loaded} from=${moments} lines=${6}>
        ${(found) => html`
          ${!found.length && html`<${Empty} title="Nothing of this kind has happened" />`}
          ${[...Map.groupBy(found, ({ at }) => gamingDay(at))].map(
            ([day, ofDay]) => html`
              <h3>Gaming day ${day} · times in ${calendar.zone}</h3>
              <ol>${ofDay.map((moment) => html`<${Moment} moment=${moment} player=${player} />`)}</ol>
            `,
          )}
          ${moments.more && html`<div class="more"><${ActionButton} act=${moments.more}>Show earlier<//></div>`}
        `}
      <//>
    <//>
  `;
}

// The player's own part in a command, by the kinds that the server gives.
const MOVES = {
  seated: () => "took a seat",
  left: () => "left the table",
  unseated: () => "lost the seat for not betting",
  "bet-offered": (_, amount) => `offered a bet of ${amount}`,
  "bet-cleared": () => "cleared the bet",
  "deal-pressed": () => "pressed Deal",
  chose: (action) => `chose “${action}”`,
  "timed-out": (action) => `ran out of time, so the house chose “${action}”`,
  absent: (action) => `left the table, so the house chose “${action}”`,
  staked: (_, amount) => `staked ${amount}`,
  paid: (_, amount) => `was paid ${amount}`,
  ended: () => "the round ended",
};

function titleOf({ command, role, moves, significant }, currency) {
  // Beside any other move, the result beneath is enough to show that the round ended.
  const isImplied = (kind) =>
    kind === "ended" ? moves.length > 1 : kind === "left" && moves.some((move) => move.kind === "absent");
  const told = moves
    .filter(({ kind }) => !isImplied(kind))
    .map(({ kind, action, amount }) => MOVES[kind](action && words(action), money(amount, currency)));
  if (told.length) return sentence(told.join("; "));
  if (command === "switch.set" && significant) {
    return significant.after === "off" ? "Play stopped" : "Play resumed";
  }
  if (command === "exclusion.begin" && significant?.after.startsWith("self-excluded")) return "Self-excluded";
  if (command === "limit.set" && significant?.after.endsWith("confirms it")) return "Looser limit asked for";
  if (command === "exclusion.begin" && significant?.after.includes("beneath that")) return "Exclusion added beneath";
  if (command === "exclusion.begin" && significant?.before.startsWith("excluded until")) return "Exclusion lengthened";
  if (command === "exclusion.end" && significant?.after.includes("asked to return")) return commandName("exclusion.return");
  if (command === "session.end" && role !== "player") return "Signed out by staff or your site";
  return commandName(command);
}

// One command may make several significant events, and the API gives only the last.
const ABOUT_AN_IMPORT = "From an earlier system. At most its last change is listed here: see Statement for the money, and Limits for limits and exclusion.";

function Moment({ moment, player: { currency, wallet } }) {
  const { at, command, game, round, payment, significant, balance_before, balance_after } = moment;
  // The log's balance for a wallet's account is only what passes through it.
  const change = wallet || balance_before === null ? 0 : balance_after - balance_before;
  const isEnding = command === "round.void" || moment.moves.some(({ kind }) => kind === "ended");
  const part = payment && significant?.amount < payment.amount ? `${money(significant.amount, currency)} of ` : "";
  const kind = classes(
    round && "round",
    payment && "payment",
    significant && "significant",
    command.startsWith("session.") && "session",
  );
  return html`
    <li class=${kind}>
      <time datetime=${at} title=${zonedTime(at)}>${clockTime(at)}</time>
      <span class="dot"></span>
      <div>
        <strong>${titleOf(moment, currency)}</strong>
        ${game && html` · ${round ? html`<${RoundLink} id=${round.id} player=${round.player}>${gameTitle(game)}<//>` : gameTitle(game)}`}
        ${isEnding && round?.outcome_text && html`<small class="beneath">${round.outcome_text}</small>`}
        ${payment && html` · ${part}${money(payment.amount, currency)}, reference <${Typed} text=${payment.reference} />`}
        ${payment && stateOf(payment) !== "confirmed" && html`<small class="beneath">It is now ${stateOf(payment)}</small>`}
        ${moment.address && html` · from <code class="typed">${moment.address}</code>`}
        ${command === "player.import" && html`<small class="beneath">${ABOUT_AN_IMPORT}</small>`}
        ${significant && html`<${Particulars} event=${significant} />`}
      </div>
      ${
        change !== 0 &&
        html`<div class="moved">
          <${Money} amount=${change} currency=${currency} signed />
          <small class="beneath money" title="The balance afterwards">${money(balance_after, currency)}</small>
        </div>`
      }
    </li>
  `;
}

function Particulars({ event, event: { kind, subject, reason, who } }) {
  if (kind.startsWith("large-")) return html`<small class="beneath">${kindName(event)}</small>`;
  const about = ["limit", "erasure", "person"].includes(kind) && `${sentence(subject)}: `;
  const change = about ? event : { ...event, before: event.before && sentence(event.before) };
  return html`
    ${reason && html`<div><${Why} event=${event} /></div>`}
    ${kind !== "switch" && html`<small class="beneath">${about}<${BeforeAndAfter} event=${change} /></small>`}
    <small class="beneath" title=${who}>By <${Typed} text=${who.replace(/ \([0-9a-f]{32}\)$/, "")} /></small>
  `;
}
