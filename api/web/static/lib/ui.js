// The small parts that every page is made of.
import { money, sentence } from "./format.js";
import { Icon } from "./icons.js";
import { useAction } from "./loading.js";
import { dateTime, inZone, withReadableTimes, zoneAt } from "./time.js";
import { classes, html, useState } from "./view.js";

/** `flush` lets a table reach the card's edges. */
export const Card = ({ title, actions, flush, class: extra, children }) => html`
  <section class=${classes("card", flush && "flush", extra)} aria-label=${title}>
    ${title && html`<header><h2>${title}</h2><div class="row">${actions}</div></header>`}
    <div class="card-body">${children}</div>
  </section>
`;

/** `tone` is good, bad, warn or info; without one it is grey. */
export const Badge = ({ tone, children }) =>
  html`<span class=${classes("badge", tone)}>${children}</span>`;

const NOTICE_ICONS = { good: "check", bad: "warning", warn: "warning", info: "info" };

export const Notice = ({ tone = "info", title, children }) => html`
  <div class="notice ${tone}" role=${tone === "bad" ? "alert" : "status"}>
    <${Icon} name=${NOTICE_ICONS[tone]} />
    <div>${title && html`<strong>${title}</strong>`}<div>${children}</div></div>
  </div>
`;

export const Empty = ({ title, children }) =>
  html`<div class="empty"><strong>${title}</strong>${children && html`<p>${children}</p>`}</div>`;

export const Loading = ({ lines = 4 }) => html`
  <div class="skeleton" role="status" aria-label="Loading">
    ${Array.from({ length: lines }, () => html`<span></span>`)}
  </div>
`;

export const Failed = ({ error, retry }) => html`
  <div class="empty" role="alert">
    <strong>${error.status === 404 ? "Not found" : "This could not be loaded"}</strong>
    <p>${sentence(error.message)}.</p>
    ${retry && error.status !== 404 && html`<button onClick=${retry}>Try again</button>`}
  </div>
`;

/** Draws `children(data)` once a `useLoad` or a `usePages` has some. */
export function Loaded({ from, lines, children }) {
  if (from.data === undefined) {
    return from.error && !from.loading
      ? html`<${Failed} error=${from.error} retry=${from.reload} />`
      : html`<${Loading} lines=${lines} />`;
  }
  return html`
    ${from.error && html`<${Notice} tone="warn">This may be out of date: ${from.error.message}.<//>`}
    ${children(from.data)}
  `;
}

/** With `signed`, a gain is green and has a plus, and a loss is red. */
export const Money = ({ amount, currency, signed }) => html`
  <span class=${classes("money", signed && amount && (amount > 0 ? "gain" : "loss"))}>
    ${money(amount, currency, { signed })}
  </span>
`;

/** In the casino's zone. `zoned` adds the zone, for where no heading gives it. */
export const Time = ({ at, zoned }) =>
  html`<time datetime=${at} title=${at && `${zoneAt(at)}; in the log, ${at}`}>${dateTime(at)}${at && zoned && ` ${zoneAt(at)}`}</time>`;

/** A sentence from the server, with its times made readable and its `commands` set as code. */
export const Prose = ({ text }) =>
  withReadableTimes(text)
    .split(/`([^`]*)`/)
    .map((part, index) => (index % 2 ? html`<code>${part}</code>` : part));

/** `facts` is a list of [label, value]; false entries are left out. */
export const Facts = ({ facts }) => html`
  <dl class="facts">
    ${facts.filter(Boolean).map(([label, value]) => html`<div><dt>${label}</dt><dd>${value}</dd></div>`)}
  </dl>
`;

export const Stat = ({ label, value, children }) => html`
  <div class="stat"><span>${label}</span><strong>${value}</strong>${children && html`<small>${children}</small>`}</div>
`;

/**
 * A column is `{ title, cell(row), number, optional, time, point }`. Optional ones are hidden on a
 * phone. The title of a `time` column gets the casino's zone. The `point` of a row stays in view
 * when the table is too wide.
 */
export function Table({ label, columns, rows, empty, rowKey }) {
  if (!rows.length && empty) return empty;
  const shown = columns.filter(Boolean);
  const kind = (column) => classes(...["number", "optional", "point"].filter((is) => column[is]));
  return html`
    <div class="table" role="region" aria-label=${label} tabindex="0">
      <table>
        <thead>
          <tr>${shown.map((column) => html`<th scope="col" class=${kind(column)}>${column.time ? inZone(column.title) : column.title}</th>`)}</tr>
        </thead>
        <tbody>
          ${rows.map(
            (row, index) => html`
              <tr key=${rowKey ? rowKey(row) : index}>
                ${shown.map((column) => html`<td class=${kind(column)}>${column.cell(row)}</td>`)}
              </tr>
            `,
          )}
        </tbody>
      </table>
    </div>
  `;
}

/** A table of a `usePages`, with its states and its button for more. */
export const PagedTable = ({ from, ...table }) => html`
  <${Loaded} from=${from} lines=${6}>
    ${(rows) => html`
      <${Table} rows=${rows} ...${table} />
      ${from.more && html`<div class="more"><${ActionButton} act=${from.more}>Show more<//></div>`}
    `}
  <//>
`;

/** A button for work that takes a moment and may be refused. */
export function ActionButton({ act, icon, children, ...button }) {
  const { run, busy, error } = useAction(act);
  return html`
    <button type="button" aria-busy=${busy} onClick=${() => run()} ...${button}>
      ${icon && html`<${Icon} name=${icon} />`}${children}
    </button>
    ${error && html`<span class="problem" role="alert">${sentence(error.message)}.</span>`}
  `;
}

/** Browsers allow the clipboard only on https and localhost; elsewhere there is no button. */
export function Copy({ text, label = "Copy" }) {
  const [copied, setCopied] = useState(false);
  async function copy() {
    await navigator.clipboard.writeText(text);
    setCopied(true);
    setTimeout(() => setCopied(false), 1500);
  }
  return (
    navigator.clipboard &&
    html`<button type="button" class="quiet small" aria-label=${label} title=${label} onClick=${copy}>
      <${Icon} name=${copied ? "check" : "copy"} />
    </button>`
  );
}

export const Field = ({ label, hint, children }) =>
  html`<label class="field"><span>${label}</span>${children}${hint && html`<small>${hint}</small>`}</label>`;

/** One of a few: `options` is a list of [value, label]. */
export const Choice = ({ label, options, value, onChange }) => html`
  <div class="choice" role="group" aria-label=${label}>
    ${options.map(
      ([each, text]) =>
        html`<button type="button" aria-pressed=${each === value} onClick=${() => onChange(each)}>${text}</button>`,
    )}
  </div>
`;
