import { checkRound } from "../../felt/fairness.js";
import { sentence } from "../../lib/format.js";
import { Icon } from "../../lib/icons.js";
import { useLoad } from "../../lib/loading.js";
import { Card } from "../../lib/ui.js";
import { html } from "../../lib/view.js";
import { told } from "./viewer.js";

const LOOKS = {
  verified: ["check", "gain", "Passed"],
  failed: ["cross", "loss", "Failed"],
  unchecked: ["info", "muted", "Note"],
};

export function Fairness({ round, story, replay }) {
  const { commitment, client_seed: clientSeed, server_seed: serverSeed } = round.fairness;
  const inBrowser = useLoad(
    () =>
      serverSeed &&
      checkRound({ commitment, serverSeed, clientSeed, decks: story.decks, cards: round.cards }),
    [serverSeed],
  ).data;
  const checks = [
    round.fairness.provably_fair
      ? [
          "verified",
          "The bet echoed the commitment, so the house's seed was fixed before the player's.",
        ]
      : [
          "unchecked",
          "The bet did not echo the commitment, so nothing shows that the player saw it.",
        ],
    ...replayChecks(story, replay),
    inBrowser && [inBrowser.verdict, `${inBrowser.reason} (Checked by this browser.)`],
  ];
  const seeds = [
    ["Commitment", commitment],
    ["Client seed", clientSeed],
    ["Server seed", serverSeed ?? "Sealed until the round ends"],
  ];
  return html`
    <${Card} title="Fairness" class="fairness">
      <ul>${checks.filter(Boolean).map(([verdict, text]) => html`<${Check} verdict=${verdict}>${text}<//>`)}</ul>
      <dl class="facts">
        ${seeds.map(([label, value]) => html`<div><dt>${label}</dt><dd><code>${value}</code></dd></div>`)}
      </dl>
    <//>
  `;
}

function replayChecks(story, replay) {
  if (!replay) return [["unchecked", "The cards can be checked once the round has ended."]];
  if (!replay.verified) return replay.faults.map((fault) => ["failed", inWords(fault, story, replay)]);
  const rules = `version ${story.rules_version} of the rules`;
  return [
    ["verified", `Dealt again under ${rules}, all ${story.steps.length} events are the same.`],
  ];
}

/** The server quotes a differing event field by field, which is for programmers. */
function inWords(fault, story, replay) {
  const step = /^event (\d+) is recorded as/.exec(fault)?.[1];
  const [stored, dealt] = [story, replay].map(({ steps }) => steps[step - 1]);
  if (!stored || !dealt || stored.text === dealt.text) return `${sentence(fault)}.`;
  return `Event ${step} is recorded as “${told(stored)}”, but the replay gives “${told(dealt)}”.`;
}

function Check({ verdict, children }) {
  const [icon, tone, label] = LOOKS[verdict];
  return html`<li><span class=${tone} role="img" aria-label=${label}><${Icon} name=${icon} /></span>${children}</li>`;
}
