import { Dialog } from "../lib/dialog.js";
import { Table } from "../lib/ui.js";
import { html } from "../lib/view.js";
import { cash, limitsInWords } from "./bets.js";
import { paysOf, rulesOf } from "./rule_words.js";
import { limitsOf } from "./state.js";

const PAY_COLUMNS = [
  { title: "Result", cell: ([result]) => result },
  { title: "Pays", number: true, cell: ([, odds]) => odds },
];

export function Rules({ game, onClose }) {
  const { decks } = game.rules;
  return html`<${Dialog} title="Rules of ${game.title}" onClose=${onClose}>
    <div class="stack wide rules">
      <ul tabindex="-1" autofocus>${rulesOf(game).map((rule) => html`<li>${rule}</li>`)}</ul>
      <${Table} label="Pay table" columns=${PAY_COLUMNS} rows=${paysOf(game)} />
      <p>
        An opening bet is ${limitsInWords(game)} on each spot, in steps of ${cash(limitsOf(game).step)}.
        Every round is dealt from ${decks > 1 ? `${decks} full decks` : "one full deck"}, freshly
        shuffled. The casino commits to its seed before you bet, your browser adds a seed of its own,
        and the two fix every card.
      </p>
      <div class="row end"><small>Version ${game.version} of these rules</small><button onClick=${onClose}>Close</button></div>
    </div>
  <//>`;
}
