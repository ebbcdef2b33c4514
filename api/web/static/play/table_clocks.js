// Every clock that is running at a shared table.
import { classes, html } from "../lib/view.js";
import { useSecondsUntil } from "./game_parts.js";
import { ownSeat } from "./state.js";

const HURRY_SECONDS = 10;

function inWords(seconds) {
  if (seconds <= 90) return `${seconds} s`;
  return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

const countdown = (label, seconds, tone = "info") =>
  html`<span class=${classes("badge", seconds <= HURRY_SECONDS ? "bad" : tone)}>${label} ${inWords(seconds)}</span>`;

export function TableClocks({ table }) {
  const keptUntil = ownSeat().kept_until;
  const toDeadline = useSecondsUntil(table.deadline);
  const toDeal = useSecondsUntil(table.deals_at);
  const toLoseSeat = useSecondsUntil(keptUntil);
  if (!table.deadline) return null;

  function betting() {
    if (table.deals_at === table.deadline) return null;
    if (toDeadline) return countdown("Time to bet:", toDeadline);
    return html`<span class="badge">${table.deals_at ? "No more bets" : "The next bet starts the clock"}</span>`;
  }
  return html`<p role="timer" class="clocks">
    ${table.status === "playing" ? countdown("This turn ends in", toDeadline) : betting()}
    ${table.deals_at && countdown("Cards are dealt in", toDeal)}
    ${keptUntil && countdown("Seat kept for", toLoseSeat, "")}
  </p>`;
}
