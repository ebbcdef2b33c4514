// The one way in which every page asks the server: with a deadline, and a retry where that is safe.
import { learnCurrenciesIn } from "./format.js";
import { AwaitsApproval, Problem } from "./problems.js";

const MOST_TRIES = 4;
const PASSING_STATUSES = [0, 429, 502, 503, 504];

// For each try. A command is asked for again under its key, so it can afford to give up sooner.
const DEADLINES_MS = { command: 6_000, read: 16_000, report: 600_000 };

export function randomHex(bytes = 16) {
  const values = crypto.getRandomValues(new Uint8Array(bytes));
  return Array.from(values, (value) => value.toString(16).padStart(2, "0")).join("");
}

/** Empty values are left out. */
export function withQuery(path, query = {}) {
  const given = Object.entries(query).filter(([, value]) => (value ?? "") !== "");
  return given.length ? `${path}?${new URLSearchParams(given)}` : path;
}

/**
 * `headers` gives those of each request, and `onProblem` sees every refusal first.
 * `loadCurrencies` is awaited before an answer is given that names a currency whose decimal
 * places are not known yet.
 */
export function createApi({ headers = () => ({}), credentials = "omit", onProblem, loadCurrencies }) {
  async function once(method, path, { body, key, signal, deadlineMs, read }) {
    const sent = { ...headers() };
    if (key) sent["Idempotency-Key"] = key;
    if (body !== undefined) sent["Content-Type"] = "application/json";
    const deadline = new AbortController();
    const timer = setTimeout(() => deadline.abort(), deadlineMs);
    const request = { method, headers: sent, body: JSON.stringify(body), credentials };
    try {
      const stop = AbortSignal.any([deadline.signal, signal].filter(Boolean));
      const response = await fetch(path, { ...request, signal: stop });
      if (response.status === 202) throw new AwaitsApproval(await response.json());
      if (response.ok) return await read(response);
      const problem = await response.json().catch(() => ({}));
      throw new Problem({ ...problem, status: response.status });
    } catch (error) {
      if (error instanceof Problem || signal?.aborted) throw error;
      throw new Problem({ code: deadline.signal.aborted ? "timed-out" : "no-answer" });
    } finally {
      clearTimeout(timer);
    }
  }

  /** Only what is safe to repeat is tried again: a read, or a command under its own key. */
  async function send(method, path, { kind = "read", ...options }) {
    const isRepeatable = method === "GET" || Boolean(options.key);
    const deadlineMs = DEADLINES_MS[options.key ? "command" : kind];
    for (let tries = 1; ; tries++) {
      try {
        return await once(method, path, { ...options, deadlineMs });
      } catch (problem) {
        const mostTries = problem.code !== "timed-out" ? MOST_TRIES : options.key ? 2 : 1;
        // Another try would ask a failing wallet for a new debit, and keep the user waiting for it.
        const mayPass = PASSING_STATUSES.includes(problem.status) && !problem.isWalletDown;
        if (!isRepeatable || !mayPass || tries >= mostTries) {
          if (problem instanceof Problem) onProblem?.(problem);
          throw problem;
        }
        await new Promise((resolve) => setTimeout(resolve, 400 * tries));
      }
    }
  }

  async function json(method, path, options) {
    const answer = await send(method, path, { read: (response) => response.json(), ...options });
    // If they cannot be loaded, amounts are shown in minor units rather than guessed.
    if (!learnCurrenciesIn(answer)) await loadCurrencies?.().catch(() => {});
    return answer;
  }

  const created = async (reply) => ({ ...(await reply.json()), isNew: reply.status === 201 });
  const file = async (response) => [response.headers, await response.blob()];

  return {
    get: (path, query, signal) => json("GET", withQuery(path, query), { signal }),
    post: (path, body, key) => json("POST", path, { body, key }),
    put: (path, body, key) => json("PUT", path, { body, key }),
    delete: (path) => json("DELETE", path, {}),

    /** A `post` whose answer has `isNew`, which is false if the thing was there already. */
    create: (path, body, key) => json("POST", path, { body, key, read: created }),

    /** For what may take minutes to make, such as a report or a variant's odds. */
    getSlow: (path, query, signal) => json("GET", withQuery(path, query), { signal, kind: "report" }),

    /** The body of a live stream. Only its opening has a deadline. */
    open: (path, signal) => send("GET", path, { signal, read: (response) => response.body }),

    /** Fetched first, so that a refusal is thrown and never saved as the file. The server names it, unless `name` does. */
    async download(path, query, name) {
      const [sent, blob] = await send("GET", withQuery(path, query), { kind: "report", read: file });
      const offered = /filename="([^"]+)"/.exec(sent.get("Content-Disposition"));
      saveFile(blob, name ?? offered[1]);
    },
  };
}

export function saveFile(blob, name) {
  const href = URL.createObjectURL(blob);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
