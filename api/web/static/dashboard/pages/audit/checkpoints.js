import { saveFile } from "../../../lib/api.js";
import { count, sentence } from "../../../lib/format.js";
import { zonedTime } from "../../../lib/time.js";
import { useLoad, usePages } from "../../../lib/loading.js";
import {
  ActionButton,
  Badge,
  Card,
  Copy,
  Empty,
  Loaded,
  Notice,
  PagedTable,
  Prose,
  Table,
  Time,
} from "../../../lib/ui.js";
import { html } from "../../../lib/view.js";
import { api } from "../../session.js";
import { Typed } from "../records/forms.js";
import { Witnesses } from "./witnesses.js";

const HOW_TO_VERIFY = `pitledger export --out log.jsonl
pitledger verify log.jsonl --key operator.key --since checkpoint.txt`;

export function Checkpoints() {
  const log = useLoad((signal) => api.get("/v1/log", {}, signal), []);
  return html`
    <${Loaded} from=${log} lines=${8}>
      ${(found) => html`
        <${Verdict} log=${found} />
        <${Witnesses} log=${found} />
        <div class="columns ragged">
          <div class="stack">
            <${Keepsake} title="Latest checkpoint" text=${found.checkpoint} file="checkpoint.txt">
              The signed root of ${count(found.size)} entries. It binds the operator once someone else holds a copy.
            <//>
            <${Keepsake} title="Verifier key" text=${`${found.verifier_key}\n`} file="operator.key">
              It checks the signature on checkpoints, exports and receipts. It is no secret.
            <//>
            ${found.keys.length > 1 && html`<${EarlierKeys} keys=${found.keys} />`}
          </div>
          <div class="stack">
            <${Card} title="How to verify" actions=${html`<${Copy} text=${HOW_TO_VERIFY} label="Copy the commands" />`}>
              <div class="stack">
                <p class="muted">
                  Keep the checkpoint and the key. <a href="/audit/export">Download the log</a>, or have the operator run the first command. Anyone can run the second, with no database and no secret. It deals every round again, adds up every balance, and checks that the log extends your checkpoint.
                </p>
                <pre>${HOW_TO_VERIFY}</pre>
              </div>
            <//>
            <${Verifications} />
          </div>
        </div>
        ${found.restores.length > 0 && html`<${Restores} restores=${found.restores} />`}
      `}
    <//>
  `;
}

function Verdict({ log: { alarm, verification: last } }) {
  const scope =
    last &&
    `It covered ${counted(last.entries, "entry", "entries")} and ${counted(last.rounds, "round", "rounds")}, at ${zonedTime(last.at)}.`;
  return html`
    ${
      alarm &&
      html`<${Notice} tone="bad" title="The signer has stopped">
        <p class="typed"><${Prose} text=${sentence(alarm)} />.</p>
        <p>Nothing later than the checkpoint below is signed, so newer rounds have no receipts. Keep that checkpoint, and tell whoever runs the server.</p>
      <//>`
    }
    ${!last && html`<${Notice} title="The log has not been verified yet">That is done each time a gaming day closes.<//>`}
    ${last?.passed && html`<${Notice} tone=${alarm ? "info" : "good"} title="The last verification passed">${scope}<//>`}
    ${
      last?.passed === false &&
      html`<${Notice} tone="bad" title="The log does not verify">
        <p>The last verification found ${counted(last.failures, "failure", "failures")}. ${scope}</p>
        <p class="typed">${last.failures > 1 ? "The first" : "It found"}: <${Prose} text=${last.first_failure} /></p>
        <p>Tell whoever runs the server. The commands under “How to verify” give the details.</p>
      <//>`
    }
  `;
}

const counted = (number, one, many) => `${count(number)} ${number === 1 ? one : many}`;

function Keepsake({ title, text, file, children }) {
  const name = title.toLowerCase();
  const actions = html`
    <${Copy} text=${text} label="Copy the ${name}" />
    <${ActionButton} class="small" icon="download" aria-label="Download the ${name}" act=${() => saveFile(new Blob([text]), file)}>${file}<//>
  `;
  return html`
    <${Card} title=${title} actions=${actions}>
      <div class="stack"><p class="muted">${children}</p><pre>${text}</pre></div>
    <//>
  `;
}

function EarlierKeys({ keys }) {
  const rows = keys.slice(0, -1).map((key, index) => ({ ...key, next: keys[index + 1] }));
  const columns = [
    { title: "Key", cell: (row) => html`<code class="typed">${row.verifier_key}</code>` },
    {
      title: "Its end",
      cell: ({ next }) =>
        next.handover
          ? html`<${Badge} tone="good">Handed over<//>`
          : html`<${Badge} tone="warn">Lost<//>`,
    },
  ];
  return html`<${Card} flush title="Earlier keys"><${Table} label="Earlier keys" columns=${columns} rows=${rows.reverse()} /><//>`;
}

const VERIFICATION_COLUMNS = [
  { title: "Time", time: true, cell: ({ at }) => html`<${Time} at=${at} />` },
  { title: "Checked", optional: true, cell: ({ subject }) => subject.replace(/^\d+/, (size) => count(Number(size))) },
  {
    title: "Result",
    cell: ({ kind, reason }) =>
      kind === "verification"
        ? html`<${Badge} tone="good">Passed<//>`
        : html`<${Badge} tone="bad">Failed<//> <span class="typed"><${Prose} text=${reason} /></span>`,
  },
];

function Verifications() {
  const runs = usePages(api, "/v1/significant-events", { kind: "verification", limit: 7 }, { rows: null });
  return html`
    <${Card} flush title="Daily verifications">
      <${PagedTable} label="Daily verifications" from=${runs} columns=${VERIFICATION_COLUMNS} empty=${html`<${Empty} title="None yet" />`} />
    <//>
  `;
}

const RESTORE_COLUMNS = [
  { title: "Reason", cell: ({ reason }) => html`<${Typed} text=${reason} />` },
  {
    title: "The log's name since",
    optional: true,
    cell: ({ origin }) => html`<code class="typed">${origin}</code>`,
  },
  { title: "Entries kept", number: true, cell: (restore) => count(restore.entries_kept) },
  {
    title: "Entries lost",
    number: true,
    cell: ({ entries_lost: lost }) => (lost ? `At least ${count(lost)}` : "None known"),
  },
];

const Restores = ({ restores }) => html`
  <${Card} flush title="Restores from a backup">
    <${Table} label="Restores" columns=${RESTORE_COLUMNS} rows=${restores} />
  <//>
`;
