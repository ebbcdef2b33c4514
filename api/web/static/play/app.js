import "../lib/theme.js";
import { Failed, Loading } from "../lib/ui.js";
import { html, render, useEffect, useLayoutEffect } from "../lib/view.js";
import { Door } from "./door.js";
import { Lobby } from "./lobby.js";
import { memory, remember } from "./memory.js";
import { Alarm, Notices, RealityCheck } from "./notices.js";
import { OwnTable } from "./own_table.js";
import { SHARED_TABLE, place } from "./places.js";
import { watchTable } from "./seating.js";
import { enter, lookAgain, takeTokenFromAddress } from "./session.js";
import { ClosedTable, SharedTable } from "./shared_table.js";
import { gameNamed, state, update, useUpdates } from "./state.js";
import { TopBar } from "./top_bar.js";

function App() {
  useUpdates();
  const tableId = state.table?.id;
  useEffect(() => {
    const stop = new AbortController();
    if (tableId) watchTable(tableId, stop.signal);
    return () => stop.abort();
  }, [tableId]);
  useLayoutEffect(() => {
    scrollTo(0, 0);
  }, [place(), memory.alarm?.round]);

  if (state.phase === "door") return html`<${Door} />`;
  if (state.phase === "starting") return html`<main><${Notices} /><${Loading} lines=${6} /></main>`;
  if (state.phase === "failed") {
    return html`<main><${Failed} error=${state.refusal} retry=${() => enter(memory.token)} /></main>`;
  }
  return html`<${TopBar} />
    <main class="stack"><${Alarm} /><${Place} /></main>
    <${RealityCheck} />`;
}

function Place() {
  if (place() === SHARED_TABLE && state.table) {
    return gameNamed(state.table.game) ? html`<${SharedTable} />` : html`<${ClosedTable} />`;
  }
  const game = gameNamed(place());
  return game
    ? html`<${OwnTable} key=${game.id} game=${game} />`
    : html`<${Notices} /><${Lobby} />`;
}

addEventListener("hashchange", () => {
  const token = takeTokenFromAddress();
  if (token === null) {
    update({ refusal: null });
    lookAgain();
  } else {
    // Starting afresh leaves nothing of one player's on its way to another.
    remember({ token });
    location.reload();
  }
});
addEventListener("popstate", () => update({}));
addEventListener("focus", lookAgain);

enter(takeTokenFromAddress() ?? memory.token);
render(html`<${App} />`, document.getElementById("app"));
