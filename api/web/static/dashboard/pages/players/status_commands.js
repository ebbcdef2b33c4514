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
  if (!player.closed) return withOthers(`The freeze ends at once.${stillExcluded(player)}`, player, "This unfreezes");
  return player.others.length
    ? { nothing: "The freeze is on all of the person’s accounts. Lift it on one that is open, or reopen this one and close it again." }
    : "The freeze ends, so the account can be paid out. It stays closed.";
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
  return {
    warning: others.length
      ? `${ends}${staying} The freeze stays on all of them, so nothing can be paid out until it is lifted.`
      : `${ends} Closing also lifts the freeze${wallet ? "" : ", so the balance can be withdrawn"}. To keep it, freeze the account again afterwards.`,
  };
}

function reopening(player) {
  if (!player.closed) return already(player);
  const opens = `The player can sign in again, with a new session.${stillExcluded(player)}`;
  if (!isFrozen(player)) return opens;
  const others = player.others.length ? `, here and on the person’s ${otherAccounts(player.others)}` : "";
  return { warning: `${opens} Reopening also lifts the freeze${others}.` };
}

// When each is offered, and the status that it asks for.
const CHANGES = {
  Freeze: { applies: (player) => !isFrozen(player), effect: freezing, status: () => "frozen", danger: true },
  // `active` would reopen a closed account as well.
  Unfreeze: { applies: isFrozen, effect: unfreezing, status: ({ closed }) => (closed ? "closed" : "active") },
  Close: { applies: ({ closed }) => !closed, effect: closing, status: () => "closed", danger: true },
  Reopen: { applies: ({ closed }) => closed, effect: reopening, status: () => "active" },
};

export const StatusCommands = ({ player }) =>
  Object.keys(CHANGES)
    .filter((verb) => CHANGES[verb].applies(player))
    .map((verb) => html`<${ChangeStatus} key=${verb} verb=${verb} id=${player.id} />`);

function ChangeStatus({ verb, id }) {
  const { effect, status, danger } = CHANGES[verb];
  async function submit(fields, _key, before) {
    const after = await api.put(`/v1/players/${id}/status`, { ...filled(fields), status: status(before) });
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
