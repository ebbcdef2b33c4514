// One round, with all that it takes to settle a dispute about it.
import { Command } from "../../lib/dialog.js";
import { learnCurrency, money, shortId } from "../../lib/format.js";
import { useLoad } from "../../lib/loading.js";
import { ActionButton, Badge, Copy, Field, Loaded, Notice, Time } from "../../lib/ui.js";
import { html, stylesheet } from "../../lib/view.js";
import { Page, PlayerLink, RoundStatus } from "../parts.js";
import { api, may } from "../session.js";
import { Fairness } from "./fairness.js";
import { Movements, Seats } from "./money.js";
import { Viewer } from "./viewer.js";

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
  return { round, story, replay };
}

export function Round({ id, query: { player, step } }) {
  const found = useLoad((signal) => load(id, player, signal), [id, player]);
  if (!found.data) {
    return html`<${Page} title="Round" parent=${["Rounds", "/rounds"]}><${Loaded} from=${found} lines=${8} /><//>`;
  }
  const { round, story, replay } = found.data;
  const seat = story.seats.find((each) => each.player === story.player);
  const receipt = () => api.download(`/v1/rounds/${id}/receipt`, { player: story.player });
  return html`
    <${Page} title=${story.title} parent=${["Rounds", "/rounds"]}
      badges=${html`
        <${RoundStatus} status=${round.status} />
        ${round.table && html`<${Badge}>Shared table<//>`}
        ${replay && html`<${Badge} tone=${replay.verified ? "good" : "bad"}>${replay.verified ? "Replay verified" : "Replay differs"}<//>`}
      `}
      about=${html`
        <${PlayerLink} id=${story.player} name=${seat.external_id} /> · <${Time} at=${round.opened_at} zoned /> ·
        ${" "}<code>${id}</code><${Copy} text=${id} label="Copy the round's id" />
      `}
      actions=${html`
        ${round.status === "open" && html`<button onClick=${found.reload} aria-busy=${found.loading}>Refresh</button>`}
        ${round.status !== "voided" && may("void_round") && html`<${Void} round=${round} onDone=${found.reload} />`}
        ${replay && html`<${ActionButton} class="primary" icon="download" act=${receipt}>Receipt<//>`}
      `}>
      <${Summary} round=${round} story=${story} who=${seat.external_id ?? `Guest ${shortId(story.player)}`} />
      <${Viewer} key=${story.steps.length} story=${story} replay=${replay} first=${Number(step)} />
      <div class="columns">
        <div class="stack">
          <${Movements} story=${story} />
          ${round.table && html`<${Seats} story=${story} />`}
        </div>
        <${Fairness} round=${round} story=${story} replay=${replay} />
      </div>
    <//>
  `;
}

/** What a support agent would tell the player. */
function Summary({ round, story, who }) {
  const [staked, paid] = [round.staked, round.paid].map((each) => money(each, round.currency));
  const net = round.paid - round.staked;
  const amount = money(Math.abs(net), round.currency);
  const absent =
    round.finished_by_house && " The player was away, so the house chose by its fixed rule.";
  if (round.status === "voided") {
    return html`<${Notice} tone="warn" title="Voided: ${who}'s stakes of ${staked} were returned${round.paid ? `, and ${paid} taken back` : ""}.">
      <span class="reason">${round.void_reason}</span>
    <//>`;
  }
  if (round.status === "open") {
    return html`<${Notice} title="Still open: ${who} has ${staked} at stake.">
      It has waited for ${round.table ? `seat ${story.steps.at(-1).turn?.seat}` : "the player"} since${" "}
      <${Time} at=${round.played_at} zoned />. Face-down cards are not in the log, so nobody can see them.
    <//>`;
  }
  const outcome = net ? `${net > 0 ? "won" : "lost"} ${amount}` : "broke even";
  return html`<${Notice} title="${who} staked ${staked}, was paid ${paid}, and ${outcome}.">${absent}<//>`;
}

function Void({ round, onDone }) {
  const submit = ({ reason, approval }, key) =>
    api.post(`/v1/rounds/${round.id}/void`, { reason, approval_reference: approval || null }, key);
  return html`
    <${Command} label="Void round" class="danger" danger submit=${submit} onDone=${onDone}>
      <p>
        Stakes are returned and payouts taken back${round.table ? ", for every seat" : ""}. This cannot be undone,
        and auditors are shown what the round would have paid.
      </p>
      <${Field} label="Reason"><textarea name="reason" required maxlength="1000" rows="3" /><//>
      <${Field} label="Approval reference" hint="Optional: your ticket or sign-off.">
        <input name="approval" maxlength="128" />
      <//>
    <//>
  `;
}
