// What goes on at a shared table while its player looks at something else, or has left it.
import { useLoad } from "../lib/loading.js";
import { Notice } from "../lib/ui.js";
import { html, useEffect, useState } from "../lib/view.js";
import { cash } from "./bets.js";
import { outcomeOf } from "./game_parts.js";
import { memory, remember } from "./memory.js";
import { RefusalWords } from "./obstacles.js";
import { SHARED_TABLE } from "./places.js";
import { showRound } from "./rounds.js";
import { latestRound } from "./seating.js";
import { api, loadAccount } from "./server.js";
import { ownSeat, state, update } from "./state.js";
import { TableClocks } from "./table_clocks.js";

const LOOK_EVERY_MS = 2000;

/** With `urgentOnly`, it is drawn only while the clock is about to act on the player's money. */
export function SeatElsewhere({ urgentOnly }) {
  const { table } = state;
  const [seat, round] = [ownSeat(), latestRound()];
  const isOwnTurn = round?.actions.length > 0;
  const isUrgent = table.deadline && (isOwnTurn || (table.deals_at && seat.bet));
  if (urgentOnly && !isUrgent) return null;

  function words() {
    if (isOwnTurn) {
      const clock = table.deadline ? " When the clock ends, the house chooses for you." : "";
      return `It is your turn at your shared table.${clock}`;
    }
    if (isUrgent) return `Your bet of ${cash(seat.bet)} at your shared table will be dealt when the clock ends.`;
    if (round?.status === "open" && round.seat) {
      return `You have ${cash(round.staked)} in a round at your shared table.`;
    }
    if (seat.sat_out) {
      return html`Your bet at your shared table was not dealt. <${RefusalWords} code=${seat.sat_out} />`;
    }
    return "You have a seat at a shared table.";
  }
  const hasEnded = round?.seat && round.outcome && !seat.bet && !seat.sat_out && !state.isDealing;
  return html`<div class="away">
    <${Notice} tone=${isUrgent ? "warn" : "info"}>
      ${words()} <a href="#${SHARED_TABLE}">Go back to it</a>
      ${hasEnded && html`<p>Your last round there: ${outcomeOf(round)}</p>`}
      <${TableClocks} table=${table} />
    <//>
  </div>`;
}

/** Follows a round that the player left to its end, and then tells its result. */
export function LeftRound({ place }) {
  const { sharedRound: shared, table } = state;
  const isStranded = shared?.status === "open" && shared.seat && shared.table !== table?.id;
  if (isStranded && memory.leftRound !== shared.id) remember({ leftRound: shared.id });
  const id = memory.leftRound;
  const isBack = table?.round?.id === id;
  useEffect(() => {
    if (id && isBack) forget();
  }, [id, isBack]);
  return id && !isBack && html`<${Following} key=${id} id=${id} place=${place} />`;
}

function forget() {
  remember({ leftRound: null });
  update({});
}

/** Only a seated player may watch the stream. The table's clocks end the round, and this asking. */
function Following({ id, place }) {
  const [ended, setEnded] = useState(null);
  async function look(signal) {
    const round = await api.get(`/v1/rounds/${id}`, {}, signal);
    if (round.outcome) {
      await showRound(round).then(loadAccount);
      setEnded(round);
    }
    return round;
  }
  // The result goes once the player has moved on to another place.
  useEffect(() => {
    if (ended) forget();
  }, [place]);
  if (!ended) return html`<${StillOpen} look=${look} />`;
  return html`<div class="away">
    <${Notice} title="The round that you left has ended">
      <p>${outcomeOf(ended)}</p>
      <button class="small" onClick=${forget}>Dismiss</button>
    <//>
  </div>`;
}

function StillOpen({ look }) {
  const { data: round } = useLoad(look, [], { everyMs: LOOK_EVERY_MS });
  return (
    round?.status === "open" &&
    html`<${Notice} title="The round that you left is still being played">
      Your ${cash(round.staked)} stays in it. The result will be shown here, and you can bet again then.
    <//>`
  );
}
