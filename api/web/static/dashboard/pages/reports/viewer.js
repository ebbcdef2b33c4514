import { count, percent, shortId, withReadableMoney } from "../../../lib/format.js";
import { withReadableTimes, zonedTime } from "../../../lib/time.js";
import { useAction, useLoad } from "../../../lib/loading.js";
import { Icon } from "../../../lib/icons.js";
import { Badge, Card, Empty, Loaded, Money, Notice, Table, Time } from "../../../lib/ui.js";
import { html, stylesheet } from "../../../lib/view.js";
import { PlayerLink, RoundLink } from "../../parts.js";
import { api, gameTitle, session } from "../../session.js";
import { bandInWords, hasBand } from "../games/band.js";
import { Why, withShortIds } from "../audit/change.js";
import { Typed } from "../records/forms.js";
import { playerId } from "../records/lookups.js";
import { RoundOfTransfer } from "../wallets/columns.js";
import { reasonOf, STATES, titleOf } from "../wallets/words.js";
import { optionsOf } from "./options.js";
import { PeriodForm, periodOf } from "./period.js";

await stylesheet(new URL("reports.css", import.meta.url));

const MOST_ROWS = 500;
const FORMATS = { csv: "CSV", xlsx: "Excel", pdf: "PDF", json: "JSON" };
const BAND_ENDS = ["low_percent", "high_percent"];
const FOR_PROGRAMS = ["csv", "json"];
// The kinds of row whose subject is a round.
const ABOUT_A_ROUND = /^(stake|payout|revenue|correction|void|large-win|large-wager)/;

// The column that stays in view when a report is too wide, if it is not the amount.
const POINT_OF = {
  revenue: "ggr",
  "game-performance": "verdict",
  liability: "liability",
  "player-summary": "ggr",
  "interrupted-rounds": "outcome",
  "trial-balance": "closing",
  reconciliation: "result",
  "tax-return": "duty",
  balances: "liability",
  "test-accounts": "ggr",
};
// The ledger's names for these would mislead: a statement has an opening balance of its own.
const LINE_KINDS = { "opening-balance": "imported balance", reinstatement: "reversal undone" };
// A phone has no room for these.
const DETAILS = ["version", "position", "transfer"];
const OF_WALLETS = ["wallet", "from_wallet", "to_wallet", "owed"];

/** An amount shows its currency, and a player goes by their reference, so neither needs a column. */
function columnsShown({ name, columns, rows }) {
  const hasMoney = columns.some(({ kind }) => kind === "money");
  const folded = ["external_id", hasMoney && name !== "totals" && "currency"];
  if (rows[0] && "details" in rows[0]) {
    // To leave room, the outcome goes beneath the game's name, and columns that add nothing go.
    folded.push("outcome", "version");
    if (rows.every((row) => zonedTime(row.time).startsWith(row.day))) folded.push("day");
    if (!rows.some((row) => row.debt || row.debt_change)) folded.push("debt_change", "debt");
  }
  // The game's column shows its title.
  folded.push("title");
  if (name === "wallet-transfers") {
    // The first three go beside other cells. The rest are for matching books, which takes a download.
    folded.push("purpose", "reason", "account", "day", "game", "wallet_round", "original");
  }
  // A casino without wallets would only see empty columns.
  const isUnused = (column) => !session.wallets.length && !rows.some((row) => row[column]);
  folded.push(...OF_WALLETS.filter(isUnused));
  if (!rows.some((row) => row.imported)) folded.push("imported");
  return columns.filter((column) => !folded.includes(column.name));
}

/** `player` fixes whose report it is. Without it, `playerUse` says whether to ask for one. */
export function ReportViewer({ name, query, preset, player, playerUse = "never", options = [] }) {
  const period = periodOf(query, preset);
  const wallet = player ? undefined : (query.wallet ?? "");
  const asked = optionsOf(query, options);
  const terms = { ...period, ...asked, wallet, player: playerUse === "never" ? player : query.player };
  const lacksPlayer = playerUse === "required" && !terms.player;
  const path = `/v1/reports/${name}`;
  const totals = options.includes("totals") || undefined;
  async function load(signal) {
    if (lacksPlayer) return null;
    const whose = player ?? (terms.player && (await playerId(terms.player, signal, { wallet })));
    const found = await api.getSlow(path, { ...period, ...asked, totals, wallet, player: whose, limit: MOST_ROWS }, signal);
    return { ...found, asked, hasTotals: totals, wallet, player: whose };
  }
  const report = useLoad(load, [name, terms]);
  const draw = (found) =>
    found
      ? html`<${Sheet} report=${found} reload=${report.reload} path=${path} />`
      : html`<${Card}><${Empty} title="Name a player">Type your own reference for them, or Pitledger's id.<//><//>`;
  return html`
    <${PeriodForm} period=${period} days=${report.data} playerUse=${playerUse} player=${query.player} wallet=${wallet} busy=${report.loading}
      options=${options} asked=${asked} />
    <${Loaded} from=${report} lines=${8}>${draw}<//>
  `;
}

function Sheet({ report, reload, path }) {
  const { from, to, wallet, asked, sections = [] } = report;
  const isCutShort = report.notes[0]?.startsWith("Incomplete");
  // The note that names the player has their reference in it, which stays as it was typed.
  const readable = (note) =>
    report.player && note.includes(report.player) ? note : withReadableMoney(withReadableTimes(note));
  const notes = report.notes.slice(isCutShort ? 1 : 0).map(readable);
  // The days in view, so that "today" cannot have become another day by the download.
  const download = useAction(async (format) => {
    // Two players' or wallets' reports for one period must not be mistaken for each other.
    const whose = [wallet, report.player?.slice(-8)].map((part) => (part ? `_${part}` : "")).join("");
    // Totals among a CSV's rows would be summed with them.
    const totals = format === "csv" ? undefined : report.hasTotals;
    const name = `${report.name}_${from}_${to}${whose}.${format}`;
    await api.download(path, { from, to, ...asked, totals, wallet, player: report.player, format }, name);
    // The file has the latest play, so the screen must have it too.
    if (report.provisional) reload();
  });
  const downloads = Object.entries(FORMATS).map(
    ([format, label]) => html`
      <button class="small" aria-label="Download ${label}" title=${FOR_PROGRAMS.includes(format) ? "For programs: amounts are in minor units, and times in UTC" : undefined}
        aria-busy=${download.busy} onClick=${() => download.run(format)}>
        <${Icon} name="download" />${label}
      </button>
    `,
  );
  return html`
    <${Card} flush class="report" title=${from === to ? from : `${from} to ${to}`} actions=${downloads}>
      <div class="inset stack">
        ${download.error && html`<${Notice} tone="bad" title="It was not downloaded">${download.error.message}<//>`}
        <p class="muted">
          <${Typed} text=${report.operator} /> · gaming days in ${report.zone} · made ${zonedTime(report.made_at)} at log position ${count(report.log_position)}
        </p>
        ${report.provisional && html`<p><${Badge} tone="warn">Provisional<//> A day of this period is not closed yet, so figures may change.</p>`}
        ${notes.length > 0 && html`<${Notes} notes=${notes} />`}
        ${isCutShort && html`<${Notice}>The first ${MOST_ROWS} rows are shown. A download has them all.<//>`}
      </div>
      <${Rows} report=${report} part=${report} />
    <//>
    ${sections.map(
      (section) => html`
        <${Card} flush class="report" key=${section.name} title=${section.title}>
          ${section.notes.length > 0 && html`<div class="inset"><${Notes} notes=${section.notes.map(readable)} /></div>`}
          <${Rows} report=${report} part=${section} />
        <//>
      `,
    )}
  `;
}

const Notes = ({ notes }) => html`<ul>${notes.map((note) => html`<li><${Typed} text=${note} /></li>`)}</ul>`;

/** `part` is the report itself, or one of its sections. */
function Rows({ report, part }) {
  const hasTime = part.columns.some(({ name }) => name === "time");
  const columns = columnsShown(part).map((column) => ({
    title: column.title,
    point: column.name === (POINT_OF[report.name] ?? "amount"),
    optional: DETAILS.includes(column.name) || (column.name === "day" && hasTime),
    time: column.kind === "time",
    number: ["money", "count", "percent"].includes(column.kind),
    cell: (row) => cell(column, { player: report.player, ...row }),
  }));
  return html`
    <${Table} label=${part.title} columns=${columns} rows=${part.rows}
      empty=${html`<${Empty} title="No Activity">There is nothing to report for this period.<//>`} />
  `;
}

const TRANSFER_CELLS = {
  transfer: ({ transfer }) => html`<code title=${transfer}>${shortId(transfer)}</code>`,
  kind: (row) => html`${titleOf(row)} ${row.account === "test" && html`<${Badge} tone="info">Test<//>`}`,
  round: (row) => html`<${RoundOfTransfer} transfer=${{ ...row, cause: row.reason }} />`,
  state: ({ state, reason }) =>
    html`<${Badge} tone=${STATES[state][1]}>${STATES[state][0]}<//>
      ${reason && html`<small class="beneath transfer-reason">${reasonOf(reason)}</small>`}`,
};

function cell({ name, kind }, row) {
  const value = row[name];
  if (value === null) return "";
  if (kind === "money") return html`<${Money} amount=${value} currency=${row.currency} />`;
  if (kind === "time") return html`<${Time} at=${value} />`;
  if (kind === "count") return count(value);
  if (BAND_ENDS.includes(name) && !hasBand(row)) return bandInWords(row);
  if (kind === "percent") return percent(value, 2, 4);
  if (row.transfer && Object.hasOwn(TRANSFER_CELLS, name)) return TRANSFER_CELLS[name](row);
  if (name === "kind" && Object.hasOwn(LINE_KINDS, value)) return LINE_KINDS[value];
  if (name === "game") return html`<span title=${value}>${gameTitle(value)}</span>`;
  if (name === "player") return html`<${PlayerLink} id=${value} name=${row.external_id} />`;
  if (name === "round" || (name === "subject" && ABOUT_A_ROUND.test(row.kind))) {
    return html`<${RoundLink} id=${value} player=${row.player} />`;
  }
  if (name === "subject" && /^[0-9a-f]{32}$/.test(value)) {
    return html`<code title=${value}>${shortId(value)}</code>`;
  }
  if (name === "details" && ABOUT_A_ROUND.test(row.kind)) {
    return html`<${Typed} text=${gameTitle(value)} />
      ${row.outcome && html`<small class="muted"><${Typed} text=${withReadableMoney(row.outcome)} /></small>`}`;
  }
  if (name === "result")
    return html`<${Badge} tone=${value === "ok" ? "good" : "bad"}>${value}<//>`;
  if (name === "reason") return html`<${Why} event=${row} />`;
  if (name === "event") return html`<${Typed} text=${withReadableMoney(value)} />`;
  if (name === "who" || name === "opened_by") return html`<span title=${value}><${Typed} text=${withShortIds(value)} /></span>`;
  const isSentence = name === "before" || name === "after";
  return html`<${Typed} text=${isSentence ? withReadableTimes(value) : value} />`;
}
