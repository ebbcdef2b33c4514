// Narrowing a page to one wallet. A casino that has none is not asked.
import { Field } from "../lib/ui.js";
import { html } from "../lib/view.js";
import { session } from "./session.js";

const OWN = "own";

/** What a filter's value means, to follow a figure's heading. */
export const walletInWords = (name) => (name === OWN ? "money that Pitledger holds" : `wallet ${name}`);

/** `chosen` is the address's value, which is shown even if it names no wallet, so it can be undone. */
export function WalletFilter({ chosen, bare = false, ...select }) {
  if (!session.wallets.length && !chosen) return null;
  const names = new Set([...session.wallets, OWN, chosen].filter(Boolean));
  const control = html`
    <select name="wallet" aria-label="Wallet" ...${select}>
      <option value="">All wallets</option>
      ${[...names].map((name) => html`<option key=${name} value=${name}>${name === OWN ? "Pitledger’s own" : name}</option>`)}
    </select>
  `;
  return bare ? control : html`<${Field} label="Wallet">${control}<//>`;
}
