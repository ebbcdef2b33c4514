import { Command } from "../../../lib/dialog.js";
import { zonedTime } from "../../../lib/time.js";
import { html, useState } from "../../../lib/view.js";
import { api, loadCaller } from "../../session.js";
import { filled, Grounds, Input, Reason, Select } from "../records/forms.js";
import { awaitsRequest, exclusionOrigin, exclusionTerm, isOperators, otherAccounts, readExclusion, readLinked, readTerms } from "./account.js";
import { AskedBy } from "./limit_command.js";
import { refusal } from "./money_commands.js";

const DAY_MS = 86_400_000;
const MOST_DAYS = 36_500;

/** Terms count from the server's time, and this browser's clock may differ. */
const reader = (id) => async (signal) => {
  const [exclusion, others, me, terms] = await Promise.all([readExclusion(id, signal), readLinked(id, signal), loadCaller(signal), readTerms(signal)]);
  return { exclusion, others, terms, now: Date.parse(me.now) };
};

const Shared = ({ others }) =>
  others.length > 0 && html`<p>This acts on the person’s ${otherAccounts(others)} too.</p>`;

const BENEATH = "The player’s own wish is kept beneath the operator’s exclusion, and holds if that is withdrawn.";

const goesBeneath = (exclusion, party) => exclusion && isOperators(exclusion) && party === "player";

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
      <${Input} label="Days from now" name="days" type="number" min="1" max=${MOST_DAYS} required disabled=${term !== "days"} />
    </div>
  `;
}

function gainInWords(ms) {
  const days = Math.round(ms / DAY_MS);
  return ms < DAY_MS ? "less than a day" : days === 1 ? "1 day" : `${days} days`;
}

const SELF_EXCLUSION =
  "That is a self-exclusion. It lasts that long and at least six months, and then until the player has asked to return and waited a day.";

/** What a jurisdiction with self-exclusions does differently, if anything. */
function effectUnderTerms({ exclusion, now, terms: { self_exclusion_days: least } }, { term, days, requested_by: party }) {
  const isFixed = term === "days";
  if (isFixed && !(days >= 1 && days <= MOST_DAYS)) return null;
  if (least && party === "player" && (!isFixed || days >= least)) return SELF_EXCLUSION;
  const until = now + days * DAY_MS;
  const isShorter = isFixed && exclusion && (exclusion.indefinite || until < Date.parse(exclusion.until));
  if (awaitsRequest(exclusion) || (least && isShorter)) {
    return `It runs ${isFixed ? `until ${zonedTime(until)}` : "until an admin ends it"}, beside the exclusion that holds now, and shortens nothing.`;
  }
  return least && party === "player" && !exclusion && `That is a time-out. It ends by itself at ${zonedTime(until)}.`;
}

const exclusionEffect = (facts, fields) => effectUnderTerms(facts, fields) || usualEffect(facts, fields);

function usualEffect({ exclusion, now }, { term, days: typed, requested_by: party }) {
  if (exclusion?.indefinite) {
    if (goesBeneath(exclusion, party)) return BENEATH;
    return { nothing: "The player is already excluded indefinitely, so nothing changes." };
  }
  if (term === "indefinite") {
    return "The player will be excluded indefinitely. Only an admin can end that, after a minimum term.";
  }
  const days = Number(typed);
  if (!(days >= 1 && days <= MOST_DAYS)) return null;
  const until = now + days * DAY_MS;
  if (!exclusion) return `The player will be excluded until ${zonedTime(until)}.`;

  const end = Date.parse(exclusion.until);
  if (until - end >= DAY_MS) {
    return `That adds ${gainInWords(until - end)}: it will last until ${zonedTime(until)}.`;
  }
  if (until < end && goesBeneath(exclusion, party)) return `That adds no time. ${BENEATH}`;
  const enough = Math.ceil((end - now) / DAY_MS) + days;
  const advice = `Days count from now: to add ${gainInWords(days * DAY_MS)}, enter ${enough}`;
  return until < end
    ? refusal(`it would shorten the exclusion. ${advice}`)
    : { warning: `That adds less than a day. ${advice}.` };
}

export function Exclude({ player: { id }, exclusion: running }) {
  const label = running?.indefinite && !awaitsRequest(running) ? "Add the player’s own" : running ? "Lengthen" : "Exclude";
  async function submit({ term, days, ...text }, key, { exclusion: before }) {
    const length = term === "days" ? { days: Number(days) } : { indefinite: true };
    const after = await api.post(`/v1/players/${id}/exclusions`, { ...filled(text), ...length }, key);
    const state = `The player is excluded ${exclusionTerm(after)}.`;
    const isSameTerm = before?.until === after.until;
    if (isSameTerm && goesBeneath(before, text.requested_by)) return `${state} ${BENEATH}`;
    if (!before?.until || !after.until) return state;
    const gain = Date.parse(after.until) - Date.parse(before.until);
    if (!gain) return { nothing: `That added no time. ${state}` };
    const told = `That added ${gainInWords(gain)}. ${state}`;
    return gain < DAY_MS ? { warning: told } : told;
  }
  return html`
    <${Command} label=${label} title="Exclude the player" class="danger" danger
      read=${reader(id)} effect=${exclusionEffect} submit=${submit}>
      ${({ exclusion, others }) => html`
        <p>
          ${exclusion ? `The player is excluded ${exclusionTerm(exclusion)}.` : "It stops deposits and new rounds at once."}
          ${" "}<strong>No one can shorten it afterwards.</strong> An admin can withdraw it only if the operator asked for it.
        </p>
        <${Shared} others=${others} />
        <${Term} />
        <${AskedBy} />
        <${Reason} required=${false} erasable />
      `}
    <//>
  `;
}

function endingEffect({ exclusion, now }) {
  if (!exclusion) return { nothing: "The player is no longer excluded, so nothing changes." };
  const from = exclusion.may_end_at ?? exclusion.until;
  return now < Date.parse(from)
    ? refusal(`it may be ended only from ${zonedTime(from)}`)
    : "The exclusion ends at once. The player's limits stay as they are.";
}

export function EndExclusion({ player: { id } }) {
  async function submit(fields, key) {
    await api.post(`/v1/players/${id}/exclusions/end`, filled(fields), key);
    return "The exclusion has ended.";
  }
  return html`
    <${Command} label="End the exclusion" read=${reader(id)} effect=${endingEffect} submit=${submit}>
      ${({ others }) => html`<${Shared} others=${others} /><${Grounds} />`}
    <//>
  `;
}

function withdrawalEffect({ exclusion }) {
  if (!exclusion) return { nothing: "The player is no longer excluded, so nothing changes." };
  if (!exclusion.withdrawable) return { nothing: `${exclusionOrigin(exclusion)}, so it can never be withdrawn.` };
  if (!isOperators(exclusion)) return `Only the time that the operator added goes. The player stays excluded ${exclusionTerm(exclusion)}.`;
  return {
    warning: `The exclusion that holds ${exclusionTerm(exclusion)} goes at once. Any other beneath it holds again; if there is none, the player is no longer excluded.`,
  };
}

export function WithdrawExclusion({ player: { id } }) {
  async function submit(fields, key) {
    await api.post(`/v1/players/${id}/exclusions/withdraw`, filled(fields), key);
    const done = "The exclusion is withdrawn.";
    const tell = (left) =>
      left
        ? { warning: `${done} The player is still excluded ${exclusionTerm(left)}, by another. ${exclusionOrigin(left)}.` }
        : `${done} The player is no longer excluded.`;
    // It has been withdrawn, so a failure to read must not look like its own.
    return readExclusion(id).then(tell, () => ({ warning: `${done} Whether another holds could not be read.` }));
  }
  return html`
    <${Command} label="Withdraw the exclusion" danger read=${reader(id)} effect=${withdrawalEffect} submit=${submit}>
      ${({ others }) => html`
        <p>This is only for an exclusion that staff put on the wrong customer. It is recorded as a significant event.</p>
        <${Shared} others=${others} />
        <${Grounds} />
      `}
    <//>
  `;
}
