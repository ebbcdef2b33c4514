// Moving a player's money by hand. `onDone` is given a sentence that says what was done,
// or a `{ warning }`.
import { Command } from "../../../lib/dialog.js";
import { money, words } from "../../../lib/format.js";
import { html } from "../../../lib/view.js";
import { api, may } from "../../session.js";
import {
  Amount,
  filled,
  Grounds,
  inMajorUnits,
  Input,
  readAmount,
  Select,
  Typed,
} from "../records/forms.js";

export const MoneyCommands = ({ player, onDone }) => {
  const common = { player, onDone };
  const isForMoney = player.mode === "money";
  return html`
    ${isForMoney && may("deposit") && html`<${Pay} label="Deposit" direction="deposit" ...${common} />`}
    ${isForMoney && may("withdraw") && html`<${Pay} label="Withdraw" direction="withdrawal" ...${common} />`}
    ${may("adjust_balance") && html`<${Adjust} ...${common} />`}
    ${may("settle_debt") && player.debt > 0 && html`<${SettleDebt} ...${common} />`}
  `;
};

const postFor = (player, what, body, key) =>
  api
    .send("POST", `/v1/players/${player.id}/${what}`, { body, key })
    .catch(inMajorUnits(player.currency));

const Holdings = ({ player }) => html`
  <p>
    <strong><${Typed} text=${player.external_id ?? "This guest"} /></strong> has${" "}
    ${money(player.balance, player.currency)}${player.debt > 0 && ` and owes ${money(player.debt, player.currency)}`}.
  </p>
`;

const TIMINGS = [
  ["", "Complete now"],
  ["pending", "Leave pending"],
];

function Pay({ label, direction, player, onDone }) {
  async function submit({ amount, timing, ...text }, key) {
    const pending = timing === "pending";
    const body = { ...filled(text), amount: readAmount(amount, player.currency), pending };
    const answer = await postFor(player, `${direction}s`, body, key);
    const payment = await answer.json();
    // 200 is the answer to a reference that has been used on the same terms before.
    if (answer.status === 200)
      return { warning: "That reference was used before, so no money moved." };
    return `${words(direction)} of ${money(payment.amount, payment.currency)} is ${payment.status}.`;
  }
  return html`
    <${Command} label=${label} submit=${submit} onDone=${onDone}>
      <${Holdings} player=${player} />
      <${Amount} currency=${player.currency} />
      <${Input} label="Reference" name="reference" required maxlength="128" hint="Your payment provider's. Each moves money only once." />
      <div class="pair">
        <${Input} label="Method (optional)" name="method" maxlength="64" placeholder="card" />
        <${Select} label="When" name="timing" options=${TIMINGS} />
      </div>
    <//>
  `;
}

const SIGNS = [
  ["1", "Give money"],
  ["-1", "Take money"],
];

function Adjust({ player, onDone }) {
  async function submit({ sign, amount, ...text }, key) {
    const body = { ...filled(text), amount: Number(sign) * readAmount(amount, player.currency) };
    await postFor(player, "adjustments", body, key);
    return `The balance was adjusted by ${money(body.amount, player.currency, { signed: true })}.`;
  }
  return html`
    <${Command} label="Adjust" title="Adjust the balance" submit=${submit} onDone=${onDone}>
      <${Holdings} player=${player} />
      <div class="pair">
        <${Select} label="Direction" name="sign" options=${SIGNS} />
        <${Amount} currency=${player.currency} />
      </div>
      <${Grounds} />
      <${Input} label="Id of the round or payment that it corrects (optional)" name="corrects" pattern="[0-9a-f]{32}" />
    <//>
  `;
}

const SETTLEMENTS = [
  ["collect", "Collect it"],
  ["write-off", "Write it off"],
];

function SettleDebt({ player, onDone }) {
  async function submit({ amount, ...text }, key) {
    const body = { ...filled(text), amount: readAmount(amount, player.currency) };
    const { debt } = await (await postFor(player, "debt", body, key)).json();
    return debt ? `${money(debt, player.currency)} is still owed.` : "The debt is settled.";
  }
  return html`
    <${Command} label="Settle debt" submit=${submit} onDone=${onDone}>
      <${Holdings} player=${player} />
      <div class="pair">
        <${Select} label="How" name="how" options=${SETTLEMENTS} />
        <${Amount} currency=${player.currency} />
      </div>
      <${Grounds} />
    <//>
  `;
}
