// What a new casino's overview shows until its first round. Each step is ticked from the books.
import { count } from "../../../lib/format.js";
import { Icon } from "../../../lib/icons.js";
import { useLoad } from "../../../lib/loading.js";
import { ActionButton, Card, Choice, Copy, Loaded } from "../../../lib/ui.js";
import { classes, html, useState } from "../../../lib/view.js";
import { PlayerLink, RoundLink } from "../../parts.js";
import { api, may, session } from "../../session.js";
import { useFresh } from "./news.js";
import { amountsFor, snippetFor } from "./snippet.js";

const GAP_MS = 1000;
const ACCOUNTS = [
  [false, "Real money"],
  [true, "Test account"],
];

async function loadProgress(signal) {
  const list = async (path, query) => (await api.get(path, query, signal)).items;
  const [games, players, keys] = await Promise.all([
    list("/v1/games", { limit: 1000 }),
    list("/v1/players", { mode: "money" }),
    may("list_keys") ? list("/v1/keys", { limit: 1000 }) : [session.me],
  ]);
  return {
    // Baccarat asks for no choices, so one request plays a whole round.
    game: games.find(({ rules }) => rules.family === "baccarat") ?? games[0],
    hasKey: keys.some((key) => key.role === "operator" && !key.revoked_at),
    players,
  };
}

/** `round` is one that a registered player has played, if there is any. */
export function FirstSteps({ round, news }) {
  const progress = useLoad(loadProgress, []);
  useFresh(progress, news, GAP_MS);
  return html`
    <${Card} title="First steps">
      <${Loaded} from=${progress} lines=${8}>${(found) => html`<${Steps} ...${found} round=${round} />`}<//>
    <//>
  `;
}

function Steps({ game, hasKey, players, round }) {
  const [key, setKey] = useState();
  const [player] = players;
  async function makeKey() {
    setKey((await api.post("/v1/keys", { role: "operator", name: "my-site" })).key);
  }
  const aboutKey = key
    ? "It is in the commands now. Keep it, because it is not shown again."
    : html`
        ${may("create_key") && html`<${ActionButton} class="small" act=${makeKey}>Make an operator key<//> or set`}
        ${!may("create_key") && "Set"} <code>KEY</code> in your terminal to a key from${" "}
        <code>pitledger keys create --role operator --name my-site</code>.
      `;
  const isFunded = Boolean(round) || players.some(({ balance }) => balance > 0);
  return html`
    <div class="first-steps">
      <ol aria-label="Steps">
        <${Step} title="Make a key for your site" isDone=${hasKey || player}>${aboutKey}<//>
        <${Step} title="Register a player" isDone=${player}>
          ${player ? html`<${PlayerLink} id=${player.id} name=${player.external_id} /> has an account.` : "Paste the commands into bash. They do this step and the next two."}
        <//>
        <${Step} title="Take a deposit" isDone=${isFunded}>Your site moves the money, and Pitledger keeps the balance.<//>
        <${Step} title="Deal a round" isDone=${round}>
          ${round ? html`Replay round <${RoundLink} id=${round.id} player=${round.player} />, or open the link in your terminal to play on.` : "The commands end with a link to the table, where you can play on."}
        <//>
      </ol>
      ${game && html`<${Commands} game=${game} secret=${key} />`}
    </div>
  `;
}

const Step = ({ title, isDone, children }) => html`
  <li class=${classes(isDone && "done")}>
    <span role="img" aria-label=${isDone ? "Done" : "To do"}>${isDone && html`<${Icon} name="check" />`}</span>
    <div><strong>${title}</strong><p class="muted">${children}</p></div>
  </li>
`;

function Commands({ game, secret }) {
  const [isTest, setTest] = useState(false);
  const text = snippetFor({ game, key: secret, isTest });
  const { bet, deposit } = amountsFor(game);
  const effect = isTest
    ? "A test account is left out of figures and reports."
    : "This stays in the books for good, so choose a test account on a casino that will go live.";
  return html`
    <div class="stack">
      <div class="row">
        <${Choice} label="Account" options=${ACCOUNTS} value=${isTest} onChange=${setTest} />
        <${Copy} text=${text} label="Copy the commands" />
      </div>
      <small>The commands deposit ${count(deposit)} euro cents and bet ${count(bet)} on ${game.title}. ${effect}</small>
      <pre tabindex="0" role="region" aria-label="Commands">${text}</pre>
    </div>
  `;
}
