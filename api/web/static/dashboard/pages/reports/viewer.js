import { count, percent, shortId } from "../../../lib/format.js";
import { zonedTime } from "../../../lib/time.js";
import { useAction, useLoad } from "../../../lib/loading.js";
import { Icon } from "../../../lib/icons.js";
import { Badge, Card, Empty, Loaded, Money, Notice, Table, Time } from "../../../lib/ui.js";
import { html, stylesheet } from "../../../lib/view.js";
import { PlayerLink, RoundLink } from "../../parts.js";
import { api, gameTitle } from "../../session.js";
import { bandInWords, hasBand } from "../games/band.js";
import { Typed } from "../records/forms.js";
import { playerId } from "../records/lookups.js";
import { PeriodForm, periodOf } from "./period.js";

await stylesheet(new URL("reports.css", import.meta.url));

const MOST_ROWS = 500;
const FORMATS = { csv: "CSV", xlsx: "Excel", pdf: "PDF", json: "JSON" };
const BAND_ENDS = ["low_percent", "high_percent"];
const FOR_PROGRAMS = ["csv", "json"];
// The kinds of row whose subject is a round.
const ABOUT_A_ROUND = /^(stake|payout|revenue|correction|void|large-win)/;

/** `player` fixes whose report it is. Without it, `playerUse` says whether to ask for one. */
export function ReportViewer({ name, query, preset, player, playerUse = "never" }) {
  const period = periodOf(query, preset);
  const terms = { ...period, player: playerUse === "never" ? player : query.player };
  const lacksPlayer = playerUse === "required" && !terms.player;
  const path = `/v1/reports/${name}`;
  async function load(signal) {
    if (lacksPlayer) return null;
    const whose = player ?? (terms.player && (await playerId(terms.player, signal)));
    const found = await api.getSlow(path, { ...period, player: whose, limit: MOST_ROWS }, signal);
    return { ...found, player: whose };
  }
  const report = useLoad(load, [name, terms]);
  const draw = (found) =>
    found
      ? html`<${Sheet} report=${found} path=${path} terms=${terms} />`
      : html`<${Card}><${Empty} title="Name a player">Type your own reference for them, or Pitledger's id.<//><//>`;
  return html`
    <${PeriodForm} period=${period} days=${report.data} playerUse=${playerUse} player=${query.player} />
    <${Loaded} from=${report} lines=${8}>${draw}<//>
  `;
}

function Sheet({ report, path, terms }) {
  const { from, to, rows } = report;
  const isCutShort = report.notes[0]?.startsWith("Incomplete");
  const notes = report.notes.slice(isCutShort ? 1 : 0);
  // The days in view, so that "today" cannot have become another day by the download.
  const download = useAction((format) =>
    api.download(
      path,
      { from, to, player: terms.player, format },
      `${report.name}_${from}_${to}.${format}`,
    ),
  );
  const downloads = Object.entries(FORMATS).map(
    ([format, label]) => html`
      <button class="small" aria-label="Download ${label}" title=${FOR_PROGRAMS.includes(format) ? "Amounts are in minor units" : undefined}
        aria-busy=${download.busy} onClick=${() => download.run(format)}>
        <${Icon} name="download" />${label}
      </button>
    `,
  );
  const columns = report.columns.map((column) => ({
    title: column.title,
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

function cell({ name, kind }, row) {
  const value = row[name];
  if (value === null) return "";
  if (kind === "money") return html`<${Money} amount=${value} currency=${row.currency} />`;
  if (kind === "time") return html`<${Time} at=${value} />`;
  if (kind === "count") return count(value);
  if (BAND_ENDS.includes(name) && !hasBand(row)) return bandInWords(row);
  if (kind === "percent") return percent(value);
  if (name === "game") return html`<span title=${value}>${gameTitle(value)}</span>`;
  if (name === "player") return html`<${PlayerLink} id=${value} />`;
  if (name === "round" || (name === "subject" && ABOUT_A_ROUND.test(row.kind))) {
    return html`<${RoundLink} id=${value} player=${row.player} />`;
  }
  if (name === "subject" && /^[0-9a-f]{32}$/.test(value)) {
    return html`<code title=${value}>${shortId(value)}</code>`;
  }
  if (name === "result")
    return html`<${Badge} tone=${value === "ok" ? "good" : "bad"}>${value}<//>`;
  return html`<${Typed} text=${value} />`;
}
