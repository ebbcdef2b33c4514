// Stopping and resuming play: all of it, one game's or one player's.
import { Command } from "../../../lib/dialog.js";
import { sentence } from "../../../lib/format.js";
import { useLoad } from "../../../lib/loading.js";
import { Badge, Field, Notice } from "../../../lib/ui.js";
import { html } from "../../../lib/view.js";
import { api, gameTitle, may } from "../../session.js";

const EVERY_MS = 10_000;

const loadStops = async (player, signal) => (await api.get("/v1/stops", { player, limit: 1000 }, signal)).items;

const stopOn = (stops, id = null) => stops?.find(({ target }) => target === id);

/** Those on all play, on games and on this player. `of(id)` finds one, and `of()` that on all. */
export function useStops(player) {
  const stops = useLoad((signal) => loadStops(player, signal), [player], { everyMs: EVERY_MS });
  return { ...stops, of: (id) => stopOn(stops.data, id) };
}

export const GameState = ({ stops, game }) =>
  stops.data &&
  (stops.of(game.id) || stops.of()
    ? html`<${Badge} tone="bad">Stopped<//>`
    : html`<${Badge} tone="good">Open<//>`);

const Stopped = ({ stop, what }) =>
  stop &&
  html`<${Notice} tone="bad" title="${what} is stopped">
    <span class="typed">${stop.reason ?? "No new round can begin until an admin resumes it."}</span>
  <//>`;

export const StopNotices = ({ stops, game, player }) => html`
  ${stops.error && html`<${Notice} tone="warn">The switches could not be read: ${stops.error.message}.<//>`}
  <${Stopped} stop=${stops.of()} what="All play" />
  ${game && html`<${Stopped} stop=${stops.of(game.id)} what=${game.title} />`}
  ${player && html`<${Stopped} stop=${stops.of(player.id)} what="This player's play" />`}
`;

/** What would still refuse bets once this switch allowed them, in words. */
function stillStopped(stops, target) {
  if (target) return stopOn(stops) && "All play is still stopped, so no bet is taken yet.";
  const games = stops.filter(({ scope }) => scope === "game").map((stop) => gameTitle(stop.target));
  return games.length > 0 && `Still stopped by their own switches: ${games.join(", ")}.`;
}

/** With neither a game nor a player, it is the switch for all play. */
export function Switch({ stops, game, player }) {
  if (!stops.data || !may("set_switch")) return null;
  const [scope, button, subject] = player
    ? ["player", "play", "this player's play"]
    : game
      ? ["game", "this game", game.title]
      : ["all", "all play", "all play"];
  const target = (player ?? game)?.id;
  const enabled = Boolean(stops.of(target));
  const verb = enabled ? "Resume" : "Stop";

  function withOtherStops(text, fresh) {
    const others = stillStopped(fresh, target);
    return others ? { warning: `${text} ${others}` } : text;
  }
  function effect(fresh) {
    if (enabled === !stopOn(fresh, target)) {
      const done = enabled ? "resumed" : "stopped";
      return { nothing: `Someone has already ${done} ${subject}, so nothing changes.` };
    }
    return enabled
      ? withOtherStops(`${sentence(subject)} resumes at once.`, fresh)
      : `${sentence(subject)} stops at once: no new round can begin. Open rounds can be finished, and payments go on.`;
  }
  async function submit({ reason }, key, fresh) {
    const set = await api.put("/v1/switches", { scope, target, enabled, reason });
    const state = `${player ? "Play" : sentence(subject)} is ${enabled ? "resumed" : "stopped"}.`;
    if (set.was_enabled === enabled) return { nothing: `${state} It already was before this.` };
    return enabled ? withOtherStops(state, fresh) : state;
  }
  return html`
    <${Command} label="${verb} ${button}" class=${player ? undefined : enabled ? "primary" : "danger"}
      confirm=${player ? undefined : verb} danger=${!enabled}
      read=${(signal) => loadStops(player?.id, signal)} effect=${effect} submit=${submit}>
      <${Field} label="Reason" hint="It stays in the log for good, so name no one. Players are not shown it.">
        <input name="reason" required maxlength="1000" autocomplete="off" />
      <//>
    <//>
  `;
}
