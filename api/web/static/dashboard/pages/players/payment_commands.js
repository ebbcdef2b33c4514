// Confirming and cancelling a pending payment.
import { Command } from "../../../lib/dialog.js";
import { money, words } from "../../../lib/format.js";
import { html } from "../../../lib/view.js";
import { api, may } from "../../session.js";
import { inMajorUnits, Typed } from "../records/forms.js";
import { readWithTies } from "./account.js";
import { balanceAfter, balanceNow, barred, Holdings } from "./money_commands.js";

const credit = ({ player, amount }) => balanceAfter(player, amount);

function payOut({ player: { debt }, currency }) {
  const paid = "It is recorded as paid out. It has already left the balance.";
  if (!debt) return paid;
  return {
    warning: `${paid} The player owes ${money(debt, currency)}. If you cancel it instead, the money comes back and the debt can be collected from it.`,
  };
}

// The effect of each on a deposit and on a withdrawal.
const ENDINGS = {
  confirm: { deposit: credit, withdrawal: payOut },
  cancel: { deposit: () => "Nothing is added to the balance.", withdrawal: credit },
};

export const PaymentCommands = ({ payment }) =>
  Object.keys(ENDINGS)
    .filter((verb) => payment.status === "pending" && may(`${verb}_payment`))
    .map((verb) => html`<${Ending} key=${verb} verb=${verb} payment=${payment} />`);

function Ending({ verb, payment: { id, player: playerId, direction, amount, currency, reference } }) {
  const what = `${direction} of ${money(amount, currency)}`;
  async function read(signal) {
    const [payment, player] = await Promise.all([api.get(`/v1/payments/${id}`, {}, signal), readWithTies(playerId, signal)]);
    return { ...payment, player };
  }
  const effect = (facts) =>
    facts.status === "pending"
      ? (verb === "confirm" && barred(facts.player, direction)) || ENDINGS[verb][direction](facts)
      : { nothing: `The ${what} is already ${facts.status}, so nothing changes.` };

  async function submit(_fields, key) {
    const payment = await api.post(`/v1/payments/${id}/${verb}`, {}, key).catch(inMajorUnits(currency));
    return `The ${what} is ${payment.status}. ${balanceNow(payment)}`;
  }
  return html`
    <${Command} label=${words(verb)} class="small" title="${words(verb)} the ${direction}" danger=${verb !== "confirm"}
      read=${read} effect=${effect} submit=${submit}>
      ${({ player }) => html`
        <p>The ${what} has the reference <strong><${Typed} text=${reference} /></strong>.</p>
        <${Holdings} player=${player} />
      `}
    <//>
  `;
}
