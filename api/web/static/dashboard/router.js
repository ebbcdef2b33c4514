// The address is the state: every view can be linked to, and Back works.
import { withQuery } from "../lib/api.js";
import { useEffect, useState } from "../lib/view.js";

const OWN_PATHS = /^\/($|(rounds|players|games|reports|audit)(\/|$))/;

export function go(path, query, { replace = false } = {}) {
  const isAnotherPage = new URL(path, location).pathname !== location.pathname;
  history[replace ? "replaceState" : "pushState"](null, "", withQuery(path, query));
  dispatchEvent(new PopStateEvent("popstate"));
  if (isAnotherPage) scrollTo(0, 0);
}

/** `parts` are the path's segments; `query` is an object. */
export function useAddress() {
  const [, setHref] = useState(location.href);
  useEffect(() => {
    const update = () => setHref(location.href);
    addEventListener("popstate", update);
    return () => removeEventListener("popstate", update);
  }, []);
  const parts = location.pathname.split("/").filter(Boolean);
  return { parts, query: Object.fromEntries(new URLSearchParams(location.search)) };
}

// So a plain link is all that a page needs.
addEventListener("click", (event) => {
  const link = event.target.closest?.("a[href]");
  const isPlain = !(
    event.button ||
    event.metaKey ||
    event.ctrlKey ||
    event.shiftKey ||
    event.altKey
  );
  if (!link || !isPlain || link.target || link.download || link.hash) return;
  if (link.origin === location.origin && OWN_PATHS.test(link.pathname)) {
    event.preventDefault();
    go(link.pathname + link.search);
  }
});
