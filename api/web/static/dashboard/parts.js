// Parts that several of the dashboard's pages share.
import { shortId, words } from "../lib/format.js";
import { Badge, Money, Time } from "../lib/ui.js";
import { html, useEffect } from "../lib/view.js";
import { gameTitle } from "./session.js";

/** `parent` is the [label, path] of the page above. */
export function Page({ title, badges, about, parent, actions, children }) {
  useEffect(() => {
    document.title = `${title} · Pitledger`;
  }, [title]);
  return html`
    <header class="page-head">
      <div>
        ${parent && html`<a class="parent" href=${parent[1]}>${parent[0]}</a>`}
        <div class="row"><h1>${title}</h1>${badges}</div>
        ${about && html`<div class="muted">${about}</div>`}
      </div>
      <div class="row">${actions}</div>
    </header>
    ${children}
  `;
}

/** `tabs` is a list of [label, path]; false entries are left out. */
export const Tabs = ({ label, tabs }) => html`
  <nav class="tabs" aria-label=${label}>
    ${tabs
      .filter(Boolean)
      .map(
        ([text, path]) =>
          html`<a href=${path} aria-current=${path === location.pathname ? "page" : undefined}>${text}</a>`,
      )}
  </nav>
`;

/** A table's round has a result for each seat, so a link always says whose is meant. */
export function roundPath(id, player) {
  if (!player) throw new Error(`a link to round ${id} lacks its player`);
  return `/rounds/${id}?player=${player}`;
}

export const RoundLink = ({ id, player, children }) =>
  html`<a href=${roundPath(id, player)} title=${id}>${children ?? html`<code>${shortId(id)}</code>`}</a>`;

export const PlayerLink = ({ id, name }) =>
  html`<a href="/players/${id}" title=${id}>${name ? html`<span class="typed">${name}</span>` : html`<code>${shortId(id)}</code>`}</a>`;

const STATUS_TONES = { open: "info", voided: "warn" };

export const RoundStatus = ({ status }) =>
  html`<${Badge} tone=${STATUS_TONES[status]}>${words(status)}<//>`;

const NotRealMoney = ({ round }) =>
  round.real_money === false && html`<${Badge}>${round.currency === "FUN" ? "Guest" : "Test"}<//>`;

const amount = (round, value, signed) =>
  html`<${Money} amount=${value} currency=${round.currency} signed=${signed} />`;

/** For a table of rounds from /v1/rounds. Each round's link opens it at that player's seat. */
export const roundColumns = ({ withPlayer = true } = {}) => [
  {
    title: "Round",
    cell: (round) => html`<${RoundLink} id=${round.id} player=${round.player} />`,
  },
  {
    title: "Opened",
    time: true,
    optional: true,
    cell: (round) => html`<${Time} at=${round.opened_at} />`,
  },
  { title: "Game", cell: (round) => html`${gameTitle(round.game)} <${NotRealMoney} round=${round} />` },
  withPlayer && {
    title: "Player",
    optional: true,
    cell: (round) => html`<${PlayerLink} id=${round.player} name=${round.external_id} />`,
  },
  { title: "Staked", number: true, optional: true, cell: (round) => amount(round, round.staked) },
  { title: "Paid", number: true, optional: true, cell: (round) => amount(round, round.paid) },
  {
    title: "Player's net",
    number: true,
    cell: (round) =>
      round.status === "settled"
        ? amount(round, round.paid - round.staked, true)
        : html`<${RoundStatus} status=${round.status} />`,
  },
];
