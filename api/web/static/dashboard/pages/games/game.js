import { withQuery } from "../../../lib/api.js";
import { count, money } from "../../../lib/format.js";
import { useLoad } from "../../../lib/loading.js";
import { Badge, Card, Loaded, Notice, Table, Time } from "../../../lib/ui.js";
import { html } from "../../../lib/view.js";
import { paysOf, rulesOf, summaryOf } from "../../../play/rule_words.js";
import { Page } from "../../parts.js";
import { api, may, session } from "../../session.js";
import { ParSheet } from "./par_sheet.js";
import { Returns } from "./returns.js";
import { GameState, StopNotices, Switch, useStops } from "./switches.js";

async function loadGame(id, signal) {
  const [versions, dealt] = await Promise.all(
    [`/v1/games/${id}/versions`, "/v1/games"].map((path) => api.get(path, { limit: 1000 }, signal)),
  );
  return { versions: versions.items, isDealt: dealt.items.some((game) => game.id === id) };
}

export function Game({ id, query }) {
  const found = useLoad((signal) => loadGame(id, signal), [id]);
  return html`<${Loaded} from=${found} lines=${10}>${(game) => html`<${GamePage} ...${game} query=${query} />`}<//>`;
}

function GamePage({ versions, isDealt, query }) {
  const stops = useStops();
  const [latest] = versions;
  const game = versions.find(({ version }) => String(version) === query.version) ?? latest;
  const state = isDealt
    ? html`<${GameState} stops=${stops} game=${game} />`
    : html`<${Badge}>Withdrawn<//>`;
  const actions = html`
    <a class="button" href="/rounds?game=${game.id}">Its rounds</a>
    ${isDealt && html`<${Switch} stops=${stops} game=${game} />`}
  `;
  return html`
    <${Page} title=${game.title} parent=${["Games", "/games"]} badges=${state} about=${summaryOf(game)} actions=${actions}>
      <${StopNotices} stops=${stops} game=${game} />
      ${game !== latest && html`<${Notice}>This is version ${game.version} of the rules. The latest is version ${latest.version}.<//>`}
      ${may("get_game_returns") && html`<${Returns} game=${game} />`}
      <div class="columns">
        <div class="stack">
          <${ParSheet} game=${game} />
          <${Card} title="Rules, as players are told them">
            <ul class="game-rules">${rulesOf(game).map((rule) => html`<li>${rule}</li>`)}</ul>
          <//>
        </div>
        <div class="stack"><${Pays} game=${game} /><${Limits} game=${game} /></div>
      </div>
      <${Versions} versions=${versions} shown=${game} query=${query} />
    <//>
  `;
}

const PAY_COLUMNS = [
  { title: "Result", cell: ([name]) => name },
  { title: "Odds", number: true, cell: ([, odds]) => odds },
];

const Pays = ({ game }) =>
  html`<${Card} title="Pay table" flush><${Table} label="Odds paid" columns=${PAY_COLUMNS} rows=${paysOf(game)} /><//>`;

function Limits({ game }) {
  const codes = [...new Set([...session.currencies, ...Object.keys(game.currency_limits)])].sort();
  const limit = (title, name) => ({
    title,
    number: true,
    cell: (code) => money((game.currency_limits[code] ?? game.limits)[name], code),
  });
  const columns = [
    { title: "Currency", cell: (code) => code },
    ...[limit("Least", "min"), limit("Most", "max"), limit("In steps of", "step")],
  ];
  const { min, max, step } = game.limits;
  return html`
    <${Card} title="Limits on each opening bet" flush>
      ${codes.length > 0 && html`<${Table} label="Limits" columns=${columns} rows=${codes} />`}
      <p class="game-note"><small>
        In any ${codes.length > 0 && "other "}currency, from ${count(min)} to ${count(max)} of its minor unit, in steps of ${count(step)}.
      </small></p>
    <//>
  `;
}

function Versions({ versions, shown, query }) {
  const change = ({ version, before, after }) =>
    before
      ? html`<code>${after}</code><small class="under">Was <code>${before}</code></small>`
      : html`<span class="muted">${version === 1 ? "The first rules" : "Dealt again"}</span>`;
  const columns = [
    {
      title: "Version",
      cell: ({ id, version }) =>
        version === shown.version
          ? html`<strong>${version}</strong>`
          : html`<a href=${withQuery(`/games/${id}`, { ...query, version })} aria-label="Version ${version}">${version}</a>`,
    },
    { title: "Published", time: true, cell: (game) => html`<${Time} at=${game.published_at} />` },
    { title: "Change", cell: change },
    {
      title: "Digest",
      optional: true,
      cell: (game) =>
        html`<code title=${game.rules_digest}>${game.rules_digest.slice(0, 16)}…</code>`,
    },
  ];
  return html`<${Card} title="Versions" flush><${Table} label="Rule sets" columns=${columns} rows=${versions} /><//>`;
}
