// An exclusion in a player's words, and the way back from a self-exclusion.
import { Dialog } from "../lib/dialog.js";
import { zonedTime } from "../lib/time.js";
import { ActionButton } from "../lib/ui.js";
import { html, useState } from "../lib/view.js";
import { api, own } from "./server.js";

export function exclusionInWords({ kind, until, may_end_at: term, returns_at: returnsAt, may_ask_to_return: mayAsk }) {
  if (returnsAt && until) return `You have asked to return. You stay excluded from play until ${zonedTime(until)}.`;
  if (kind === "time-out") return `You are excluded from play until ${zonedTime(until)}, when your time-out ends.`;
  if (until) return `You are excluded from play until ${zonedTime(until)}.`;
  if (kind !== "self-exclusion") return "You are excluded from play with no end date.";
  return mayAsk
    ? "You chose to exclude yourself from play. That goes on unless you ask to return."
    : `You chose to exclude yourself from play. That lasts until at least ${zonedTime(term)}, and goes on after that unless you ask to return.`;
}

export function AskToReturn({ onAsked }) {
  const [isAsking, setAsking] = useState(false);
  const stay = () => setAsking(false);
  async function ask() {
    await api.post(own("/exclusions/return"));
    stay();
    onAsked();
  }
  return html`${" "}<button class="small" onClick=${() => setAsking(true)}>Ask to return</button>
    ${
      isAsking &&
      html`<${Dialog} title="Ask to return?" onClose=${stay}>
        <div class="stack">
          <p>If you ask, your self-exclusion ends 24 hours later. If you change your mind, you can exclude yourself again on your casino’s site.</p>
          <p>To stay excluded, you need do nothing.</p>
          <div class="row end">
            <button onClick=${stay}>Stay excluded</button>
            <${ActionButton} act=${ask}>Ask to return<//>
          </div>
        </div>
      <//>`
    }`;
}
