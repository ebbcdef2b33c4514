// What an admin can do about a webhook: try again now, or send everything again.
import { Command } from "../../../lib/dialog.js";
import { inZone, momentsAt, zonedTime } from "../../../lib/time.js";
import { html, useState } from "../../../lib/view.js";
import { api } from "../../session.js";
import { filled, Grounds, Input, Select, Typed } from "../records/forms.js";

const pathOf = ({ name }, verb) => `/v1/webhooks/${encodeURIComponent(name)}/${verb}`;

const Receiver = ({ webhook: { name, url } }) =>
  html`<p><strong><${Typed} text=${name} /></strong> is at <${Typed} text=${url} />.</p>`;

export function Resume({ webhook }) {
  async function submit(fields, key) {
    await api.post(pathOf(webhook, "resume"), filled(fields), key);
    return "Deliveries are being tried again. The webhook’s card shows how they go.";
  }
  const effect = () => "Deliveries go on now from where they stopped. No notice is skipped.";
  return html`
    <${Command} class="small" label=${webhook.state === "disabled" ? "Resume" : "Try now"} title="Try the webhook again"
      confirm="Try it now" effect=${effect} submit=${submit}>
      <${Receiver} webhook=${webhook} />
      <${Grounds} />
    <//>
  `;
}

const POINTS = [
  ["time", "A time"],
  ["beginning", "The beginning"],
];

function Point() {
  const [point, setPoint] = useState("time");
  return html`
    <div class="field" onChange=${(event) => setPoint(event.target.value)}>
      <${Select} label="From" name="point" options=${POINTS} />
    </div>
    <${Input} label=${inZone("Time")} name="since" type="datetime-local" max="9998-12-31T23:59" required disabled=${point !== "time"} />
  `;
}

/** Where the clocks went back, the earlier of the two moments leaves nothing out. */
const momentOf = (since) => Math.min(...momentsAt(since));

function resending({ point, since }) {
  if (point === "time" && !since) return null;
  const which = point === "time" ? `since ${zonedTime(momentOf(since))}` : "since the casino opened";
  return {
    warning:
      `Every notice of its types ${which} is sent, in order and under the same ids, so the receiver must ignore those that it has. ` +
      "New notices wait behind them. None that is still undelivered is skipped.",
  };
}

export function Resend({ webhook }) {
  async function submit({ point, since, ...grounds }, key) {
    const from = point === "time" ? { since: new Date(momentOf(since)).toISOString() } : { cursor: "0" };
    await api.post(pathOf(webhook, "resend"), { ...filled(grounds), ...from }, key);
    return "The notices are being sent again. The webhook shows as behind until it has them all.";
  }
  return html`
    <${Command} class="small" label="Send again" title="Send notices again" confirm="Send them"
      effect=${(_, fields) => resending(fields)} submit=${submit}>
      <${Receiver} webhook=${webhook} />
      <${Point} />
      <${Grounds} />
    <//>
  `;
}
