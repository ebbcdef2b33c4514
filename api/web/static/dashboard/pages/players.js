import { html, stylesheet } from "../../lib/view.js";
import { PlayerList } from "./players/list.js";
import { Player } from "./players/player.js";

await stylesheet(new URL("players.css", import.meta.url));

export default function Players({ parts: [id, tab], query }) {
  return id
    ? html`<${Player} key=${id} id=${id} tab=${tab} query=${query} />`
    : html`<${PlayerList} query=${query} />`;
}
