// What stays in view wherever the player is: the balance, the time at play and the net position.
import { Icon } from "../lib/icons.js";
import { switchTheme } from "../lib/theme.js";
import { Badge, Money } from "../lib/ui.js";
import { html, useState } from "../lib/view.js";
import { History } from "./history.js";
import { perform, signOut } from "./session.js";
import { state, useServerTime } from "./state.js";

export function SessionTime() {
  const elapsed = Math.max(0, useServerTime() - Date.parse(state.visit.began_at));
  const seconds = Math.floor(elapsed / 1000);
  const padded = (part) => String(Math.floor(part) % 60).padStart(2, "0");
  return html`<time>${Math.floor(seconds / 3600)}:${padded(seconds / 60)}:${padded(seconds)}</time>`;
}

const Figure = ({ label, children }) =>
  html`<div role="group" aria-label=${label}><small>${label}</small><strong>${children}</strong></div>`;

export function TopBar() {
  const [showHistory, setShowHistory] = useState(false);
  const { balance, currency, mode } = state.account;
  return html`<header class="top-bar">
    <div class="row">
      <a class="brand" href="#"><img src="/static/icon.svg" alt="" />Lobby</a>
      ${mode === "fun" ? html`<${Badge} tone="info">Play money<//>` : html`<${Badge} tone="warn">Real money<//>`}
    </div>
    <div class="figures">
      <${Figure} label="Balance"><${Money} amount=${balance} currency=${currency} /><//>
      <${Figure} label="Net position"><${Money} amount=${state.visit.net} currency=${currency} signed /><//>
      <${Figure} label="Session time"><${SessionTime} /><//>
    </div>
    <div class="tools">
      <button class="quiet" onClick=${() => setShowHistory(true)}>History</button>
      <button class="quiet" aria-label="Light or dark" title="Light or dark" onClick=${switchTheme}><${Icon} name="theme" /></button>
      <button class="quiet" aria-label="Sign out" title="Sign out" onClick=${() => perform(signOut)}><${Icon} name="leave" /></button>
    </div>
    ${showHistory && html`<${History} onClose=${() => setShowHistory(false)} />`}
  </header>`;
}
