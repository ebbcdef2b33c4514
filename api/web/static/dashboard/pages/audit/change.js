// A significant event in words, for its own list and for the audit trail alike.
import { shortId, words } from "../../../lib/format.js";
import { withReadableTimes } from "../../../lib/time.js";
import { Prose } from "../../../lib/ui.js";
import { html } from "../../../lib/view.js";
import { PlayerLink, RoundLink } from "../../parts.js";
import { gameTitle } from "../../session.js";
import { Typed } from "../records/forms.js";

const ID = /^[0-9a-f]{32}$/;
const NOUNS = [
  [/^key-/, "Key"],
  [/deposit|withdrawal/, "Payment"],
  [/^sign-(in|out)/, "Sign-in"],
  [/^adjustment/, "Corrects"],
  [/^approval/, "Request"],
  [/^outage/, "Server run"],
  [/^incident/, "Incident"],
];
// Their reason is the server's own sentence. Any other was typed, and is shown as it is.
const WORDED_BY_THE_SERVER = ["signer-stopped", "verification-failed", "sign-in-failed", "program-check-failed"];

// By how a kind begins, since a test account's has a suffix.
const NAMES = {
  "void-settled": "void of a settled round",
  "transfer-settled": "transfer settled by hand",
  "deposit-reinstated": "chargeback won back",
  "large-opening-balance": "large imported balance",
  status: "status changed",
  person: "person changed",
  "test-account": "test account opened",
};
// What the server puts where a reason would be.
const MISSING = { "(erased)": "This text has been erased", "(not available)": "This text is not available here" };
const ERASABLE = ["limit", "exclusion", "status", "sign-in"];
// These subjects only repeat the kind.
const PLAIN_SUBJECTS = ["exclusion", "reality check", "status"];

export function kindName({ kind, after }) {
  if (kind === "switch") return after === "off" ? "Play stopped" : "Play resumed";
  if (["start", "stop"].includes(kind)) return `Server ${kind}`;
  const [name] = kind.split(" ");
  return words(kind.replace(name, NAMES[name] ?? name));
}

export function Why({ event: { kind, reason } }) {
  if (ERASABLE.includes(kind) && Object.hasOwn(MISSING, reason)) return html`<em class="muted">${MISSING[reason]}</em>`;
  return WORDED_BY_THE_SERVER.includes(kind)
    ? html`<span class="typed"><${Prose} text=${reason} /></span>`
    : html`<${Typed} text=${reason} />`;
}

const CARRIED = /, as on account ([0-9a-f]{32})$/;

/** "Before → after". A person's id was typed, and stays as it is. */
export function BeforeAndAfter({ event: { kind, before, after } }) {
  const change = [before, after].filter(Boolean).join(" → ");
  if (kind === "person") return html`<${Typed} text=${change} />`;
  const [, source] = CARRIED.exec(change) ?? [];
  const carried = source && html`, carried over from the account <${PlayerLink} id=${source} />`;
  return html`<${Typed} text=${withReadableTimes(change.replace(CARRIED, ""))} />${carried}`;
}

/** Such as "admin: night desk (…1a2b3c4d)". */
export const withShortIds = (text) => text.replace(/\b[0-9a-f]{32}\b/g, shortId);

function Subject({ event: { kind, subject, player, external_id: name } }) {
  if (kind === "switch") {
    const [scope, target] = subject.split(" ");
    if (scope === "player") return html`Player <${PlayerLink} id=${target} name=${name} />`;
    return target ? html`<a href="/games/${target}">${gameTitle(target)}</a>` : "All games";
  }
  if (/^(void|large-win|large-wager)/.test(kind)) {
    return html`Round <${RoundLink} id=${subject} player=${player} />`;
  }
  if (kind.startsWith("transfer-")) {
    return html`Transfer <a href="/wallets/transfers?id=${subject}" title=${subject}><code>${shortId(subject)}</code></a>`;
  }
  if (!ID.test(subject)) return html`<${Typed} text=${subject} />`;
  const [, noun] = NOUNS.find(([pattern]) => pattern.test(kind)) ?? [];
  return html`${noun} <a href="/audit?subject=${subject}" title="All commands about this"><code>${shortId(subject)}</code></a>`;
}

/** What it was about, how that changed, and why. */
export function Change({ event }) {
  const { kind, subject, reason, before, after } = event;
  const isChange = kind !== "switch" && Boolean(before || after);
  const isNamed = subject && !PLAIN_SUBJECTS.includes(subject);
  return html`
    <div class="change">
      ${isNamed && html`<${Subject} event=${event} />`}${isNamed && isChange && ": "}
      ${isChange && html`<${BeforeAndAfter} event=${event} />`}
    </div>
    ${reason && html`<div>${kind !== "sign-in" && html`<span class="muted">Why: </span>`}<${Why} event=${event} /></div>`}
  `;
}
