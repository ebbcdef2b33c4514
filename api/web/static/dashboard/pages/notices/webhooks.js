import { count } from "../../../lib/format.js";
import { useLoad } from "../../../lib/loading.js";
import { zonedTime } from "../../../lib/time.js";
import { Badge, Card, Empty, Facts, Loaded, Notice } from "../../../lib/ui.js";
import { html } from "../../../lib/view.js";
import { api, may } from "../../session.js";
import { Typed } from "../records/forms.js";
import { Resend, Resume } from "./webhook_commands.js";

const KEPT_FRESH = { everyMs: 5000 };
const BEHIND_FROM_SECONDS = 60;

// Nothing is sent to an idle webhook, so "ok" cannot promise that it is up.
const STATES = {
  ok: ["No known fault", "good"],
  behind: ["Catching up", "info"],
  failing: ["Failing", "bad", "It is tried again by itself, after longer and longer pauses. No notice is lost."],
  disabled: ["Disabled", "bad", "It answered 410, and gets nothing until an admin resumes it. No notice is lost."],
};

const UNITS = { day: 86_400, hour: 3600, minute: 60, second: 1 };

function lagInWords(seconds) {
  const [unit, size] = Object.entries(UNITS).find(([, size]) => seconds >= 2 * size) ?? [];
  return unit ? `${count(Math.floor(seconds / size))} ${unit}s` : seconds ? "A moment" : "Nothing is waiting";
}

function Webhook({ webhook }) {
  const { name, url, types, state, lag_seconds: lag, last_failure: failure } = webhook;
  const [label, tone, trouble] = STATES[state === "ok" && lag >= BEHIND_FROM_SECONDS ? "behind" : state];
  const when = (at) => (at ? zonedTime(at) : "Never");
  const facts = [
    ["Behind by", lagInWords(lag)],
    ["Last took a notice", when(webhook.last_delivered_at)],
    webhook.failing_since && ["Failing since", when(webhook.failing_since)],
    ["Last failure", html`${when(webhook.last_failed_at)}${failure && html`<small class="beneath"><${Typed} text=${failure} /></small>`}`],
  ];
  const actions = html`
    <${Badge} tone=${tone}>${label}<//>
    ${trouble && may("resume_webhook") && html`<${Resume} webhook=${webhook} />`}
    ${may("resend_to_webhook") && html`<${Resend} webhook=${webhook} />`}
  `;
  return html`
    <${Card} title=${name} actions=${actions}>
      <div class="stack">
        ${trouble && html`<${Notice} tone="warn">${trouble}<//>`}
        <${Facts} facts=${facts} />
        <small><${Typed} text=${url} /> · ${types.length ? html`only <code>${types.join(" ")}</code>` : "every type"}</small>
      </div>
    <//>
  `;
}

const NoWebhooks = () => html`
  <${Card}>
    <${Empty} title="No webhook is set up">
      To have notices pushed to your own systems, add <code>[webhooks.NAME]</code> to <code>pitledger.toml</code>.
    <//>
  <//>
`;

export function Webhooks() {
  const webhooks = useLoad((signal) => api.get("/v1/webhooks", { limit: 1000 }, signal), [], KEPT_FRESH);
  const draw = ({ items }) =>
    items.length
      ? html`<div class="columns ragged">${items.map((each) => html`<${Webhook} key=${each.name} webhook=${each} />`)}</div>`
      : html`<${NoWebhooks} />`;
  return html`<${Loaded} from=${webhooks}>${draw}<//>`;
}
