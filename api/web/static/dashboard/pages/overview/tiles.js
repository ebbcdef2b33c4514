import { count, money, percent } from "../../../lib/format.js";
import { Stat } from "../../../lib/ui.js";
import { html } from "../../../lib/view.js";
import { labelsOf, namesOf } from "./periods.js";

const fitted = (text) => html`<span style=${{ "--letters": String(text.length) }}>${text}</span>`;

export function Tiles({ figures }) {
  const { currency, totals, earlier, through_hour: hour } = figures;
  const [, ...names] = namesOf(figures);
  const cash = (amount) => money(amount, currency);
  const tile = (label, name, format) => html`
    <${Stat} label=${label} value=${fitted(format(totals[name]))}>
      ${earlier.map((period, index) => html`<span class="earlier">${names[index]} <b>${format(period.totals[name])}</b></span>`)}
    <//>
  `;
  const until =
    figures.by === "hour" ? (labelsOf(figures)[hour + 1] ?? "the day's end") : "the same hour";
  return html`
    <section aria-label="Totals">
      <div class="stats tiles">
        ${tile("GGR", "ggr", cash)} ${tile("Turnover", "staked", cash)}
        ${tile("Hold", "hold_percent", percent)} ${tile("Rounds", "rounds", count)}
        ${tile("Active players", "players", count)} ${tile("Liability", "liability", cash)}
      </div>
      <small class="tiles-note">
        ${hour !== null && `Earlier periods are counted up to ${until}. `}
        Liability includes <span class="money">${cash(totals.in_play)}</span> in play.
        ${totals.corrections !== 0 && ` GGR includes ${cash(totals.corrections)} from voided rounds.`}
      </small>
    </section>
  `;
}
