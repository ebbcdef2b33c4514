import { Empty } from "../../lib/ui.js";
import { html } from "../../lib/view.js";
import { Page, Tabs } from "../parts.js";
import { may } from "../session.js";
import { Checkpoints } from "./audit/checkpoints.js";
import { Export } from "./audit/export.js";
import { Keys } from "./audit/keys.js";
import { Notices } from "./audit/notices.js";
import { SignificantEvents } from "./audit/significant.js";
import { Trail } from "./audit/trail.js";

// Each tab is offered to those who may call the operation beside it.
const TABS = [
  ["Trail", "/audit", Trail, "search_audit_trail"],
  ["Significant events", "/audit/events", SignificantEvents, "search_significant_events"],
  ["Checkpoints", "/audit/checkpoints", Checkpoints, "get_log"],
  ["Export", "/audit/export", Export, "export_log"],
  ["Notices", "/audit/notices", Notices, "list_notices"],
  ["Keys", "/audit/keys", Keys, "list_keys"],
];

export default function Audit({ parts, query }) {
  const tabs = TABS.filter(([, , , operation]) => may(operation));
  const [, , Tab] = tabs.find(([, path]) => path === ["/audit", ...parts].join("/")) ?? [];
  return html`
    <${Page} title="Audit">
      <${Tabs} label="Audit" tabs=${tabs} />
      ${Tab ? html`<${Tab} query=${query} />` : html`<${Empty} title="There is no such page for your role" />`}
    <//>
  `;
}
