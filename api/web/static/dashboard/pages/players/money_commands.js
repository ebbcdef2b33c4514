// Moving a player's money by hand. The server decides: an effect only warns of its refusal.
import { Command } from "../../../lib/dialog.js";
import { money, parseMoney, sentence } from "../../../lib/format.js";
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
import { available, isFrozen, readExclusion, readLimits, readPlayer } from "./account.js";

export const MoneyCommands = ({ player }) => {
  const isForMoney = player.mode === "money" && !player.wallet;
  return html`
    ${isForMoney && may("deposit") && html`<${Pay} label="Deposit" direction="deposit" player=${player} />`}
    ${isForMoney && may("withdraw") && html`<${Pay} label="Withdraw" direction="withdrawal" player=${player} />`}
    ${!player.wallet && may("adjust_balance") && html`<${Adjust} player=${player} />`}
    ${may("settle_debt") && player.debt > 0 && html`<${SettleDebt} player=${player} />`}
  `;
};

const postFor = (player, what, body, key) =>
  api.create(`/v1/players/${player.id}/${what}`, body, key).catch(inMajorUnits(player.currency));

export function Holdings({ player }) {
  const { external_id: name, balance, reserved, debt, currency, wallet } = player;
  const sum = player.balance_is_current ? money(balance, currency) : "an unknown balance";
  const held = reserved ? `, of which a round holds ${money(reserved, currency)}` : "";
  const owed = debt ? `, and owes ${money(debt, currency)}` : "";
  return html`<p><strong><${Typed} text=${name ?? "This guest"} /></strong> has ${sum}${wallet && ` in the wallet ${wallet}`}${held}${owed}.</p>`;
}

/** Gives `effect` the amount in minor units. Until one has been typed, there is nothing to say. */
const onceTyped = (effect) => (player, fields) => {
  const amount = parseMoney(fields.amount, player.currency);
  return amount > 0 && effect(player, { ...fields, amount });
};

export const refusal = (why) => ({ warning: `This will be refused: ${why}.` });

/** The refusal, if the account's status or exclusion bars such a payment. */
export function barred(player, direction) {
  if (direction === "deposit" && player.closed) return refusal("the account is closed");
  if (isFrozen(player)) return refusal("the account is frozen");
  return direction === "deposit" && player.exclusion && refusal("the player is excluded");
}

export const balanceAfter = ({ balance, currency }, change) =>
  `The balance goes from ${money(balance, currency)} to ${money(balance + change, currency)}.`;

export const balanceNow = ({ balance, currency }) =>
  `The balance is now ${money(balance, currency)}.`;

const TIMINGS = [
  ["", "Complete now"],
  ["pending", "Leave pending"],
];

const PAYMENT_EFFECTS = {
  deposit(player, { amount, timing }) {
    const limit = player.limits.find((each) => each.kind === "deposit" && amount > each.remaining);
    if (limit) {
      const left = money(limit.remaining, player.currency);
      return refusal(`the deposit limit for a ${limit.period} leaves ${left}`);
    }
    return timing ? "The balance stays as it is until you confirm it." : balanceAfter(player, amount);
  },
  withdrawal(player, { amount, timing }) {
    const free = Math.max(0, available(player) - player.debt);
    if (amount > free) return refusal(`at most ${money(free, player.currency)} can be withdrawn`);
    return `${balanceAfter(player, -amount)}${timing && " Cancelling it would bring the money back."}`;
  },
};

/** For `catch`. The server names the reference's payment by its id, which tells a person little. */
const withThePaymentNamed = (player) => async (problem) => {
  const id = problem.code === "reference-used" && /[0-9a-f]{32}/.exec(problem.detail)?.[0];
  const other = id && (await api.get(`/v1/payments/${id}`).catch(() => null));
  if (!other) throw problem;
  const what = `${other.status} ${other.direction} of ${money(other.amount, other.currency)}`;
  const whose = other.player === player.id ? ", which is listed under Payments" : " of another player";
  throw new Error(`that reference already belongs to a ${what}${whose}`);
};

function Pay({ label, direction, player: { id } }) {
  async function read(signal) {
    const [player, exclusion, limits] = await Promise.all(
      [readPlayer, readExclusion, readLimits].map((each) => each(id, signal)),
    );
    return { ...player, exclusion, limits };
  }
  const effect = (player, fields) => barred(player, direction) || onceTyped(PAYMENT_EFFECTS[direction])(player, fields);
  async function submit({ amount, timing, ...text }, key, player) {
    const pending = timing === "pending";
    const body = { ...filled(text), amount: readAmount(amount, player.currency), pending };
    const payment = await postFor(player, `${direction}s`, body, key).catch(withThePaymentNamed(player));
    const state = `${direction} of ${money(payment.amount, payment.currency)} is ${payment.status}.`;
    return payment.isNew
      ? `${sentence(state)} ${balanceNow(payment)}`
      : { nothing: `That reference was used before, so no money moved. Its ${state}` };
  }
  return html`
    <${Command} label=${label} read=${read} effect=${effect} submit=${submit}>
      ${(player) => html`
        <${Holdings} player=${player} />
        <${Amount} currency=${player.currency} />
        <${Input} label="Reference" name="reference" required maxlength="128" hint="Your payment provider's. Each moves money only once." />
        <div class="pair">
          <${Input} label="Method (optional)" name="method" maxlength="64" placeholder="card" />
          <${Select} label="When" name="timing" options=${TIMINGS} />
        </div>
      `}
    <//>
  `;
}

const SIGNS = [
  ["1", "Give money"],
  ["-1", "Take money"],
];

const lacks = (player, amount) =>
  amount > available(player) &&
  refusal(`at most ${money(available(player), player.currency)} can be taken`);

const adjustmentEffect = (player, { sign, amount }) =>
  lacks(player, -sign * amount) || balanceAfter(player, sign * amount);

const WHOLE_ID = "Give the whole id of 32 characters. A round’s page and the list of payments can copy it.";

function Adjust({ player: { id } }) {
  async function submit({ sign, amount, ...text }, key, player) {
    const body = { ...filled(text), amount: Number(sign) * readAmount(amount, player.currency) };
    const made = await postFor(player, "adjustments", body, key);
    const change = money(made.amount, made.currency, { signed: true });
    return `The balance was adjusted by ${change}, to ${money(made.balance, made.currency)}.`;
  }
  return html`
    <${Command} label="Adjust" title="Adjust the balance" read=${(signal) => readPlayer(id, signal)}
      effect=${onceTyped(adjustmentEffect)} submit=${submit}>
      ${(player) => html`
        <${Holdings} player=${player} />
        <div class="pair">
          <${Select} label="Direction" name="sign" options=${SIGNS} />
          <${Amount} currency=${player.currency} />
        </div>
        <${Grounds} />
        <${Input} label="Id of the round or payment that it corrects (optional)" name="corrects" pattern="[0-9a-f]{32}"
          title=${WHOLE_ID} hint=${WHOLE_ID} />
      `}
    <//>
  `;
}

const SETTLEMENTS = [
  ["collect", "Collect it"],
  ["write-off", "Write it off"],
];

const settlementEffect = onceTyped((player, { how, amount }) => {
  const shown = (amount) => money(amount, player.currency);
  if (amount > player.debt) return refusal(`the player owes only ${shown(player.debt)}`);
  const debt = `The debt goes from ${shown(player.debt)} to ${shown(player.debt - amount)}.`;
  if (how === "write-off") return `${debt} The house bears the loss.`;
  if (player.wallet) {
    const isShort = player.balance_is_current && amount > player.balance;
    const asked = `The wallet is asked for ${shown(amount)}`;
    return isShort ? { warning: `${asked}, which is more than it has for this player.` } : `${asked}, and nothing changes unless it pays. ${debt}`;
  }
  return lacks(player, amount) || `${debt} ${balanceAfter(player, -amount)}`;
});

function SettleDebt({ player: { id } }) {
  const effect = (player, fields) =>
    player.debt
      ? settlementEffect(player, fields)
      : { nothing: "The debt has already been settled, so nothing changes." };
  async function submit({ amount, ...text }, key, player) {
    const body = { ...filled(text), amount: readAmount(amount, player.currency) };
    const after = await postFor(player, "debt", body, key);
    const debt = after.debt ? `${money(after.debt, after.currency)} is still owed` : "The debt is settled";
    return after.balance_is_current ? `${debt}. ${balanceNow(after)}` : `${debt}.`;
  }
  return html`
    <${Command} label="Settle debt" read=${(signal) => readPlayer(id, signal)} effect=${effect} submit=${submit}>
      ${(player) => html`
        <${Holdings} player=${player} />
        <div class="pair">
          <${Select} label="How" name="how" options=${SETTLEMENTS} />
          <${Amount} currency=${player.currency} />
        </div>
        <${Grounds} />
      `}
    <//>
  `;
}
