import { Command, Dialog } from "../../../lib/dialog.js";
import { shortId, words } from "../../../lib/format.js";
import { useLoad } from "../../../lib/loading.js";
import { Badge, Card, Copy, Loaded, Notice, Table, Time } from "../../../lib/ui.js";
import { html, useState } from "../../../lib/view.js";
import { api, may, session } from "../../session.js";
import { filled, Input, Select, Typed } from "../records/forms.js";
import { allKeys } from "../records/lookups.js";

const ROLES = [
  ["support", "Support: reads players and rounds"],
  ["auditor", "Auditor: reads everything"],
  ["compliance", "Compliance: also cases, limits, exclusions and status"],
  ["operator", "Operator: manages players and payments"],
  ["admin", "Admin: also keys, games and corrections"],
];

const Create = ({ onDone }) => html`
  <${Command} label="Create a key" class="primary" submit=${(fields) => api.post("/v1/keys", filled(fields))} onDone=${onDone}>
    <${Input} label="Name" name="name" required maxlength="64" hint="A system or a desk, not a person: it stays in the log." />
    <${Select} label="Role" name="role" options=${ROLES} />
  <//>
`;

const Secret = ({ made, onClose }) => html`
  <${Dialog} title="The new key" onClose=${onClose}>
    <div class="stack">
      <${Notice} tone="warn">Copy it now. Only its hash is kept, so it cannot be shown again.<//>
      ${made.approval && html`<p>It does not work until a second admin approves it, on the Approvals page.</p>`}
      <pre>${made.key}</pre>
      <div class="row end"><${Copy} text=${made.key} label="Copy the key" /><button onClick=${onClose}>Done</button></div>
    </div>
  <//>
`;

async function revoke(id) {
  const { role, name } = await api.delete(`/v1/keys/${id}`);
  return `The ${role} key “${name}” is revoked.`;
}

const Revoke = ({ staffKey: { id, name, role } }) => html`
  <${Command} label="Revoke" title="Revoke the key" class="small" danger submit=${() => revoke(id)}>
    <p>The ${role} key <strong><${Typed} text=${name} /></strong> stops working at once, for good.</p>
    ${id === session.me.id && html`<${Notice} tone="warn">You are signed in with it, and will be signed out.<//>`}
  <//>
`;

export function Keys() {
  const keys = useLoad(allKeys, []);
  const [made, setMade] = useState();
  const columns = [
    {
      title: "Name",
      cell: ({ id, name }) =>
        html`<a href="/audit?staff_key=${id}" title="What this key did"><${Typed} text=${name} /></a> ${id === session.me.id && html`<${Badge} tone="info">You<//>`}`,
    },
    { title: "Role", cell: ({ role }) => words(role) },
    {
      title: "Id",
      optional: true,
      cell: ({ id }) => html`<code title=${id}>${shortId(id)}</code>`,
    },
    {
      title: "Created",
      time: true,
      optional: true,
      cell: (key) => html`<${Time} at=${key.created_at} />`,
    },
    {
      title: "Revoked",
      time: true,
      optional: true,
      cell: (key) => html`<${Time} at=${key.revoked_at} />`,
    },
    {
      title: "Status",
      cell: (key) =>
        key.revoked_at
          ? html`<${Badge}>Revoked<//>`
          : html`<div class="row spread"><${Badge} tone="good">In force<//>${may("revoke_key") && html`<${Revoke} staffKey=${key} />`}</div>`,
    },
  ];
  return html`
    <${Card} flush title="Staff keys" actions=${may("create_key") && html`<${Create} onDone=${setMade} />`}>
      <${Loaded} from=${keys}>
        ${(rows) => html`<${Table} label="Staff keys" columns=${columns} rows=${rows} rowKey=${({ id }) => id} />`}
      <//>
    <//>
    ${made && html`<${Secret} made=${made} onClose=${() => setMade()} />`}
  `;
}
