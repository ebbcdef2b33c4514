import { withQuery } from "../../../lib/api.js";
import { count, percent } from "../../../lib/format.js";
import { useLoad } from "../../../lib/loading.js";
import { addDays } from "../../../lib/time.js";
import { Card, Empty, Loaded, Notice, Table } from "../../../lib/ui.js";
import { html } from "../../../lib/view.js";
import { summaryOf } from "../../../play/rule_words.js";
import { Choosers, useChosen } from "../../choosers.js";
import { Page } from "../../parts.js";
import { api, loadCaller, may } from "../../session.js";
import { Gauge, PERIODS, Verdict } from "./band.js";
import { theoryInWords, useOdds } from "./par_sheet.js";
import { GameState, StopNotices, Switch, useStops } from "./switches.js";

/** The `game-performance` rows of the chosen currency and days. */
async function loadPerformance(asked, signal) {
  if (!asked.currency || !may("get_figures")) return [];
  const { today } = await loadCaller(signal);
  const from = addDays(today, 1 - asked.days);
  const { rows } = await api.getSlow("/v1/reports/game-performance", { from, to: today }, signal);
  return rows.filter((row) => row.currency === asked.currency && row.verdict);
}

export function GameList({ query }) {
  const games = useLoad((signal) => api.get("/v1/games", { limit: 1000 }, signal), []);
  const stops = useStops();
  const chosen = useChosen(PERIODS);
  const played = useLoad((signal) => loadPerformance(chosen.asked, signal), [chosen.asked]);
  const showsReturns = may("get_figures") && chosen.currency;
  const odds = useOdds({ limit: 1000 });

  const rowOf = (rows, game) =>
    rows?.find((each) => each.game === game.id && each.version === game.version);
  const nothing = html`<span class="muted">—</span>`;
  const loading = html`<span class="muted" role="img" aria-label="Loading">…</span>`;
  /** Of the bets that were placed, or else of those that can be. */
  function theory(game) {
    const [row, edges] = [rowOf(played.data, game), rowOf(odds.data, game)?.edge_percent];
    return row ? percent(row.theoretical_percent) : edges ? theoryInWords(edges) : nothing;
  }
  const ofPlay = (title, cell, more) =>
    showsReturns && {
      title,
      optional: true,
      ...more,
      cell(game) {
        const row = rowOf(played.data, game);
        return row ? cell(row) : played.data || played.error ? nothing : loading;
      },
    };
  const columns = [
    {
      title: "Game",
      cell: (game) => html`
        <a href=${withQuery(`/games/${game.id}`, query)}><strong>${game.title}</strong></a>
        <small class="under">${summaryOf(game)}</small>
      `,
    },
    {
      title: "State",
      cell: (game) => html`<${GameState} stops=${stops} game=${game} />`,
    },
    { title: "Version", number: true, optional: true, cell: (game) => game.version },
    ofPlay("Rounds", (row) => count(row.rounds), { number: true }),
    { title: "Theory", number: true, optional: showsReturns, cell: theory },
    ofPlay("Return", (row) => percent(row.actual_percent), { number: true }),
    ofPlay("In its band", (row) => html`<${Gauge} row=${row} />`),
    ofPlay("Verdict", (row) => html`<${Verdict} verdict=${row.verdict} />`, { optional: false }),
  ];
  const actions = html`${showsReturns && html`<${Choosers} chosen=${chosen} />`}<${Switch} stops=${stops} />`;
  const about = showsReturns && "Returns are of real money, under each game's present rules";
  return html`
    <${Page} title="Games" about=${about} actions=${actions}>
      <${StopNotices} stops=${stops} />
      ${played.error && html`<${Notice} tone="warn">Returns could not be loaded: ${played.error.message}.<//>`}
      <${Card} flush>
        <${Loaded} from=${games} lines=${10}>
          ${({ items }) => html`<${Table} label="Games" columns=${columns} rows=${items} rowKey=${(game) => game.id} empty=${html`<${Empty} title="No game is dealt" />`} />`}
        <//>
      <//>
    <//>
  `;
}
