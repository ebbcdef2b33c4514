import { html, stylesheet } from "../../lib/view.js";
import { Game } from "./games/game.js";
import { GameList } from "./games/list.js";

await stylesheet("/static/dashboard/pages/games.css");

export default function Games({ parts: [id], query }) {
  return id
    ? html`<${Game} key=${id} id=${id} query=${query} />`
    : html`<${GameList} query=${query} />`;
}
