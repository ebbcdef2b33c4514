// Who is signed in. The key is sent once, for a cookie that no script can read.
import { createApi } from "../lib/api.js";
import { learnCurrency } from "../lib/format.js";

/** `me` is the answer of /v1/me; `currencies` are the codes in use. */
export const session = { me: null, currencies: [], onEnd: () => {} };

export const api = createApi({
  credentials: "same-origin",
  headers: () => (session.me ? { "X-CSRF-Token": session.me.csrf_token } : {}),
  onProblem: (problem) => problem.status === 401 && session.me && end(problem.message),
});

/** Whether this role may call the API operation with this id. */
export const may = (operation) => session.me.may.includes(operation);

export async function resume() {
  if (!(await api.get("/v1/sign-in")).signed_in) return null;
  session.me = await api.get("/v1/me");
  if (may("list_currencies")) {
    // While the projections are rebuilt, the rest of the dashboard is still of use.
    const { items } = await api.get("/v1/currencies").catch(() => ({ items: [] }));
    items.forEach(({ code, exponent }) => learnCurrency(code, exponent));
    session.currencies = items.map(({ code }) => code);
  }
  return session.me;
}

export async function signIn(key) {
  if (!/^plk_[0-9a-f]+$/.test(key)) throw new Error("a staff key is plk_ and 64 hex digits");
  const headers = () => ({ Authorization: `Bearer ${key}` });
  await createApi({ credentials: "same-origin", headers }).post("/v1/sign-in");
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
