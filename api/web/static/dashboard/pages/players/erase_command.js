// Erasing the reasons and addresses that lie beside the log.
import { Command } from "../../../lib/dialog.js";
import { count } from "../../../lib/format.js";
import { html } from "../../../lib/view.js";
import { api } from "../../session.js";
import { filled, Reason, Typed } from "../records/forms.js";
import { otherAccounts, readWithTies } from "./account.js";

function erasing({ closed, others }) {
  const told = [
    "This cannot be undone.",
    !closed && "The account is not closed, so new sessions will add new addresses.",
    others.length > 0 && `It leaves the person’s ${otherAccounts(others)} alone.`,
  ];
  return { warning: told.filter(Boolean).join(" ") };
}

function afterErasing({ erased, left_in_log: inLog, other_accounts: others, overwritten, open_cases: open }) {
  const done = erased
    ? `Erased: ${count(erased)} ${erased === 1 ? "reason or address" : "reasons and addresses"}.`
    : "There was nothing to erase.";
  const withTexts = others.filter(({ texts }) => texts);
  const left = [
    inLog > 0 && `Reasons that an earlier release put into the log cannot be erased: ${count(inLog)}.`,
    withTexts.length > 0 && `There is still text on the person’s ${otherAccounts(withTexts)}.`,
    open > 0 && `Open cases keep their text until they are closed: ${count(open)}.`,
    !overwritten && "The database’s files may still hold traces, so tell whoever runs it.",
  ].filter(Boolean);
  return left.length ? { warning: [done, ...left].join(" ") } : done;
}

export function Erase({ player: { id } }) {
  const submit = async (fields, key) => afterErasing(await api.post(`/v1/players/${id}/erase`, filled(fields), key));
  return html`
    <${Command} label="Erase" title="Erase reasons and addresses" confirm="Erase for good" danger
      read=${(signal) => readWithTies(id, signal)} effect=${erasing} submit=${submit}>
      ${(player) => html`
        <p>
          <strong>What goes:</strong> the reasons given for the limits, exclusions and statuses
          of <strong><${Typed} text=${player.external_id ?? "this guest"} /></strong>, the network addresses of their sessions, and the notes of their closed cases.
        </p>
        <p>
          <strong>What stays:</strong> every bet, payment, limit, exclusion and status; your own references; and staff’s
          reasons for corrections, for stopping play and for ending or withdrawing an exclusion. Earlier backups and
          downloaded reports keep what they hold.
        </p>
        <${Reason} />
      `}
    <//>
  `;
}
