import { Dialog } from "../../../lib/dialog.js";
import { count, money, shortId, words } from "../../../lib/format.js";
import { useLoad, usePages } from "../../../lib/loading.js";
import { Card, Empty, Facts, PagedTable, Time } from "../../../lib/ui.js";
import { html, useState } from "../../../lib/view.js";
import { PlayerLink, RoundLink } from "../../parts.js";
import { api, may } from "../../session.js";
import { commandName, COMMANDS } from "../records/commands.js";
import { DayRange, Filters, Input, only, Select, Typed } from "../records/forms.js";
import { allKeys, byPlayerName, inGamingDays } from "../records/lookups.js";
import { Change, kindName } from "./change.js";

const ID = "[0-9a-f]{32}";
const FILTERS = ["command", "staff_key", "player", "subject", "request_id", "from", "to"];

/** A command that made a significant event goes by that event's number, as the report has it. */
const numberOf = ({ changes, command_position }) => count(changes[0]?.position ?? command_position);

function titleOf({ command, no_effect, changes: [change] }) {
  if (no_effect) return `Nothing changed (${commandName(command).toLowerCase()})`;
  return command === "switch.set" && change ? kindName(change) : commandName(command);
}

function Subject({ entry: { command, subject, player, external_id, changes } }) {
  if (changes.length) {
    return changes.map((change) => html`<${Change} event=${{ ...change, player, external_id }} />`);
  }
  if (!subject) return null;
  return command.startsWith("round.") && player
    ? html`Round <${RoundLink} id=${subject} player=${player} />`
    : html`${words(command.split(".")[0])} <a href="/audit?subject=${subject}" title="All commands about this"><code>${shortId(subject)}</code></a>`;
}

function Entry({ entry, who, onClose }) {
  // The trail names no currency: the account does.
  const { data: player } = useLoad(
    (signal) => entry.player && api.get(`/v1/players/${entry.player}`, {}, signal),
    [entry.player],
  );
  const code = (label, text) => text && [label, html`<code class="typed">${text}</code>`];
  // The log's balance for a wallet's account is only what passes through it.
  const balance = (label, amount) =>
    player && !player.wallet && amount !== null && [label, money(amount, player.currency)];
  const facts = [
    ["Time", html`<${Time} at=${entry.at} zoned />`],
    ["Log position", numberOf(entry)],
    code("Command", entry.command),
    ["By", who],
    entry.player && [
      "Player",
      html`<${PlayerLink} id=${entry.player} name=${entry.external_id} />`,
    ],
    code("Subject", entry.subject),
    balance("Balance before", entry.balance_before),
    balance("Balance after", entry.balance_after),
    code("Actor", entry.actor),
    code("Session", entry.session),
    code("Request", entry.request_id),
  ];
  return html`
    <${Dialog} title=${titleOf(entry)} onClose=${onClose}>
      <div class="stack">
        ${entry.changes.length > 0 && html`<div><${Subject} entry=${entry} /></div>`}
        <${Facts} facts=${facts} />
        <div class="row end"><button autofocus onClick=${onClose}>Close</button></div>
      </div>
    <//>
  `;
}

export function Trail({ query }) {
  const filters = only(query, ...FILTERS);
  const trail = usePages(byPlayerName, "/v1/audit", inGamingDays(filters));
  const { data: keys = [] } = useLoad((signal) => (may("list_keys") ? allKeys(signal) : []), []);
  const [opened, setOpened] = useState();

  function who({ role, actor }) {
    const key = keys.find(({ id }) => id === actor);
    return html`${words(role)}${key && html` <span class="muted"><${Typed} text=${key.name} /></span>`}`;
  }
  const columns = [
    { title: "Time", time: true, optional: true, cell: (entry) => html`<${Time} at=${entry.at} />` },
    {
      title: "What",
      cell: (entry) => html`
        ${titleOf(entry)}
        <div class="on-phone">
          <${Subject} entry=${entry} />
          <small class="beneath"><${Time} at=${entry.at} zoned /> · ${who(entry)}</small>
          ${entry.player && html`<small class="beneath"><${PlayerLink} id=${entry.player} name=${entry.external_id} /></small>`}
        </div>
      `,
    },
    { title: "By", optional: true, cell: who },
    {
      title: "Player",
      optional: true,
      cell: ({ player, external_id }) =>
        player && html`<${PlayerLink} id=${player} name=${external_id} />`,
    },
    { title: "About", optional: true, cell: (entry) => html`<${Subject} entry=${entry} />` },
    {
      title: "Log position",
      number: true,
      cell: (entry) =>
        html`<button class="small" aria-label="Details of entry ${numberOf(entry)}" onClick=${() => setOpened(entry)}>${numberOf(entry)}</button>`,
    },
  ];
  const commands = Object.entries(COMMANDS).sort(([, a], [, b]) => a.localeCompare(b));
  const staff = keys.map(({ id, name, role }) => [id, `${name} (${role}, ${shortId(id)})`]);
  if (filters.staff_key && !keys.some(({ id }) => id === filters.staff_key)) {
    // Until the keys have come, the address's choice needs an option to stand on.
    staff.push([filters.staff_key, shortId(filters.staff_key)]);
  }
  return html`
    <${Filters} query=${filters}>
      <${Select} label="What" name="command" options=${[["", "Anything"], ...commands]} />
      ${
        may("list_keys")
          ? html`<${Select} label="Staff key" name="staff_key" options=${[["", "Anyone"], ...staff]} />`
          : html`<${Input} label="Staff key's id" name="staff_key" pattern=${ID} />`
      }
      <${Input} label="Player" name="player" maxlength="128" placeholder="Reference or id" />
      <${Input} label="Subject's id" name="subject" pattern=${ID} placeholder="Round, payment…" />
      <${Input} label="Request id" name="request_id" maxlength="64" />
      <${DayRange} />
    <//>
    <${Card} flush>
      <${PagedTable} label="Audit trail" from=${trail} columns=${columns} empty=${html`<${Empty} title="No command matches" />`} />
    <//>
    ${opened && html`<${Entry} entry=${opened} who=${who(opened)} onClose=${() => setOpened()} />`}
  `;
}
