// Who is signed in. The key is sent once, for a cookie that no script can read.
import { createApi } from "../lib/api.js";
import { learnCurrency, words } from "../lib/format.js";
import { learnCalendar } from "../lib/time.js";

/** `me` is the answer of /v1/me; `currencies` are the codes in use, and `wallets` the wallets' names. */
export const session = { me: null, currencies: [], wallets: [], titles: new Map(), onEnd: () => {} };

export const api = createApi({
  credentials: "same-origin",
  headers: () => (session.me ? { "X-CSRF-Token": session.me.csrf_token } : {}),
  onProblem: (problem) => problem.status === 401 && session.me && endInEveryTab(problem.message),
  loadCurrencies,
});

// All of a browser's tabs share the cookie, so they must share its end and its replacement.
const otherTabs = new BroadcastChannel("pitledger-sign-in");
otherTabs.onmessage = ({ data }) => (data.signedIn ? location.reload() : session.me && end(data.reason));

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

export async function loadWallets(signal) {
  const { items } = await api.get("/v1/wallets", { limit: 1000 }, signal);
  session.wallets = items.map(({ name }) => name);
  return items;
}

/** It also brings the gaming day, and finds out if the sign-in has ended. */
export async function loadCaller(signal) {
  const me = await api.get("/v1/me", {}, signal);
  learnCalendar(me);
  return me;
}

export async function resume() {
  if (!(await api.get("/v1/sign-in")).signed_in) return null;
  const [me, games] = await Promise.all([
    loadCaller(),
    api.get("/v1/games", { limit: 1000 }),
    // While the projections are rebuilt, the rest of the dashboard is still of use.
    loadCurrencies().catch(() => {}),
    loadWallets().catch(() => {}),
  ]);
  session.titles = new Map(games.items.map(({ id, title }) => [id, title]));
  session.me = me;
  return session.me;
}

export async function signIn(key) {
  if (!/^plk_[0-9a-f]{64}$/.test(key)) throw new Error("a staff key is plk_ and 64 hex digits");
  await api.post("/v1/sign-in", { key }).catch((problem) => {
    throw problem.status === 401 ? new Error("that key is not known here, or has been revoked") : problem;
  });
  if (!(await resume())) throw new Error("this browser did not keep the sign-in cookie");
  otherTabs.postMessage({ signedIn: true });
  return session.me;
}

export async function signOut() {
  await api.delete("/v1/sign-in");
  endInEveryTab();
}

function endInEveryTab(reason) {
  otherTabs.postMessage({ reason: reason ?? "you signed out in another tab" });
  end(reason);
}

function end(reason) {
  session.me = null;
  session.onEnd(reason);
}
