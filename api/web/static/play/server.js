// Talking to the server: one command at a time, and a lost answer is asked for under the same key.
import { createApi, randomHex } from "../lib/api.js";
import { memory, remember } from "./memory.js";
import { reset, state, update } from "./state.js";

export const api = createApi({
  headers: () => (memory.token ? { Authorization: `Bearer ${memory.token}` } : {}),
  onProblem(problem) {
    if (problem.status === 401 && memory.token) {
      remember({ token: null });
      reset({ phase: "door", refusal: problem });
    }
  },
});

export const own = (path = "") => `/v1/players/${state.caller.id}${path}`;

/** The command may have been carried out, so nothing else is sent until its answer has come. */
export async function command(path, body, key = randomHex()) {
  for (;;) {
    try {
      return await api.post(path, body, key);
    } catch (problem) {
      if (problem.status >= 400 && problem.status < 500) throw problem;
      await new Promise((askAgain) => update({ unanswered: askAgain }));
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
  const [account, visit] = await Promise.all([api.get(own()), api.get(own("/visit"))]);
  if (look < lookShown || !memory.token) return;
  lookShown = look;
  const offset = Date.parse(visit.began_at) + visit.elapsed_seconds * 1000 - Date.now();
  // The server counts whole seconds, which must not make the page's clocks step back.
  const isRounding = state.visit && offset < state.clockOffset && state.clockOffset - offset < 1500;
  update({ account, visit, clockOffset: isRounding ? state.clockOffset : offset });
}
