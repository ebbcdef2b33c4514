// The player, the operator and the house each have their own limit, and the strictest holds.
import { Command } from "../../../lib/dialog.js";
import { money, parseMoney, words } from "../../../lib/format.js";
import { zonedTime } from "../../../lib/time.js";
import { html } from "../../../lib/view.js";
import { api, may } from "../../session.js";
import { Amount, filled, inMajorUnits, readAmount, Reason, Select } from "../records/forms.js";
import { readLimits, readTerms } from "./account.js";

export const SETTERS = ["player", "operator", "house"];

const PARTIES = [
  ["player", "The player"],
  ["operator", "The operator"],
];

export const AskedBy = () =>
  html`<${Select} label="Asked for by" name="requested_by" options=${PARTIES} />`;

/** How the limit that a form is about stands for the party who asks. A missing amount is null. */
function standingOf(limits, { kind, period, requested_by: party }) {
  const limit = limits.find((each) => each.kind === kind && each.period === period);
  const amountOf = (setter) => limit?.[`${setter}_limit`] ?? null;
  const others = SETTERS.filter((setter) => setter !== party && amountOf(setter) !== null);
  const [strictest] = others.sort((one, other) => amountOf(one) - amountOf(other));
  return {
    name: `The ${party}'s ${kind} limit for a ${period}`,
    own: amountOf(party),
    waiting: limit?.waiting.find((each) => each.requested_by === party),
    other: strictest && { setter: strictest, amount: amountOf(strictest) },
  };
}

const change = (amount, currency) =>
  amount === null ? "ends" : `becomes ${money(amount, currency)}`;

export function whenItApplies({ effective_at: at, needs_confirmation: needsConfirmation, may_confirm: mayConfirm }) {
  if (!needsConfirmation) return `at ${zonedTime(at)}`;
  return `if the player confirms it, which they can do ${mayConfirm ? "now" : `from ${zonedTime(at)}`}`;
}

function inWords({ name, own, waiting }, currency) {
  const now = `${name} is ${own === null ? "not set" : money(own, currency)}`;
  if (!waiting) return now;
  if (waiting.needs_confirmation) return `${now}, and ${change(waiting.amount, currency)} ${whenItApplies(waiting)}`;
  return `${now} until ${zonedTime(waiting.effective_at)}, and then ${change(waiting.amount, currency)}`;
}

/** It becomes a warning if someone else's limit is what will hold instead of `amount`. */
function besideOthers(text, { other }, amount, currency) {
  if (!other || (amount !== null && amount <= other.amount)) return text;
  const stays = `The ${other.setter}'s limit of ${money(other.amount, currency)} stays in force.`;
  return { warning: `${text} ${stays}` };
}

function limitEffect(standing, amount, currency, needsConfirmation) {
  const { name, own, waiting } = standing;
  const told = (text) => besideOthers(text, standing, amount, currency);
  if (waiting?.may_confirm && amount === waiting.amount) {
    return may("confirm_limit")
      ? { warning: `This confirms the change for the player: do it only if they have just said so. ${name} ${change(amount, currency)} at once.` }
      : { nothing: "Only the player can confirm this change, in the games or on your site." };
  }
  if (amount === (waiting ? waiting.amount : own)) {
    const text = told(`${inWords(standing, currency)}, so nothing changes.`);
    return { nothing: text.warning ?? text };
  }
  const dropped = waiting ? " The change that was waiting is dropped." : "";
  if (amount === own) return told(`${name} stays ${money(own, currency)}.${dropped}`);
  if (own === null || (amount !== null && amount < own)) {
    return told(`${name} ${change(amount, currency)} at once.${dropped}`);
  }
  const stays = `${name} stays ${money(own, currency)} for 24 hours`;
  return told(`${stays}, and then ${change(amount, currency)}${needsConfirmation ? " if the player confirms it" : ""}.${dropped}`);
}

const named = (...values) => values.map((value) => [value, words(value)]);

export function SetLimit({ player: { id, currency } }) {
  const read = (signal) => Promise.all([readLimits(id, signal), readTerms(signal)]);
  function effect([limits, terms], fields) {
    const isEmpty = !fields.amount.trim();
    const amount = isEmpty ? null : parseMoney(fields.amount, currency);
    const isReadable = isEmpty || (amount !== null && amount >= 0);
    const needsConfirmation = terms.confirm_raised_limits && fields.requested_by === "player";
    return isReadable && limitEffect(standingOf(limits, fields), amount, currency, needsConfirmation);
  }
  async function submit({ amount: typed, ...text }, key) {
    const amount = typed.trim() ? readAmount(typed, currency, 0) : null;
    const limit = await api
      .put(`/v1/players/${id}/limits`, { ...filled(text), amount }, key)
      .catch(inMajorUnits(currency));
    const standing = standingOf([limit], text);
    return besideOthers(`${inWords(standing, currency)}.`, standing, amount, currency);
  }
  return html`
    <${Command} label="Set a limit" read=${read} effect=${effect} submit=${submit}>
      <p>A tighter limit applies at once. A looser one waits 24 hours.</p>
      <div class="pair">
        <${Select} label="On" name="kind" options=${named("deposit", "stake", "loss")} />
        <${Select} label="In any" name="period" options=${named("day", "week", "month")} />
      </div>
      <${Amount} currency=${currency} required=${false} placeholder="No limit" hint="Leave it empty to remove the limit." />
      <${AskedBy} />
      <${Reason} required=${false} erasable />
    <//>
  `;
}
