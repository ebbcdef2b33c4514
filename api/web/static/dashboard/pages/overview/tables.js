import { count, percent } from "../../../lib/format.js";
import { useLoad } from "../../../lib/loading.js";
import { Card, Empty, Loaded, Money, Table } from "../../../lib/ui.js";
import { html } from "../../../lib/view.js";
import { PlayerLink } from "../../parts.js";
import { api, gameTitle } from "../../session.js";
import { useFresh } from "./news.js";

const TOP = 5;
const TOP_EVERY_MS = 30_000;
const TOP_GAP_MS = 10_000;

const gameColumns = (currency) => [
  {
    title: "Game",
    cell: ({ game }) => html`<a href="/games/${game}?currency=${currency}">${gameTitle(game)}</a>`,
  },
  { title: "Rounds", number: true, optional: true, cell: (row) => count(row.rounds) },
  { title: "Players", number: true, optional: true, cell: (row) => count(row.players) },
  {
    title: "Turnover",
    number: true,
    cell: (row) => html`<${Money} amount=${row.staked} currency=${currency} />`,
  },
  {
    title: "GGR",
    number: true,
    cell: (row) => html`<${Money} amount=${row.ggr} currency=${currency} signed />`,
  },
  { title: "Hold", number: true, optional: true, cell: (row) => percent(row.hold_percent) },
];

export const ByGame = ({ figures }) => html`
  <${Card} title="By game" flush>
    <${Loaded} from=${figures} lines=${8}>
      ${({ games, currency }) => html`
        <${Table}
          label="Figures by game"
          columns=${gameColumns(currency)}
          rows=${games.toSorted((one, other) => other.staked - one.staked)}
          rowKey=${(row) => row.game}
          empty=${html`<${Empty} title="No play in this period">No round in ${currency} has ended.<//>`}
        />
      `}
    <//>
  <//>
`;

export function TopPlayers({ asked, news }) {
  const load = (signal) => api.get("/v1/figures/players", { ...asked, limit: TOP }, signal);
  const top = useLoad(load, [asked], { everyMs: TOP_EVERY_MS });
  useFresh(top, news, TOP_GAP_MS);
  const columns = [
    {
      title: "Player",
      cell: (row) => html`<${PlayerLink} id=${row.player} name=${row.external_id} />`,
    },
    { title: "Rounds", number: true, cell: (row) => count(row.rounds) },
    {
      title: "Net",
      number: true,
      cell: (row) => html`<${Money} amount=${row.net} currency=${asked.currency} signed />`,
    },
  ];
  const card = (side, nobody) => html`
    <${Card} title="Top ${side}" class="top-players" flush>
      <${Loaded} from=${top}>
        ${(found) => html`<${Table} label="The ${side}" columns=${columns} rows=${found[side]} rowKey=${(row) => row.player} empty=${html`<${Empty} title=${nobody} />`} />`}
      <//>
    <//>
  `;
  return html`<div class="stack">${card("winners", "Nobody is ahead")}${card("losers", "Nobody is behind")}</div>`;
}
