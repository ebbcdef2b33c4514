import { withQuery } from "../../../lib/api.js";
import { count, percent } from "../../../lib/format.js";
import { useLoad } from "../../../lib/loading.js";
import { Card, Empty, Loaded, Notice, Table } from "../../../lib/ui.js";
import { html } from "../../../lib/view.js";
import { summaryOf } from "../../../play/rule_words.js";
import { Choosers, useChosen } from "../../choosers.js";
import { Page } from "../../parts.js";
import { api, may } from "../../session.js";
import { Gauge, PERIODS, Verdict } from "./band.js";
import { GameState, StopNotices, Switch, useStops } from "./switches.js";

/** The `game-performance` rows of the chosen currency and days. */
async function loadPerformance(asked, signal) {
  if (!asked.currency || !may("get_figures")) return [];
  const { today } = await api.get("/v1/figures", { currency: asked.currency }, signal);
  const from = new Date(Date.parse(today) - (asked.days - 1) * 86_400_000).toJSON().slice(0, 10);
  const { rows } = await api.getSlow("/v1/reports/game-performance", { from, to: today }, signal);
  return rows.filter((row) => row.currency === asked.currency && row.verdict);
}

export function GameList({ query }) {
  const games = useLoad((signal) => api.get("/v1/games", { limit: 1000 }, signal), []);
  const stops = useStops();
  const chosen = useChosen(query, PERIODS);
  const played = useLoad((signal) => loadPerformance(chosen.asked, signal), [chosen.asked]);
  const showsReturns = may("get_figures") && chosen.currency;

  const ofPlay = (title, cell, more) =>
    showsReturns && {
      title,
      optional: true,
      ...more,
      cell(game) {
        const row = played.data?.find(
          (each) => each.game === game.id && each.version === game.version,
        );
        return row ? cell(row) : html`<span class="muted">—</span>`;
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
    may("list_switches") && {
      title: "State",
      cell: (game) => html`<${GameState} stops=${stops} game=${game} />`,
    },
    { title: "Version", number: true, optional: true, cell: (game) => game.version },
    ofPlay("Rounds", (row) => count(row.rounds), { number: true }),
    ofPlay("Theory", (row) => percent(row.theoretical_percent), { number: true }),
    ofPlay("Return", (row) => percent(row.actual_percent), { number: true, optional: false }),
    ofPlay("In its band", (row) => html`<${Gauge} row=${row} />`),
    ofPlay("Verdict", (row) => html`<${Verdict} verdict=${row.verdict} />`),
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
