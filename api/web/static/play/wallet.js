// What a player is told when their money is in their casino's own wallet.
import { Notice } from "../lib/ui.js";
import { html, useEffect } from "../lib/view.js";
import { cash } from "./bets.js";
import { lookAgain } from "./session.js";
import { state } from "./state.js";

// A shared table's win reaches the wallet a moment after the round. The looks are few, because
// each would keep an idle session alive.
const LOOKS_AFTER_MS = [500, 2000, 6000, 20_000];

export function Owed() {
  const owed = state.account?.owed;
  useEffect(() => {
    const timers = owed ? LOOKS_AFTER_MS.map((delay) => setTimeout(lookAgain, delay)) : [];
    return () => timers.forEach(clearTimeout);
  }, [owed]);
  return (
    owed > 0 &&
    !state.isDealing &&
    html`<${Notice}>
      ${cash(owed)} is on its way to your balance. It stays yours if you leave.${" "}
      <button class="small" onClick=${lookAgain}>Check again</button>
    <//>`
  );
}
