import { Dialog } from "../lib/dialog.js";
import { words } from "../lib/format.js";
import { useLoad } from "../lib/loading.js";
import { Copy, Empty, Notice } from "../lib/ui.js";
import { classes, html, useRef, useState } from "../lib/view.js";
import { Actions, promptFor } from "./actions.js";
import { betFault, cash, excess } from "./bets.js";
import { BettingButtons, Controls, Press } from "./controls.js";
import { DEALING } from "./dealing.js";
import { GameFelt, GameHeading, outcomeOf } from "./game_parts.js";
import { Notices } from "./notices.js";
import { RefusalWords } from "./obstacles.js";
import * as seating from "./seating.js";
import { inTurn, perform, refuse } from "./session.js";
import { gameNamed, ownSeat, state } from "./state.js";
import { TableClocks } from "./table_clocks.js";
import { Verdict } from "./verdict.js";

export function SharedTable() {
  const { table } = state;
  const [game, seat, latest] = [gameNamed(table.game), ownSeat(), seating.latestRound()];
  const isBetting = table.status === "betting";
  // The player's first chip sweeps the last round away, and clearing it does not bring that back.
  const swept = useRef();
  if (isBetting && (seat.bet || state.draft)) swept.current = latest?.id;
  const round = latest?.id === swept.current ? null : latest;
  const bets = Object.fromEntries(table.seats.map((each) => [each.seat, each.bet]));

  return html`
    <${GameHeading} game=${game}><${Leave} round=${latest} /><//>
    <${Seats} table=${table} />
    <${GameFelt}
      game=${game}
      round=${round}
      spots=${table.kind === "private" ? ["1"] : game.spots}
      bets=${round ? {} : bets}
      captions=${Object.fromEntries(game.spots.map((spot) => [spot, captionOf(Number(spot), round)]))}
    />
    <${Controls} prompt=${prompt(game, seat, round)} clock=${html`<${TableClocks} table=${table} />`}>
      <${Notices} />
      ${seat.sat_out && !state.refusal && html`<${Notice} tone="warn" title="Your bet was not dealt"><${RefusalWords} code=${seat.sat_out} /><//>`}
      ${
        isBetting
          ? html`<${Betting} game=${game} seat=${seat} />`
          : round.actions.length > 0
            ? html`<${Actions} key=${round.step} game=${game} round=${round} />`
            : html`<div class="keypad" />`
      }
      <${Verdict} round=${round?.seat ? round : null} next=${table.commitment} />
    <//>
  `;
}

export const ClosedTable = () => html`
  <${Notices} />
  <${Empty} title="This table's game is no longer dealt"><${Leave} round=${seating.latestRound()} /><//>
`;

/** A box in a round is its player's, though they have left and another has taken the seat. */
function captionOf(number, round) {
  const { seat, seats } = state.table;
  if (round?.wagers.some((wager) => wager.seat === number)) {
    return round.seat === number ? "You" : `Seat ${number}`;
  }
  if (number === seat) return "You";
  return seats.some((each) => each.seat === number) ? `Seat ${number}` : "Free";
}

function Seats({ table }) {
  const { data: code } = useLoad((signal) => seating.inviteCodeOf(table, signal), [table.id]);
  function badge({ seat, bet, ready }) {
    const isReady = ready && table.status === "betting";
    return html`<li key=${seat} class=${classes("badge", isReady && "good")}>
      ${seat === table.seat ? "You" : `Seat ${seat}`}: ${bet ? cash(bet) : "no bet"}${isReady && ", ready"}
    </li>`;
  }
  return html`<div class=${classes("seats", table.status === "playing" && "is-playing", !table.free_seats && "is-full")}>
    <ul aria-label="Seats">${table.seats.map(badge)}</ul>
    <span class="row muted">
      ${words(table.kind)} table
      ${code && html`<code aria-label="Invite code" role="group">${code}</code><${Copy} text=${code} label="Copy the invite code" />`}
    </span>
  </div>`;
}

/** It asks first while the player has money in a round. */
function Leave({ round }) {
  const [askedIn, setAskedIn] = useState(null);
  const isPlaying = round?.status === "open" && round.seat !== null;
  const close = () => setAskedIn(null);
  const leave = () => perform(seating.leaveTable);
  return html`<${Press} onPress=${isPlaying ? () => setAskedIn(round.id) : leave}>Leave table<//>
    ${
      isPlaying &&
      askedIn === round.id &&
      html`<${Dialog} title="Leave in the middle of the round?" onClose=${close}>
        <div class="stack">
          <p>
            Your stake of ${cash(round.staked)} stays in the round, and can be won or lost. The house
            makes any choice that you have left: it declines insurance and stands, however low your
            hand is. You are paid as usual, and the lobby shows the result.
          </p>
          <${TableClocks} table=${state.table} />
          <div class="row end">
            <button onClick=${close}>Stay</button>
            <${Press} class="danger" onPress=${leave}>Leave anyway<//>
          </div>
        </div>
      <//>`
    }`;
}

const withNote = (main, note) => html`${main}${note && html`${" "}<small>${note}</small>`}`;

function prompt(game, seat, round) {
  if (state.isDealing) return DEALING;
  if (round?.status === "open") return promptInRound(game, round);
  const fault = state.draft && betFault(game, state.draft);
  if (fault) return `${cash(state.draft)} so far. ${fault}`;
  if (seat.bet && !round) return promptWithBet(seat);
  if (round?.seat) return outcomeOf(round);

  const warning = state.table.deadline && "A chip on the table will be dealt when the clock ends.";
  const ending = round?.status === "voided" ? "The casino voided this round" : "This round is over";
  const main = round ? `${ending}. You had no bet in it.` : "Click chips to make your bet.";
  return withNote(main, warning);
}

function promptInRound(game, round) {
  const timedOut = round.finished_by_house && "You did not choose in time, so the house chose for you.";
  if (round.actions.length) return withNote(promptFor(game, round), timedOut);
  const note = round.seat ? timedOut : "You can bet on the next round.";
  return withNote(`Seat ${round.turn.seat} is playing.`, note);
}

function promptWithBet({ bet, ready }) {
  const { deals_at: dealsAt, seats } = state.table;
  if (!dealsAt) return `Your bet is ${cash(bet)}. Press Deal when you are ready.`;
  if (ready) {
    const note = `Your ${cash(bet)} will be dealt when they are ready, or when the clock ends.`;
    return withNote("Waiting for the others.", note);
  }
  const pressed = seats.find((each) => each.ready);
  return withNote(
    `${pressed ? `Seat ${pressed.seat} has pressed Deal. ` : ""}Your bet is ${cash(bet)}.`,
    "It will be dealt when the clock ends, unless you clear it.",
  );
}

function Betting({ game, seat }) {
  function onChip(amount) {
    const refusal = excess(game, [(state.draft ?? seat.bet ?? 0) + amount], state.account.secured);
    if (refusal) return refuse(refusal);
    seating.addToDraft(amount);
    inTurn(seating.offerDraft);
  }
  return html`<${BettingButtons}
    game=${game}
    onChip=${onChip}
    stake=${seat.bet}
    lastStake=${seat.last_bet}
    clear=${(seat.bet || state.draft) && (() => perform(seating.clearBet))}
    repeat=${seat.last_bet && (() => perform(seating.repeatBet))}
    deal=${seat.bet && !seat.ready && !state.draft && (() => perform(seating.pressDeal))}
  />`;
}
