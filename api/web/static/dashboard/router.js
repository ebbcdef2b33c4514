// The address is the state: every view can be linked to, and Back works.
import { withQuery } from "../lib/api.js";
import { refreshAll } from "../lib/loading.js";
import { useEffect, useState } from "../lib/view.js";

const OWN_PATHS = /^\/($|(rounds|players|games|wallets|cases|approvals|incidents|reports|audit)(\/|$))/;

const SCROLL_PATIENCE_MS = 3000;

/** Asking for the view that is already shown loads it again. */
export function go(path, query, { replace = false } = {}) {
  const address = new URL(withQuery(path, query), location);
  const [isAnotherPage, isSame] = [address.pathname !== location.pathname, isShown(address)];
  history.replaceState({ scrollY }, "");
  history[replace || isSame ? "replaceState" : "pushState"](null, "", address);
  dispatchEvent(new PopStateEvent("popstate"));
  if (isSame) refreshAll();
  if (isAnotherPage) scrollTo(0, 0);
}

function isShown(address) {
  const view = ({ pathname, search }) =>
    String([pathname, [...new URLSearchParams(search)].filter(([name]) => name !== "rows").sort()]);
  return view(address) === view(location);
}

// After Back, the browser would scroll before the page's rows have loaded.
addEventListener("popstate", ({ state }) => {
  const [href, until] = [location.href, Date.now() + SCROLL_PATIENCE_MS];
  (function scrollOnceLoaded() {
    if (!state?.scrollY || location.href !== href || Date.now() > until) return;
    scrollTo(0, state.scrollY);
    if (Math.abs(scrollY - state.scrollY) > 1) requestAnimationFrame(scrollOnceLoaded);
  })();
});

/** `parts` are the path's segments; `query` is an object. */
export function useAddress() {
  const [, redraw] = useState();
  useEffect(() => {
    const update = () => redraw({});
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
