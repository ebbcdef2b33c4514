import { Command } from "../../lib/dialog.js";
import { words } from "../../lib/format.js";
import { useLoad, usePages } from "../../lib/loading.js";
import { inZone, momentsAt } from "../../lib/time.js";
import { Badge, Card, Empty, Loaded, Money, PagedTable, Table, Time } from "../../lib/ui.js";
import { html } from "../../lib/view.js";
import { Page, PlayerLink, RoundLink } from "../parts.js";
import { go } from "../router.js";
import { api, may, session } from "../session.js";
import { counted } from "./cases/words.js";
import { IncidentEffect, periodOf, previewOf } from "./incidents/effect.js";
import { filled, Filters, Grounds, Input, only, Select, Typed } from "./records/forms.js";

const ABOUT = "If a game was faulty, preview its rounds and their money, and then void them all under one reference. Stop the game first.";
const WINNINGS = [
  ["", "Taken back"],
  ["kept", "Kept by the players"],
];
const TREATMENTS = { void: "Voided", stands: "Left standing: won on a wallet", "by-hand": "To put right by hand" };
const MOST_ROWS = 100;

const COLUMNS = [
  {
    title: "Incident",
    cell: (each) => html`
      ${periodOf(each)}
      <small class="beneath">Why: <${Typed} text=${each.reason} /></small>
      <small class="beneath">Winnings are ${each.keep_winnings ? "kept" : "taken back"}. Reference: <${Typed} text=${each.reference} /></small>
    `,
  },
  { title: "What it did", cell: (each) => html`<${IncidentEffect} incident=${each} />` },
  { title: "Declared", time: true, optional: true, cell: (each) => html`<${Time} at=${each.declared_at} />` },
  { title: "Status", cell: ({ status }) => html`<${Badge} tone=${status === "running" ? "info" : "good"}>${words(status)}<//>` },
];

export default function Incidents({ query }) {
  const found = usePages(api, "/v1/incidents", {}, { everyMs: 3000 });
  return html`
    <${Page} title="Incidents" about=${ABOUT}>
      ${may("report_incident") && html`<${Planner} asked=${only(query, "game", "from", "to", "winnings")} />`}
      <${Card} flush title="Declared incidents">
        <${PagedTable} label="Incidents" from=${found} columns=${COLUMNS} rowKey=${({ id }) => id} empty=${html`<${Empty} title="There has been no incident" />`} />
      <//>
    <//>
  `;
}

/** The last minute is included whole. A time that the clock showed twice takes in both. */
function termsOf({ game, from = "", to = "", winnings }) {
  const [first, last] = [momentsAt(from), momentsAt(to)];
  if (!(game && first.length && last.length)) return null;
  const [since, until] = [Math.min(...first), Math.max(...last) + 59_999].map((ms) => new Date(ms).toISOString());
  return { game, from: since, to: until, keep_winnings: Boolean(winnings) };
}

function Planner({ asked }) {
  const terms = termsOf(asked);
  return html`
    <${Filters} query=${asked} submit="Preview">
      <${Select} label="Game" name="game" options=${[["", "Choose one"], ...session.titles]} />
      <${Input} label=${inZone("From")} name="from" type="datetime-local" required max="9998-12-31T00:00" />
      <${Input} label=${inZone("To")} name="to" type="datetime-local" required max="9998-12-31T00:00" />
      <${Select} label="Winnings" name="winnings" options=${WINNINGS} />
    <//>
    ${terms && html`<${Preview} terms=${terms} />`}
  `;
}

const amount = (title, name, more) => ({ title, number: true, ...more, cell: (row) => html`<${Money} amount=${row[name]} currency=${row.currency} />` });

const PLAYER_COLUMNS = [
  { title: "Player", cell: ({ player, external_id: name }) => html`<${PlayerLink} id=${player} name=${name} />` },
  { title: "Rounds", number: true, optional: true, cell: ({ rounds }) => rounds },
  amount("Stakes returned", "returned"),
  amount("Payouts taken back", "taken_back"),
  amount("Winnings given again", "kept", { optional: true }),
  amount("New debt", "debt"),
];
const ROUND_COLUMNS = [
  { title: "Round", cell: ({ id, player }) => html`<${RoundLink} id=${id} player=${player} />` },
  amount("Staked", "staked"),
  amount("Paid", "paid"),
  { title: "Will be", cell: ({ treatment }) => TREATMENTS[treatment] },
];

function Preview({ terms }) {
  const read = () => previewOf(terms);
  const part = (title, columns, rows) => html`
    <${Card} flush title=${rows.length > MOST_ROWS ? `${title}: the first ${MOST_ROWS}` : title}>
      <${Table} label=${title} columns=${columns} rows=${rows.slice(0, MOST_ROWS)} empty=${html`<${Empty} title="There are none" />`} />
    <//>
  `;
  return html`
    <${Loaded} from=${useLoad(read, [terms])}>
      ${(preview) => html`
        <${Card} title="Preview: nothing has moved" actions=${preview.rounds > 0 && html`<${Declare} terms=${terms} read=${read} />`}>
          <p>${periodOf(preview)}</p>
          <${IncidentEffect} incident=${preview} />
        <//>
        ${part("Players", PLAYER_COLUMNS, preview.players)} ${part("Rounds", ROUND_COLUMNS, preview.covered)}
      `}
    <//>
  `;
}

function Declare({ terms, read }) {
  const effect = ({ rounds }) =>
    rounds ? { warning: `This voids ${counted(rounds, "round")}, and cannot be undone.` } : { nothing: "No round is left to void." };
  async function submit(grounds, key) {
    const { status, rounds } = await api.post("/v1/incidents", { ...terms, ...filled(grounds) }, key);
    go("/incidents");
    return status === "running" ? "The incident is declared, and its voids go on by themselves." : `The incident is done: ${counted(rounds, "round")} voided.`;
  }
  return html`
    <${Command} label="Void these rounds" class="danger" danger read=${read} effect=${effect} submit=${submit}>
      ${(preview) => html`<${IncidentEffect} incident=${preview} /><${Grounds} />`}
    <//>
  `;
}
