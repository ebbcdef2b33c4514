// The feed says that rounds have changed, and the newest are then fetched: once a second at most,
// so that a thousand rounds a second draw no more than one.
import { clockTime } from "../../../lib/time.js";
import { Icon } from "../../../lib/icons.js";
import { useLoad } from "../../../lib/loading.js";
import { Badge, Card, Empty, Loaded, Table } from "../../../lib/ui.js";
import { html, useEffect, useRef, useState } from "../../../lib/view.js";
import { roundColumns } from "../../parts.js";
import { api } from "../../session.js";

const FEED = "/v1/feed?topics=round.opened,round.ended,round.voided,round.reversed";
const ROWS = 8;
const REDRAW_MS = 1000;
const REOPEN_MS = 5000;
const TONES = { Live: "good", Reconnecting: "warn" };

const column = (title) => roundColumns().find((each) => each.title === title);
const opened = {
  title: "Time",
  optional: true,
  cell: (row) => html`<time datetime=${row.opened_at}>${clockTime(row.opened_at)}</time>`,
};
const COLUMNS = [column("Round"), opened, column("Game"), column("Player's net")];

/** Calls `onNews` for each event, and on connecting, since something may have been missed. */
function useFeed(isWanted, onNews) {
  const [state, setState] = useState("Connecting");
  useEffect(() => {
    if (!isWanted) return;
    let source, timer;
    const close = () => {
      source?.close();
      clearTimeout(timer);
    };
    // A hidden tab gives up its connection: a browser allows only six to one server.
    function open() {
      close();
      if (document.hidden) return;
      source = new EventSource(FEED);
      source.onmessage = onNews;
      source.addEventListener("reset", onNews);
      source.onopen = () => {
        setState("Live");
        onNews();
      };
      source.onerror = () => {
        setState("Reconnecting");
        close();
        timer = setTimeout(open, REOPEN_MS);
      };
    }
    open();
    document.addEventListener("visibilitychange", open);
    return () => {
      document.removeEventListener("visibilitychange", open);
      close();
    };
  }, [isWanted]);
  return isWanted ? state : "Paused";
}

export function LiveRounds() {
  const [isPaused, setPaused] = useState(false);
  const rounds = useLoad((signal) => api.get("/v1/rounds", { limit: ROWS }, signal), []);
  const hasNews = useRef(false);
  const list = useRef();
  const state = useFeed(!isPaused, () => (hasNews.current = true));

  useEffect(() => {
    if (rounds.loading || isPaused) return;
    const timer = setInterval(() => {
      // Rows hold still under the pointer or the keyboard, so that one can be chosen.
      const isHeld = list.current.querySelector("a:hover, :focus-visible");
      if (!(hasNews.current || rounds.error) || isHeld) return;
      hasNews.current = false;
      rounds.reload();
    }, REDRAW_MS);
    return () => clearInterval(timer);
  }, [rounds.loading, isPaused]);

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
