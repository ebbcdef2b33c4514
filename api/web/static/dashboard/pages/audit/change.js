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
];
// Their reason is the server's own sentence. Any other was typed, and is shown as it is.
const WORDED_BY_THE_SERVER = ["signer-stopped", "verification-failed", "sign-in-failed"];

export function kindName({ kind, after }) {
  if (kind === "switch") return after === "off" ? "Play stopped" : "Play resumed";
  if (["start", "stop"].includes(kind)) return `Server ${kind}`;
  const named = kind.replace("void-settled", "void of a settled round");
  return words(named.replace("transfer-settled", "transfer settled by hand"));
}

export const Why = ({ event: { kind, reason } }) =>
  WORDED_BY_THE_SERVER.includes(kind)
    ? html`<span class="typed"><${Prose} text=${reason} /></span>`
    : html`<${Typed} text=${reason} />`;

/** Such as "admin: night desk (…1a2b3c4d)". */
export const withShortIds = (text) => text.replace(/\b[0-9a-f]{32}\b/g, shortId);

function Subject({ event: { kind, subject, player, external_id: name } }) {
  if (kind === "switch") {
    const [scope, target] = subject.split(" ");
    if (scope === "player") return html`Player <${PlayerLink} id=${target} name=${name} />`;
    return target ? html`<a href="/games/${target}">${gameTitle(target)}</a>` : "All games";
  }
  if (/^(void|large-win)/.test(kind)) {
    return html`Round <${RoundLink} id=${subject} player=${player} />`;
  }
  if (kind.startsWith("transfer-")) {
    return html`Transfer <a href="/wallets/transfers?player=${player}" title=${subject}><code>${shortId(subject)}</code></a>`;
  }
  if (!ID.test(subject)) return html`<${Typed} text=${subject} />`;
  const [, noun] = NOUNS.find(([pattern]) => pattern.test(kind)) ?? [];
  return html`${noun} <a href="/audit?subject=${subject}" title="All commands about this"><code>${shortId(subject)}</code></a>`;
}

/** What it was about, how that changed, and why. */
export function Change({ event }) {
  const { kind, subject, reason, before, after } = event;
  const change = kind === "switch" ? "" : [before, after].filter(Boolean).join(" → ");
  const isNamed = subject && subject !== "exclusion";
  return html`
    <div class="change">
      ${isNamed && html`<${Subject} event=${event} />`}${isNamed && change && ": "}
      ${change && html`<${Typed} text=${withReadableTimes(change)} />`}
    </div>
    ${reason && html`<div><span class="muted">Why: </span><${Why} event=${event} /></div>`}
  `;
}
