// Lets the player choose the client seed of the next bet, alone or at a shared table.
import { Dialog } from "../lib/dialog.js";
import { Field } from "../lib/ui.js";
import { html, useState } from "../lib/view.js";
import { memory } from "./memory.js";
import { SHARED_TABLE, place } from "./places.js";
import { chooseSeed, chosenSeed } from "./proof.js";
import { ownSeat, state } from "./state.js";

const CLIENT_SEED = /^[A-Za-z0-9_-]{1,64}$/;

export function OwnSeed() {
  const isShared = place() === SHARED_TABLE;
  const { commitment } = isShared ? state.table : state.account;
  // The dialog belongs to one commitment, and goes when the next is made.
  const [openFor, setOpenFor] = useState(null);
  const close = () => setOpenFor(null);
  return html`<button type="button" class="key" onClick=${(event) => event.detail < 2 && setOpenFor(commitment)}>
      Your seed <small>${chosenSeed(commitment) ? "chosen" : "random"}</small>
    </button>
    ${
      openFor === commitment &&
      html`<${SeedForm} commitment=${commitment} isSent=${Boolean(memory.slip || (isShared && ownSeat().bet))} onClose=${close} />`
    }`;
}

function SeedForm({ commitment, isSent, onClose }) {
  const [text, setText] = useState(chosenSeed(commitment) ?? "");
  const isValid = text === "" || CLIENT_SEED.test(text);
  function submit(event) {
    event.preventDefault();
    if (!isValid || isSent) return;
    chooseSeed(commitment, text);
    onClose();
  }
  return html`<${Dialog} title="Your seed" onClose=${onClose}>
    <form class="stack" onSubmit=${submit}>
      <p>The casino has committed to its seed for the next round:</p>
      <code class="digest">${commitment}</code>
      <p>
        Your seed and the casino’s fix every card. Yours serves one round, because the casino
        must not know it before it commits. Choose one that you have not used before.
      </p>
      <${Field} label="Client seed" hint="1 to 64 of A–Z, a–z, 0–9, _ and -. Leave it empty for a random one.">
        <input value=${text} readonly=${isSent} aria-invalid=${!isValid} autocomplete="off" autocapitalize="off" spellcheck=${false} onInput=${(event) => setText(event.target.value)} />
      <//>
      ${!isValid && html`<p class="problem" role="alert">That seed is too long, or has a character that is not allowed.</p>`}
      ${isSent && html`<p role="status">Your bet already carries a seed. Clear the bet to choose another.</p>`}
      <div class="row end">
        <button type="button" onClick=${onClose}>Cancel</button>
        <button class="primary" aria-disabled=${!isValid || isSent}>Use for the next bet</button>
      </div>
    </form>
  <//>`;
}
