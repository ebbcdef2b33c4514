// What a player's own table and a shared one have in common.
import { Felt } from "../felt/felt.js";
import { withReadableMoney } from "../lib/format.js";
import { html, useEffect, useState } from "../lib/view.js";
import { limitsInWords } from "./bets.js";
import { unitFor } from "./controls.js";
import { useDealing } from "./dealing.js";
import { legendOf, marksOf } from "./rule_words.js";
import { Rules } from "./rules.js";
import { state, useServerTime } from "./state.js";

export function GameHeading({ game, children }) {
  const [showRules, setShowRules] = useState(false);
  return html`<div class="game-heading">
    <div><h1>${game.title}</h1><small>Bets from ${limitsInWords(game)}</small></div>
    <div class="row">${children}<button onClick=${() => setShowRules(true)}>Rules</button></div>
    ${showRules && html`<${Rules} game=${game} onClose=${() => setShowRules(false)} />`}
  </div>`;
}

export function GameFelt({ game, round, ...felt }) {
  // The row of boxes may be wider than a phone, which may be turned at any time.
  useEffect(() => {
    const hand = document.querySelector("main .felt-hand.is-turn");
    const show = () => hand?.scrollIntoView({ block: "nearest", inline: "center" });
    show();
    addEventListener("resize", show);
    return () => removeEventListener("resize", show);
  }, [round?.id, round?.step]);
  return html`<${Felt}
    family=${game.rules.family}
    hands=${round?.hands}
    wagers=${round?.wagers}
    turn=${round?.turn}
    currency=${state.account.currency}
    unit=${unitFor(game)}
    spots=${game.spots}
    legend=${legendOf(game)}
    marks=${marksOf(game)}
    ...${endingOf(round)}
    ...${useDealing(round)}
    ...${felt}
  />`;
}

/** What an ended round adds to the Felt: the hands that won, or that it was voided. */
export const endingOf = (round) => ({
  winners: round?.outcome?.winners,
  voided: round?.status === "voided",
});

/** The server's own account of an ended round. */
export function outcomeOf({ outcome }) {
  const [headline, ...lines] = [outcome.headline, ...outcome.lines].map(withReadableMoney);
  return html`<span class="outcome">${headline}${lines.map((line) => html`${" "}<small>${line}</small>`)}</span>`;
}

/** Whole seconds until `time`; 0 once it has passed, or if it is null. */
export function useSecondsUntil(time) {
  return Math.max(0, Math.ceil((Date.parse(time) - useServerTime()) / 1000)) || 0;
}
