// What the player has to be told: a failed check, a lost answer, a refusal, a reality check.
import { Dialog } from "../lib/dialog.js";
import { ActionButton, Facts, Money, Notice } from "../lib/ui.js";
import { html, useState } from "../lib/view.js";
import { cash } from "./bets.js";
import { Receipt } from "./history.js";
import { Deposit } from "./launch.js";
import { memory, remember } from "./memory.js";
import { inWords } from "./refusals.js";
import { api, loadAccount, own } from "./server.js";
import { askAgain, signOut } from "./session.js";
import { state, update, useServerTime } from "./state.js";
import { SessionTime, WhatSigningOutDoes } from "./top_bar.js";
import { Owed } from "./wallet.js";

export function Notices() {
  const { streamLost, refusal } = state;
  return html`
    <${Silence} />
    ${streamLost && html`<${Notice} tone="warn">The table is out of reach, and may have moved on. Its clocks still run. Reconnecting…<//>`}
    ${refusal && html`<${Notice} tone="bad">${inWords(refusal)}${refusal.code === "insufficient-funds" && html`<${Deposit} />`}<//>`}
    <${Owed} />
  `;
}

function Silence() {
  const { unanswered, slowRequests, isOutOfDate, busy } = state;
  const again = html`${" "}<button class="small" onClick=${askAgain}>Ask again</button>`;
  if (unanswered) {
    return html`<${Notice} tone="warn" title="No answer yet">
      The casino may have taken your last move. Asking again cannot make it count twice.${again}
    <//>`;
  }
  if (slowRequests || (isOutOfDate && busy)) return html`<${Notice}>Waiting for the casino…<//>`;
  return (
    isOutOfDate &&
    html`<${Notice} tone="warn" title="The casino cannot be reached">
      Your balance and the table may be out of date.${again}
    <//>`
  );
}

/** It stays, through reloads too, until the player dismisses it. */
export function Alarm() {
  if (!memory.alarm) return null;
  function dismiss() {
    remember({ alarm: null });
    update({});
  }
  return html`<section class="alarm" role="alert">
    <h2>A round failed the fairness check</h2>
    <p>${memory.alarm.reason} Stop playing, keep the receipt and tell the casino.</p>
    <p>Round <code>${memory.alarm.round}</code></p>
    <div class="row">
      <${Receipt} roundId=${memory.alarm.round} /><button class="small" onClick=${dismiss}>Dismiss</button>
    </div>
  </section>`;
}

/** It waits for an open round to end. Escape only brings it back: the player has to choose. */
export function RealityCheck() {
  const [escapes, setEscapes] = useState(0);
  const now = useServerTime();
  const { visit, account } = state;
  const isDue = visit.reality_check_due || now >= Date.parse(visit.reality_check_at);
  if (!isDue || account.open_round || state.busy) return null;

  async function carryOn() {
    await api.post(own("/reality-check"));
    update({ refusal: null });
    await loadAccount();
  }
  const facts = [
    ["Time at play", html`<${SessionTime} />`],
    ["Net position", html`<${Money} amount=${visit.net} currency=${visit.currency} signed />`],
    ["Staked", cash(visit.staked)],
    ["Paid back", cash(visit.paid)],
  ];
  return html`<${Dialog} key=${escapes} title="Reality check" onClose=${() => setEscapes(escapes + 1)}>
    <div class="stack">
      <p>This is your session so far. Would you like to take a break?</p>
      <${Facts} facts=${facts} />
      ${visit.may_choose_reality_check && html`<p>You can choose how often you see this at the foot of the lobby.</p>`}
      <${WhatSigningOutDoes} />
      <div class="row end">
        <${ActionButton} act=${signOut}>Stop and sign out<//>
        <${ActionButton} act=${carryOn}>Keep playing<//>
      </div>
    </div>
  <//>`;
}
