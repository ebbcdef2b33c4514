// What a seat's wallet was asked in a round, and what it answered.
import { money } from "../../lib/format.js";
import { Card, Empty, Notice, Table } from "../../lib/ui.js";
import { html } from "../../lib/view.js";
import { transferColumns } from "../pages/wallets/columns.js";
import { api } from "../session.js";

/** Oldest first. Null if they cannot be read, since the rest of the round is still of use. */
export async function loadTransfers({ round, player, seats }, signal) {
  if (!seats.some((seat) => seat.player === player && seat.wallet)) return [];
  const found = await api.get("/v1/wallet-transfers", { round, player, limit: 1000 }, signal).catch(() => null);
  return found && found.items.toReversed();
}

/** The round's own words say "won" and "paid" whether or not the money has arrived. */
export function Undelivered({ story, seat, transfers }) {
  const owed = (transfers ?? []).reduce((sum, transfer) => sum + transfer.owed, 0);
  return (
    owed > 0 &&
    html`<${Notice} tone="warn" title="The player is still owed ${money(owed, story.currency)}">
      The wallet ${seat.wallet} has not taken it. The transfers below say why.
    <//>`
  );
}

export function Transfers({ story, seat, transfers }) {
  const all = html`<a href="/wallets/transfers?player=${seat.player}&round=${story.round}">Open in Wallets</a>`;
  const empty = html`<${Empty} title=${transfers ? "No transfers" : "They could not be loaded"} />`;
  return html`
    <${Card} title="Transfers with the wallet ${seat.wallet}" actions=${all} flush>
      <${Table} label="Transfers" columns=${transferColumns({ inRound: true })} rows=${transfers ?? []} empty=${empty} />
    <//>
  `;
}
