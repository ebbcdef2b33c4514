// Confirming, cancelling and reversing a payment.
import { Command } from "../../../lib/dialog.js";
import { money, words } from "../../../lib/format.js";
import { html } from "../../../lib/view.js";
import { api, may } from "../../session.js";
import { filled, inMajorUnits, Reason, Typed } from "../records/forms.js";
import { available, readExclusion, readPlayer } from "./account.js";
import { balanceAfter, balanceNow, Holdings, refusal } from "./money_commands.js";

const credit = ({ player, amount }) => balanceAfter(player, amount);

function chargeback({ player, amount, currency }) {
  const taken = Math.min(amount, available(player));
  if (taken === amount) return balanceAfter(player, -amount);
  const [some, debt] = [money(taken, currency), money(amount - taken, currency)];
  const owed = taken
    ? `Only ${some} can be taken from the balance. The other ${debt} becomes a debt.`
    : `Nothing can be taken from the balance, so all ${debt} becomes a debt.`;
  if (!player.pending_withdrawals) return { warning: owed };
  const pending = money(player.pending_withdrawals, currency);
  return { warning: `${owed} Withdrawals of ${pending} are still pending, and could be cancelled first.` };
}

function payOut({ player: { debt }, currency }) {
  const paid = "It is recorded as paid out. It has already left the balance.";
  if (!debt) return paid;
  return {
    warning: `${paid} The player owes ${money(debt, currency)}. If you cancel it instead, the money comes back and the debt can be collected from it.`,
  };
}

// The status that each applies to, and its effect on a deposit and on a withdrawal.
const ENDINGS = {
  confirm: {
    from: "pending",
    deposit: (facts) => (facts.exclusion ? refusal("the player is excluded") : credit(facts)),
    withdrawal: payOut,
  },
  cancel: { from: "pending", deposit: () => "Nothing is added to the balance.", withdrawal: credit },
  reverse: { from: "confirmed", deposit: chargeback, withdrawal: credit },
};

export const PaymentCommands = ({ payment }) =>
  Object.keys(ENDINGS)
    .filter((verb) => ENDINGS[verb].from === payment.status && may(`${verb}_payment`))
    .map((verb) => html`<${Ending} key=${verb} verb=${verb} payment=${payment} />`);

function Ending({ verb, payment: { id, player: playerId, direction, amount, currency, reference } }) {
  const what = `${direction} of ${money(amount, currency)}`;
  async function read(signal) {
    const [payment, player, exclusion] = await Promise.all([
      api.get(`/v1/payments/${id}`, {}, signal),
      readPlayer(playerId, signal),
      readExclusion(playerId, signal),
    ]);
    return { ...payment, player, exclusion };
  }
  const effect = (facts) =>
    facts.status === ENDINGS[verb].from
      ? ENDINGS[verb][direction](facts)
      : { nothing: `The ${what} is already ${facts.status}, so nothing changes.` };

  async function submit(fields, key) {
    const payment = await api
      .post(`/v1/payments/${id}/${verb}`, filled(fields), key)
      .catch(inMajorUnits(currency));
    const done = `The ${what} is ${payment.status}. ${balanceNow(payment)}`;
    if (verb !== "reverse") return done;
    // The reversal has been made, so a failure to read must not look like its own.
    return readPlayer(playerId).then(
      ({ debt }) => (debt ? { warning: `${done} The player owes ${money(debt, currency)}.` } : done),
      () => ({ warning: `${done} Whether it left a debt could not be read.` }),
    );
  }
  return html`
    <${Command} label=${words(verb)} class="small" title="${words(verb)} the ${direction}" danger=${verb !== "confirm"}
      read=${read} effect=${effect} submit=${submit}>
      ${({ player }) => html`
        <p>The ${what} has the reference <strong><${Typed} text=${reference} /></strong>.</p>
        <${Holdings} player=${player} />
        ${verb === "reverse" && html`<${Reason} required=${false} />`}
      `}
    <//>
  `;
}
