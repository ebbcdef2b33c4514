// One round, with all that it takes to settle a dispute about it.
import { learnCurrency } from "../../lib/format.js";
import { useLoad } from "../../lib/loading.js";
import { ActionButton, Badge, Copy, Loaded, Notice, Time } from "../../lib/ui.js";
import { html, stylesheet } from "../../lib/view.js";
import { Page, PlayerLink, RoundStatus } from "../parts.js";
import { api, may } from "../session.js";
import { Fairness } from "./fairness.js";
import { Movements, Seats } from "./money.js";
import { Differs, Summary } from "./summary.js";
import { loadTransfers, Transfers, Undelivered } from "./transfers.js";
import { Viewer } from "./viewer.js";
import { Void } from "./void.js";

await Promise.all(["/static/felt/felt.css", "/static/dashboard/replay/replay.css"].map(stylesheet));

async function load(id, player, signal) {
  const path = `/v1/rounds/${id}`;
  // In this order, so that a round which ends meanwhile is never shown as ended with steps missing.
  const round = await api.get(path, { player }, signal);
  const [story, replay] = await Promise.all([
    api.get(`${path}/story`, { player }, signal),
    round.status === "open" ? null : api.get(`${path}/replay`, {}, signal),
  ]);
  learnCurrency(story.currency, story.exponent);
  return { round, story, replay, transfers: await loadTransfers(story, signal) };
}

export function Round({ id, query: { player } }) {
  const found = useLoad((signal) => load(id, player, signal), [id, player]);
  if (!found.data) {
    return html`<${Page} title="Round" parent=${["Rounds", "/rounds"]}><${Loaded} from=${found} lines=${8} /><//>`;
  }
  const { round, story, replay, transfers } = found.data;
  const isNamed = player || story.seats.length === 1;
  const seat = isNamed ? story.seats.find((each) => each.player === story.player) : null;
  const receipt = () => api.download(`/v1/rounds/${id}/receipt`, { player: story.player });
  return html`
    <${Page} title=${story.title} parent=${["Rounds", "/rounds"]}
      badges=${html`
        <${RoundStatus} status=${round.status} />
        ${seat?.test && html`<${Badge} tone="info">Test account<//>`}
        ${round.table && html`<${Badge}>Shared table<//>`}
        ${replay && html`<${Badge} tone=${replay.verified ? "good" : "bad"}>${replay.verified ? "Replay verified" : "Replay differs"}<//>`}
      `}
      about=${html`
        ${seat && html`<${PlayerLink} id=${seat.player} name=${seat.external_id} />${" · "}`}
        <${Time} at=${round.opened_at} zoned /> ·
        ${" "}<code>${id}</code><${Copy} text=${id} label="Copy the round's id" />
      `}
      actions=${html`
        ${round.status === "open" && html`<button onClick=${found.reload} aria-busy=${found.loading}>Refresh</button>`}
        ${round.status !== "voided" && may("void_round") && html`<${Void} id=${id} />`}
        ${replay && seat && html`<${ActionButton} class="primary" icon="download" act=${receipt}>Receipt<//>`}
      `}>
      ${replay && !replay.verified && html`<${Differs} />`}
      ${
        seat
          ? html`
            <${Summary} round=${round} story=${story} seat=${seat} />
            <${Undelivered} story=${story} seat=${seat} transfers=${transfers} />
            <${Viewer} key="${story.player} ${story.steps.length}" story=${story} seat=${seat} replay=${replay} />
            ${seat.wallet && html`<${Transfers} story=${story} seat=${seat} transfers=${transfers} />`}
            <div class="columns">
              <div class="stack">
                <${Movements} story=${story} seat=${seat} />
                ${round.table && html`<${Seats} story=${story} shown=${seat} />`}
              </div>
              <${Fairness} round=${round} story=${story} replay=${replay} />
            </div>
          `
          : html`<${WhoseSeat} story=${story} />`
      }
    <//>
  `;
}

/** Each seat has its own result, so none is shown until staff say whose they mean. */
const WhoseSeat = ({ story }) => html`
  <${Notice} title="${story.seats.length} players sat at this round, and each has their own result.">
    Choose the player whose cards and money you want to see.
  <//>
  <${Seats} story=${story} />
`;
