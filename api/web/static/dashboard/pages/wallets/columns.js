import { shortId } from "../../../lib/format.js";
import { Badge, Copy, Money, Time } from "../../../lib/ui.js";
import { html, stylesheet } from "../../../lib/view.js";
import { PlayerLink, RoundLink } from "../../parts.js";
import { TransferCommands } from "./commands.js";
import { explanationOf, STATES, titleOf } from "./words.js";

await stylesheet(new URL("columns.css", import.meta.url));

const Player = ({ transfer }) => html`<${PlayerLink} id=${transfer.player} name=${transfer.external_id} />`;

/** An opening stake names its round before the deal, so after a failure there may be none to open. */
export function RoundOfTransfer({ transfer: { round, player, kind, purpose, state, cause } }) {
  if (!round) return "—";
  const hasNoStake = kind === "debit" && !["confirmed", "secured"].includes(state) && purpose !== "debt";
  return hasNoStake || (kind === "rollback" && cause !== "not-staked")
    ? html`<code title="${round}, which may never have been dealt">${shortId(round)}</code>`
    : html`<${RoundLink} id=${round} player=${player} />`;
}

const Amount = ({ transfer: { kind, amount, currency } }) =>
  kind === "finish" ? "—" : html`<${Money} amount=${amount} currency=${currency} />`;

const What = ({ transfer, inRound }) => html`
  ${titleOf(transfer)}
  <small class="beneath"><code title=${transfer.id}>${shortId(transfer.id)}</code><${Copy} text=${transfer.id} label="Copy the transfer's id" /></small>
  <div class="on-phone">
    <strong><${Amount} transfer=${transfer} /></strong>
    ${
      !inRound &&
      html`<small class="beneath"><${Player} transfer=${transfer} /> · ${transfer.wallet}</small>
        <small class="beneath">Round <${RoundOfTransfer} transfer=${transfer} /></small>
        <small class="beneath"><${Time} at=${transfer.made_at} /></small>`
    }
  </div>
`;

function State({ transfer, inRound }) {
  const [label, tone] = STATES[transfer.state];
  return html`
    <div class="transfer-state">
      <${Badge} tone=${tone}>${label}<//>
      <small class="beneath">${explanationOf(transfer)}</small>
      ${transfer.is_queued && !inRound && html`<div class="row"><${TransferCommands} transfer=${transfer} /></div>`}
    </div>
  `;
}

/** For a table of /v1/wallet-transfers. `inRound` leaves out what a round's own page says. */
export function transferColumns({ inRound = false } = {}) {
  const of = (Cell) => (transfer) => html`<${Cell} transfer=${transfer} inRound=${inRound} />`;
  const whose = [
    { title: "Wallet", optional: true, cell: ({ wallet }) => wallet },
    { title: "Player", optional: true, cell: of(Player) },
    { title: "Round", optional: true, cell: of(RoundOfTransfer) },
  ];
  return [
    { title: "Made", time: true, optional: true, cell: ({ made_at: at }) => html`<${Time} at=${at} />` },
    { title: "Transfer", cell: of(What) },
    ...(inRound ? [] : whose),
    { title: "Amount", number: true, optional: true, cell: of(Amount) },
    { title: "State", cell: of(State) },
  ];
}
