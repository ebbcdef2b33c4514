import { Icon } from "../../../lib/icons.js";
import { useLoad } from "../../../lib/loading.js";
import { clockTime } from "../../../lib/time.js";
import { Badge, Card, Empty, Loaded, Table } from "../../../lib/ui.js";
import { html, useRef, useState } from "../../../lib/view.js";
import { roundColumns } from "../../parts.js";
import { api } from "../../session.js";
import { useFresh } from "./news.js";

const ROWS = 8;
const GAP_MS = 1000;
const TONES = { Live: "good", Reconnecting: "warn" };

const column = (title) => roundColumns().find((each) => each.title === title);
const opened = {
  title: "Time",
  optional: true,
  cell: (row) => html`<time datetime=${row.opened_at}>${clockTime(row.opened_at)}</time>`,
};
const COLUMNS = [column("Round"), opened, column("Game"), column("Player's net")];

export const useNewestRounds = () =>
  useLoad((signal) => api.get("/v1/rounds", { limit: ROWS }, signal), []);

export function LiveRounds({ rounds, news }) {
  const [isPaused, setPaused] = useState(false);
  const list = useRef();
  // Rows hold still under the pointer or the keyboard, so that one can be chosen.
  const isHeld = () => isPaused || list.current.querySelector("a:hover, :focus-visible");
  useFresh(rounds, news, GAP_MS, isHeld);

  const state = isPaused ? "Paused" : news.state;
  const label = isPaused ? "Resume live rounds" : "Pause live rounds";
  const actions = html`
    <${Badge} tone=${TONES[state]}>${state}<//>
    <button class="quiet small" aria-label=${label} title=${label} onClick=${() => setPaused(!isPaused)}>
      <${Icon} name=${isPaused ? "play" : "pause"} />
    </button>
  `;
  const empty = html`<${Empty} title="No rounds yet">They appear here as they are dealt.<//>`;
  return html`
    <${Card} title="Live rounds" actions=${actions} flush>
      <div ref=${list}>
        <${Loaded} from=${rounds} lines=${8}>
          ${({ items }) => html`<${Table} label="Newest rounds" columns=${COLUMNS} rows=${items} rowKey=${(row) => row.id + row.player} empty=${empty} />`}
        <//>
      </div>
    <//>
  `;
}
