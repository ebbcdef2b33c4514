// The outcome of the browser's own check of a round, with the values that it rests on.
import { Badge } from "../lib/ui.js";
import { html } from "../lib/view.js";
import { chosenSeed, recordOf } from "./proof.js";

const VERDICTS = {
  verified: ["good", "Verified"],
  failed: ["bad", "Check failed"],
  unchecked: ["warn", "Not verified"],
};

export function VerdictBadge({ roundId }) {
  const check = recordOf(roundId)?.check;
  const [tone, label] = VERDICTS[check?.verdict] ?? [];
  return check && html`<${Badge} tone=${tone}>${label}<//>`;
}

/** `next` is the commitment that the next bet will echo. */
export function Verdict({ round, next }) {
  const { check, pledged } = (round && recordOf(round.id)) ?? {};
  const sealed = round
    ? "Your browser checks the shuffle when the round ends."
    : `Your browser adds ${chosenSeed(next) ? "your seed" : "its own"} when you bet.`;
  const values = [
    ["Round", round?.id],
    ["Commitment", pledged?.commitment ?? round?.fairness.commitment],
    ["Your seed", pledged?.clientSeed ?? (!round && chosenSeed(next))],
    ["Seeds of the table", round?.table && round.fairness.client_seed],
    ["Casino’s seed", round?.fairness.server_seed],
    ["Next commitment", round?.status !== "open" && next],
  ];
  return html`<details class="verdict" aria-label="Fairness">
    <summary>
      ${check ? html`<${VerdictBadge} roundId=${round.id} />` : html`<${Badge}>Seed sealed<//>`}
      ${" "}${check?.reason ?? sealed}
    </summary>
    <dl>
      ${check && html`<dt>Check</dt><dd>${check.reason}</dd>`}
      ${values.map(([label, value]) => value && html`<dt>${label}</dt><dd><code>${value}</code></dd>`)}
    </dl>
  </details>`;
}
