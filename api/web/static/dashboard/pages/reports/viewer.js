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
import { PeriodForm, periodOf } from "./period.js";

await stylesheet(new URL("reports.css", import.meta.url));

const MOST_ROWS = 500;
const FORMATS = { csv: "CSV", xlsx: "Excel", pdf: "PDF", json: "JSON" };
const BAND_ENDS = ["low_percent", "high_percent"];
const FOR_PROGRAMS = ["csv", "json"];
// The kinds of row whose subject is a round.
const ABOUT_A_ROUND = /^(stake|payout|revenue|correction|void|large-win)/;

// The column that stays in view when a report is too wide, if it is not the amount.
const POINT_OF = {
  revenue: "ggr",
  "game-performance": "verdict",
  liability: "liability",
  "player-summary": "ggr",
  "interrupted-rounds": "outcome",
  "trial-balance": "closing",
  reconciliation: "result",
};
// The ledger's names for these would mislead: a statement has an opening balance of its own.
const LINE_KINDS = { "opening-balance": "imported balance", reinstatement: "reversal undone" };
// A phone has no room for these.
const DETAILS = ["version", "position", "transfer"];
const OF_WALLETS = ["wallet", "from_wallet", "to_wallet", "owed"];

/** An amount shows its currency, and a player goes by their reference, so neither needs a column. */
function columnsShown({ name, columns, rows }) {
  const hasMoney = columns.some(({ kind }) => kind === "money");
  const folded = ["external_id", hasMoney && "currency"];
  if (name === "statement") {
    // To leave room, the outcome goes beneath the game's name, and columns that add nothing go.
    folded.push("outcome", "version");
    if (rows.every((row) => zonedTime(row.time).startsWith(row.day))) folded.push("day");
    if (!rows.some((row) => row.debt || row.debt_change)) folded.push("debt_change", "debt");
  }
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
export function ReportViewer({ name, query, preset, player, playerUse = "never" }) {
  const period = periodOf(query, preset);
  const wallet = player ? undefined : (query.wallet ?? "");
  const terms = { ...period, wallet, player: playerUse === "never" ? player : query.player };
  const lacksPlayer = playerUse === "required" && !terms.player;
  const path = `/v1/reports/${name}`;
  async function load(signal) {
    if (lacksPlayer) return null;
    const whose = player ?? (terms.player && (await playerId(terms.player, signal, { wallet })));
    const found = await api.getSlow(path, { ...period, wallet, player: whose, limit: MOST_ROWS }, signal);
    return { ...found, wallet, player: whose };
  }
  const report = useLoad(load, [name, terms]);
  const draw = (found) =>
    found
      ? html`<${Sheet} report=${found} reload=${report.reload} path=${path} />`
      : html`<${Card}><${Empty} title="Name a player">Type your own reference for them, or Pitledger's id.<//><//>`;
  return html`
    <${PeriodForm} period=${period} days=${report.data} playerUse=${playerUse} player=${query.player} wallet=${wallet} busy=${report.loading} />
    <${Loaded} from=${report} lines=${8}>${draw}<//>
  `;
}

function Sheet({ report, reload, path }) {
  const { from, to, rows, wallet } = report;
  const isCutShort = report.notes[0]?.startsWith("Incomplete");
  // The note that names the player has their reference in it, which stays as it was typed.
  const readable = (note) =>
    report.player && note.includes(report.player) ? note : withReadableMoney(withReadableTimes(note));
  const notes = report.notes.slice(isCutShort ? 1 : 0).map(readable);
  // The days in view, so that "today" cannot have become another day by the download.
  const download = useAction(async (format) => {
    // Two players' or wallets' reports for one period must not be mistaken for each other.
    const whose = [wallet, report.player?.slice(-8)].map((part) => (part ? `_${part}` : "")).join("");
    const name = `${report.name}_${from}_${to}${whose}.${format}`;
    await api.download(path, { from, to, wallet, player: report.player, format }, name);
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
  const hasTime = report.columns.some(({ name }) => name === "time");
  const columns = columnsShown(report).map((column) => ({
    title: column.title,
    point: column.name === (POINT_OF[report.name] ?? "amount"),
    optional: DETAILS.includes(column.name) || (column.name === "day" && hasTime),
    time: column.kind === "time",
    number: ["money", "count", "percent"].includes(column.kind),
    cell: (row) => cell(column, { player: report.player, ...row }),
  }));
  return html`
    <${Card} flush class="report" title=${from === to ? from : `${from} to ${to}`} actions=${downloads}>
      <div class="inset stack">
        ${download.error && html`<${Notice} tone="bad" title="It was not downloaded">${download.error.message}<//>`}
        <p class="muted">
          <${Typed} text=${report.operator} /> · gaming days in ${report.zone} · made ${zonedTime(report.made_at)} at log position ${count(report.log_position)}
        </p>
        ${report.provisional && html`<p><${Badge} tone="warn">Provisional<//> A day of this period is not closed yet, so figures may change.</p>`}
        ${notes.length > 0 && html`<ul>${notes.map((note) => html`<li><${Typed} text=${note} /></li>`)}</ul>`}
        ${isCutShort && html`<${Notice}>The first ${MOST_ROWS} rows are shown. A download has them all.<//>`}
      </div>
      <${Table} label=${report.title} columns=${columns} rows=${rows}
        empty=${html`<${Empty} title=${report.message}>There is nothing to report for this period.<//>`} />
    <//>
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
  if (name === "who") return html`<span title=${value}><${Typed} text=${withShortIds(value)} /></span>`;
  const isSentence = name === "before" || name === "after";
  return html`<${Typed} text=${isSentence ? withReadableTimes(value) : value} />`;
}
