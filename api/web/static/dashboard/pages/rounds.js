import { usePages } from "../../lib/loading.js";
import { Card, Empty, PagedTable } from "../../lib/ui.js";
import { html } from "../../lib/view.js";
import { Page, roundColumns } from "../parts.js";
import { api } from "../session.js";

export default function Rounds() {
  const rounds = usePages(api, "/v1/rounds");
  return html`
    <${Page} title="Rounds">
      <${Card} flush>
        <${PagedTable} label="Rounds" from=${rounds} columns=${roundColumns()} empty=${html`<${Empty} title="No rounds yet" />`} />
      <//>
    <//>
  `;
}
