import { refreshAll } from "../../../lib/loading.js";
import { addDays, calendar } from "../../../lib/time.js";
import { Choice } from "../../../lib/ui.js";
import { html, useLayoutEffect, useRef } from "../../../lib/view.js";
import { go } from "../../router.js";
import { WalletFilter } from "../../wallet_filter.js";
import { DayRange, Input, only } from "../records/forms.js";
import { fieldsFor, OPTION_NAMES } from "./options.js";

/** Where it can, a preset leaves the days to the server, which knows when a gaming day begins. */
function presets() {
  return {
    Today: { to: "today" },
    Yesterday: { to: "yesterday" },
    "Last 7 days": { from: addDays(calendar.today, -6), to: "today" },
    "This month": { period: "mtd" },
    "Last month": { period: "last-month" },
    "This year": { period: "ytd" },
    "All time": { period: "ltd" },
  };
}

/** The period that an address asks for, or else the named preset. */
export function periodOf(query, preset) {
  const asked = only(query, "from", "to", "period");
  return Object.keys(asked).length ? asked : presets()[preset];
}

/**
 * `days` is the `{ from, to }` that the server made of `period`, once it has answered.
 * `wallet` is undefined where none can be chosen.
 */
export function PeriodForm({ period, days, playerUse, player, wallet, busy, options, asked }) {
  const all = presets();
  const chosen = Object.keys(all).find(
    (name) => JSON.stringify(all[name]) === JSON.stringify(period),
  );
  const form = useRef();
  const { from, to } = days ?? period;
  useLayoutEffect(() => {
    for (const [name, day = ""] of Object.entries({ from, to })) {
      form.current.elements[name].value = /^\d{4}-\d\d-\d\d$/.test(day) ? day : "";
    }
  }, [from, to]);
  useLayoutEffect(() => {
    const { elements } = form.current;
    if (elements.player) elements.player.value = player ?? "";
    if (elements.wallet) elements.wallet.value = wallet;
    for (const name of OPTION_NAMES) if (elements[name]) elements[name].value = asked[name] ?? "";
  }, [player, wallet, JSON.stringify(asked)]);

  function show(preset) {
    const fields = Object.fromEntries(new FormData(form.current));
    const typed = only(fields, "from", "to");
    const isRetyped = typed.from !== (days?.from ?? period.from) || typed.to !== days?.to;
    go(location.pathname, { ...(preset ?? (isRetyped ? typed : period)), ...only(fields, "player", "wallet", ...OPTION_NAMES) });
    // A new address may mean the same period as the default that was shown.
    refreshAll();
  }
  function submit(event) {
    event.preventDefault();
    show();
  }
  return html`
    <form class="period" ref=${form} onSubmit=${submit}>
      <${Choice} label="Period" value=${chosen} options=${Object.keys(all).map((name) => [name, name])} onChange=${(name) => show(all[name])} />
      <div class="filters">
        ${
          playerUse !== "never" &&
          html`<${Input} label="Player" name="player" maxlength="128" required=${playerUse === "required"}
            placeholder=${playerUse === "required" ? "Reference or id" : "Everyone"} />`
        }
        ${wallet !== undefined && html`<${WalletFilter} chosen=${wallet} />`}
        <${DayRange} />
        ${fieldsFor(options)}
        <button aria-busy=${busy}>Show</button>
      </div>
    </form>
  `;
}
