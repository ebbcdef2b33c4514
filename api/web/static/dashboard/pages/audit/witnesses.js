import { count, sentence } from "../../../lib/format.js";
import { Badge, Card, Prose, Table, Time } from "../../../lib/ui.js";
import { html } from "../../../lib/view.js";

const STATES = {
  current: ["good", "Up to date"],
  pending: ["info", "Being asked"],
  lagging: ["warn", "Behind"],
  unreachable: ["warn", "Not answering"],
  refused: ["warn", "Refusing"],
  conflict: ["bad", "Has seen another log"],
};

function State({ state, failure }) {
  const [tone, label] = STATES[state];
  return html`
    <${Badge} tone=${tone}>${label}<//>
    ${failure && html` <span class="typed"><${Prose} text=${sentence(failure)} />.</span>`}
  `;
}

const COLUMNS = [
  { title: "Witness", cell: ({ name, key }) => html`<span title=${key}>${name}</span>` },
  { title: "Entries cosigned", number: true, cell: ({ size }) => count(size) },
  {
    title: "Seen at",
    time: true,
    optional: true,
    cell: ({ time }) => (time ? html`<${Time} at=${time} />` : "Never"),
  },
  { title: "State", cell: State },
];

export function Witnesses({ log: { alarm, size, witnesses } }) {
  const signed = alarm
    ? `The log is not signed up to now: the last checkpoint ends at ${count(size)} entries.`
    : `The log is signed up to now, with all ${count(size)} entries.`;
  const none = "No witness cosigns it, so only copies that others keep bind the operator.";
  return html`
    <${Card} title="Signatures and witnesses">
      <div class="stack">
        <p>${witnesses.length ? signed : `${signed} ${none}`}</p>
        ${witnesses.length > 0 && html`<${Table} label="Witnesses" columns=${COLUMNS} rows=${witnesses} />`}
        ${
          witnesses.some((each) => each.size > 0) &&
          html`<p><a download="cosigned.txt" href="/v1/log/checkpoint?cosigned=true">Download the cosigned checkpoint</a></p>`
        }
      </div>
    <//>
  `;
}
