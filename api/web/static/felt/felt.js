// A round as it lies on the table, at any step. It keeps no state.
import { html, stylesheet } from "../lib/view.js";
import { chipUnit } from "./chips.js";
import { AnyGame, LAYOUTS } from "./layouts.js";

await stylesheet(new URL("felt.css", import.meta.url));

/**
 * `family` is a rule set's; `hands`, `wagers` and `turn` are the API's. The rest is optional:
 *
 * - `legend`: lines printed on the cloth
 * - `spots`: spots to draw though they are empty; `marks` and `captions` label them, by name
 * - `bets`: amounts that lie on spots and are not staked yet; `unit`: the least chip's worth
 * - `winners`: the hands to mark, from the round's `outcome`; `voided`: no result stands any more
 * - `own`: the boxes to mark as the shown player's
 * - `onSpot(name)` makes buttons of the `openSpots`
 * - `onCard(card)` makes buttons of the cards whose turn it is, and the `chosen` stand out
 * - `delayOf(hand, index)` and `resultsDelay`: milliseconds until a new card or result appears
 */
export function Felt({
  family,
  hands = [],
  wagers = [],
  legend = [],
  spots = [],
  openSpots = spots,
  marks = {},
  captions = {},
  bets = {},
  currency,
  unit = chipUnit(currency),
  chosen = [],
  winners = [],
  own = [],
  resultsDelay = 0,
  ...rest
}) {
  const Layout = LAYOUTS[family] ?? AnyGame;
  const felt = {
    hands,
    wagers,
    legend,
    spots,
    openSpots,
    marks,
    captions,
    bets,
    currency,
    unit,
    chosen,
    winners,
    own,
    ...rest,
  };
  return html`<div class="felt felt-${family}" role="group" aria-label="The table">
    <div class="felt-cloth" style=${{ "--results-delay": `${resultsDelay}ms` }}><${Layout} felt=${felt} /></div>
  </div>`;
}
