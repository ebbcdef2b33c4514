// What an incident would do, or has done.
import { money } from "../../../lib/format.js";
import { zonedTime } from "../../../lib/time.js";
import { html } from "../../../lib/view.js";
import { api, gameTitle } from "../../session.js";
import { counted } from "../cases/words.js";

export const periodOf = ({ game, from, to }) => `${gameTitle(game)} from ${zonedTime(from)} to ${zonedTime(to)}`;

export const previewOf = (terms) => api.post("/v1/incidents", { ...terms, preview: true });

function inWords({ currency, rounds, returned, taken_back: takenBack, kept, debt }) {
  const parts = [
    `${money(returned, currency)} of stakes returned`,
    `${money(takenBack, currency)} of payouts taken back`,
    kept > 0 && `${money(kept, currency)} of winnings given again`,
    debt > 0 && `${money(debt, currency)} of new debt`,
  ];
  return `${counted(rounds, "round")} in ${currency}: ${parts.filter(Boolean).join(", ")}.`;
}

export const IncidentEffect = ({ incident: { status, rounds, totals, standing, by_hand: byHand } }) => html`
  <div>
    <strong>${counted(rounds, "round")} ${{ preview: "to void", running: "voided so far", completed: "voided" }[status]}</strong>
    ${totals.map((total) => html`<div>${inWords(total)}</div>`)}
    ${standing > 0 && html`<div>${counted(standing, "won round")} left standing, because a winner on a wallet cannot be given the winnings again.</div>`}
    ${byHand.length > 0 && html`<div>To put right by hand: ${byHand.map((id) => html`<a href="/rounds/${id}"><code>${id}</code></a> `)}</div>`}
  </div>
`;
