const MOST_TRIES = 4;

/** An RFC 9457 problem. `status` is 0 when no answer came. */
export class Problem extends Error {
  constructor({ status = 0, code = "no-answer", detail, errors = [] }) {
    super(detail ?? "the server did not answer");
    Object.assign(this, { status, code, errors });
  }
}

export function randomHex(bytes = 16) {
  const values = crypto.getRandomValues(new Uint8Array(bytes));
  return Array.from(values, (value) => value.toString(16).padStart(2, "0")).join("");
}

/** Empty values are left out. */
export function withQuery(path, query = {}) {
  const given = Object.entries(query).filter(([, value]) => (value ?? "") !== "");
  return given.length ? `${path}?${new URLSearchParams(given)}` : path;
}

/** `headers` gives those of each request; `onProblem` sees every refusal first. */
export function createApi({ headers = () => ({}), credentials = "omit", onProblem } = {}) {
  async function once(method, path, { body, key, signal }) {
    const sent = { ...headers() };
    if (key) sent["Idempotency-Key"] = key;
    if (body !== undefined) sent["Content-Type"] = "application/json";
    const request = { method, headers: sent, body: JSON.stringify(body), credentials, signal };
    const response = await fetch(path, request).catch((error) => {
      throw signal?.aborted ? error : new Problem({});
    });
    if (response.ok) return response;
    const detail = `the server answered ${response.status}`;
    throw new Problem(await response.json().catch(() => ({ status: response.status, detail })));
  }

  /** Only what is safe to repeat is tried again: a read, or a command under its own key. */
  async function send(method, path, options = {}) {
    for (let tries = 1; ; tries++) {
      try {
        return await once(method, path, options);
      } catch (problem) {
        const isPassing = [0, 429, 502, 503, 504].includes(problem.status);
        if (!isPassing || !(method === "GET" || options.key) || tries === MOST_TRIES) {
          if (problem instanceof Problem) onProblem?.(problem);
          throw problem;
        }
        await new Promise((resolve) => setTimeout(resolve, 400 * tries));
      }
    }
  }

  const json = async (...request) => (await send(...request)).json();

  return {
    send,
    get: (path, query, signal) => json("GET", withQuery(path, query), { signal }),
    post: (path, body, key) => json("POST", path, { body, key }),
    put: (path, body, key) => json("PUT", path, { body, key }),
    delete: (path) => json("DELETE", path),

    /** Fetched first, so that a refusal is thrown and never saved as the file. */
    async download(path, query, name) {
      const response = await send("GET", withQuery(path, query));
      const offered = /filename="([^"]+)"/.exec(response.headers.get("Content-Disposition"));
      saveFile(await response.blob(), offered?.[1] ?? name);
    },
  };
}

export function saveFile(blob, name) {
  const href = URL.createObjectURL(blob);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
