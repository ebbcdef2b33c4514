// `onDone` is given a sentence that says what was done.
import { Command } from "../../../lib/dialog.js";
import { money, words } from "../../../lib/format.js";
import { zonedTime } from "../../../lib/time.js";
import { Notice } from "../../../lib/ui.js";
import { html, useState } from "../../../lib/view.js";
import { api } from "../../session.js";
import {
  Amount,
  filled,
  Grounds,
  inMajorUnits,
  Input,
  readAmount,
  Reason,
  Select,
} from "../records/forms.js";

const named = (...values) => values.map((value) => [value, words(value)]);

const PARTIES = [
  ["player", "The player"],
  ["operator", "The operator"],
];

const AskedBy = () =>
  html`<${Select} label="Asked for by" name="requested_by" options=${PARTIES} />`;

export function SetLimit({ player: { id, currency }, onDone }) {
  async function submit({ amount, ...text }, key) {
    const body = {
      ...filled(text),
      amount: amount.trim() ? readAmount(amount, currency, 0) : null,
    };
    const limit = await api
      .put(`/v1/players/${id}/limits`, body, key)
      .catch(inMajorUnits(currency));
    const waiting = limit.waiting.find((each) => each.requested_by === body.requested_by);
    if (waiting) return `That is looser, so it waits until ${zonedTime(waiting.effective_at)}.`;
    const inForce = limit.amount === null ? "not set" : money(limit.amount, currency);
    return `The ${limit.kind} limit for a ${limit.period} is ${inForce}.`;
  }
  return html`
    <${Command} label="Set a limit" submit=${submit} onDone=${onDone}>
      <p>A tighter limit applies at once. A looser one waits 24 hours.</p>
      <div class="pair">
        <${Select} label="On" name="kind" options=${named("deposit", "stake", "loss")} />
        <${Select} label="In any" name="period" options=${named("day", "week", "month")} />
      </div>
      <${Amount} currency=${currency} required=${false} placeholder="No limit" hint="Leave it empty to remove the limit." />
      <${AskedBy} />
      <${Reason} required=${false} />
    <//>
  `;
}

const TERMS = [
  ["days", "Fixed"],
  ["indefinite", "Indefinite"],
];

function Term() {
  const [term, setTerm] = useState("days");
  return html`
    <div class="pair">
      <div class="field" onChange=${(event) => setTerm(event.target.value)}>
        <${Select} label="Term" name="term" options=${TERMS} />
      </div>
      <${Input} label="Days" name="days" type="number" min="1" max="36500" required disabled=${term !== "days"} />
    </div>
  `;
}

export function Exclude({ player, lengthens, onDone }) {
  async function submit({ term, days, ...text }, key) {
    const length = term === "days" ? { days: Number(days) } : { indefinite: true };
    await api.post(`/v1/players/${player.id}/exclusions`, { ...filled(text), ...length }, key);
    return "The exclusion is in force.";
  }
  return html`
    <${Command} label=${lengthens ? "Lengthen" : "Exclude"} title="Exclude the player" class="danger" danger submit=${submit} onDone=${onDone}>
      <${Notice} tone="warn">It stops deposits and new rounds from now. No one can shorten it afterwards.<//>
      <${Term} />
      <${AskedBy} />
      <${Reason} required=${false} />
    <//>
  `;
}

export function EndExclusion({ player, exclusion, onDone }) {
  async function submit(fields, key) {
    await api.post(`/v1/players/${player.id}/exclusions/end`, filled(fields), key);
    return "The exclusion has ended.";
  }
  return html`
    <${Command} label="End the exclusion" submit=${submit} onDone=${onDone}>
      <p>It may be ended from ${zonedTime(exclusion.may_end_at)}.</p>
      <${Grounds} />
    <//>
  `;
}

/** `enabled` is what play will be afterwards. */
export function SwitchPlay({ player, enabled, onDone }) {
  async function submit({ reason }, key) {
    await api.put("/v1/switches", { scope: "player", target: player.id, enabled, reason }, key);
    return enabled ? "Play is resumed." : "Play is stopped.";
  }
  return html`
    <${Command} label=${enabled ? "Resume play" : "Stop play"} danger=${!enabled} submit=${submit} onDone=${onDone}>
      <p>${enabled ? "The player may begin rounds again." : "No new round may begin. An open one may finish, and payments go on."}</p>
      <${Reason} />
    <//>
  `;
}
