import { decimal, parseMoney, words } from "../../lib/format.js";
import { usePages } from "../../lib/loading.js";
import { inZone, momentsAt } from "../../lib/time.js";
import { Card, Empty, Field, PagedTable } from "../../lib/ui.js";
import { html, useLayoutEffect, useRef } from "../../lib/view.js";
import { Page, roundColumns } from "../parts.js";
import { Round } from "../replay/round.js";
import { go } from "../router.js";
import { gameTitle, session } from "../session.js";
import { WalletFilter } from "../wallet_filter.js";
import { byPlayerName, inGamingDays } from "./records/lookups.js";

const STATUSES = ["open", "settled", "voided"];
const MINUTES_EITHER_WAY = [5, 15, 60, 180];
const LAST_DAY = "9998-12-31";
const USUAL_MINUTES = 15;

const minutesOf = (text) => MINUTES_EITHER_WAY.find((each) => each === +text) ?? USUAL_MINUTES;

/** The API's query. A rough time on the casino's clock becomes a span of exact ones. */
function queryOf({ around = "", minutes, ...filters }) {
  const [moments, slack] = [momentsAt(around), minutesOf(minutes) * 60_000];
  if (!moments.length) return inGamingDays(filters);
  const [from, to] = [Math.min(...moments) - slack, Math.max(...moments) + slack];
  return { ...inGamingDays(filters), from: new Date(from).toISOString(), to: new Date(to).toISOString() };
}

export default function Rounds({ parts: [id], query }) {
  return id
    ? html`<${Round} key=${id} id=${id} query=${query} />`
    : html`<${Search} query=${query} />`;
}

function Search({ query }) {
  const { player, game, status, from, to, currency, min_win, around, minutes, wallet } = query;
  const filters = { player, game, status, from, to, currency, min_win, around, minutes, wallet };
  const rounds = usePages(byPlayerName, "/v1/rounds", queryOf(filters));
  const isFiltered = Object.values(filters).some(Boolean);
  const empty = isFiltered
    ? html`<${Empty} title="No round matches">Loosen a filter, or <a href="/rounds">clear them all</a>.<//>`
    : html`<${Empty} title="No rounds yet">They appear here as soon as the first bet is taken.<//>`;
  return html`
    <${Page} title="Rounds" about="Newest first. To open one by its id or its last 8 characters, use the box above."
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
  // While a year is being typed, the field passes through 0002, 0020 and 0202.
  const dated = (name, more) => ({
    ...bound(name),
    onChange: ({ target: { value } }) => !value.startsWith("0") && set({ [name]: value, ...more }),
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
      <${WalletFilter} chosen=${filters.wallet} ...${bound("wallet")} />
      <${Field} label="Currency">
        <select ...${bound("currency", { min_win: "" })}>${options(session.currencies, String)}</select>
      <//>
      <${Field} label="Player won at least">
        <input key=${filters.currency} inputmode="decimal" maxlength="20" defaultValue=${win} onChange=${setWin}
          disabled=${!filters.currency} placeholder=${filters.currency ? "Any" : "Choose a currency"} />
      <//>
    </div>
    <div class="filters">
      <${Field} label="From gaming day"><input type="date" max=${filters.to ?? LAST_DAY} ...${dated("from", { around: "" })} /><//>
      <${Field} label="To gaming day"><input type="date" min=${filters.from} max=${LAST_DAY} ...${dated("to", { around: "" })} /><//>
      <${Field} label=${inZone("Or at about")}>
        <input type="datetime-local" max="${LAST_DAY}T23:59" ...${dated("around", { from: "", to: "" })} />
      <//>
      <${Field} label="Give or take">
        <select ...${bound("minutes")} value=${minutesOf(filters.minutes)} disabled=${!filters.around}>
          ${MINUTES_EITHER_WAY.map((each) => html`<option value=${each}>${each} minutes</option>`)}
        </select>
      <//>
    </div>
  `;
}
