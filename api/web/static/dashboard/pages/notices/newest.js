import { Dialog } from "../../../lib/dialog.js";
import { useLoad } from "../../../lib/loading.js";
import { Badge, Card, Copy, Empty, Loaded, Notice, Table, Time } from "../../../lib/ui.js";
import { html, useRef, useState } from "../../../lib/view.js";
import { PlayerLink } from "../../parts.js";
import { go } from "../../router.js";
import { api } from "../../session.js";
import { Typed } from "../records/forms.js";
import { summaryOf, TYPES } from "./words.js";

const MOST_SHOWN = 50;
const PAGES_AT_ONCE = 10;
const MINUTES_BACK = [1, 10, 60, 600, 6000, 60_000, Infinity];

/** The API reads only forwards, so this starts ever further back until it has enough, and keeps its place. */
function useNewest(types) {
  const places = useRef({});
  async function readOn(place, signal, since) {
    for (let pages = 0; pages < PAGES_AT_ONCE; pages++) {
      const query = { types, since, cursor: place.cursor, limit: 1000 };
      const { items, cursor, next } = await api.get("/v1/notices", query, signal);
      place = { items: [...place.items, ...items].slice(-MOST_SHOWN), cursor, isAtEnd: !next };
      if (place.isAtEnd) break;
    }
    return place;
  }
  async function begin(signal) {
    for (const minutes of MINUTES_BACK) {
      const since = minutes < Infinity ? new Date(Date.now() - minutes * 60_000).toISOString() : undefined;
      const place = await readOn({ items: [] }, signal, since);
      if (place.items.length === MOST_SHOWN || !place.isAtEnd || !since) return place;
    }
  }
  async function load(signal) {
    const known = places.current[types];
    return (places.current[types] = await (known ? readOn(known, signal) : begin(signal)));
  }
  return useLoad(load, [types], { everyMs: 10_000 });
}

const Whose = ({ data: { player, external_id: name, test, mode } }) =>
  player && html`<${PlayerLink} id=${player} name=${name} /> ${(test || mode === "fun") && html`<${Badge}>${test ? "Test" : "Guest"}<//>`}`;

function Body({ notice }) {
  const [isOpen, setOpen] = useState(false);
  const text = JSON.stringify(notice, null, 2);
  return html`
    <button class="small" onClick=${() => setOpen(true)}>Show</button>
    ${
      isOpen &&
      html`<${Dialog} title=${notice.type} onClose=${() => setOpen(false)}>
        <div class="stack">
          <p class="muted">As a receiver gets it: amounts are in minor units, and times in UTC.</p>
          <pre class="notice-body">${text}</pre>
          <div class="row end"><${Copy} text=${text} /><button onClick=${() => setOpen(false)}>Close</button></div>
        </div>
      <//>`
    }
  `;
}

const COLUMNS = [
  { title: "Time", time: true, optional: true, cell: ({ timestamp }) => html`<${Time} at=${timestamp} />` },
  { title: "Type", optional: true, cell: ({ type }) => html`<code>${type}</code>` },
  {
    title: "About",
    cell: (notice) => html`
      <div class="on-phone"><code>${notice.type}</code></div>
      <${Typed} text=${summaryOf(notice)} />
      <small class="beneath on-phone"><${Time} at=${notice.timestamp} zoned /> <${Whose} data=${notice.data} /></small>
    `,
  },
  { title: "Player", optional: true, cell: ({ data }) => html`<${Whose} data=${data} />` },
  { title: "Body", cell: (notice) => html`<${Body} notice=${notice} />` },
];

export function NewestNotices({ type = "" }) {
  const newest = useNewest(type);
  const filter = html`
    <select aria-label="Type" value=${type} onChange=${(event) => go(location.pathname, { type: event.target.value })}>
      <option value="">Every type</option>
      ${TYPES.map((each) => html`<option>${each}</option>`)}
    </select>
  `;
  const draw = ({ items, isAtEnd }) => html`
    ${
      !isAtEnd &&
      html`<div class="inset"><${Notice} tone="warn" title="These are not the newest yet">
        The log is read forwards, and there is more to read.${" "}
        <button class="small" aria-busy=${newest.loading} onClick=${newest.reload}>Read on</button>
      <//></div>`
    }
    <${Table} label="Notices" columns=${COLUMNS} rows=${items.toReversed()} rowKey=${({ id }) => id}
      empty=${html`<${Empty} title=${type ? "No notice of this type" : "No notices yet"} />`} />
  `;
  return html`<${Card} flush title="Newest notices" actions=${filter}><${Loaded} from=${newest} lines=${6}>${draw}<//><//>`;
}
