// Talking to the server: one command at a time, and a lost answer is asked for under the same key.
import { createApi, randomHex } from "../lib/api.js";
import { forgetAllBut, memory, remember } from "./memory.js";
import { reset, state, update } from "./state.js";

const SLOW_MS = 2000;
const NEVER = new Promise(() => {});

export let api = connectionFor(null);

/** From now on the page speaks with this token, or with none. */
export function connect(token) {
  remember({ token });
  api = connectionFor(token);
}

/**
 * What was asked under an earlier token is never answered, so nothing that was under way for one
 * session can go on in the next.
 */
function connectionFor(token) {
  const plain = createApi({
    headers: () => (token ? { Authorization: `Bearer ${token}` } : {}),
    onProblem: (problem) => problem.status === 401 && token && isCurrent() && endSession(problem),
  });
  const isCurrent = () => api === connection;
  const countSlow = (more) => isCurrent() && update({ slowRequests: state.slowRequests + more });

  async function watch(request) {
    let isSlow = false;
    const timer = setTimeout(() => ((isSlow = true), countSlow(1)), SLOW_MS);
    await Promise.allSettled([request]);
    clearTimeout(timer);
    if (isSlow) countSlow(-1);
    return isCurrent() ? request : NEVER;
  }
  const connection = Object.fromEntries(
    Object.entries(plain).map(([name, ask]) => [name, (...values) => watch(ask(...values))]),
  );
  return connection;
}

const otherTabs = new BroadcastChannel("pitledger-play");
otherTabs.onmessage = ({ data }) => data.session === memory.session?.id && showDoor(data.code);

/** Returns this tab to the door, and every other that plays in the same session. */
export function endSession({ code: given, detail }) {
  // A closed account's session is refused under the usual code, and only the detail may tell.
  const code = detail?.includes("account is closed") ? "account-closed" : given;
  if (memory.session) otherTabs.postMessage({ session: memory.session.id, code });
  showDoor(code);
}

export function showDoor(code) {
  // A guest has no other way back to the account.
  const isGuestGone = memory.session?.isGuest && ["session-ended", "signed-out"].includes(code);
  if (code === "signed-out") forgetAllBut({});
  remember({ session: null });
  connect(null);
  reset({ phase: "door", refusal: code && { code: isGuestGone ? "guest-left" : code } });
}

export const own = (path = "") => `/v1/players/${state.caller.id}${path}`;

/** The command may have been carried out, so nothing else is sent until its answer has come. */
export async function command(path, body, key = randomHex()) {
  for (;;) {
    try {
      return await api.post(path, body, key);
    } catch (problem) {
      if (!problem.isUnsure) throw problem;
      await new Promise((askAgain) => update({ unanswered: askAgain, isOutOfDate: true }));
      update({ unanswered: null });
    }
  }
}

export async function loadGames() {
  const { items: games } = await api.get("/v1/games", { limit: 1000 });
  const isGone = (known) => !games.some(({ id }) => id === known.id);
  update({ games, withdrawn: [...state.games, ...state.withdrawn].filter(isGone) });
}

let [looksBegun, lookShown] = [0, 0];

/** Never on a timer: each request would keep an idle session alive. */
export async function loadAccount() {
  const look = ++looksBegun;
  const answers = Promise.all([api.get(own()), api.get(own("/visit"))]);
  answers.catch(() => look > lookShown && update({ isOutOfDate: true }));
  const [account, visit] = await answers;
  if (look < lookShown) return;
  lookShown = look;
  const offset = Date.parse(visit.began_at) + visit.elapsed_seconds * 1000 - Date.now();
  // The server counts whole seconds, which must not make the page's clocks step back.
  const isRounding = state.visit && offset < state.clockOffset && state.clockOffset - offset < 1500;
  const clockOffset = isRounding ? state.clockOffset : offset;
  // While a wallet is silent the server gives the balance of its last transfer, and ours is later.
  if (!account.balance_is_current && state.account) account.balance = state.account.balance;
  update({ account, visit, clockOffset, isOutOfDate: Boolean(state.unanswered) });
}
