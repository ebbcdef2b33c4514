// Whether the log verifies and the books reconcile, and how many alerts are open.
import { count, sentence } from "../../../lib/format.js";
import { zonedTime } from "../../../lib/time.js";
import { Icon } from "../../../lib/icons.js";
import { useLoad } from "../../../lib/loading.js";
import { Prose } from "../../../lib/ui.js";
import { html } from "../../../lib/view.js";
import { api } from "../../session.js";
import { tallyOf } from "./alerts.js";
import { useFresh } from "./news.js";

const EVERY_MS = 30_000;
const GAP_MS = 10_000;
const ICONS = { good: "check", bad: "warning", warn: "warning", info: "info" };

/** The answer tells only of this server's signer, and an alert of any server's. */
const signing = ({ alarm, size }, alertKinds) =>
  alarm || alertKinds.includes("signer-stopped")
    ? ["bad", "The signer has stopped", "New entries are not signed. See the alert."]
    : ["good", "The log is signed", `${count(size)} entries`];

function verifying({ verification: found }) {
  if (!found) return ["info", "Not verified yet", "It is checked when a day closes"];
  return found.passed
    ? ["good", "The log verifies", `Checked ${zonedTime(found.at)}`]
    : ["bad", "The log does not verify", sentence(found.first_failure)];
}

const reconciling = ({ reconciled, compared, differing }) =>
  reconciled
    ? ["good", "The books reconcile", compared ? `${count(compared)} totals agree` : "Nothing is booked yet"]
    : [
        "bad",
        "The books do not reconcile",
        `${count(differing)} of ${count(compared)} totals differ`,
      ];

function alerting({ items }) {
  const tally = tallyOf(items);
  if (!tally.length) return ["good", "No alerts", "Nothing needs you"];
  const title = items.length === 1 ? "1 alert" : `${count(items.length)} alerts`;
  return [tally[0].tone, title, tally.map(({ text }) => text).join(", ")];
}

export function Health({ alerts, news }) {
  const critical = (alerts.data?.items ?? []).filter(({ severity }) => severity === "critical");
  const kinds = [...new Set(critical.map(({ kind }) => kind))];
  // Asked again when a critical alert comes or goes, so that the two never disagree.
  const useAnswer = (path) =>
    useLoad((signal) => api.get(path, {}, signal), kinds, { everyMs: EVERY_MS });
  const log = useAnswer("/v1/log");
  const books = useAnswer("/v1/reconciliation");
  useFresh(log, news, GAP_MS);
  useFresh(books, news, GAP_MS);
  return html`
    <section class="health" aria-label="Health">
      <${Check} name="The signature" from=${log} judge=${(found) => signing(found, kinds)} href="/audit/checkpoints" />
      <${Check} name="The log" from=${log} judge=${verifying} href="/audit/checkpoints" />
      <${Check} name="The books" from=${books} judge=${reconciling} href="/reports/reconciliation" />
      <${Check} name="Alerts" from=${alerts} judge=${alerting} href="#alerts" />
    </section>
  `;
}

/** An old answer is not shown after a failure, since it would vouch for what nobody knows. */
function Check({ name, from: { data, error }, judge, href }) {
  const [tone, title, detail] = error
    ? ["warn", `${name} could not be checked`, sentence(error.message)]
    : data
      ? judge(data)
      : ["info", name, "Checking…"];
  return html`
    <a class="check ${tone}" href=${href}>
      <span><${Icon} name=${ICONS[tone]} /></span>
      <div><strong>${title}</strong><small><${Prose} text=${detail} /></small></div>
    </a>
  `;
}
