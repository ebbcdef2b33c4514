// Coming in, going out, and running the player's commands in between.
import { Problem } from "../lib/problems.js";
import { learnCalendar } from "../lib/time.js";
import { forgetAllBut, memory, remember } from "./memory.js";
import { go, placeOfPlay } from "./places.js";
import { withParticulars } from "./refusals.js";
import { catchUpWithRounds, recoverSlip } from "./rounds.js";
import { showTable } from "./seating.js";
import { api, loadAccount, loadGames, own } from "./server.js";
import { gameNamed, reset, state, update } from "./state.js";

const TOKEN = /^[\x21-\x7e]{1,512}$/;

/** A token in the address would stay in the history and be copied with the link. */
export function takeTokenFromAddress() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token !== null) history.replaceState(null, "", location.pathname);
  return token;
}

export async function enter(token) {
  if (!token) return reset({ phase: "door" });
  if (!TOKEN.test(token)) return turnAway("unauthenticated");
  remember({ token });
  reset({ phase: "starting" });
  try {
    const [caller] = await Promise.all([api.get("/v1/me"), loadGames()]);
    learnCalendar(caller);
    if (caller.role !== "player") return turnAway("staff-key");
    if (caller.id !== memory.player) forgetAllBut({ token, player: caller.id });
    update({ caller });
    await loadAccount();

    await recoverSlip();
    await catchUp();
    if (placeOfPlay()) go(placeOfPlay());
    update({ phase: "playing" });
  } catch (problem) {
    if (!(problem instanceof Problem)) throw problem;
    if (memory.token) update({ phase: "failed", refusal: problem });
  }
}

function turnAway(code) {
  remember({ token: null });
  reset({ phase: "door", refusal: { code } });
}

export async function enterAsGuest() {
  try {
    await enter((await api.post("/v1/guests")).token);
  } catch (problem) {
    update({ refusal: problem.status === 401 ? { code: "no-guests" } : problem });
  }
}

export async function signOut() {
  await api.delete(own(`/sessions/${state.caller.session}`));
  forgetAllBut({});
  go("");
  reset({ phase: "door" });
}

async function catchUp() {
  await loadAccount();
  const { table } = state.account;
  if (table) await showTable(await api.get(`/v1/tables/${table}`));
  else update({ table: null });
  await catchUpWithRounds();
}

/** A deposit or a change of rules may have come meanwhile. If this fails, the next move will say so. */
export function lookAgain() {
  if (state.phase === "playing") Promise.allSettled([loadAccount(), loadGames()]);
}

/** For a chip that the page itself will not take. */
export function refuse(words) {
  update({ refusal: { words } });
  lookAgain();
}

let lastInLine = Promise.resolve();

/** Runs `task` after those before it. A refusal is shown, beside things as they really are. */
export function inTurn(task) {
  update({ busy: true, refusal: null });
  const mine = lastInLine
    .then(async () => {
      if (!memory.token) return;
      await task();
      if (memory.token) await loadAccount();
      const { round } = state;
      if (round && round.rules_digest !== gameNamed(round.game)?.rules_digest) await loadGames();
    })
    .catch(async (problem) => {
      if (!(problem instanceof Problem)) reportError(problem);
      if (!memory.token) return;
      const [refusal] = await Promise.allSettled([
        withParticulars(problem),
        catchUp(),
        loadGames(),
      ]);
      if (memory.token) update({ refusal: refusal.value ?? problem });
    })
    .then(() => mine === lastInLine && update({ busy: false }));
  lastInLine = mine;
}

/** A press that comes while another is being answered was meant for what was shown before. */
export function perform(task) {
  if (!state.busy) inTurn(task);
}
