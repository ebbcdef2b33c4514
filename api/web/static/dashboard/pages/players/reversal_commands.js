// Reversing all or part of a payment, and winning a reversal back.
import { Command } from "../../../lib/dialog.js";
import { decimal, money, parseMoney } from "../../../lib/format.js";
import { html } from "../../../lib/view.js";
import { api, may } from "../../session.js";
import { Amount, filled, inMajorUnits, Input, readAmount, Reason, Typed } from "../records/forms.js";
import { available, readPlayer } from "./account.js";
import { balanceAfter, balanceNow, Holdings, refusal } from "./money_commands.js";

function takeBack(player, amount) {
  const taken = Math.min(amount, available(player));
  if (taken === amount) return balanceAfter(player, -amount);
  const [some, debt] = [money(taken, player.currency), money(amount - taken, player.currency)];
  const owed = taken
    ? `Only ${some} can be taken from the balance. The other ${debt} becomes a debt.`
    : `Nothing can be taken from the balance, so all ${debt} becomes a debt.`;
  if (!player.pending_withdrawals) return { warning: owed };
  const pending = money(player.pending_withdrawals, player.currency);
  return { warning: `${owed} Withdrawals of ${pending} are still pending, and could be cancelled first.` };
}

/** The API does not say which payment left a debt, or what was written off, so this promises no figure. */
function winBack({ debt, balance, currency }, amount) {
  const most = money(balance + amount, currency);
  return debt
    ? `Of the ${money(amount, currency)}, any debt that this chargeback left is cleared first, even if it was written off. Only the rest reaches the balance.`
    : `The balance goes from ${money(balance, currency)} to ${most}, less any debt from this chargeback that was written off.`;
}

// The most that each can move, and its effect on a deposit and on a withdrawal.
const STEPS = {
  reverse: {
    most: ({ status, amount, reversed }) => (status === "confirmed" ? amount - reversed : 0),
    labels: { deposit: "Reverse", withdrawal: "Reverse" },
    done: "reversed",
    deposit: takeBack,
    withdrawal: balanceAfter,
  },
  reinstate: {
    most: ({ reversed }) => reversed,
    labels: { deposit: "Win back", withdrawal: "Reinstate" },
    done: "reinstated",
    deposit: winBack,
    withdrawal: takeBack,
  },
};

/** It can follow "is". */
export const stateOf = ({ status, reversed, currency }) =>
  status === "confirmed" && reversed ? `partly reversed, by ${money(reversed, currency)}` : status;

export const ReversalCommands = ({ payment }) =>
  Object.keys(STEPS)
    .filter((verb) => STEPS[verb].most(payment) > 0 && may(`${verb}_payment`))
    .map((verb) => html`<${Step} key=${verb} verb=${verb} payment=${payment} />`);

function Step({ verb, payment: { id, player: playerId, direction, amount, currency, reference } }) {
  const step = STEPS[verb];
  const [label, what] = [step.labels[direction], `${direction} of ${money(amount, currency)}`];
  async function read(signal) {
    const [payment, player] = await Promise.all([api.get(`/v1/payments/${id}`, {}, signal), readPlayer(playerId, signal)]);
    return { ...payment, player };
  }
  function effect(facts, fields) {
    const most = step.most(facts);
    if (!most) return { nothing: `The ${what} is already ${facts.status}, so nothing changes.` };
    const part = fields.amount.trim() ? parseMoney(fields.amount, currency) : most;
    if (part > most) return refusal(`at most ${money(most, currency)} can be ${step.done}`);
    return part > 0 && step[direction](facts.player, part);
  }
  async function submit(fields, key, before) {
    const { amount: typed, ...text } = filled(fields);
    const body = { ...text, amount: typed && readAmount(typed, currency) };
    const payment = await api.post(`/v1/payments/${id}/${verb}`, body, key).catch((problem) => {
      if (problem.code === "reference-used") throw new Error("that reference was used before on this payment, for another amount");
      return inMajorUnits(currency)(problem);
    });
    const done = `The ${what} is ${stateOf(payment)}.`;
    if (text.reference && payment.reversed === before.reversed) {
      return { nothing: `That reference was used before, so no money moved now. ${done}` };
    }
    const told = `${done} ${balanceNow(payment)}`;
    const withDebt = ({ debt }) =>
      debt ? { warning: `${told} The player owes ${money(debt, currency)}.` } : `${told}${before.player.debt ? " The debt is cleared." : ""}`;
    // The step has been made, so a failure to read must not look like its own.
    return readPlayer(playerId).then(withDebt, () => ({ warning: `${told} Whether it left a debt could not be read.` }));
  }
  return html`
    <${Command} label=${label} class="small" title="${label} the ${direction}" danger=${step[direction] === takeBack || verb === "reverse"}
      read=${read} effect=${effect} submit=${submit}>
      ${(facts) => html`
        <p>
          The ${what} has the reference <strong><${Typed} text=${reference} /></strong>.
          ${facts.reversed > 0 && ` Of it, ${money(facts.reversed, currency)} is reversed.`}
        </p>
        <${Holdings} player=${facts.player} />
        <${Amount} currency=${currency} required=${false} placeholder=${decimal(step.most(facts), currency)}
          hint="Leave it empty for all ${money(step.most(facts), currency)}." />
        <${Input} label="Provider’s reference (optional)" name="reference" maxlength="128" hint="The id of its notice. Each moves money only once." />
        <${Reason} required=${false} />
      `}
    <//>
  `;
}
