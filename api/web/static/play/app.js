import "../lib/theme.js";
import { Failed, Loading } from "../lib/ui.js";
import { html, render, useEffect, useLayoutEffect } from "../lib/view.js";
import { LeftRound, SeatElsewhere } from "./away_from_table.js";
import { Door } from "./door.js";
import { BackToSite, takeLaunchFromAddress } from "./launch.js";
import { Lobby } from "./lobby.js";
import { memory } from "./memory.js";
import { Alarm, Notices, RealityCheck } from "./notices.js";
import { OwnTable } from "./own_table.js";
import { SHARED_TABLE, place } from "./places.js";
import { askAgain, enter, lookAgain } from "./session.js";
import { ClosedTable, SharedTable } from "./shared_table.js";
import { gameNamed, state, update, useUpdates } from "./state.js";
import { watchTable } from "./table_stream.js";
import { TopBar } from "./top_bar.js";

function App() {
  useUpdates();
  const tableId = state.table?.id;
  useEffect(() => {
    const stop = new AbortController();
    if (tableId) watchTable(tableId, stop.signal);
    return () => {
      stop.abort();
      update({ streamLost: false });
    };
  }, [tableId]);
  useLayoutEffect(() => {
    scrollTo(0, 0);
  }, [place(), memory.alarm?.round]);

  if (state.phase === "door") return html`<${Door} />`;
  if (state.phase === "starting") return html`<main><${Notices} /><${Loading} lines=${6} /></main>`;
  if (state.phase === "failed") {
    return html`<main class="stack"><${Failed} error=${state.refusal} retry=${() => enter(memory.token)} /><${BackToSite} /></main>`;
  }
  return html`<${TopBar} />
    <main class="stack"><${Alarm} /><${LeftRound} place=${place()} /><${Place} /></main>
    <${RealityCheck} />`;
}

function Place() {
  if (place() === SHARED_TABLE && state.table) {
    return gameNamed(state.table.game) ? html`<${SharedTable} />` : html`<${ClosedTable} />`;
  }
  const game = gameNamed(place());
  return html`${state.table && html`<${SeatElsewhere} urgentOnly=${Boolean(game)} />`}
  ${game ? html`<${OwnTable} key=${game.id} game=${game} />` : html`<${Notices} /><${Lobby} />`}`;
}

addEventListener("hashchange", () => {
  const token = takeLaunchFromAddress();
  if (token !== null) return enter(token);
  update({ refusal: null });
  lookAgain();
});
addEventListener("popstate", () => update({}));
addEventListener("focus", lookAgain);
addEventListener("online", () => state.isOutOfDate && askAgain());

const [{ type: arrival }] = performance.getEntriesByType("navigation");
enter(takeLaunchFromAddress() ?? memory.token, { stay: arrival !== "navigate" });
render(html`<${App} />`, document.getElementById("app"));
