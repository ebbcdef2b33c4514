// Voiding a round: what it will do to each player, and then what it did.
import { Command } from "../../lib/dialog.js";
import { money, withReadableMoney } from "../../lib/format.js";
import { html } from "../../lib/view.js";
import { filled, Grounds } from "../pages/records/forms.js";
import { api } from "../session.js";
import { nameOf } from "./summary.js";

export function Void({ id }) {
  const path = `/v1/rounds/${id}/void`;
  async function read(signal) {
    try {
      return await api.get(path, {}, signal);
    } catch (problem) {
      if (problem.code === "round-voided") return { players: [] };
      throw problem;
    }
  }
  async function submit(grounds, key) {
    await api.post(path, filled(grounds), key);
    // The void has been made, so a failure to read must not look like its own.
    const { seats } = await api.get(`/v1/rounds/${id}/story`).catch(() => ({}));
    if (!seats) return { warning: "The round is voided, but what it did to each player could not be read." };
    const told = seats.map(
      (seat) => `${nameOf(seat)}: ${withReadableMoney(seat.outcome.lines.join(". "))}.`,
    );
    return ["The round is voided.", ...told].join(" ");
  }
  return html`
    <${Command} label="Void round" class="danger" danger read=${read} effect=${effect} submit=${submit}>
      ${({ players, currency }) => html`
        <ul class="void-effects" aria-label="What each player gets">
          ${players.map((player) => html`<${Effect} player=${player} currency=${currency} />`)}
        </ul>
        <${Grounds} />
      `}
    <//>
  `;
}

/** It names every total, so that the dialog asks again if the round or a debt has changed. */
function effect({ players, currency }) {
  if (!players.length) return { nothing: "Someone has already voided this round." };
  function part(name, verb, among = players) {
    const total = among.reduce((sum, player) => sum + player[name], 0);
    return total > 0 && `${verb} ${money(total, currency)}`;
  }
  const parts = [
    part("returned", "returns"),
    part("taken_back", "takes back"),
    part("debt", "leaves a debt of", players.filter(({ wallet }) => !wallet)),
  ];
  const sum = new Intl.ListFormat("en-GB").format(parts.filter(Boolean));
  return {
    warning: `This ${sum}. It cannot be undone, and auditors are shown what the round would have paid.`,
  };
}

function atTheWallet({ wallet, returned, taken_back: takenBack, debt }, currency) {
  const net = money(Math.abs(returned - takenBack), currency);
  if (returned === takenBack) return `Nothing moves at the wallet ${wallet}.`;
  if (returned > takenBack) return `The wallet ${wallet} is sent ${net}.`;
  const asked = `The wallet ${wallet} is asked for ${net}, which is a debt only if it refuses. Any win that is still owed is sent first.`;
  return debt ? `${asked} The last balance that it stated does not cover this.` : asked;
}

function Effect({ player, currency }) {
  const row = (label, amount) =>
    html`<div><dt>${label}</dt><dd>${money(amount, currency)}</dd></div>`;
  return html`
    <li>
      <strong class="typed">${nameOf(player)}</strong>
      <dl>
        ${row("Stake to return", player.returned)}
        ${player.taken_back > 0 && row("Payout to take back", player.taken_back)}
        ${!player.wallet && player.debt > 0 && row("Debt that is left", player.debt)}
        ${!player.wallet && row("Balance afterwards", player.balance)}
      </dl>
      ${player.wallet && html`<p>${atTheWallet(player, currency)}</p>`}
    </li>
  `;
}
