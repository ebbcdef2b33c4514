import { words } from "../lib/format.js";
import { useLoad } from "../lib/loading.js";
import { Card, Empty, Field, Loaded, Notice } from "../lib/ui.js";
import { html } from "../lib/view.js";
import { limitsInWords } from "./bets.js";
import { Fan } from "./door.js";
import { SHARED_TABLE, go, placeOfPlay } from "./places.js";
import { summaryOf } from "./rule_words.js";
import { joinGroup, joinPublicTable, openTable } from "./seating.js";
import { api } from "./server.js";
import { perform } from "./session.js";
import { gameNamed, state, update } from "./state.js";

const FANS = {
  blackjack: ["As Kh", "Ah Js", "Ac Qd", "Ad Ts", "As Jd", "Ah Kc"],
  baccarat: ["Kc 9d"],
  poker: ["Qs Ks As", "Jh Jc Jd", "Qh Kh Ah"],
};

export function Lobby() {
  const waiting = placeOfPlay();
  return html`
    <h1>Choose a game</h1>
    ${
      waiting &&
      html`<${Notice}>
      ${waiting === SHARED_TABLE ? "You have a seat at a shared table." : "You have a round to finish."}
      ${" "}<a href="#${waiting}">Go back to it</a>
    <//>`
    }
    <nav class="games" aria-label="Games">
      ${state.games.map((game, index) => html`<${Tile} key=${game.id} game=${game} index=${index} />`)}
    </nav>
    ${!state.table && state.games.some((game) => game.shared_tables) && html`<${SharedTables} />`}
  `;
}

function Tile({ game, index }) {
  const fans = FANS[game.rules.family] ?? FANS.blackjack;
  return html`<a class="tile card" href="#${game.id}">
    <span class="cloth felt-${game.rules.family}"><${Fan} cards=${fans[index % fans.length].split(" ")} /></span>
    <strong>${game.title}</strong>
    <span class="muted">${summaryOf(game)}</span>
    <small>${limitsInWords(game)}</small>
  </a>`;
}

const sitDown = (takeSeat) =>
  perform(async () => {
    await takeSeat();
    if (state.table) go(SHARED_TABLE);
  });

function SharedTables() {
  const games = state.games.filter((game) => game.shared_tables);
  function join(event) {
    event.preventDefault();
    const code = new FormData(event.currentTarget).get("code").trim();
    sitDown(() =>
      joinGroup(code).catch((problem) => {
        if (![404, 422].includes(problem.status)) throw problem;
        update({ refusal: { code: "no-invitation" } });
      }),
    );
  }
  return html`<div class="columns">
    <${Card} title="Play with others">
      <div class="stack">
        <p class="muted">
          One shoe, and a box each. Anyone may join a public table, and a group table takes its
          invite code. A private table is yours alone, with no clock.
        </p>
        ${games.map(
          (game) => html`<div class="row" role="group" aria-label=${game.title}>
            ${games.length > 1 && html`<strong>${game.title}</strong>`}
            ${["public", "group", "private"].map(
              (kind) =>
                html`<button onClick=${() => sitDown(() => openTable(game, kind))}>New ${kind} table</button>`,
            )}
          </div>`,
        )}
        <form class="with-button" onSubmit=${join}>
          <${Field} label="Invite code"><input name="code" autocomplete="off" required maxlength="64" /><//>
          <button>Join group</button>
        </form>
      </div>
    <//>
    <${PublicTables} />
  </div>`;
}

function PublicTables() {
  const query = { min_free_seats: 1, limit: 6 };
  const tables = useLoad((signal) => api.get("/v1/tables", query, signal), []);
  const look = html`<button class="quiet small" onClick=${tables.reload}>Look again</button>`;
  const row = (table) =>
    html`<li key=${table.id}>
      <span>
        <strong>${gameNamed(table.game)?.title ?? words(table.game)}</strong><br />
        <small>${table.seats.length} seated, ${table.free_seats} free</small>
      </span>
      <button class="primary" onClick=${() => sitDown(() => joinPublicTable(table.id))}>Sit down</button>
    </li>`;
  return html`<${Card} title="Public tables" actions=${look}>
    <${Loaded} from=${tables} lines=${3}>
      ${({ items }) =>
        items.length
          ? html`<ul class="open-tables">${items.map(row)}</ul>`
          : html`<${Empty} title="No table has a free seat">Open a public table, and others can join you.<//>`}
    <//>
  <//>`;
}
