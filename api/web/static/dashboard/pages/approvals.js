import { Command } from "../../lib/dialog.js";
import { money, shortId, words } from "../../lib/format.js";
import { usePages } from "../../lib/loading.js";
import { Badge, Card, Empty, PagedTable, Time } from "../../lib/ui.js";
import { html } from "../../lib/view.js";
import { Page, PlayerLink, RoundLink, Tabs } from "../parts.js";
import { api, may, session } from "../session.js";
import { IncidentEffect, periodOf, previewOf } from "./incidents/effect.js";
import { filled, inMajorUnits, Reason, Typed } from "./records/forms.js";

const ABOUT = "These commands move nothing until a second admin approves them. Keys count as one person if one made the other, or they share a maker.";
const TABS = [
  ["Waiting", "/approvals"],
  ["All", "/approvals/all"],
];
const TONES = { pending: "info", approved: "good" };

// By kind, what the request asks for. `who` is a link to its player.
const ASKS = {
  adjustment: ({ amount, currency }, who) =>
    html`${amount > 0 ? "Give" : "Take"} ${money(Math.abs(amount), currency)} ${amount > 0 ? "to" : "from"} ${who}`,
  void: ({ subject, player }, who) => html`Void the round <${RoundLink} id=${subject} player=${player} /> of ${who}`,
  "write-off": ({ amount, currency }, who) => html`Write off ${money(amount, currency)} of the debt of ${who}`,
  "settle-transfer": ({ subject }, who) =>
    html`Settle the transfer <a href="/wallets/transfers?id=${subject}"><code>${shortId(subject)}</code></a> of ${who} by hand`,
  "end-exclusion": (_, who) => html`End the exclusion of ${who}`,
  "withdraw-exclusion": (_, who) => html`Withdraw the staff’s exclusion of ${who}`,
  "admin-key": ({ key_name: name }) => html`Create the admin key <strong><${Typed} text=${name} /></strong>`,
  incident: ({ incident }) => `Void the rounds of ${periodOf(incident)}. Winnings are ${incident.keep_winnings ? "kept" : "taken back"}.`,
};

const Request = ({ request, request: { reason, approval_reference: reference } }) => html`
  <div>
    ${ASKS[request.kind](request, html`<${PlayerLink} id=${request.player} name=${request.external_id} />`)}
    ${reason && html`<small class="beneath">Why: <${Typed} text=${reference ? `${reason} (${reference})` : reason} /></small>`}
  </div>
`;

function Decide({ request, request: { id, incident, currency, requested_by: asker } }) {
  const send = (verb, said) => (fields, key) =>
    api.post(`/v1/approvals/${id}/${verb}`, filled(fields), key).catch(inMajorUnits(currency)).then(() => said);
  const read = incident ? (signal) => previewOf(incident, signal) : undefined;
  const done = incident ? "It is approved. The Incidents page shows how far it has come." : "It is approved and done.";
  const isMine = asker.id === session.me.id;
  return html`
    <div class="row">
      ${
        !isMine &&
        html`<${Command} label="Approve" title="Approve the request" class="small primary" read=${read} submit=${send("approve", done)}>
          ${(preview) => html`
            <${Request} request=${request} />
            ${preview && html`<${IncidentEffect} incident=${preview} />`}
            <p>It was asked for by <strong><${Typed} text=${asker.name} /></strong>. It is checked again and done at once, and cannot be undone.</p>
            <${Reason} required=${false} />
          `}
        <//>`
      }
      <${Command} label=${isMine ? "Take back" : "Reject"} title=${isMine ? "Take back the request" : "Reject the request"} class="small"
        submit=${send("reject", "The request is rejected, and nothing has moved.")}>
        <${Request} request=${request} />
        <${Reason} required=${false} />
      <//>
    </div>
  `;
}

function Decision({ request, request: { status, decided_by: by, decided_at: at } }) {
  const why = request.approval_reason ?? request.rejection_reason;
  if (status === "pending" && may("approve_request")) return html`<${Decide} request=${request} />`;
  return html`
    <${Badge} tone=${TONES[status]}>${words(status)}<//>
    ${by && html`<small class="beneath">By <${Typed} text=${by.name} />, <${Time} at=${at} zoned /></small>`}
    ${why && html`<small class="beneath">Why: <${Typed} text=${why} /></small>`}
  `;
}

const COLUMNS = [
  { title: "Request", cell: (request) => html`<${Request} request=${request} />` },
  { title: "Asked by", optional: true, cell: ({ requested_by: by }) => html`<${Typed} text=${by.name} />` },
  { title: "Asked", time: true, optional: true, cell: ({ requested_at: at }) => html`<${Time} at=${at} />` },
  { title: "Decision", cell: (request) => html`<${Decision} request=${request} />` },
];

export default function Approvals({ parts: [all] }) {
  const found = usePages(api, "/v1/approvals", all ? {} : { status: "pending" }, { everyMs: 5000 });
  const empty = html`<${Empty} title=${all ? "No command has needed approval" : "Nothing is waiting"}>Commands wait here only if the settings have <code>[approvals]</code>.<//>`;
  return html`
    <${Page} title="Approvals" about=${ABOUT}>
      <${Tabs} label="Approvals" tabs=${TABS} />
      <${Card} flush><${PagedTable} label="Approvals" from=${found} columns=${COLUMNS} rowKey=${({ id }) => id} empty=${empty} /><//>
    <//>
  `;
}
