// The server says only that the log has grown, twice a second at most, and each part of the page
// then loads its own data again. So the page does the same work at any rate of play.
import { useEffect, useRef, useState } from "../../../lib/view.js";

const REOPEN_MS = 5000;
const LOOK_EVERY_MS = 200;

/** `state` is the connection's, in a word. `heard.current` counts messages, without a redraw. */
export function useNews() {
  const [state, setState] = useState("Connecting");
  const heard = useRef(0);
  useEffect(() => {
    let source, timer;
    const close = () => {
      source?.close();
      clearTimeout(timer);
    };
    // A hidden tab gives up its connection: a browser allows only six to one server.
    function open() {
      close();
      if (document.hidden) return;
      source = new EventSource("/v1/feed/position");
      source.onmessage = () => {
        heard.current++;
        setState("Live");
      };
      source.onerror = () => {
        setState("Reconnecting");
        close();
        timer = setTimeout(open, REOPEN_MS);
      };
    }
    open();
    document.addEventListener("visibilitychange", open);
    return () => {
      document.removeEventListener("visibilitychange", open);
      close();
    };
  }, []);
  return { state, heard };
}

/** Reloads a `useLoad` after news or a failure, at most once in `gapMs`, unless `isHeld()`. */
export function useFresh(from, { heard }, gapMs, isHeld) {
  const last = useRef({ heard: 0, at: -Infinity });
  useEffect(() => {
    if (from.loading) return;
    const timer = setInterval(() => {
      const isStale = heard.current !== last.current.heard || from.error;
      if (!isStale || performance.now() < last.current.at + gapMs || isHeld?.()) return;
      last.current = { heard: heard.current, at: performance.now() };
      from.reload();
    }, LOOK_EVERY_MS);
    return () => clearInterval(timer);
  });
}
