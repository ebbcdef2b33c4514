// The player's past rounds: each can be laid out again, checked, and taken away as a receipt.
import { Felt } from "../felt/felt.js";
import { Dialog } from "../lib/dialog.js";
import { withReadableMoney, words } from "../lib/format.js";
import { useLoad, usePages } from "../lib/loading.js";
import { zonedTime } from "../lib/time.js";
import { ActionButton, Badge, Empty, Loaded, Money, PagedTable } from "../lib/ui.js";
import { html } from "../lib/view.js";
import { cash } from "./bets.js";
import { endingOf, outcomeOf } from "./game_parts.js";
import { historyShown, showHistory } from "./places.js";
import { witness } from "./proof.js";
import { api } from "./server.js";
import { gameNamed } from "./state.js";
import { Verdict, VerdictBadge } from "./verdict.js";

const titleOf = (round) => gameNamed(round.game)?.title ?? words(round.game);

export function Receipt({ roundId }) {
  const download = () => api.download(`/v1/rounds/${roundId}/receipt`);
  return html`<${ActionButton} act=${download} icon="download" class="small">Receipt<//>`;
}

export function History() {
  const rounds = usePages(api, "/v1/rounds", { limit: 20 });
  const shown = historyShown();
  const onClose = () => showHistory(null);
  const game = (round) =>
    html`${
      round.status === "open"
        ? titleOf(round)
        : html`<button class="link" onClick=${() => showHistory(round.id)}>${titleOf(round)}</button>`
    }
      ${" "}<small>${zonedTime(round.opened_at)}</small>
      <p class="outcome"><small>${withReadableMoney(round.outcome_text ?? "")}</small></p>`;
  const net = (round) =>
    round.status === "settled"
      ? html`<${Money} amount=${round.paid - round.staked} currency=${round.currency} signed />`
      : html`<${Badge}>${words(round.status)}<//>`;
  const columns = [
    { title: "Round", cell: game },
    { title: "Staked", number: true, optional: true, cell: (round) => cash(round.staked) },
    { title: "Net", number: true, cell: net },
    {
      title: "Check",
      optional: true,
      cell: (round) => html`<${VerdictBadge} roundId=${round.id} />`,
    },
    {
      title: "Proof",
      optional: true,
      cell: (round) => round.status !== "open" && html`<${Receipt} roundId=${round.id} />`,
    },
  ];
  const empty = html`<${Empty} title="No rounds yet">Each round that you play will be here, with its receipt.<//>`;
  return html`<${Dialog} title="History" onClose=${onClose}>
    <div class="stack wide">
      ${
        shown
          ? html`<${PastRound} id=${shown} />`
          : html`<div><${PagedTable} from=${rounds} label="Your rounds" columns=${columns} empty=${empty} /></div>`
      }
      <div class="row end">
        ${shown && html`<button onClick=${() => showHistory("")}>All rounds</button>`}
        <button onClick=${onClose}>Close</button>
      </div>
    </div>
  <//>`;
}

function PastRound({ id }) {
  const loaded = useLoad(async () => {
    const round = await api.get(`/v1/rounds/${encodeURIComponent(id)}`);
    await witness(round);
    return round;
  }, [id]);
  return html`<${Loaded} from=${loaded}>
    ${(round) => html`
      <div class="row">
        <strong>${titleOf(round)}</strong><small>${zonedTime(round.opened_at)}</small>
        ${round.outcome && html`<${Receipt} roundId=${round.id} />`}
      </div>
      <p>${round.outcome ? outcomeOf(round) : "This round is not over yet."}</p>
      <${Felt} family=${gameNamed(round.game)?.rules.family} hands=${round.hands} wagers=${round.wagers} currency=${round.currency} ...${endingOf(round)} />
      <${Verdict} round=${round} />
    `}
  <//>`;
}
