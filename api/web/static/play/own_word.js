// What only the player can decide: their reality check, and whether a raised limit is to apply.
import { useLoad } from "../lib/loading.js";
import { zonedTime } from "../lib/time.js";
import { ActionButton, Card, Field, Notice } from "../lib/ui.js";
import { html, useState } from "../lib/view.js";
import { cash } from "./bets.js";
import { readExclusion } from "./obstacles.js";
import { api, loadAccount, own } from "./server.js";
import { state } from "./state.js";

const USUAL_MINUTES = [10, 15, 20, 30, 45, 60, 90, 120];

const HOW_OFTEN = { day: "daily", week: "weekly", month: "monthly" };

const nameOf = ({ kind, period }) => `${HOW_OFTEN[period]} ${kind} limit`;

const every = (minutes) => (minutes === 1 ? "every minute" : `every ${minutes} minutes`);

export function ChooseRealityCheck() {
  const { reality_check_minutes: current, may_choose_reality_check: isOffered } = state.visit;
  const [picked, setPicked] = useState();
  if (!isOffered) return null;
  const minutes = picked ?? current ?? USUAL_MINUTES[0];
  const choices = [...new Set([...USUAL_MINUTES, minutes])].sort((one, other) => one - other);
  async function save() {
    await api.put(own("/reality-check"), { minutes });
    await loadAccount();
  }
  return html`<${Card} title="Your reality check">
    <div class="stack">
      <p role="status">
        ${current ? `Play pauses ${every(current)}` : "You can have play pause"} to show how long you have played, and what you have won or lost.
      </p>
      <div class="row reality-choice">
        <${Field} label="Remind me">
          <select value=${minutes} onChange=${(event) => setPicked(Number(event.target.value))}>
            ${choices.map((each) => html`<option value=${each}>${every(each)}</option>`)}
          </select>
        <//>
        <${ActionButton} act=${save} disabled=${minutes === current}>Save<//>
      </div>
    </div>
  <//>`;
}

/** An excluded player is not invited to loosen anything. */
async function readRaises(signal) {
  const { items } = await api.get(own("/limits"), {}, signal);
  const raises = items.flatMap((limit) =>
    limit.waiting.filter((each) => each.needs_confirmation).map((raise) => ({ limit, raise })),
  );
  return raises.length && (await readExclusion()) ? [] : raises;
}

export function RaisedLimits() {
  const { data: raises = [], reload } = useLoad(readRaises, []);
  const [outcome, setOutcome] = useState();
  function tell(limit) {
    const { amount, player_limit: chosen } = limit;
    const stricter = amount === chosen ? "" : ` Your casino’s limit of ${cash(amount)} still applies.`;
    setOutcome(`Your ${nameOf(limit)} is ${chosen === null ? "removed" : cash(chosen)}.${stricter}`);
    reload();
  }
  return html`${outcome && html`<${Notice} tone="good">${outcome}<//>`}
  ${raises.map((each) => html`<${Raise} key=${each.limit.kind + each.limit.period} ...${each} tell=${tell} />`)}`;
}

function Raise({ limit: { kind, period, player_limit: amount }, raise, tell }) {
  const name = nameOf({ kind, period });
  const isRemoval = raise.amount === null;
  const wish = isRemoval ? `remove your ${name} of ${cash(amount)}` : `raise your ${name} from ${cash(amount)} to ${cash(raise.amount)}`;
  const keep = async () => tell(await api.put(own("/limits"), { kind, period, amount }));
  const confirm = async () => tell(await api.post(own("/limits/confirm"), { kind, period, amount: raise.amount }));
  return html`<${Notice}>
    <div class="stack">
      <p>
        You asked to ${wish}. It stays as it is unless you confirm the change${raise.may_confirm ? "" : `, which you can do from ${zonedTime(raise.effective_at)}`}.
      </p>
      <div class="row">
        <${ActionButton} act=${keep}>Keep my limit<//>
        ${raise.may_confirm && html`<${ActionButton} act=${confirm}>${isRemoval ? "Remove it" : `Raise it to ${cash(raise.amount)}`}<//>`}
      </div>
    </div>
  <//>`;
}
