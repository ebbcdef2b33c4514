import { useCallback, useEffect, useRef, useState } from "./view.js";

/**
 * Calls `load(signal)` whenever `inputs` change. Gives `{ data, error, loading, reload }`.
 * A reload keeps the old data in view; new inputs never show another subject's data.
 */
export function useLoad(load, inputs, { everyMs } = {}) {
  const subject = JSON.stringify(inputs);
  const [state, setState] = useState({});
  const [turn, setTurn] = useState(0);
  const reload = useCallback(() => setTurn((turn) => turn + 1), []);

  useEffect(() => {
    const stop = new AbortController();
    let timer;
    const again = () => (document.hidden ? (timer = setTimeout(again, everyMs)) : reload());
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

/** A list that comes in pages. `data` is its items so far; `more` is there while any are left. */
export function usePages(api, path, query = {}) {
  const first = useLoad((signal) => api.get(path, { limit: 50, ...query }, signal), [path, query]);
  const [later, setLater] = useState({});
  const pages = first.data && [first.data, ...(later.after === first.data ? later.pages : [])];
  const cursor = pages?.at(-1).next;

  async function more() {
    const page = await api.get(path, { limit: 50, ...query, cursor });
    setLater({ after: first.data, pages: [...pages.slice(1), page] });
  }

  return { ...first, data: pages?.flatMap((page) => page.items), more: cursor ? more : undefined };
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
