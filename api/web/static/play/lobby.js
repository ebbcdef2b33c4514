import { words } from "../lib/format.js";
import { useLoad } from "../lib/loading.js";
import { Badge, Card, Empty, Field, Loaded, Notice } from "../lib/ui.js";
import { html, useEffect, useRef, useState } from "../lib/view.js";
import { limitsInWords } from "./bets.js";
import { Fan } from "./door.js";
import { Barred } from "./obstacles.js";
import { ChooseRealityCheck, RaisedLimits } from "./own_word.js";
import { SHARED_TABLE, go } from "./places.js";
import { inWords } from "./refusals.js";
import { summaryOf } from "./rule_words.js";
import { joinGroup, joinPublicTable, openTable } from "./seating.js";
import { api } from "./server.js";
import { perform } from "./session.js";
import { gameNamed, state } from "./state.js";

const FANS = {
  blackjack: ["As Kh", "Ah Js", "Ac Qd", "Ad Ts", "As Jd", "Ah Kc"],
  baccarat: ["Kc 9d"],
  poker: ["Qs Ks As", "Jh Jc Jd", "Qh Kh Ah"],
};

const STOPS = {
  player: "The casino has stopped play on your account. Its support can tell you more.",
  all: "The casino has stopped all play for now. Your balance is kept.",
};

export function Lobby() {
  const { round, refusal } = state;
  const { data: stops } = useLoad((signal) => api.get("/v1/stops", { limit: 1000 }, signal), []);
  const stopOf = (scope, id) => stops?.items.some((stop) => stop.scope === scope && (!id || stop.target === id));
  const stopped = Object.keys(STOPS).find((scope) => stopOf(scope));
  // On a phone, the buttons that can be refused lie far below the notice.
  useEffect(() => {
    if (refusal) scrollTo(0, 0);
  }, [refusal]);
  return html`
    <h1>Choose a game</h1>
    <${Barred} />
    <${RaisedLimits} />
    ${stopped && html`<${Notice} tone="warn">${STOPS[stopped]}<//>`}
    ${
      round?.status === "open" &&
      html`<${Notice}>You have a round to finish. <a href="#${round.game}">Go back to it</a><//>`
    }
    <nav class="games" aria-label="Games">
      ${state.games.map((game, index) => html`<${Tile} key=${game.id} game=${game} index=${index} isClosed=${stopped || stopOf("game", game.id)} />`)}
    </nav>
    ${!state.table && state.games.some((game) => game.shared_tables) && html`<${SharedTables} />`}
    <${ChooseRealityCheck} />
  `;
}

function Tile({ game, index, isClosed }) {
  const fans = FANS[game.rules.family] ?? FANS.blackjack;
  return html`<a class="tile card" href="#${game.id}">
    <span class="cloth felt-${game.rules.family}"><${Fan} cards=${fans[index % fans.length].split(" ")} /></span>
    <strong>${game.title}</strong>
    <span class="muted">${summaryOf(game)}</span>
    <small>${isClosed ? html`<${Badge} tone="warn">Closed for now<//>` : limitsInWords(game)}</small>
  </a>`;
}

const sitDown = (takeSeat) =>
  perform(async () => {
    await takeSeat();
    if (state.table) go(SHARED_TABLE);
  });

function SharedTables() {
  const games = state.games.filter((game) => game.shared_tables);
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
        <${JoinGroup} />
      </div>
    <//>
    <${PublicTables} />
  </div>`;
}

function JoinGroup() {
  const [isWrong, setWrong] = useState(false);
  const fault = useRef();
  useEffect(() => {
    fault.current?.scrollIntoView({ block: "center" });
  }, [isWrong]);
  function join(event) {
    event.preventDefault();
    const code = new FormData(event.currentTarget).get("code").trim();
    setWrong(false);
    sitDown(() =>
      joinGroup(code).catch((problem) => {
        if (![404, 422].includes(problem.status)) throw problem;
        setWrong(true);
      }),
    );
  }
  return html`<form class="with-button" onSubmit=${join}>
      <${Field} label="Invite code">
        <input name="code" autocomplete="off" autocapitalize="off" required maxlength="64" aria-invalid=${isWrong} />
      <//>
      <button>Join group</button>
    </form>
    ${isWrong && html`<p ref=${fault} class="problem" role="alert">${inWords({ code: "no-invitation" })}</p>`}`;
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
