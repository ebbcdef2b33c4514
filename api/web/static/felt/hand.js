import { classes, html } from "../lib/view.js";
import { PlayingCard } from "./card.js";

/** One hand's cards and what they read. A hand not yet dealt keeps its place on the table. */
export function Hand({ felt, name, title, spread = false }) {
  const hand = felt.hands.find((each) => each.name === name);
  const cards = hand?.cards ?? [];
  const onTurn = felt.turn?.hand === name;
  const winner = felt.winners.includes(name);
  const choosing = onTurn && felt.onCard;
  const delays = cards.map((_, index) => felt.delayOf?.(name, index) ?? 0);
  return html`<div
    class=${classes("felt-hand", spread && "is-spread", onTurn && "is-turn", winner && "is-winner")}
    role="group"
    aria-label=${title ?? `Hand ${name}`}
    aria-current=${onTurn ? "true" : undefined}
  >
    ${title && html`<span class="felt-title" aria-hidden="true">${title}</span>`}
    <div class="felt-cards">
      ${cards.map((card, index) => {
        // The key outlives a change of place, so that a card which stays is not dealt again.
        const key = `${card} ${cards.slice(0, index).filter((other) => other === card).length}`;
        return html`<span key=${key} class="felt-place" style=${{ "--delay": `${delays[index]}ms` }}>
          ${
            choosing
              ? html`<button type="button" aria-pressed=${felt.chosen.includes(card)} onClick=${() => felt.onCard(card)}>
                <${PlayingCard} card=${card} />
              </button>`
              : html`<${PlayingCard} card=${card} />`
          }
        </span>`;
      })}
    </div>
    <span class="felt-reading">
      ${
        cards.some(Boolean) &&
        hand.reads &&
        html`<span key=${cards.join()} style=${{ "--delay": `${Math.max(...delays)}ms` }}>${hand.reads}</span>`
      }
      ${winner && html`<b class="felt-winner">Wins</b>`}
    </span>
  </div>`;
}
