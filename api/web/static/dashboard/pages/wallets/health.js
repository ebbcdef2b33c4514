import { withQuery } from "../../../lib/api.js";
import { count, money } from "../../../lib/format.js";
import { zonedTime } from "../../../lib/time.js";
import { Badge, Card, Facts, Notice } from "../../../lib/ui.js";
import { html } from "../../../lib/view.js";
import { may } from "../../session.js";
import { Typed } from "../records/forms.js";
import { RetryAll } from "./commands.js";

// Nothing calls a wallet while nobody plays, so "ok" cannot promise that it is up.
const STATUSES = {
  ok: ["No known fault", "good"],
  stuck: ["Needs an admin", "warn"],
  unavailable: ["Not answering", "bad"],
  "not-configured": ["Not in the settings", "bad"],
};

function Trouble({ wallet: { status, last_failure: failure } }) {
  if (status === "not-configured") {
    return html`<${Notice} tone="warn">Its players cannot bet, and nothing is sent to it, until it is back in <code>pitledger.toml</code>.<//>`;
  }
  return (
    status === "unavailable" &&
    html`<${Notice} tone="warn">
      Stakes that it does not answer are refused. Pending transfers are sent again until it answers.
      ${failure && html`<p>The last failure: <${Typed} text=${failure} />.</p>`}
    <//>`
  );
}

export function WalletHealth({ wallet }) {
  const { name, protocol, url, status, pending_since: since, last_answer_at: answered } = wallet;
  const [label, tone] = STATUSES[status];
  const owed = wallet.owed.map(({ amount, currency }) => html`<div class="money">${money(amount, currency)}</div>`);
  const facts = [
    ["Real money owed", owed.length ? owed : "Nothing"],
    ["Pending", count(wallet.pending)],
    ["Refused", count(wallet.refused)],
    ["Held since a restore", count(wallet.held)],
    since && ["Pending since", zonedTime(since)],
    ["Last took a transfer", answered ? zonedTime(answered) : "Never"],
  ];
  const canRetry = protocol && wallet.refused + wallet.held > 0 && may("retry_wallet");
  const actions = html`<${Badge} tone=${tone}>${label}<//>${canRetry && html`<${RetryAll} wallet=${wallet} />`}`;
  return html`
    <${Card} title=${name} actions=${actions}>
      <div class="stack">
        <${Trouble} wallet=${wallet} />
        <${Facts} facts=${facts} />
        <small>
          ${url && html`<${Typed} text=${url} /> · ${protocol} · `}
          <a href=${withQuery("/wallets/transfers", { wallet: name })}>Its transfers</a>
        </small>
      </div>
    <//>
  `;
}
