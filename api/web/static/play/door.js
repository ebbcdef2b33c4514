import { PlayingCard } from "../felt/card.js";
import { useAction } from "../lib/loading.js";
import { Field, Notice } from "../lib/ui.js";
import { classes, html } from "../lib/view.js";
import { BackToSite } from "./launch.js";
import { memory } from "./memory.js";
import { inWords } from "./refusals.js";
import { enter, enterAsGuest } from "./session.js";
import { state } from "./state.js";

export const Fan = ({ cards }) =>
  html`<span class="fan" aria-hidden="true">
    ${cards.map(
      (card, index) =>
        html`<span style=${{ "--turn": index - (cards.length - 1) / 2 }}><${PlayingCard} card=${card} /></span>`,
    )}
  </span>`;

export function Door() {
  const guest = useAction(enterAsGuest);
  function submit(event) {
    event.preventDefault();
    enter(new FormData(event.currentTarget).get("token").trim());
  }
  return html`<main class="door card">
    <div class="cloth"><${Fan} cards=${["Ts", "Jh", "Qc", "Kd", "As"]} /></div>
    <div class="stack">
      <div>
        <h1>Take a seat</h1>
        <p class="muted">Blackjack, baccarat and poker. Your browser checks every shuffle.</p>
      </div>
      ${state.refusal && html`<${Notice} tone=${state.refusal.code === "signed-out" ? "info" : "warn"}>${inWords(state.refusal)}<//>`}
      <${BackToSite} />
      <button class=${classes(!memory.site?.back && "primary", "large")} aria-busy=${guest.busy} onClick=${() => guest.run()}>Play for fun</button>
      <form class="with-button" onSubmit=${submit}>
        <${Field} label="Or play for money, with your session token">
          <input name="token" type="password" autocomplete="off" required maxlength="512" />
        <//>
        <button>Enter</button>
      </form>
    </div>
  </main>`;
}
