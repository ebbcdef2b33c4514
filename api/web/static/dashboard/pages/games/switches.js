// Stopping and resuming play: all of it, or one game's.
import { Command } from "../../../lib/dialog.js";
import { useLoad } from "../../../lib/loading.js";
import { Badge, Field, Notice } from "../../../lib/ui.js";
import { html } from "../../../lib/view.js";
import { api, may } from "../../session.js";

const EVERY_MS = 10_000;

async function loadStops(signal) {
  const stops = [];
  for (let cursor = ""; cursor !== null;) {
    const page = await api.get("/v1/switches", { limit: 1000, cursor }, signal);
    stops.push(...page.items.filter(({ scope }) => scope !== "player"));
    cursor = page.next;
  }
  return stops;
}

/** `data` stays undefined for a role that may not see switches. `of()` is the stop on all play. */
export function useStops() {
  const load = (signal) => (may("list_switches") ? loadStops(signal) : undefined);
  const stops = useLoad(load, [], { everyMs: EVERY_MS });
  return { ...stops, of: (game = null) => stops.data?.find(({ target }) => target === game) };
}

export const GameState = ({ stops, game }) =>
  stops.data &&
  (stops.of(game.id) || stops.of()
    ? html`<${Badge} tone="bad">Stopped<//>`
    : html`<${Badge} tone="good">Open<//>`);

export const StopNotices = ({ stops, game }) => html`
  ${stops.error && html`<${Notice} tone="warn">The switches could not be read: ${stops.error.message}.<//>`}
  ${stops.of() && html`<${Notice} tone="bad" title="All play is stopped">${stops.of().reason}<//>`}
  ${game && stops.of(game.id) && html`<${Notice} tone="bad" title="${game.title} is stopped">${stops.of(game.id).reason}<//>`}
`;

/** Without a game, it is the switch for all play. */
export function Switch({ stops, game }) {
  if (!stops.data || !may("set_switch")) return null;
  const enabled = Boolean(stops.of(game?.id));
  const what = game ? "this game" : "all play";
  const submit = ({ reason }) =>
    api.put("/v1/switches", { scope: game ? "game" : "all", target: game?.id, enabled, reason });
  // Keyed, so that an open dialog cannot turn into its opposite when someone else is quicker.
  return html`
    <${Command}
      key=${enabled}
      label="${enabled ? "Resume" : "Stop"} ${what}"
      class=${enabled ? "primary" : "danger"}
      confirm=${enabled ? "Resume" : "Stop"}
      danger=${!enabled}
      submit=${submit}
      onDone=${stops.reload}
    >
      <p>
        ${
          enabled
            ? "Bets are taken again at once, unless another switch stops them."
            : `No new bet is taken on ${game?.title ?? "any game"}. Open rounds can still be finished.`
        }
      </p>
      <${Field} label="Reason" hint="It stays in the log. Players are not shown it.">
        <input name="reason" required maxlength="1000" autocomplete="off" autofocus />
      <//>
    <//>
  `;
}
