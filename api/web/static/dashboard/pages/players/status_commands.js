// Freezing, closing and reopening an account. A freeze is the person's; closing is the account's.
import { Command } from "../../../lib/dialog.js";
import { money } from "../../../lib/format.js";
import { html } from "../../../lib/view.js";
import { api } from "../../session.js";
import { filled, Reason } from "../records/forms.js";
import { isFrozen, otherAccounts, readWithTies, statusOf } from "./account.js";
import { Accounts } from "./accounts.js";
import { Holdings } from "./money_commands.js";

const already = (player) => ({ nothing: `The account is already ${statusOf(player)}, so nothing changes.` });

const stillExcluded = ({ exclusion }) => (exclusion ? " The player stays excluded." : "");

/** A warning, so that a link made while the dialog is open has to be confirmed. */
const withOthers = (text, { others }, told) =>
  others.length ? { warning: `${text} ${told} the person’s ${otherAccounts(others)} too.` } : text;

function freezing(player) {
  if (isFrozen(player)) return already(player);
  const stops = player.closed
    ? "The account stays closed, and can no longer be paid out."
    : `${player.wallet ? "New rounds" : "New rounds, deposits and withdrawals"} stop at once. The player can still sign in and finish an open round.`;
  return withOthers(stops, player, "This freezes");
}

function unfreezing(player) {
  if (!isFrozen(player)) return already(player);
  const after = player.closed ? " The account stays closed, and can be paid out." : stillExcluded(player);
  return withOthers(`The freeze ends at once.${after}`, player, "This unfreezes");
}

function closing(player) {
  if (player.closed) return already(player);
  const { others, wallet, balance, currency } = player;
  const round = player.open_round ? " The house finishes the open round at its time-out." : "";
  const ends = `The player is signed out, and can no longer sign in${wallet ? " or play" : ", play or deposit"}.${round}`;
  const staying = others.length ? ` This does not close the person’s ${otherAccounts(others)}.` : "";
  if (!isFrozen(player)) {
    const left = !wallet && balance ? ` The ${money(balance, currency)} is not paid out by itself: withdraw it.` : "";
    return `${ends}${left}${staying}`;
  }
  return { warning: `${ends}${staying} The freeze stays, so nothing can be paid out until it is lifted.` };
}

function reopening(player) {
  if (!player.closed) return already(player);
  const opens = `The player can sign in again, with a new session.${stillExcluded(player)}`;
  return isFrozen(player) ? { warning: `${opens} The account stays frozen until it is unfrozen.` } : opens;
}

/** Left to itself, the API may lift a freeze when it closes or reopens an account. */
const keepingTheFreeze = (status) => (player) => (isFrozen(player) ? { status, frozen: true } : { status });

// When each is offered, and what it asks for.
const CHANGES = {
  Freeze: { applies: (player) => !isFrozen(player), effect: freezing, body: () => ({ status: "frozen" }), danger: true },
  Unfreeze: { applies: isFrozen, effect: unfreezing, body: ({ closed }) => ({ status: closed ? "closed" : "active", frozen: false }) },
  Close: { applies: ({ closed }) => !closed, effect: closing, body: keepingTheFreeze("closed"), danger: true },
  Reopen: { applies: ({ closed }) => closed, effect: reopening, body: keepingTheFreeze("active") },
};

export const StatusCommands = ({ player }) =>
  Object.keys(CHANGES)
    .filter((verb) => CHANGES[verb].applies(player))
    .map((verb) => html`<${ChangeStatus} key=${verb} verb=${verb} id=${player.id} />`);

function ChangeStatus({ verb, id }) {
  const { effect, body, danger } = CHANGES[verb];
  async function submit(fields, _key, before) {
    const after = await api.put(`/v1/players/${id}/status`, { ...filled(fields), ...body(before) });
    const isShared = before.others.length > 0 && isFrozen(before) !== isFrozen(after);
    const shared = ` The freeze is ${isFrozen(after) ? "on" : "lifted from"} the person’s ${otherAccounts(before.others)} too.`;
    return `The account is ${statusOf(after)}.${isShared ? shared : ""}`;
  }
  return html`
    <${Command} label=${verb} title="${verb} the account" danger=${danger}
      read=${(signal) => readWithTies(id, signal)} effect=${effect} submit=${submit}>
      ${(player) => html`
        <${Holdings} player=${player} />
        <${Accounts} title="The same person also has" accounts=${player.others} />
        <${Reason} erasable />
      `}
    <//>
  `;
}
