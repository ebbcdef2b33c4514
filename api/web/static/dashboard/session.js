// Who is signed in. The key is sent once, for a cookie that no script can read.
import { createApi } from "../lib/api.js";
import { learnCurrency, words } from "../lib/format.js";

/** `me` is the answer of /v1/me; `currencies` are the codes in use. */
export const session = { me: null, currencies: [], titles: new Map(), onEnd: () => {} };

export const api = createApi({
  credentials: "same-origin",
  headers: () => (session.me ? { "X-CSRF-Token": session.me.csrf_token } : {}),
  onProblem: (problem) => problem.status === 401 && session.me && end(problem.message),
});

/** Whether this role may call the API operation with this id. */
export const may = (operation) => session.me.may.includes(operation);

/** A game that has been withdrawn is no longer listed, so it goes by its id. */
export const gameTitle = (id) => session.titles.get(id) ?? words(id);

/** An account in a new currency can be opened at any time, and its decimals must be known. */
export async function loadCurrencies(signal) {
  const { items } = await api.get("/v1/currencies", { limit: 1000 }, signal);
  items.forEach(({ code, exponent }) => learnCurrency(code, exponent));
  session.currencies = items.map(({ code }) => code);
  return items;
}

export async function resume() {
  if (!(await api.get("/v1/sign-in")).signed_in) return null;
  const [me, games] = await Promise.all([
    api.get("/v1/me"),
    api.get("/v1/games", { limit: 1000 }),
    // While the projections are rebuilt, the rest of the dashboard is still of use.
    loadCurrencies().catch(() => {}),
  ]);
  session.titles = new Map(games.items.map(({ id, title }) => [id, title]));
  session.me = me;
  return session.me;
}

export async function signIn(key) {
  if (!/^plk_[0-9a-f]{64}$/.test(key)) throw new Error("a staff key is plk_ and 64 hex digits");
  await api.post("/v1/sign-in", { key });
  if (!(await resume())) throw new Error("this browser did not keep the sign-in cookie");
  return session.me;
}

export async function signOut() {
  await api.delete("/v1/sign-in");
  end();
}

function end(reason) {
  session.me = null;
  session.onEnd(reason);
}
