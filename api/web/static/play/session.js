// Coming in, going out, and running the player's commands in between.
import { Problem } from "../lib/problems.js";
import { learnCalendar } from "../lib/time.js";
import { forgetAllBut, memory, remember } from "./memory.js";
import { withParticulars } from "./obstacles.js";
import { go, placeOfPlay } from "./places.js";
import { catchUpWithRounds, recoverSlip } from "./rounds.js";
import { showTable } from "./seating.js";
import { api, connect, endSession, loadAccount, loadGames, own, showDoor } from "./server.js";
import { gameNamed, reset, state, update } from "./state.js";

const TOKEN = /^[\x21-\x7e]{1,512}$/;

let lastInLine = Promise.resolve();

/** Leads to an open round or a seat, unless the player asked to `stay` where the address says. */
export async function enter(token, { stay = false } = {}) {
  if (!token) return showDoor();
  if (!TOKEN.test(token)) return showDoor("unauthenticated");
  if (token !== memory.token) remember({ session: null });
  connect(token);
  lastInLine = Promise.resolve();
  reset({ phase: "starting" });
  try {
    const [caller] = await Promise.all([api.get("/v1/me"), loadGames()]);
    learnCalendar(caller);
    if (caller.role !== "player") return showDoor("staff-key");
    if (caller.id !== memory.player) forgetAllBut({ token, player: caller.id });
    update({ caller });
    await loadAccount();
    remember({ session: { id: caller.session, isGuest: state.account.mode === "fun" } });

    await recoverSlip();
    await catchUp();
    if (placeOfPlay() && !stay) go(placeOfPlay());
    update({ phase: "playing" });
  } catch (problem) {
    if (!(problem instanceof Problem)) throw problem;
    update({ phase: "failed", refusal: problem });
  }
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
  endSession({ code: "signed-out" });
  go("");
}

async function catchUp() {
  await loadAccount();
  const { table } = state.account;
  if (table) await showTable(await api.get(`/v1/tables/${table}`));
  else update({ table: null });
  await catchUpWithRounds();
}

/** Finds out what became of a move that got no answer, and how things stand now. */
export function askAgain() {
  if (state.unanswered) state.unanswered();
  else perform(catchUp);
}

/** A deposit, a change of rules or a move in another tab may have come meanwhile. */
export function lookAgain() {
  if (state.phase !== "playing" || state.busy) return;
  Promise.allSettled([loadAccount().then(catchUpWithRounds), loadGames()]);
}

/** For a chip that the page itself will not take. */
export function refuse(refusal) {
  update({ refusal });
  lookAgain();
}

/** Runs `task` after those before it. A refusal is shown, beside things as they really are. */
export function inTurn(task) {
  update({ busy: true, refusal: null });
  const mine = lastInLine
    .then(async () => {
      await task();
      // The move was made, so a failure from here on is no refusal. `isOutOfDate` tells of it.
      const { round } = state;
      const rulesChanged = round && round.rules_digest !== gameNamed(round.game)?.rules_digest;
      await Promise.allSettled([loadAccount(), rulesChanged && loadGames()]);
    })
    .catch(async (problem) => {
      if (!(problem instanceof Problem)) reportError(problem);
      if (problem.isUnsure) return update({ isOutOfDate: true });
      const [refusal] = await Promise.allSettled([
        withParticulars(problem),
        catchUp(),
        loadGames(),
      ]);
      update({ refusal: refusal.value ?? problem });
    })
    .then(() => mine === lastInLine && update({ busy: false }));
  lastInLine = mine;
}

/** A press that comes while another is being answered was meant for what was shown before. */
export function perform(task) {
  if (!state.busy) inTurn(task);
}
