import { usePages } from "../../../lib/loading.js";
import { Badge, Card, Empty, PagedTable, Time } from "../../../lib/ui.js";
import { html } from "../../../lib/view.js";
import { PlayerLink } from "../../parts.js";
import { may } from "../../session.js";
import { Typed } from "../records/forms.js";
import { byPlayerName } from "../records/lookups.js";
import { Summary } from "./case.js";
import { OpenCase } from "./commands.js";
import { duration, isConfidential, kindName, OUTCOMES } from "./words.js";

const What = ({ found: { id, kind, summary, opened_by: by } }) => html`
  <a href="/cases/${id}">${kindName(kind)}</a> ${isConfidential(kind) && html`<${Badge} tone="warn">Confidential<//>`}
  ${summary && html`<small class="beneath">${by ? html`<${Typed} text=${summary} />` : html`<${Summary} text=${summary} />`}</small>`}
`;

export function CaseList({ filters, withPlayer = true, empty, ...card }) {
  const found = usePages(byPlayerName, "/v1/cases", filters, { everyMs: 10_000 });
  const columns = [
    { title: "Case", cell: (each) => html`<${What} found=${each} />` },
    withPlayer && { title: "Player", cell: ({ player, external_id: name }) => html`<div class="roomy"><${PlayerLink} id=${player} name=${name} /></div>` },
    { title: "Opened", time: true, optional: true, cell: ({ opened_at: at }) => html`<${Time} at=${at} />` },
    { title: "Waited", cell: ({ waited_seconds: seconds }) => html`<span class="unbroken">${duration(seconds)}</span>` },
    {
      title: filters.status === "open" ? "Who has it" : "State",
      optional: true,
      cell: ({ outcome, assignee }) => (outcome ? `Closed: ${OUTCOMES[outcome].toLowerCase()}` : html`<div class="roomy"><${Typed} text=${assignee?.name ?? "Nobody yet"} /></div>`),
    },
  ];
  return html`
    <${Card} flush ...${card}>
      <${PagedTable} label="Cases" from=${found} columns=${columns} rowKey=${({ id }) => id} empty=${html`<${Empty} title=${empty} />`} />
    <//>
  `;
}

export const PlayersCases = ({ player: { id } }) => html`
  <${CaseList} title="Cases" filters=${{ player: id }} withPlayer=${false} empty="There is no case to show"
    actions=${may("open_case") && html`<${OpenCase} player=${id} />`} />
`;
