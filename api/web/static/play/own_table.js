// Any of the games, played alone against the house.
import { Notice } from "../lib/ui.js";
import { html, useState } from "../lib/view.js";
import { Actions, promptFor, useChosenCards } from "./actions.js";
import { betFault, cash, excess, sum } from "./bets.js";
import { BettingButtons, Controls, unitFor } from "./controls.js";
import { DEALING } from "./dealing.js";
import { GameFelt, GameHeading, outcomeOf } from "./game_parts.js";
import { memory } from "./memory.js";
import { Notices } from "./notices.js";
import { Barred } from "./obstacles.js";
import { SHARED_TABLE, placeOfPlay } from "./places.js";
import { deal } from "./rounds.js";
import { perform, refuse } from "./session.js";
import { state, update } from "./state.js";
import { Verdict } from "./verdict.js";

export function OwnTable({ game }) {
  const round = state.round?.game === game.id && !state.round.table ? state.round : null;
  const isOpen = round?.status === "open";
  // Chips belong to the time after one round. They sweep that round away, and go with the next.
  const [placed, setPlaced] = useState(null);
  const [picked, setPicked] = useState(5 * unitFor(game));
  const bets = placed && placed.after === round?.id && !isOpen ? placed.bets : null;
  const exchange = useChosenCards(round);

  function place(wanted) {
    if (memory.slip) return;
    const refusal = excess(game, Object.values(wanted));
    if (refusal) return refuse(refusal);
    update({ refusal: null });
    setPlaced({ after: round?.id, bets: wanted });
  }
  const add = (spot, amount) => place({ ...bets, [spot]: (bets?.[spot] ?? 0) + amount });
  const hasOneSpot = game.spots.length === 1;
  function onChip(amount) {
    setPicked(amount);
    if (hasOneSpot) add(game.spots[0], amount);
  }

  const amounts = Object.values(bets ?? {});
  const stake = sum(amounts);
  const fault = amounts.map((amount) => betFault(game, amount)).find(Boolean);
  const lastBets = memory.lastBets?.[game.id];
  function prompt() {
    if (isOpen) return promptFor(game, round, exchange.chosen);
    if (stake) return fault ?? `Your bet is ${cash(stake)}.`;
    if (round && !bets) return state.isDealing ? DEALING : outcomeOf(round);
    return hasOneSpot
      ? "Click chips to make your bet."
      : "Pick a chip, then click where to bet it.";
  }

  const elsewhere = state.account.open_round && !isOpen && !state.busy && placeOfPlay();
  return html`
    <${GameHeading} game=${game} />
    <${GameFelt}
      game=${game}
      round=${bets ? null : round}
      bets=${bets ?? {}}
      onSpot=${isOpen ? undefined : (spot) => add(spot, picked)}
      ...${exchange}
    />
    <${Controls} prompt=${prompt()}>
      <${Notices} />
      ${!isOpen && html`<${Barred} />`}
      ${
        elsewhere &&
        html`<${Notice}>
        You have a round to finish${elsewhere === SHARED_TABLE && " at a shared table"}.
        ${" "}<a href="#${elsewhere}">Go back to it</a>
      <//>`
      }
      ${
        isOpen
          ? html`<${Actions} key=${round.step} game=${game} round=${round} chosen=${exchange.chosen} />`
          : html`<${BettingButtons}
            game=${game}
            picked=${hasOneSpot ? undefined : picked}
            onChip=${onChip}
            stake=${stake}
            lastStake=${sum(Object.values(lastBets ?? {}))}
            clear=${amounts.length > 0 && (() => place({}))}
            repeat=${lastBets && (() => place(lastBets))}
            deal=${amounts.length > 0 && !fault && (() => perform(() => deal(game, bets)))}
          />`
      }
      <${Verdict} round=${bets ? null : round} next=${state.account.commitment} />
    <//>
  `;
}
