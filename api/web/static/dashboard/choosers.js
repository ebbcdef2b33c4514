// The period and the currency of a page of figures. Both are kept in its address.
import { useLoad } from "../lib/loading.js";
import { Choice } from "../lib/ui.js";
import { html } from "../lib/view.js";
import { go } from "./router.js";
import { loadCurrencies } from "./session.js";

const MOST_BUTTONS = 4;
const LOOK_AGAIN_MS = 60_000;

/** Read afresh, since `keepInAddress` changes it without a redraw. */
export const queryNow = () => Object.fromEntries(new URLSearchParams(location.search));

/**
 * `periods` is `{ name: [label, days of the API] }`, and the first is the default.
 * `data` is the real-money currencies; `asked` is the query for the API.
 */
export function useChosen(periods) {
  const query = queryNow();
  const currencies = useLoad(realCurrencies, [], { everyMs: LOOK_AGAIN_MS });
  const codes = currencies.data ?? [];
  const currency = codes.includes(query.currency) ? query.currency : codes[0];
  const period = Object.hasOwn(periods, query.period) ? query.period : Object.keys(periods)[0];
  const asked = { currency, ...periods[period][1] };
  return { ...currencies, periods, period, currency, asked };
}

async function realCurrencies(signal) {
  const items = await loadCurrencies(signal);
  return items.filter((each) => each.real_money).map(({ code }) => code);
}

export function Choosers({ chosen: { data: codes = [], periods, period, currency } }) {
  const choose = (change) => go(location.pathname, { ...queryNow(), ...change }, { replace: true });
  const options = Object.entries(periods).map(([name, [label]]) => [name, label]);
  if (!currency) return null;
  return html`
    <${Choice} label="Period" options=${options} value=${period} onChange=${(period) => choose({ period })} />
    ${
      codes.length > MOST_BUTTONS
        ? html`<select aria-label="Currency" value=${currency} onChange=${(event) => choose({ currency: event.target.value })}>
            ${codes.map((code) => html`<option>${code}</option>`)}
          </select>`
        : html`<${Choice} label="Currency" options=${codes.map((code) => [code, code])} value=${currency} onChange=${(currency) => choose({ currency })} />`
    }
  `;
}
