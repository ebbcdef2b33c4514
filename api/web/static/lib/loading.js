import { useCallback, useEffect, useRef, useState } from "./view.js";

const REFRESH = "pitledger-refresh";

/** Makes everything on the page load again: after a command, or when the user asks again. */
export const refreshAll = () => dispatchEvent(new Event(REFRESH));

/**
 * Calls `load(signal)` whenever `inputs` change, and on `refreshAll` unless it is wanted `once`.
 * Gives `{ data, error, loading, reload }`. A reload keeps the old data in view; new inputs never
 * show another subject's data.
 */
export function useLoad(load, inputs, { everyMs, once } = {}) {
  const subject = JSON.stringify(inputs);
  const [state, setState] = useState({});
  const [turn, setTurn] = useState(0);
  const reload = useCallback(() => setTurn((turn) => turn + 1), []);

  useEffect(() => {
    if (once) return;
    addEventListener(REFRESH, reload);
    return () => removeEventListener(REFRESH, reload);
  }, []);

  useEffect(() => {
    const stop = new AbortController();
    let timer;
    // An open dialog would vanish under its user's hands if a reload took its row away.
    const mustWait = () => document.hidden || document.querySelector("dialog[open]");
    const again = () => (mustWait() ? (timer = setTimeout(again, everyMs)) : reload());
    const settle = (outcome) => {
      if (stop.signal.aborted) return;
      setState((was) => ({ ...(was.subject === subject && was), subject, turn, ...outcome }));
      if (everyMs) timer = setTimeout(again, everyMs);
    };
    Promise.resolve()
      .then(() => load(stop.signal))
      .then(
        (data) => settle({ data, error: undefined }),
        (error) => settle({ error }),
      );
    return () => {
      stop.abort();
      clearTimeout(timer);
    };
  }, [subject, turn]);

  const { data, error } = state.subject === subject ? state : {};
  return { data, error, loading: state.subject !== subject || state.turn !== turn, reload };
}

const MOST_ROWS_AT_ONCE = 1000;

/**
 * A list that comes in pages. `data` is its items so far; `more` is there while any are left.
 * The address keeps the number of rows shown, under the name `rows`, so that a reload, a link or
 * Back shows them all again. A list that is not the page's own gives `rows: null`.
 */
export function usePages(api, path, query = {}, { rows = "rows", everyMs } = {}) {
  const pageSize = query.limit ?? 50;
  function load(signal) {
    const shown = Math.trunc(Number(rows && new URLSearchParams(location.search).get(rows))) || 0;
    const limit = Math.min(Math.max(pageSize, shown), MOST_ROWS_AT_ONCE);
    return api.get(path, { ...query, limit }, signal);
  }
  const first = useLoad(load, [path, query], { everyMs });
  const [later, setLater] = useState({});
  const pages = first.data && [first.data, ...(later.after === first.data ? later.pages : [])];
  const cursor = pages?.at(-1).next;

  async function more() {
    const page = await api.get(path, { ...query, limit: pageSize, cursor });
    setLater({ after: first.data, pages: [...pages.slice(1), page] });
    if (rows) keepInAddress(rows, [...pages, page].flatMap(({ items }) => items).length);
  }

  return { ...first, data: pages?.flatMap((page) => page.items), more: cursor ? more : undefined };
}

/** Puts a part of the view in the address, without a new step in the history or a redraw. */
export function keepInAddress(name, value) {
  const address = new URL(location);
  if ((value ?? "") === "") address.searchParams.delete(name);
  else address.searchParams.set(name, value);
  history.replaceState(history.state, "", address);
}

/** Runs `act` one at a time, however often it is asked for. Gives `{ run, busy, error }`. */
export function useAction(act) {
  const [state, setState] = useState({ busy: false });
  const running = useRef(false);

  async function run(...values) {
    if (running.current) return;
    running.current = true;
    setState({ busy: true });
    try {
      await act(...values);
      setState({ busy: false });
    } catch (error) {
      setState({ busy: false, error });
    } finally {
      running.current = false;
    }
  }

  return { ...state, run };
}
