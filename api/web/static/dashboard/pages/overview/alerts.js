import { withQuery } from "../../../lib/api.js";
import { count, withReadableMoney, words } from "../../../lib/format.js";
import { useLoad } from "../../../lib/loading.js";
import { Badge, Card, Empty, Loaded, Money, Prose, Time } from "../../../lib/ui.js";
import { html } from "../../../lib/view.js";
import { PlayerLink, RoundLink } from "../../parts.js";
import { api, gameTitle } from "../../session.js";
import { useFresh } from "./news.js";

const EVERY_MS = 10_000;
const GAP_MS = 5000;
const TONES = { critical: "bad", warning: "warn", notice: "info" };
const CHECKPOINTS = ["Checkpoints", "/audit/checkpoints"];
const WALLETS = ["Wallets", "/wallets"];
const WEBHOOKS = ["Webhooks", "/audit/notices"];
// Where to look next, for the kinds that name no game, round or player.
const PLACES = {
  "signer-stopped": CHECKPOINTS,
  "verification-failed": CHECKPOINTS,
  "program-check-failed": ["Program checks", "/audit/events?kind=program"],
  "log-restored": CHECKPOINTS,
  "books-differ": ["Reconciliation", "/reports/reconciliation"],
  "play-stopped": ["Games", "/games"],
  "wallet-unavailable": WALLETS,
  "wallet-transfers-stuck": WALLETS,
  "webhook-disabled": WEBHOOKS,
  "webhook-lag": WEBHOOKS,
  "witness-conflict": CHECKPOINTS,
  "witness-refused": CHECKPOINTS,
  "witness-lag": CHECKPOINTS,
};
const AMOUNTS = {
  "books-differ": "Out by",
  "round-overdue": "Staked",
  "round-long-open": "Staked",
  void: "Change for the player",
};

export function useAlerts(news) {
  const load = (signal) => api.get("/v1/alerts", { limit: 1000 }, signal);
  const alerts = useLoad(load, [], { everyMs: EVERY_MS });
  useFresh(alerts, news, GAP_MS);
  return alerts;
}

/** `{ tone, text }` for each severity that there is, the gravest first. */
export const tallyOf = (items) =>
  Object.entries(TONES).flatMap(([severity, tone]) => {
    const found = items.filter((alert) => alert.severity === severity).length;
    const noun = found === 1 || severity === "critical" ? severity : `${severity}s`;
    return found ? [{ tone, text: `${count(found)} ${noun}` }] : [];
  });

export function Alerts({ alerts }) {
  const tally = tallyOf(alerts.data?.items ?? []).map(
    ({ tone, text }) => html`<${Badge} tone=${tone}>${text}<//>`,
  );
  return html`
    <${Card} title="Alerts" actions=${tally} flush>
      <${Loaded} from=${alerts} lines=${6}>
        ${({ items, more }) =>
          items.length
            ? html`<ul class="alerts" tabindex="0" aria-label="Open alerts">
                ${items.map((alert) => html`<${Alert} ...${alert} />`)}
                ${more.length > 0 && html`<li><small>There are more of these kinds: ${more.map(words).join(", ")}.</small></li>`}
              </ul>`
            : html`<${Empty} title="Nothing needs you">Stopped play, debts, stale payments and trouble with the log would show here.<//>`}
      <//>
    <//>
  `;
}

const Alert = ({
  kind,
  severity,
  detail,
  since,
  game,
  player,
  external_id,
  round,
  currency,
  amount,
}) => html`
  <li>
    <${Badge} tone=${TONES[severity]}>${words(severity)}<//>
    <div>
      <p class="typed"><${Prose} text=${PLACES[kind] === WALLETS ? withReadableMoney(detail) : detail} /></p>
      <small class="row">
        ${amount !== null && currency && html`<span>${AMOUNTS[kind]} <${Money} amount=${amount} currency=${currency} /></span>`}
        ${game && html`<a href=${withQuery(`/games/${game}`, { currency })}>${gameTitle(game)}</a>`}
        ${PLACES[kind] && !game && !player && html`<a href=${PLACES[kind][1]}>${PLACES[kind][0]}</a>`}
        ${round && html`<span>Round <${RoundLink} id=${round} player=${player} /></span>`}
        ${player && html`<span>Player <${PlayerLink} id=${player} name=${external_id} /></span>`}
        ${since && html`<${Time} at=${since} zoned />`}
      </small>
    </div>
  </li>
`;
