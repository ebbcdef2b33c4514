// What a support agent would tell the player. The words for an ended round are the server's.
import { money, shortId, withReadableMoney } from "../../lib/format.js";
import { Notice, Time } from "../../lib/ui.js";
import { html } from "../../lib/view.js";

export const nameOf = (seat) => seat.external_id ?? `Guest ${shortId(seat.player)}`;

export function Summary({ round, story, seat }) {
  const who = story.seats.length > 1 ? `${nameOf(seat)} (seat ${seat.seat})` : nameOf(seat);
  if (!story.outcome) {
    const { turn, wagers } = story.steps.at(-1);
    const undecided = wagers.filter((wager) => wager.seat === seat.seat && !wager.result);
    const atStake = undecided.reduce((sum, wager) => sum + wager.staked, 0);
    return html`<${Notice} title="Still open: ${who} has ${money(atStake, story.currency)} at stake.">
      It has waited for ${round.table ? `seat ${turn?.seat}` : "the player"} since${" "}
      <${Time} at=${round.played_at} zoned />. Face-down cards are not in the log, so nobody can see them.
    <//>`;
  }
  const { headline, lines } = story.outcome;
  return html`<${Notice} tone=${round.status === "voided" ? "warn" : "info"} title="${who} · ${withReadableMoney(headline)}">
    <ul class="outcome" aria-label="What happened">${lines.map((line) => html`<li>${withReadableMoney(line)}</li>`)}</ul>
    ${round.void_reason && html`<p>The reason given: <span class="reason">${round.void_reason}</span></p>`}
  <//>`;
}

export const Differs = () => html`
  <${Notice} tone="bad" title="This round’s record differs from what its seed deals.">
    The cards and the result below are the stored ones, so do not settle a dispute from them. Tell whoever runs the
    casino: <code>pitledger verify</code> checks the whole log.
  <//>
`;
