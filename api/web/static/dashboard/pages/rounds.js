import { decimal, parseMoney, words } from "../../lib/format.js";
import { usePages } from "../../lib/loading.js";
import { Card, Empty, Field, PagedTable } from "../../lib/ui.js";
import { html, useLayoutEffect, useRef } from "../../lib/view.js";
import { Page, roundColumns } from "../parts.js";
import { Round } from "../replay/round.js";
import { go } from "../router.js";
import { gameTitle, session } from "../session.js";
import { byPlayerName } from "./records/lookups.js";

const STATUSES = ["open", "settled", "voided"];

export default function Rounds({ parts: [id], query }) {
  return id
    ? html`<${Round} key=${id} id=${id} query=${query} />`
    : html`<${Search} query=${query} />`;
}

function Search({ query }) {
  const { player, game, status, from, to, currency, min_win } = query;
  const filters = { player, game, status, from, to, currency, min_win };
  const rounds = usePages(byPlayerName, "/v1/rounds", filters);
  const isFiltered = Object.values(filters).some(Boolean);
  const empty = isFiltered
    ? html`<${Empty} title="No round matches">Loosen a filter, or <a href="/rounds">clear them all</a>.<//>`
    : html`<${Empty} title="No rounds yet">They appear here as soon as the first bet is taken.<//>`;
  return html`
    <${Page} title="Rounds" about="Newest first. To open one by its id, use the box above."
      actions=${html`
        ${isFiltered && html`<a class="button quiet" href="/rounds">Clear filters</a>`}
        <button onClick=${rounds.reload} aria-busy=${rounds.loading}>Refresh</button>
      `}>
      <${Filters} filters=${filters} />
      <${Card} flush>
        <${PagedTable} label="Rounds" from=${rounds} columns=${roundColumns()} empty=${empty} />
      <//>
    <//>
  `;
}

function Filters({ filters }) {
  const set = (changes) => go("/rounds", { ...filters, ...changes }, { replace: true });
  const bound = (name, more) => ({
    value: filters[name] ?? "",
    onChange: (event) => set({ [name]: event.target.value, ...more }),
  });
  const options = (values, label = words) => html`
    <option value="">Any</option>
    ${values.map((value) => html`<option value=${value}>${label(value)}</option>`)}
  `;

  // A withdrawn game is not listed, but its page links here.
  const games = [...new Set([...session.titles.keys(), filters.game])].filter(Boolean);
  const playerField = useRef();
  useLayoutEffect(() => {
    playerField.current.value = filters.player ?? "";
  }, [filters.player]);

  function setWin({ target }) {
    const amount = parseMoney(target.value, filters.currency);
    target.setCustomValidity(amount === null && target.value ? "Give an amount, such as 250." : "");
    if (target.reportValidity()) set({ min_win: amount });
  }
  const win =
    filters.min_win && filters.currency ? decimal(+filters.min_win, filters.currency) : "";

  return html`
    <div class="filters">
      <${Field} label="Player">
        <input ref=${playerField} maxlength="128" placeholder="Reference or id" spellcheck=${false}
          onChange=${(event) => set({ player: event.target.value.trim() })} />
      <//>
      <${Field} label="Game"><select ...${bound("game")}>${options(games, gameTitle)}</select><//>
      <${Field} label="Status"><select ...${bound("status")}>${options(STATUSES)}</select><//>
      <${Field} label="From (UTC)"><input type="date" max=${filters.to} ...${bound("from")} /><//>
      <${Field} label="To (UTC)"><input type="date" min=${filters.from} ...${bound("to")} /><//>
      <${Field} label="Currency">
        <select ...${bound("currency", { min_win: "" })}>${options(session.currencies, String)}</select>
      <//>
      <${Field} label="Player won at least">
        <input key=${filters.currency} inputmode="decimal" maxlength="20" defaultValue=${win} onChange=${setWin}
          disabled=${!filters.currency} placeholder=${filters.currency ? "Any" : "Choose a currency"} />
      <//>
    </div>
  `;
}
