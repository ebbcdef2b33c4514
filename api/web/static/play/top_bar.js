// What stays in view wherever the player is: the balance, the time at play and the net position.
import { Dialog } from "../lib/dialog.js";
import { Icon } from "../lib/icons.js";
import { switchTheme } from "../lib/theme.js";
import { ActionButton, Badge, Money } from "../lib/ui.js";
import { classes, html, useState } from "../lib/view.js";
import { cash } from "./bets.js";
import { History } from "./history.js";
import { BackInBar } from "./launch.js";
import { historyShown, showHistory } from "./places.js";
import { signOut } from "./session.js";
import { state, useServerTime } from "./state.js";

export function SessionTime() {
  const elapsed = Math.max(0, useServerTime() - Date.parse(state.visit.began_at));
  const seconds = Math.floor(elapsed / 1000);
  const padded = (part) => String(Math.floor(part) % 60).padStart(2, "0");
  return html`<time>${Math.floor(seconds / 3600)}:${padded(seconds / 60)}:${padded(seconds)}</time>`;
}

const Figure = ({ label, unsure, children }) =>
  html`<div role="group" aria-label=${label} class=${classes(unsure && "unsure")}>
    <small>${unsure ? `Last known ${label.toLowerCase()}` : label}</small><strong>${children}</strong>
  </div>`;

export function WhatSigningOutDoes() {
  const { mode, balance, open_round: openRound } = state.account;
  if (mode === "fun") {
    return html`<p>A guest cannot sign in again. If you sign out, your ${cash(balance)} of play money and your history are gone.</p>`;
  }
  return html`<p>
    If you sign out, your balance is kept. To come back, open the games from your casino’s site.
    ${openRound && " The house finishes your open round if you do not come back in time."}
  </p>`;
}

function SignOut() {
  const [isAsking, setAsking] = useState(false);
  const stay = () => setAsking(false);
  return html`<button class="quiet" onClick=${() => setAsking(true)}>Sign out</button>
    ${
      isAsking &&
      html`<${Dialog} title="Sign out?" onClose=${stay}>
        <div class="stack">
          <${WhatSigningOutDoes} />
          <div class="row end">
            <button onClick=${stay}>Stay</button>
            <${ActionButton} act=${signOut} class="danger">Sign out<//>
          </div>
        </div>
      <//>`
    }`;
}

export function TopBar() {
  const unsure = state.isOutOfDate || (state.busy && state.slowRequests > 0);
  const { balance, currency, mode, balance_is_current: isCurrent } = state.account;
  // A wallet that has never stated a balance has a zero in its place.
  const known = isCurrent || balance ? balance : null;
  return html`<header class="top-bar">
    <div class="row">
      <${BackInBar} />
      <a class="brand" href="#"><img src="/static/icon.svg" alt="" />Lobby</a>
      ${mode === "fun" ? html`<${Badge} tone="info">Play money<//>` : html`<${Badge} tone="warn">Real money<//>`}
    </div>
    <div class="figures">
      <${Figure} label="Balance" unsure=${unsure || !isCurrent}><${Money} amount=${known} currency=${currency} /><//>
      <${Figure} label="Net position" unsure=${unsure}><${Money} amount=${state.visit.net} currency=${currency} signed /><//>
      <${Figure} label="Session time"><${SessionTime} /><//>
    </div>
    <div class="tools">
      <button class="quiet" onClick=${() => showHistory("")}>History</button>
      <button class="quiet" aria-label="Light or dark" title="Light or dark" onClick=${switchTheme}><${Icon} name="theme" /></button>
      <${SignOut} />
    </div>
    ${historyShown() !== null && html`<${History} />`}
  </header>`;
}
