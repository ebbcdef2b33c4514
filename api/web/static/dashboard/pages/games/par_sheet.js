// What a game should return, which is known before anybody plays it.
import { percent, words } from "../../../lib/format.js";
import { useLoad } from "../../../lib/loading.js";
import { Card, Empty, Loaded, Table } from "../../../lib/ui.js";
import { html } from "../../../lib/view.js";
import { api } from "../../session.js";

// A variant's odds can take a while to work out, and come in a later answer.
const EVERY_MS = 15_000;

export const useOdds = (query) =>
  useLoad(async (signal) => (await api.get("/v1/odds", query, signal)).items, [query], {
    everyMs: EVERY_MS,
  });

/** "99.40%", or the range where a game's bets differ. */
export function theoryInWords(edges) {
  const returns = Object.values(edges).map((edge) => 100 - edge);
  const [low, high] = [Math.min(...returns), Math.max(...returns)];
  return low === high ? percent(low) : `${percent(low)} to ${percent(high)}`;
}

const COLUMNS = [
  { title: "Bet", cell: ([bet]) => bet },
  { title: "House edge", number: true, cell: ([, edge]) => percent(edge) },
  { title: "Theoretical return", number: true, cell: ([, edge]) => percent(100 - edge) },
];

const betsOf = (game, edges) =>
  game.rules.family === "blackjack"
    ? [["Any box", edges[game.spots[0]]]]
    : game.spots.map((spot) => [words(spot), edges[spot]]);

export function ParSheet({ game }) {
  const odds = useOdds({ game: game.id, version: game.version });
  const draw = ([{ edge_percent: edges }]) =>
    edges
      ? html`
          <${Table} label="Edge of each bet" columns=${COLUMNS} rows=${betsOf(game, edges)} />
          <p class="game-note"><small>
            In percent of the opening bet. For the game's present rules,${" "}
            <code>pitledger odds ${game.id}</code> prints the method and the play that it assumes.
          </small></p>
        `
      : html`<${Empty} title="The odds are being worked out">They appear here when they are ready.<//>`;
  return html`<${Card} title="Par sheet" flush><${Loaded} from=${odds}>${draw}<//><//>`;
}
