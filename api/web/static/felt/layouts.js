// Where each family of games puts its hands and wagers.
import { classes, html } from "../lib/view.js";
import { Hand } from "./hand.js";
import { Spot } from "./spot.js";

const names = (things) => things.map((thing) => thing.name);
const unique = (things) => [...new Set(things)];

export const spotTitle = (name) =>
  /^\d/.test(name) ? `Box ${name}` : name[0].toUpperCase() + name.slice(1).replaceAll("-", " ");

const Legend = ({ lines }) =>
  html`<p class="felt-legend">${lines.map((line) => html`<span>${line}</span>`)}</p>`;

function Blackjack({ felt }) {
  // A split hand is `2b` and a side bet `2-insurance`: both belong to box 2.
  const inPlay = unique([...names(felt.hands), ...names(felt.wagers)]).filter(
    (name) => name !== "dealer",
  );
  const boxes = unique([...felt.spots, ...inPlay.map((name) => name[0])]).sort();
  return html`<${Hand} felt=${felt} name="dealer" title="Dealer" spread />
    <${Legend} lines=${felt.legend} />
    <div class="felt-boxes">
      ${boxes.map((box, index) => {
        const own = unique([box, ...inPlay.filter((name) => name[0] === box)]);
        const fromMiddle = index - (boxes.length - 1) / 2;
        return html`<div key=${box} class=${classes("felt-box", felt.own.includes(box) && "is-own")} style=${{ "--arc": fromMiddle ** 2 }}>
          ${own.map((name) => html`<${BoxPart} key=${name} felt=${felt} name=${name} />`)}
        </div>`;
      })}
    </div>`;
}

function BoxPart({ felt, name }) {
  const [box, sideBet] = name.split("-");
  if (sideBet) {
    return html`<${Spot} felt=${felt} name=${name} title="Box ${box} ${sideBet}" caption=${spotTitle(sideBet)} small />`;
  }
  return html`<div class="felt-seat">
    <${Hand} felt=${felt} name=${name} />
    <${Spot} felt=${felt} name=${name} title=${spotTitle(name)} mark=${name} caption=${felt.captions[name] ?? spotTitle(name)} />
  </div>`;
}

const NamedSpot = ({ felt, name, title = spotTitle(name), small }) =>
  html`<${Spot} felt=${felt} name=${name} title=${title} caption=${title} mark=${felt.marks[name]} small=${small} />`;

const BACCARAT_SPOTS = ["player-pair", "player", "tie", "banker", "banker-pair"];

function Baccarat({ felt }) {
  const side = (name) =>
    html`<${Hand} felt=${felt} name=${name} title="${spotTitle(name)} hand" spread />`;
  return html`<div class="felt-sides">${side("player")}${side("banker")}</div>
    <${Legend} lines=${felt.legend} />
    <div class="felt-spots">
      ${BACCARAT_SPOTS.map((name) => html`<${NamedSpot} key=${name} felt=${felt} name=${name} />`)}
    </div>`;
}

const POKER_TITLES = { "dealers-card": "Dealer’s card" };

function Poker({ felt }) {
  const main = ["ante", "raise"];
  return html`<${Hand} felt=${felt} name="dealer" title="Dealer" spread />
    <${Legend} lines=${felt.legend} />
    <${Hand} felt=${felt} name="player" title="Player" spread />
    <div class="felt-spots">
      ${unique([...main, ...names(felt.wagers)]).map(
        (name) =>
          html`<${NamedSpot} key=${name} felt=${felt} name=${name} title=${POKER_TITLES[name]} small=${!main.includes(name)} />`,
      )}
    </div>`;
}

/** A family with no layout of its own still shows every hand and wager. */
export function AnyGame({ felt }) {
  return html`<div class="felt-sides">
      ${names(felt.hands).map((name) => html`<${Hand} key=${name} felt=${felt} name=${name} title=${spotTitle(name)} spread />`)}
    </div>
    <div class="felt-spots">
      ${unique([...felt.spots, ...names(felt.wagers)]).map((name) => html`<${NamedSpot} key=${name} felt=${felt} name=${name} />`)}
    </div>`;
}

export const LAYOUTS = { blackjack: Blackjack, baccarat: Baccarat, poker: Poker };
