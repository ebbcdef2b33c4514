import { words } from "../lib/format.js";
import { Copy, Empty, Notice } from "../lib/ui.js";
import { classes, html } from "../lib/view.js";
import { Actions, promptFor } from "./actions.js";
import { betFault, cash, excess } from "./bets.js";
import { BettingButtons, Controls, Press } from "./controls.js";
import { DEALING } from "./dealing.js";
import { GameFelt, GameHeading, outcomeOf, useSecondsUntil } from "./game_parts.js";
import { memory } from "./memory.js";
import { Notices } from "./notices.js";
import { inWords } from "./refusals.js";
import { addToDraft, clearBet, leaveTable, offerDraft, pressDeal, repeatBet } from "./seating.js";
import { inTurn, perform, refuse } from "./session.js";
import { gameNamed, ownSeat, state } from "./state.js";
import { Verdict } from "./verdict.js";

const HURRY_SECONDS = 10;

export function SharedTable() {
  const { table } = state;
  const [game, seat] = [gameNamed(table.game), ownSeat()];
  const isBetting = table.status === "betting";
  // An action's answer can come before the stream tells of it.
  const latest = state.sharedRound?.id === table.round?.id ? state.sharedRound : table.round;
  const round = isBetting && (seat.bet || !latest?.seat) ? null : latest;
  const invitation = memory.invitation?.table === table.id && memory.invitation.code;
  const bySeat = (value) => Object.fromEntries(table.seats.map((each) => [each.seat, value(each)]));
  const nameOf = (each) => (each === seat ? "You" : `Seat ${each.seat}`);

  return html`
    <${GameHeading} game=${game}>
      <${Press} onPress=${() => perform(leaveTable)}>Leave table<//>
    <//>
    <div class="seats">
      <ul aria-label="Seats">
        ${table.seats.map(
          (
            each,
          ) => html`<li key=${each.seat} class=${classes("badge", each.ready && isBetting && "good")}>
            ${nameOf(each)}: ${each.bet ? cash(each.bet) : "no bet"}${each.ready && isBetting && ", ready"}
          </li>`,
        )}
      </ul>
      <span class="row muted">
        ${words(table.kind)} table
        ${invitation && html`<code aria-label="Invite code" role="group">${invitation}</code><${Copy} text=${invitation} label="Copy the invite code" />`}
      </span>
    </div>
    <${GameFelt}
      game=${game}
      round=${round}
      spots=${table.kind === "private" ? ["1"] : game.spots}
      bets=${round ? {} : bySeat((each) => each.bet)}
      captions=${{ ...Object.fromEntries(game.spots.map((spot) => [spot, "Free"])), ...bySeat(nameOf) }}
    />
    <${Controls} prompt=${prompt(game, seat, round)} clock=${html`<${Clock} table=${table} />`}>
      <${Notices} />
      ${seat.sat_out && html`<${Notice} tone="warn" title="Your bet was not dealt">${inWords({ code: seat.sat_out })}<//>`}
      ${
        isBetting
          ? html`<${Betting} game=${game} seat=${seat} />`
          : round.actions.length > 0 &&
            html`<${Actions} key=${round.step} game=${game} round=${round} />`
      }
      <${Verdict} round=${round?.seat ? round : null} next=${table.commitment} />
    <//>
  `;
}

export const ClosedTable = () => html`
  <${Notices} />
  <${Empty} title="This table's game is no longer dealt">
    <${Press} onPress=${() => perform(leaveTable)}>Leave table<//>
  <//>
`;

function prompt(game, seat, round) {
  if (state.isDealing) return DEALING;
  if (round?.status === "open") {
    if (round.actions.length) return promptFor(game, round);
    return `Seat ${round.turn.seat} is playing.${round.seat ? "" : " You can bet on the next round."}`;
  }
  const fault = state.draft && betFault(game, state.draft);
  if (fault) return `${cash(state.draft)} so far. ${fault}`;
  if (seat.ready) return "Waiting for the others.";
  if (seat.bet) return `Your bet is ${cash(seat.bet)}. Press Deal when you are ready.`;
  return round?.seat ? outcomeOf(round) : "Click chips to make your bet.";
}

function Betting({ game, seat }) {
  function onChip(amount) {
    const words = excess(game, [(state.draft ?? seat.bet ?? 0) + amount]);
    if (words) return refuse(words);
    addToDraft(amount);
    inTurn(offerDraft);
  }
  return html`<${BettingButtons}
    game=${game}
    onChip=${onChip}
    clear=${(seat.bet || state.draft) && (() => perform(clearBet))}
    repeat=${seat.last_bet && (() => perform(repeatBet))}
    deal=${seat.bet && !seat.ready && !state.draft && (() => perform(pressDeal))}
  />`;
}

/** With no bet on the table, nothing happens when the time is up. */
function Clock({ table }) {
  const seconds = useSecondsUntil(table.deadline);
  const isBetting = table.status === "betting";
  if (!table.deadline || (isBetting && !table.seats.some(({ bet }) => bet))) return null;
  return html`<p role="timer" class=${classes("badge", seconds <= HURRY_SECONDS ? "bad" : "info")}>
    ${isBetting ? "Cards are dealt in" : "This turn ends in"} ${seconds} s
  </p>`;
}
