// The table at one step of a round, and the controls that move through it.
import { Felt } from "../../felt/felt.js";
import { clockTime } from "../../lib/time.js";
import { withReadableMoney } from "../../lib/format.js";
import { Icon } from "../../lib/icons.js";
import { keepInAddress } from "../../lib/loading.js";
import { Badge, Card, Money } from "../../lib/ui.js";
import { html, useEffect, useLayoutEffect, useRef, useState } from "../../lib/view.js";

const STEP_MS = 800;
const VOIDS = ["round.voided", "round.reversed"];
const SUITS = { s: "♠", h: "♥", d: "♦", c: "♣" };

/** The API writes cards as "Td". */
export const told = ({ text }) =>
  withReadableMoney(text).replace(
    /\b([2-9TJQKA])([shdc])\b/g,
    (_, rank, suit) => (rank === "T" ? 10 : rank) + SUITS[suit],
  );

/** The table never shrinks from step to step, or the controls would move from under the pointer. */
function useSteadyHeight() {
  const stage = useRef();
  useLayoutEffect(() => {
    const cloth = stage.current.querySelector(".felt-cloth");
    cloth.style.minHeight = `${cloth.offsetHeight}px`;
  });
  return stage;
}

export function Viewer({ story, seat, replay }) {
  const last = story.steps.length;
  const within = (step) => Math.max(1, Math.min(step, last));
  const first = Number(new URLSearchParams(location.search).get("step"));
  const [at, setAt] = useState(within(Math.trunc(first) || last));
  useEffect(() => keepInAddress("step", at === last ? null : at), [at]);
  const stage = useSteadyHeight();
  const [playing, setPlaying] = useState(false);

  function goTo(step) {
    setPlaying(false);
    setAt(step);
  }
  const by = (steps) => goTo((at) => within(at + steps));
  function playOrPause() {
    if (!playing && at === last) setAt(1);
    setPlaying(!playing);
  }

  useEffect(() => {
    if (!playing) return;
    if (at === last) return setPlaying(false);
    const timer = setTimeout(() => setAt(at + 1), STEP_MS);
    return () => clearTimeout(timer);
  }, [playing, at]);

  useEffect(() => {
    function onKey(event) {
      const steps = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
      const isOurs = !event.target.closest("input, textarea, select, dialog, .table");
      if (steps && isOurs && !event.altKey && !event.metaKey) by(steps);
    }
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);

  const step = story.steps[at - 1];
  const voided = VOIDS.includes(step.type);
  const isShared = story.seats.length > 1;
  const own = isShared ? [String(seat.seat)] : [];
  const control = (icon, label, onClick, disabled) => html`
    <button class="quiet" aria-label=${label} title=${label} aria-disabled=${disabled} onClick=${onClick}>
      <${Icon} name=${icon} />
    </button>
  `;
  return html`
    <div class="viewer">
      <section class="card stage" aria-label="Replay" ref=${stage}>
        <${Felt} family=${story.family} hands=${step.hands} wagers=${step.wagers} turn=${step.turn}
          currency=${story.currency} legend=${["Replay"]} voided=${voided}
          winners=${at === last ? story.outcome?.winners : []} own=${own}
          captions=${isShared ? { [seat.seat]: `Box ${seat.seat} · shown` } : {}} />
        <div class="controls">
          ${control("first", "First step", () => goTo(1), at === 1)}
          ${control("back", "Step back", () => by(-1), at === 1)}
          ${control(playing ? "pause" : "play", playing ? "Pause" : "Play", playOrPause, false)}
          ${control("forward", "Step forward", () => by(1), at === last)}
          ${control("last", "Last step", () => goTo(last), at === last)}
          <input type="range" aria-label="Step" min="1" max=${last} value=${at}
            onInput=${(event) => goTo(Number(event.target.value))} />
          <span class="muted count">${at} of ${last}</span>
        </div>
        <${Now} story=${story} seat=${seat} step=${step} voided=${voided} />
      </section>
      <${Events} story=${story} replay=${replay} at=${at} goTo=${goTo} />
    </div>
  `;
}

/** The account's events follow the round's in each commit, so its balance moves at their end. */
function balanceAt({ movements }, step) {
  const done = movements.findLast((movement) => movement.step <= step);
  return done ? done.balance : movements[0] && movements[0].balance - movements[0].amount;
}

function Now({ story, seat, step, voided }) {
  const figure = (label, amount) =>
    html`<div><dt>${label}</dt><dd><${Money} amount=${amount} currency=${story.currency} /></dd></div>`;
  // A void undoes the money as it stood one step earlier.
  const { staked, paid } = voided ? story.steps[step.step - 2] : step;
  return html`
    <div class="now">
      <p aria-live="polite"><strong>${told(step)}</strong></p>
      <dl>
        ${figure(voided ? "Returned" : "Staked", staked)}
        ${!(voided && paid === 0) && figure(voided ? "Taken back" : "Paid", paid)}
        ${!seat.wallet && figure("Balance", balanceAt(story, step.step))}
      </dl>
      <details>
        <summary>The stored event: <code>${step.type}</code>, ${step.at}</summary>
        <pre>${JSON.stringify(step.data, null, 2)}</pre>
      </details>
    </div>
  `;
}

function Chooser({ step, isShared }) {
  if (step.type !== "round.choice_made") return null;
  if (step.data.by === "house") return html`<${Badge} tone="warn">House<//>`;
  return html`<${Badge} tone="info">${isShared ? `Seat ${step.data.seat}` : "Player"}<//>`;
}

function Events({ story, replay, at, goTo }) {
  const list = useRef();
  useEffect(() => {
    // Not scrollIntoView, which would move the whole page away from the table.
    const row = list.current.children[at - 1];
    list.current.scrollTop = row.offsetTop - (list.current.clientHeight - row.clientHeight) / 2;
    if (list.current.contains(document.activeElement))
      row.firstChild.focus({ preventScroll: true });
  }, [at]);
  const differs = (step) => replay && !replay.steps[step.step - 1]?.matches;
  return html`
    <${Card} title="Events" class="events" flush actions=${html`<small>← and → step</small>`}>
      <ol ref=${list}>
        ${story.steps.map(
          (step) => html`<li><button aria-current=${step.step === at ? "step" : undefined}
            tabindex=${step.step === at ? 0 : -1} class=${step.step > at ? "later" : ""} onClick=${() => goTo(step.step)}>
            <small>${step.step}</small>
            <span>
              ${told(step)} <${Chooser} step=${step} isShared=${story.seats.length > 1} />
              ${differs(step) && html`<${Badge} tone="bad">Differs from the replay<//>`}
            </span>
            <small>${step.at !== story.steps[step.step - 2]?.at && clockTime(step.at)}</small>
          </button></li>`,
        )}
      </ol>
    <//>
  `;
}
