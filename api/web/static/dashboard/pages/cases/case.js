import { money, shortId, withReadableMoney, words } from "../../../lib/format.js";
import { useLoad } from "../../../lib/loading.js";
import { zonedTime } from "../../../lib/time.js";
import { Badge, Card, Empty, Facts, Loaded, Notice, Prose, Table, Time } from "../../../lib/ui.js";
import { html } from "../../../lib/view.js";
import { Page, PlayerLink, RoundLink } from "../../parts.js";
import { api, gameTitle } from "../../session.js";
import { Typed } from "../records/forms.js";
import { CaseCommands } from "./commands.js";
import { counted, duration, isConfidential, kindName, OUTCOMES } from "./words.js";

const MOST_EVIDENCE_SHOWN = 40;
const PURPOSES = { opening: "Opened", note: "Note", closing: "Closed" };

export const Summary = ({ text }) => html`<span class="typed"><${Prose} text=${withReadableMoney(text)} /></span>`;

export function Case({ id }) {
  const loaded = useLoad((signal) => api.get(`/v1/cases/${id}`, {}, signal), [id], { everyMs: 10_000 });
  const draw = (found) => html`
    <${Page} title=${kindName(found.kind)} parent=${["Cases", "/cases"]} actions=${html`<${CaseCommands} found=${found} />`}
      badges=${html`<${Badge} tone=${found.status === "open" ? "info" : undefined}>${words(found.status)}<//>`}>
      ${isConfidential(found.kind) && html`<${Notice} tone="warn" title="Confidential">Do not tell the player or support of this case. They cannot see it.<//>`}
      <${Card}><${Facts} facts=${factsOf(found)} /><//>
      ${found.findings.length > 0 && html`<${Findings} found=${found} />`}
      <${Notes} notes=${found.notes} />
      <${Evidence} evidence=${found.evidence} />
    <//>
  `;
  return html`<${Loaded} from=${loaded} lines=${8}>${draw}<//>`;
}

const byWhom = (key) => html`<${Typed} text=${key?.name ?? "a rule"} />`;

const factsOf = (found) => [
  ["Player", html`<${PlayerLink} id=${found.player} name=${found.external_id} />`],
  ["Opened", html`${zonedTime(found.opened_at)}, by ${byWhom(found.opened_by)}`],
  [found.closed_at ? "Was open for" : "Has waited", duration(found.waited_seconds)],
  !found.closed_at && ["Who has it", html`<${Typed} text=${found.assignee?.name ?? "Nobody"} />`],
  found.closed_at && ["Closed", html`${zonedTime(found.closed_at)}, by ${byWhom(found.closed_by)}`],
  found.closed_at && ["Outcome", OUTCOMES[found.outcome]],
];

function Findings({ found: { findings, finding_count: all } }) {
  const columns = [
    { title: "Found", time: true, cell: ({ at }) => html`<${Time} at=${at} />` },
    { title: "What the rule saw", cell: ({ summary }) => html`<${Summary} text=${summary} />` },
  ];
  const left = all > findings.length && html`<span class="muted">The first and the latest of ${all}</span>`;
  return html`<${Card} flush title="Why it was opened" actions=${left}><${Table} label="Findings" columns=${columns} rows=${findings} /><//>`;
}

function Notes({ notes }) {
  const columns = [
    { title: "Written", time: true, cell: ({ at }) => html`<${Time} at=${at} />` },
    { title: "By", cell: ({ by, purpose }) => html`${byWhom(by)}<small class="beneath">${PURPOSES[purpose]}</small>` },
    {
      title: "Text",
      cell: ({ text }) => (text === null ? html`<em class="muted">This text has been erased</em>` : html`<${Typed} text=${text} />`),
    },
  ];
  return html`<${Card} flush title="Notes"><${Table} label="Notes" columns=${columns} rows=${notes} empty=${html`<${Empty} title="Nobody has written a note" />`} /><//>`;
}

async function describe({ kind, id, player }, signal) {
  if (kind === "payment") {
    const { direction, amount, currency, method, status, requested_at: at, reference } = await api.get(`/v1/payments/${id}`, {}, signal);
    const link = html`<a href="/players/${player}/payments">${words(direction)} <${Typed} text=${reference} /></a>`;
    return { id, at, link, told: `${money(amount, currency)}${method ? ` by ${method}` : ""}, ${status}` };
  }
  const round = await api.get(`/v1/rounds/${id}`, { player }, signal);
  const link = html`<${RoundLink} id=${id} player=${player}>${gameTitle(round.game)} <code>${shortId(id)}</code><//>`;
  const told = `Staked ${money(round.staked, round.currency)}, paid ${money(round.paid, round.currency)}, ${round.status}`;
  return { id, at: round.opened_at, link, told };
}

function Evidence({ evidence }) {
  const shown = evidence.slice(-MOST_EVIDENCE_SHOWN);
  async function load(signal) {
    const rows = await Promise.all(shown.map((each) => describe(each, signal)));
    return rows.sort((one, other) => Date.parse(one.at) - Date.parse(other.at));
  }
  const columns = [
    { title: "Time", time: true, optional: true, cell: ({ at }) => html`<${Time} at=${at} />` },
    { title: "Round or payment", cell: ({ link }) => link },
    { title: "Money", cell: ({ told }) => html`<${Typed} text=${told} />` },
  ];
  const left = shown.length < evidence.length && html`<span class="muted">The latest ${shown.length} of ${counted(evidence.length, "item")}</span>`;
  return html`
    <${Card} flush title="Evidence" actions=${left}>
      <${Loaded} from=${useLoad(load, [shown])}>
        ${(rows) => html`<${Table} label="Evidence" columns=${columns} rows=${rows} empty=${html`<${Empty} title="No round or payment is attached" />`} />`}
      <//>
    <//>
  `;
}
